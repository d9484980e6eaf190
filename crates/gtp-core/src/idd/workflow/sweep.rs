//! The transitions that follow from facts alone, with nobody's judgement.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::Status;
//! use gtp_core::idd::workflow::sweep;
//!
//! // A sweep opens a blocked issue once its dependencies are complete. This one names none, so a person
//! // has blocked it, and it stays so.
//! let issue = example::issue(&["status:blocked"]);
//! let step = example::decide(&issue, |facts| sweep::unblock(facts, 1)).unwrap();
//! assert_eq!((step.status, step.is_empty()), (Status::Blocked, true));
//! ```

use super::facts::{Facts, Stop, each, if_readable};
use super::notes::{self, Kind, Note};
use super::read::Read;
use super::step::{Step, Write};
use super::task::Task;
use super::{dependencies, lock, offers, verdicts};
use crate::idd::{Event, Feedback, Status, Thread};
use crate::macros::coded_enum;

coded_enum! {
    /// Why a sweep moves an issue.
    Cause {
        /// Its MRs have ended, and one was merged.
        Merged = "mr_merged",
        /// Its MRs were closed, and none was merged.
        Closed = "mr_closed",
        /// Its MR has moved on from the approved commit.
        Pushed = "approval_outdated",
        /// Its dependencies are complete.
        Unblocked = "dependencies_complete",
        /// A thread of its MR has no answer.
        ThreadOpen = "thread_open",
        PipelineFailed = "pipeline_failed",
        Conflict = "conflict",
        /// An approval crossed a rejection, which stands.
        Rejected = "rework_requested",
        /// It needed no code, was approved, and a person has closed it or its MR.
        NoChanges = "no_changes",
    }
}

/// One part of a sweep. Its writes may go out together.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pass {
    /// The removal of locks that nobody holds.
    pub unlocks: Vec<Write>,
    /// The issues to move. For a step that needs its lock, [`under_lock`] gives the writes.
    pub moves: Vec<(Step, Cause)>,
}

/// What gives a [`Pass`].
pub type Rule = fn(&Facts) -> Result<Pass, Stop>;

/// A whole sweep, in order. What needs a lock goes second: it may depend on an issue that the first pass
/// ends, and a dead lock may be in its way.
pub const WHOLE: [Rule; 2] = [
    |facts| {
        let (unlocks, moves) = (lock::leftovers(facts, None), settle(facts));
        Ok(Pass {
            unlocks: unlocks?,
            moves: moves?.into_iter().filter(|(step, _)| !step.needs_lock).collect(),
        })
    },
    |facts| {
        let (sent_back, unblocked) = (settle(facts), unblocking(facts));
        let moves = sent_back?.into_iter().filter(|(step, _)| step.needs_lock).chain(unblocked?.moves);
        Ok(Pass { unlocks: Vec::new(), moves: moves.collect() })
    },
];

/// The part of a sweep that a worker makes after handing in, in order.
pub const AFTER_SUBMIT: [Rule; 2] =
    [|facts| Ok(Pass { unlocks: lock::leftovers(facts, None)?, moves: Vec::new() }), unblocking];

fn unblocking(facts: &Facts) -> Result<Pass, Stop> {
    let moves = unblockable(facts)?.into_iter().map(|step| (step, Cause::Unblocked));
    Ok(Pass { unlocks: Vec::new(), moves: moves.collect() })
}

/// What is left of a pass's move once the issue's lock is held.
pub fn under_lock(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let (settled, unblocked) = (settle_one(facts.task(iid)?), unblock(facts, iid));
    settled?.map_or(unblocked, |(step, _)| Ok(step))
}

/// Ends this account's finished issues and sends back those with feedback. It also withdraws anyone's
/// approval that no longer holds. An issue that cannot be read is left as it is.
pub fn settle(facts: &Facts) -> Result<Vec<(Step, Cause)>, Stop> {
    // GitLab closes an issue itself when its MR is merged into the default branch.
    for status in Status::ALL.into_iter().filter(|status| *status != Status::Done) {
        facts.anticipate(Read::ClosedWith(status));
    }
    let steps = each(facts.tasks(Read::OpenIssues)?.map(|task| if_readable(settle_one(task))))?;
    Ok(steps.into_iter().flatten().flatten().collect())
}

