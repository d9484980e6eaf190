//! A worker's steps after, or in place of, a claim.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::workflow::{Stop, work};
//! use gtp_core::idd::{Refusal, Status};
//!
//! let issue = example::issue(&["status:open", "assignee:any"]);
//! let step = example::decide(&issue, |facts| work::ask(facts, 1, "Commas or tabs?")).unwrap();
//! assert_eq!(step.status, Status::NeedsClarification);
//!
//! // Only the node that has claimed an issue can give it back.
//! let issue = example::issue(&["status:in-progress"]);
//! let result = example::decide(&issue, |facts| work::release(facts, 1));
//! assert!(matches!(result, Err(Stop::Refused(Refusal::NotOwner { .. }))));
//! ```

use super::facts::{Facts, Stop, each};
use super::feedback::Condition;
use super::notes::{Kind, Note};
use super::read::Read;
use super::step::{Step, Write};
use super::task::Task;
use crate::idd::status::OFFERED;
use crate::idd::{Event, Feedback, Markdown, Marker, MergeRequest, MrChange, Refusal, Role, Status, Thread};
use crate::run::Revision;
use crate::run::pull::described;
use crate::run::text::without_closing_patterns;

const RETROSPECTIVE_EVERY: u64 = 10;

/// Asks a question, and waits for its answer.
pub fn ask(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (thread, note) = (task.thread()?, Note { kind: Kind::Question, task, body });
    if task.is(Status::NeedsClarification) && note.is_among(thread.cycle())? {
        return task.nothing_left();
    }
    Ok(own_transition(task, &thread, Event::Ask)?.preceded_by(note.unless_among(thread.cycle())?))
}

/// Offers a choice, which holds the issue until it is answered or a day old.
pub fn propose(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (thread, note) = (task.thread()?, Note { kind: Kind::Proposal, task, body });
    Ok(own_transition(task, &thread, Event::Propose)?.preceded_by(note.unless_among(thread.cycle())?))
}

pub fn release(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let thread = task.thread()?;
    let is_back =
        task.is(Status::Open) && task.issue.labels.contains(OFFERED) && task.issue.assignees.is_empty();
    if is_back && task.is_my_work(&thread) {
        return task.nothing_left();
    }
    let note = Note { kind: Kind::Release, task, body: "" };
    Ok(own_transition(task, &thread, Event::Release)?.preceded_by(note.unless_among(thread.cycle())?))
}

/// Hands the work in for review.
pub fn submit(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    hand_in(facts.task(iid)?, body, false, None)
}

/// Hands in a task that needs no code. Its MR stays an empty draft.
pub fn submit_without_changes(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    hand_in(facts.task(iid)?, body, true, None)
}

/// The branch of the issue's open MR, and the commit that it is at in GitLab.
pub fn pushed(facts: &Facts, iid: u64) -> Result<Option<(String, String)>, Stop> {
    let Some(mr) = facts.task(iid)?.open_mr()? else { return Ok(None) };
    Ok(facts.branch(&mr.source_branch)?.map(|sha| (mr.source_branch.clone(), sha.to_owned())))
}

/// Whether no work has been handed in with the MR yet.
pub(super) fn is_first(thread: &Thread, mr: &MergeRequest) -> bool {
    mr.has_draft_title() || !thread.entries().iter().any(|it| it.markers.contains(&Marker::Submitted))
}

