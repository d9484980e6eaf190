//! The verdict while no Stop is in force.

use super::history::History;
use super::ruling::{Ruling, carrier_link, halt_or, link};
use super::task::Task;
use super::{ci, claim};
use crate::task::diagnostic::{Cause, Diagnostic};
use crate::task::forge::PullRequest;
use crate::task::lookup::Lookup;
use crate::task::no_state::{NoState, Obstacle};
use crate::task::query::Query;
use crate::task::verdict::{Posted, State, Verdict};
use crate::task::wire::record::Done;

pub(super) fn judge(lookup: &Lookup, history: &History, verdict: &mut Verdict) -> Result<Ruling, NoState> {
    let faults = history.diagnostics();
    let Some(task) = history.task() else { return Ok(halt_or(State::Ready, faults)) };
    let branch = task.start.content.branch.to_string();
    if branch == verdict.repository.default_branch {
        return Ok((
            State::Halt,
            vec![Diagnostic::new(Cause::DefaultBranch { branch }, [carrier_link(&task.start.url)])],
        ));
    }
    match history.claim(&task) {
        Some(claim) => claimed(lookup, history, &task, &claim, verdict),
        None if faults.is_empty() => {
            Ok(halt_or(State::InProgress, Vec::from_iter(unclaimed(lookup, &task, verdict)?)))
        }
        None => Ok((State::Halt, faults)),
    }
}

fn claimed(
    lookup: &Lookup,
    history: &History,
    task: &Task,
    claim: &Posted<Done>,
    verdict: &mut Verdict,
) -> Result<Ruling, NoState> {
    let judgement = claim::judge(lookup, task, claim)?;
    verdict.bound_pr = Some(match judgement.pull {
        Some(pull) => verdict.repository.name.pull(pull.number),
        None => claim.content.pr_ref.clone(),
    });
    verdict.pull = judgement.pull.cloned();
    verdict.evidence = judgement.evidence;
    verdict.completed_at = judgement.completed_at;
    if let Some(completed_at) = judgement.completed_at {
        return Ok(halt_or(State::Done, history.diagnostics_after_completion(completed_at)));
    }

    let faults = [history.diagnostics(), judgement.diagnostics].concat();
    if faults.is_empty() && judgement.pull.is_some_and(|pull| needs_branch(lookup, pull)) {
        let name = &task.start.content.branch;
        let (branch, pull) = (lookup.branch(name)?.clone(), claim.content.head_sha.clone());
        if branch != pull {
            return Err(lookup.no_state(&Query::Branch(name.clone()), Obstacle::BranchMoved { branch, pull }));
        }
        verdict.branch_head = Some(branch);
    }
    Ok(halt_or(State::InProgress, faults))
}

fn needs_branch(lookup: &Lookup, pull: &PullRequest) -> bool {
    pull.merged_at.is_none() && !(lookup.spares_closed_branch && pull.is_abandoned())
}

fn unclaimed(lookup: &Lookup, task: &Task, verdict: &mut Verdict) -> Result<Option<Diagnostic>, NoState> {
    let (repository, name) = (lookup.repository()?, &task.start.content.branch);
    let fault = |cause, pulls: &[&PullRequest]| {
        let urls = pulls.iter().map(|pull| link(&repository.name.pull(pull.number)));
        Some(Diagnostic::new(cause, [carrier_link(&task.start.url)].into_iter().chain(urls)))
    };

    let pulls =
        lookup.pulls_from(name).map(|all| Vec::from_iter(all.iter().filter(|it| !task.start.disregards(it))));
    let has_ended =
        |pull: &PullRequest| !needs_branch(lookup, pull) && task.misfit(repository, pull).is_none();
    let head = match lookup.branch(name) {
        // Many repositories delete a branch as they merge it.
        Err(gone) if gone.is_not_found() && matches!(pulls.as_deref(), Ok([pull]) if has_ended(pull)) => None,
        head => Some(head?),
    };
    let pulls = pulls?;
    let (causes, misfits): (Vec<_>, Vec<_>) =
        pulls.iter().filter_map(|&pull| Some((task.misfit(repository, pull)?, pull))).unzip();
    if let Some(cause) = causes.into_iter().next() {
        return Ok(fault(cause, &misfits));
    }

    verdict.branch_head = head.cloned();
    let pull = match pulls[..] {
        [] => return Ok(None),
        [pull] => pull,
        _ => return Ok(fault(Cause::SeveralPrs { count: pulls.len() }, &pulls)),
    };
    verdict.pr_candidate = Some(repository.name.pull(pull.number));
    verdict.pull = Some(pull.clone());
    ci::anticipate(lookup, pull);
    let cause = match pull.merged_at {
        Some(merged_at) => Some(Cause::MergedWithoutDone { merged_at }),
        None => task.scope_breach(lookup, pull)?,
    };
    Ok(cause.and_then(|cause| fault(cause, &pulls)))
}
