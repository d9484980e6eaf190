//! What a requester does about a worker: answering it, and taking an issue from it.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::Status;
//! use gtp_core::idd::workflow::{Write, request};
//!
//! let issue = example::issue(&["status:needs-clarification"]);
//! let step = example::decide(&issue, |facts| request::clarify(facts, 1, "Use commas.", None)).unwrap();
//! assert_eq!(step.status, Status::Open);
//! let Write::Note { text, .. } = step.rounds()[0][0] else { panic!("the answer comes first") };
//! assert!(text.as_str().contains("Use commas."));
//! ```

use super::candidates::has_too_many_attempts;
use super::facts::{Facts, Stop};
use super::notes::{Kind, Note};
use super::step::{Step, Write};
use crate::idd::{Event, IssueChange, Markdown, Role, Status};

/// Answers a question and offers the issue again, or ends the hold of a proposal or of too many attempts,
/// perhaps with a new description.
pub fn clarify(facts: &Facts, iid: u64, body: &str, description: Option<&str>) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    task.require_requester()?;
    let thread = task.thread()?;
    let note = Note { kind: Kind::Answer, task, body }.unless_among(thread.since_asking())?;
    if task.is(Status::Open) && note.is_none() {
        return task.nothing_left();
    }
    let description = description.map(|new| Markdown::replacing(new, &task.issue.description)).transpose()?;
    if task.is(Status::Open) && thread.unanswered_proposal().is_some() || has_too_many_attempts(task, &thread)
    {
        facts.require_role(Role::PLANNER)?;
        let description = description.filter(|new| !new.is_stored_as(&task.issue.description));
        let mut step =
            Step::changing(task.issue, Status::Open, IssueChange { description, ..IssueChange::default() });
        // No label changes. The note ends the hold, so it comes last.
        step.writes.extend(note);
        return Ok(step);
    }
    let mut step = task.transition(Event::Clarify)?;
    if let [Write::Issue { change, .. }] = &mut step.writes[..] {
        change.description = description;
    }
    Ok(step.preceded_by(note).under_lock(true))
}

/// Takes an issue from a worker that has died, and offers it to anyone.
pub fn release(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    task.require_requester()?;
    let thread = task.thread()?;
    let step = task.transition(Event::Free)?;
    // An open issue has no lease to end, but may be kept for an account.
    let note = Note { kind: Kind::Release, task, body: "" }
        .unless_among(thread.cycle())?
        .filter(|_| !task.is(Status::Open));
    let needs_lock = !step.is_empty();
    Ok(step.preceded_by(note).under_lock(needs_lock))
}