/// A run has a `revision` for the MR. Any other worker's `body` is its description.
pub(super) fn hand_in(
    task: Task,
    body: &str,
    needs_no_changes: bool,
    revision: Option<Revision>,
) -> Result<Step, Stop> {
    let (facts, iid) = (task.facts, task.iid());
    let (thread, mr) = (task.thread(), task.open_mr());
    let (thread, mr) = (thread?, mr?);
    let note = |mr| Note { kind: Kind::Summary { mr, needs_no_changes }, task, body };
    if let Some(mr) = mr.filter(|_| task.is(Status::ReviewReady) && task.is_my_work(&thread))
        && note(mr.iid).is_among(thread.cycle())?
    {
        return task.nothing_left();
    }
    let step = own_transition(task, &thread, Event::Submit)?;
    let mr = task.required_mr()?;
    let (head, has_changes, said) =
        (facts.branch(&mr.source_branch), task.has_work(), Condition::said(facts, mr, Some(task.issue)));
    let url = mr.url.clone();
    // GitLab updates an MR some time after a push.
    if head?.is_some_and(|head| mr.sha.as_deref() != Some(head)) {
        return Err(Refusal::MrBehind { url }.into());
    }
    match (has_changes?, needs_no_changes) {
        (false, false) => return Err(Refusal::NoChanges { branch: mr.source_branch.clone() }.into()),
        (true, true) => return Err(Refusal::HasChanges { url }.into()),
        _ => {}
    }
    // A run has answered the threads that its agent saw. A newer one brings the issue back to the next agent.
    let mut feedback = if facts.run.is_some() { Vec::new() } else { said?.feedback };
    // A conflict uses no round of rework, so the same commit could go back and forth for ever.
    if mr.has_conflicts && !needs_no_changes && thread.rejected_sha() == mr.sha.as_deref() {
        feedback.push(Feedback::Conflict { target_branch: mr.target_branch.clone() });
    }
    if !feedback.is_empty() {
        return Err(Refusal::Feedback { iid, url, event: Event::Submit, feedback }.into());
    }

    let step = step.preceded_by(note(mr.iid).unless_among(thread.cycle())?);
    if needs_no_changes {
        return Ok(step);
    }
    let mut text = mr.text();
    match revision {
        Some(revision) => {
            let head = mr.sha.as_deref().unwrap_or_default();
            let revision =
                Revision { head, measures: revision.measures.filter(|_| revision.head == head), ..revision };
            text = revision.of(&text, (iid, &task.issue.title), is_first(&thread, mr), facts.language);
        }
        None => {
            text.body = described(&text.body, Some(iid), &without_closing_patterns(&Markdown::inert(body)))
        }
    }
    let mut change = MrChange::new(Some(Markdown::new(&text.body)?), None);
    change.retitle(mr, &text.title)?;
    Ok(step.preceded_by((!change.is_applied(mr)).then_some(Write::Mr { iid: mr.iid, change })))
}

/// Answers a thread of the issue's MR. A person resolves it.
pub fn reply(facts: &Facts, iid: u64, id: &str, body: &str) -> Result<Step, Stop> {
    reply_with(facts.task(iid)?, id, body, &[Marker::Reply])
}

pub(super) fn reply_with(task: Task, id: &str, body: &str, markers: &[Marker]) -> Result<Step, Stop> {
    let (facts, iid) = (task.facts, task.iid());
    let (thread, mr) = (task.thread(), task.required_mr());
    let (thread, own) = (thread?, mr?);
    if !task.is_my_work(&thread) {
        return Err(Refusal::NotOwner { iid, owner: thread.worker().map(|(node, _)| node.to_owned()) }.into());
    }
    facts.require_role(Role::PLANNER)?;
    let Some((mr, discussion)) =
        task.discussions()?.into_iter().find(|(_, it)| it.id == id && it.is_unresolved)
    else {
        let said =
            each(task.discussed_mrs()?.into_iter().map(|mr| Condition::said(facts, mr, Some(task.issue))))?;
        let open = said.into_iter().flat_map(|it| it.feedback);
        let open =
            open.filter_map(|it| if let Feedback::Thread(thread) = it { Some(thread.id) } else { None });
        return Err(
            Refusal::NoThread { url: own.url.clone(), id: id.to_owned(), open: open.collect() }.into()
        );
    };
    let (text, last) = (Markdown::marked(&Markdown::inert(body), markers)?, discussion.notes.last());
    let is_posted = last.is_some_and(|note| note.author.id == task.me.id && text.is_stored_as(&note.body));
    let write =
        Write::Reply { iid: mr.iid, thread: id.to_owned(), text, after: last.map_or(0, |note| note.id) };
    Ok(task.nothing_left()?.preceded_by((!is_posted).then_some(write)))
}

/// Why no worker can claim an issue, if its labels or its being closed are the reason.
pub fn unclaimable(facts: &Facts, iid: u64) -> Result<Option<Refusal>, Stop> {
    Ok(facts.task(iid)?.status_after(Event::Claim).err())
}

/// Whether the number of done issues has reached a multiple of ten.
pub fn is_retrospective_due(facts: &Facts) -> Result<bool, Stop> {
    facts.count(Read::DoneCount).map(|done| done > 0 && done % RETROSPECTIVE_EVERY == 0)
}

/// An issue in progress moves only at its owner's word. That takes the lock, since its requester may free it
/// and another node claim it at any moment.
fn own_transition(task: Task, thread: &Thread, event: Event) -> Result<Step, Stop> {
    let (step, iid) = (task.transition(event)?, task.iid());
    if !task.is(Status::InProgress) {
        Ok(step.under_lock(event == Event::Ask))
    } else if !task.is_my_work(thread) || task.facts.run.is_some() && !task.is_my_claim(thread) {
        Err(Refusal::NotOwner { iid, owner: thread.worker().map(|(node, _)| node.to_owned()) }.into())
    } else if event == Event::Submit && task.facts.run.is_none() && task.lease(thread).is_none() {
        // Even if nobody has taken over, the issue is on offer to others by now.
        Err(Refusal::LeaseRanOut { iid }.into())
    } else {
        Ok(step.under_lock(true))
    }
}
