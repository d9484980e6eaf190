//! The transitions that follow from facts alone, with nobody's judgement.

use super::dependencies;
use super::facts::{Facts, Stop, each};
use super::read::Read;
use super::step::Step;
use super::task::Task;
use crate::idd::{Event, Marker, Status};
use crate::macros::coded_enum;

coded_enum! {
    /// Why a sweep moves an issue.
    #[non_exhaustive]
    Cause {
        /// Its MRs have ended, and one was merged.
        Merged = "mr_merged",
        /// Its MRs were closed, and none was merged.
        Closed = "mr_closed",
        /// Its MR has moved on from the approved commit.
        Pushed = "approval_outdated",
        /// Its dependencies are complete.
        Unblocked = "dependencies_complete",
    }
}

/// Ends this account's finished issues, and withdraws approvals whose MR has moved on.
pub fn settle(facts: &Facts) -> Result<Vec<(Step, Cause)>, Stop> {
    facts.anticipate(Read::OpenIssues);
    let me = facts.me()?.id;
    // GitLab closes an issue itself when its MR is merged into the default branch.
    for status in Status::ALL.into_iter().filter(|status| *status != Status::Done) {
        facts.anticipate(Read::ClosedIssues(me, status));
    }
    let tasks =
        facts.tasks(Read::OpenIssues)?.filter(|task| task.is_my_request() || task.is(Status::Approved));
    let steps = each(tasks.map(|task| match due(task)? {
        Some(cause @ Cause::Pushed) => Ok(Some((task.transition(Event::Withdraw)?, cause))),
        Some(cause) if task.is_my_request() => Ok(Some((task.transition(Event::Finish)?, cause))),
        _ => Ok(None),
    }))?;
    Ok(steps.into_iter().flatten().collect())
}

/// Opens the blocked issues whose dependencies are complete.
pub fn unblockable(facts: &Facts) -> Result<Vec<Step>, Stop> {
    let blocked = facts.tasks(Read::OpenIssues)?.filter(|task| task.is(Status::Blocked));
    let mut steps = each(blocked.map(|task| unblock(facts, task.iid())))?;
    steps.retain(|step| !step.is_empty());
    Ok(steps)
}

/// Opens one issue, if it is still blocked and need be no longer.
pub fn unblock(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    if task.is(Status::Blocked) && dependencies::wait(task)?.is_none() {
        Ok(task.transition(Event::Unblock)?.under_lock(true))
    } else {
        task.nothing_left()
    }
}

/// Why its requester's sweep would finish an issue or withdraw its approval.
pub(super) fn due(task: Task) -> Result<Option<Cause>, Stop> {
    let is_approved = task.is(Status::Approved);
    if matches!(task.issue.status(), None | Some(Status::Done)) {
        return Ok(None);
    }
    let thread = is_approved.then(|| task.thread());
    let Some(mr) = task.open_mr()? else {
        let cause = if task.has_merged_mr()? { Cause::Merged } else { Cause::Closed };
        return Ok(is_finished(task)?.then_some(cause));
    };
    let thread = thread.transpose()?;
    let approved = thread.as_ref().and_then(|thread| thread.approved_sha(&task.issue.author));
    Ok(approved
        .zip(mr.sha.as_deref())
        .is_some_and(|(approved, head)| approved != head)
        .then_some(Cause::Pushed))
}

/// Whether an issue with no open MR has had one, and nobody has taken it up again since that ended.
fn is_finished(task: Task) -> Result<bool, Stop> {
    let mrs = task.mrs()?;
    let Some(ended_at) = mrs.iter().map(|mr| mr.ended_at).max() else { return Ok(false) };
    let (thread, reopenings) = (task.thread(), task.facts.reopenings(task.iid()));
    let thread = thread?;
    let notes = thread.newest(&Marker::Rework).into_iter().chain(thread.worker().map(|(_, note)| note));
    Ok(notes.map(|note| note.created_at).chain(reopenings?.iter().copied()).all(|at| at < ended_at))
}
