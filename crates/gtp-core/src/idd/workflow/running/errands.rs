//! The steps that a pass takes with no launch.

use super::head::straying;
use crate::idd::workflow::task::Task;
use crate::idd::workflow::{Facts, Step, Stop, offers};
use crate::idd::{Event, Status};
use crate::run::Errand;

/// What is due for an issue with no launch.
pub fn errand(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    due_errand(task)?.map_or_else(|| task.nothing_left(), |(_, step)| Ok(step))
}

pub(super) fn due_errand(task: Task) -> Result<Option<(Errand, Step)>, Stop> {
    // A merge into another branch than the default one closes nothing, and its requester may never run a sweep.
    let is_queued = task.issue.is_open && task.issue.status().is_some_and(|it| it != Status::Done);
    if is_queued && task.has_merged_mr()? && task.rejected_mr()?.is_none() && task.has_ended()? {
        let thread = task.thread()?;
        let is_at_work = task.is(Status::InProgress) && task.lease(&thread).is_some();
        // Whoever takes an issue that is handed in does so to review it.
        let is_ours = task.is_a_nodes(&thread) || task.is(Status::ReviewReady) || task.is(Status::Approved);
        if thread.claim().is_some_and(|it| it.run().is_some()) && is_ours && !is_at_work {
            return Ok(Some((Errand::Finish, task.transition(Event::Finish)?)));
        }
    }
    match offers::errand(task)? {
        None => Ok(straying(task)?.map(|step| (Errand::Offer, step))),
        errand => Ok(errand),
    }
}