fn settle_one(task: Task) -> Result<Option<(Step, Cause)>, Stop> {
    let is_judge = task.is_my_request();
    if !is_judge && !is_labelled_approved(task) {
        return Ok(None);
    }
    let Some(cause) = due(task, is_judge)? else { return Ok(None) };
    let step = match cause {
        Cause::Rejected => verdicts::uphold_rejection(task.facts, task.iid())?,
        Cause::Pushed => Some(task.transition(Event::Withdraw)?.under_lock(true)),
        Cause::ThreadOpen | Cause::PipelineFailed | Cause::Conflict => Some(send_back(task, cause)?),
        Cause::Closed | Cause::Merged if is_judge => {
            offers::with_offer(task, task.transition(Event::Finish)?)?
        }
        _ => is_judge.then(|| task.transition(Event::Finish)).transpose()?,
    };
    Ok(step.map(|step| (step, cause)))
}

/// The lock keeps it from crossing the claim with which the worker takes the issue back.
fn send_back(task: Task, cause: Cause) -> Result<Step, Stop> {
    let sha = task.required_mr()?.sha.as_deref();
    let kind = if cause == Cause::Conflict { Kind::Conflict { sha } } else { Kind::Rework { sha } };
    let body = &notes::about(&task.condition()?.feedback, task.facts.language);
    let note = Note { kind, task, body }.unless_among(task.thread()?.cycle())?;
    Ok(task.transition(Event::Rework)?.preceded_by(note).under_lock(true))
}

/// Opens the blocked issues whose dependencies are complete.
pub fn unblockable(facts: &Facts) -> Result<Vec<Step>, Stop> {
    let blocked = facts.tasks(Read::OpenIssues)?.filter(|task| task.is(Status::Blocked));
    let steps = each(blocked.map(|task| if_readable(unblock(facts, task.iid()))))?;
    Ok(steps.into_iter().flatten().filter(|step| !step.is_empty()).collect())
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

/// Why a sweep would move an issue that is not blocked. Only one by its requester sends it back for feedback.
pub(super) fn due(task: Task, is_by_requester: bool) -> Result<Option<Cause>, Stop> {
    if is_labelled_approved(task) {
        task.facts.prefetch(|_| task.has_ended());
        if is_by_requester {
            task.facts.prefetch(|_| task.condition());
        }
        if verdicts::uphold_rejection(task.facts, task.iid())?.is_some() {
            return Ok(Some(Cause::Rejected));
        }
    }
    let Some(status) = task.issue.status().filter(|status| *status != Status::Done) else { return Ok(None) };
    let mr = task.open_mr()?;
    let is_over = !task.issue.is_open || task.has_ended()?;
    if status == Status::Approved
        && is_over
        && !task.has_merged_mr()?
        && task.is_approved_without_changes()?
    {
        return Ok(Some(Cause::NoChanges));
    }
    let Some(mr) = mr else {
        let cause = if task.has_merged_mr()? { Cause::Merged } else { Cause::Closed };
        return Ok(task.has_ended()?.then_some(cause));
    };
    if is_by_requester
        && task.status_after(Event::TakeBack).is_ok()
        && let Some(cause) = for_feedback(task)?
    {
        return Ok(Some(cause));
    }
    let thread = task.is(Status::Approved).then(|| task.thread()).transpose()?;
    let approved = thread.as_ref().and_then(Thread::approved_sha);
    Ok(approved
        .zip(mr.sha.as_deref())
        .is_some_and(|(approved, head)| approved != head)
        .then_some(Cause::Pushed))
}

/// Two verdicts that crossed may have left another status beside it.
fn is_labelled_approved(task: Task) -> bool {
    task.issue.is_open && task.issue.labels.contains(&Status::Approved.label())
}

/// A conflict is nobody's fault, so it needs no round of rework.
fn for_feedback(task: Task) -> Result<Option<Cause>, Stop> {
    let feedback = task.condition()?.feedback;
    let has_round = !feedback.is_empty() && verdicts::can_rework(&task.thread()?);
    Ok(feedback.iter().find_map(|feedback| match feedback {
        Feedback::Thread(_) | Feedback::Comment(_) => has_round.then_some(Cause::ThreadOpen),
        Feedback::Pipeline { .. } => has_round.then_some(Cause::PipelineFailed),
        Feedback::Conflict { .. } => Some(Cause::Conflict),
    }))
}
