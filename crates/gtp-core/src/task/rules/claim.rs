//! Whether GitHub bears out a Done.

use std::collections::BTreeMap;

use super::ruling::link;
use super::task::Task;
use crate::Time;
use crate::task::diagnostic::{Cause, Diagnostic};
use crate::task::forge::{CheckRun, Conclusion, PullRequest};
use crate::task::lookup::Lookup;
use crate::task::no_state::{NoState, Obstacle};
use crate::task::query::Query;
use crate::task::verdict::{EvidenceState, Posted};
use crate::task::wire::record::Done;
use crate::task::wire::url::{EvidenceTarget, EvidenceUrl};
use crate::task::wire::values::{ConditionId, Sha};

#[derive(Default)]
pub(super) struct Judgement<'a> {
    /// The PR of `pr_ref`, if that is in this repository.
    pub(super) pull: Option<&'a PullRequest>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) evidence: BTreeMap<ConditionId, EvidenceState>,
    pub(super) completed_at: Option<Time>,
}

enum Finding {
    /// It holds, since this time if it is a check.
    Holds(Option<Time>),
    Pending,
    Fault(Cause),
}

pub(super) fn judge<'a>(
    lookup: &Lookup<'a>,
    task: &Task,
    claim: &Posted<Done>,
) -> Result<Judgement<'a>, NoState> {
    let Done { pr_ref, head_sha, evidence } = &claim.content;
    let fault = |pull, cause, url| Judgement {
        pull,
        diagnostics: vec![Diagnostic::new(cause, [link(&claim.url), url])],
        ..Judgement::default()
    };

    lookup.anticipate(Query::Pull(pr_ref.number));
    for query in evidence.iter().filter_map(|(_, url)| lookup.name_query(url.repo())) {
        lookup.anticipate(query);
    }
    if !lookup.is_home(&pr_ref.repo)? {
        lookup.confirm_elsewhere(&pr_ref.repo, Query::Pull(pr_ref.number))?;
        return Ok(fault(None, Cause::PrFromOtherRepository, link(pr_ref)));
    }
    let repository = lookup.repository()?;
    let pull = lookup.pull(pr_ref.number)?;
    let moved = || Cause::HeadMoved { claimed: head_sha.clone(), actual: pull.head.sha.clone() };
    let merged_early = pull.merged_at.filter(|merged_at| *merged_at < claim.posted_at);
    let misfit = (task.misfit(repository, pull))
        .or_else(|| (pull.head.sha != *head_sha).then(moved))
        .or(merged_early.map(|merged_at| Cause::MergedBeforeDone { merged_at }));
    if let Some(cause) = misfit {
        return Ok(fault(Some(pull), cause, link(pr_ref)));
    }

    // The Evidence shares the files' round, which costs no time and puts it between the PR's two reads.
    for (_, url) in evidence.iter() {
        lookup.anticipate(query_for(url));
    }
    if pull.merged_at.is_none() {
        lookup.anticipate(Query::Branch(task.start.content.branch.clone()));
    }
    if let Some(cause) = task.scope_breach(lookup, pull)? {
        return Ok(fault(Some(pull), cause, link(&repository.name.pull(pull.number))));
    }

    let mut judgement = Judgement { pull: Some(pull), ..Judgement::default() };
    let mut latest = claim.posted_at;
    for (id, url) in evidence.sorted() {
        let state = match examine(lookup, id, url, head_sha)? {
            Finding::Holds(since) => {
                latest = latest.max(since.unwrap_or(latest));
                EvidenceState::Holds
            }
            Finding::Pending => EvidenceState::Pending,
            Finding::Fault(cause) => {
                judgement.diagnostics.push(Diagnostic::new(cause, [link(&claim.url), link(url)]));
                EvidenceState::Rejected
            }
        };
        judgement.evidence.insert(id.clone(), state);
    }
    if judgement.evidence.values().all(|state| *state == EvidenceState::Holds) {
        judgement.completed_at = pull.merged_at.map(|merged_at| merged_at.max(latest));
    }
    Ok(judgement)
}

fn query_for(url: &EvidenceUrl) -> Query {
    match url.target() {
        EvidenceTarget::CheckRun(id) => Query::CheckRun(*id),
        EvidenceTarget::Artifact { sha, path } => Query::Entry { sha: sha.clone(), path: path.clone() },
    }
}

fn examine(lookup: &Lookup, id: &ConditionId, url: &EvidenceUrl, claimed: &Sha) -> Result<Finding, NoState> {
    let condition = id.clone();
    if !lookup.is_home(url.repo())? {
        return Ok(Finding::Fault(Cause::EvidenceFromOtherRepository { condition }));
    }
    let stale = |actual: &str| {
        let (condition, claimed, actual) = (id.clone(), claimed.clone(), actual.to_owned());
        Finding::Fault(Cause::EvidenceOfOtherCommit { condition, claimed, actual })
    };
    Ok(match url.target() {
        EvidenceTarget::Artifact { sha, .. } if sha != claimed => stale(sha.as_str()),
        EvidenceTarget::Artifact { .. } => match lookup.entry_type(query_for(url))?.as_str() {
            "file" => Finding::Holds(None),
            found => Finding::Fault(Cause::ArtifactNotAFile { condition, found: found.to_owned() }),
        },
        EvidenceTarget::CheckRun(run) => match lookup.check_run(*run)? {
            run if run.head_sha != claimed.as_str() => stale(&run.head_sha),
            run => {
                examine_check(condition, run).ok_or_else(|| NoState::new(url, Obstacle::NoCompletionTime))?
            }
        },
    })
}

/// Nothing, for a success with no time: when the task completed would be unknown.
fn examine_check(condition: ConditionId, run: &CheckRun) -> Option<Finding> {
    let conclusion =
        if let Conclusion::Reached(conclusion) = &run.conclusion { Some(conclusion) } else { None };
    Some(match run.status.as_deref() {
        Some("queued" | "in_progress" | "requested" | "waiting" | "pending")
            if run.conclusion == Conclusion::NotYet =>
        {
            Finding::Pending
        }
        Some("completed") if conclusion.is_some_and(|it| it == "success") => {
            Finding::Holds(Some(run.completed_at?))
        }
        _ => {
            let (status, conclusion) = (run.status.clone(), conclusion.cloned());
            Finding::Fault(Cause::CheckNotSuccessful { condition, status, conclusion })
        }
    })
}
