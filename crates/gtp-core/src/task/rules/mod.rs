//! The verdict rules. This file picks the path through them; `GTP.md` states them for people.

mod ci;
mod claim;
mod earlier;
mod evidence;
mod feedback;
mod history;
mod next;
mod notices;
mod offers;
mod open;
mod repair;
mod replaced_starts;
mod ruling;
mod stopped;
mod task;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use self::history::History;
use self::next::Scene;
use self::offers::Deals;
use self::work::Work;
use super::authors::Ignored;
use super::changes;
use super::diagnostic::MAX_DIAGNOSTICS;
use super::forge::Comment;
use super::ledger::{Ledger, Replacing};
use super::lookup::Lookup;
use super::next::{Next, NextStep};
use super::no_state::{NoState, Obstacle};
use super::query::Query;
use super::verdict::{State, Verdict};

pub(super) fn judge<'a>(
    lookup: &Lookup<'a>,
    comments: impl FnOnce(&Lookup<'a>) -> Result<&'a [Comment], NoState>,
    draft: Option<&'a Comment>,
    replacing: Option<&Replacing>,
) -> Result<Verdict, NoState> {
    let repository = lookup.repository()?;
    let url = repository.name.issue(lookup.asked_for().number);
    let issue = lookup.issue(url.number)?;
    if issue.is_pull_request {
        return Err(NoState::new(url, Obstacle::NotAnIssue));
    }
    if issue.url.number != url.number || !lookup.is_home(&issue.url.repo)? {
        return Err(NoState::new(url, Obstacle::Transferred(issue.url.clone())));
    }

    let comments = comments(lookup)?;
    let mut ids = BTreeSet::new();
    if !comments.iter().all(|comment| ids.insert(comment.id)) {
        return Err(lookup.malformed(Query::Comments(url.number), "a comment was listed twice"));
    }
    let is_short = (comments.len() as u64) < issue.comment_count;
    if is_short {
        // GitHub's count may include comments that it hides. Only a second listing tells that from a lost page.
        lookup.read_twice(Query::Comments(url.number));
    }
    lookup.identify(comments)?;
    let (mut accepted, mut left_out) = lookup.sift(comments);
    accepted.sort_by_key(|comment| comment.id);
    left_out.sort_by_key(|comment| comment.id);
    let ledger = Ledger::read(accepted.iter().copied().chain(draft), replacing);
    let history = History::read(lookup, &url, ledger.standing())?;
    let task = history.task();

    let mut verdict = Verdict {
        state: State::Unmanaged,
        repository: repository.clone(),
        issue: issue.clone(),
        contract: history.contract(),
        start: history.start(),
        done: history.only_done(),
        stop: history.stop(),
        branch: task.as_ref().map(|task| task.start.content.branch.clone()),
        branch_head: None,
        pr_candidate: None,
        bound_pr: None,
        pull: None,
        evidence: BTreeMap::new(),
        completed_at: None,
        diagnostics: Vec::new(),
        notices: Vec::new(),
        ignored: left_out
            .iter()
            .filter(|comment| comment.is_carrier())
            .map(|comment| Ignored::new(&url, comment, lookup.authors()))
            .collect(),
        authors: lookup.authors().cloned(),
        replaced: ledger.replaced(&url),
        contract_changes: changes::of(&ledger, &url),
        is_contract_changed_by_worker: false,
        next: Next::new(NextStep::None, None::<&str>),
        repair: None,
        checks: None,
        ci: Box::default(),
        work_pull: None,
        feedback: Vec::new(),
        stamp: None,
        outside_scope: Vec::new(),
        has_unread_answer: false,
        earlier: Box::default(),
        offers: Box::default(),
        unvouched: (ledger.in_effect().filter(|it| lookup.authors().is_none() && it.is_by_outsider()))
            .take(MAX_DIAGNOSTICS)
            .map(|it| url.comment(it.id).to_string())
            .collect(),
        posters: lookup.posters(ledger.in_effect()),
    };
    // Both are begun before either may fail, so that their reads share a round.
    let merges = replaced_starts::merges(lookup, &ledger, &history, &url);
    let ruling = match history.stop() {
        _ if history.is_empty() => Ok((State::Unmanaged, Vec::new())),
        Some(stop) => stopped::judge(lookup, &history, &stop, &mut verdict),
        None => open::judge(lookup, &history, &mut verdict),
    };
    let (state, diagnostics) = match merges? {
        merges if merges.is_empty() => ruling?,
        merges => (State::Halt, merges),
    };
    verdict.state = state;
    verdict.diagnostics = diagnostics.into_iter().take(MAX_DIAGNOSTICS).collect();

    // The state is settled. What follows only explains it.
    let deals = Deals::read(lookup, &ledger, accepted.iter().copied().chain(draft));
    for change in &mut verdict.contract_changes {
        change.agreed = deals.agreement(lookup, &ledger, change, &url);
    }
    verdict.is_contract_changed_by_worker = is_contract_changed_by_worker(lookup, &ledger, &verdict);
    *verdict.earlier = earlier::of(lookup, &ledger, replacing, &verdict);
    let task = task.as_ref().filter(|_| verdict.stop.is_none());
    let work = task.and_then(|task| Work::read(lookup, task, &ledger, &accepted, &deals, &verdict));
    verdict.notices = notices::of(lookup, &accepted, &ledger, is_short, work.as_ref(), &verdict);
    verdict.repair = repair::of(lookup, &ledger, work.as_ref(), &verdict);
    let scene =
        Scene { lookup, ledger: &ledger, said: &accepted, work: task.zip(work.as_ref()), verdict: &verdict };
    verdict.next = scene.next();
    if let Some(Work { pull, head, feedback, outside_scope, has_unread_answer, stamp, .. }) = work {
        (verdict.work_pull, verdict.has_unread_answer) = (Some(pull.clone().into()), has_unread_answer);
        (verdict.checks, verdict.feedback, verdict.outside_scope) = (head.checks, feedback, outside_scope);
        (*verdict.ci, verdict.stamp) = (head.ci, stamp);
    }
    *verdict.offers = deals.standing(&ledger, &accepted, &verdict);
    Ok(verdict)
}

fn is_contract_changed_by_worker(lookup: &Lookup, ledger: &Ledger, verdict: &Verdict) -> bool {
    // A change that a person has agreed to leaves the terms with whoever had set them.
    let (mut origin, mut before) = (verdict.contract.as_ref().map(|it| it.url.id), u64::MAX);
    for change in verdict.contract_changes.iter().rev().filter(|it| it.agreed.is_some()) {
        if origin == Some(change.url.id) {
            (origin, before) = (Some(change.replaced.id), change.replaced.id);
        }
    }
    let Some(contract) = origin.and_then(|id| ledger.comment(id)) else { return false };
    let workers = [verdict.start.as_ref().map(|it| &it.author), verdict.done.as_ref().map(|it| &it.author)];
    let counts = |comment: &Comment| comment.id < before && lookup.trusts_author_of(comment);
    workers.into_iter().flatten().any(|worker| contract.is_by(worker.as_deref()))
        && changes::overrules(ledger, contract.author.as_deref(), counts)
}
