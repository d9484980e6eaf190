//! A worker's steps after, or in place of, a claim.

use super::facts::{Facts, Stop};
use super::lock;
use super::notes::{Kind, Note, without_closing_patterns};
use super::read::Read;
use super::step::{Step, Write};
use super::task::Task;
use crate::idd::status::OFFERED;
use crate::idd::{Event, Markdown, MrChange, Refusal, Status, Thread};

const RETROSPECTIVE_EVERY: u64 = 10;

/// Asks a question, and waits for its answer.
pub fn ask(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (thread, note) = (task.thread()?, Note { kind: Kind::Question, task, body });
    if task.is(Status::NeedsClarification) && note.is_among(thread.cycle())? {
        return task.nothing_left();
    }
    let step = own_transition(task, &thread, Event::Ask)?.preceded_by(note.unless_among(thread.cycle())?);
    Ok(step.under_lock(!task.is(Status::InProgress)))
}

/// Offers a choice, which holds the issue until it is answered or a day old.
pub fn propose(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (thread, note) = (task.thread()?, Note { kind: Kind::Proposal, task, body });
    Ok(own_transition(task, &thread, Event::Propose)?.preceded_by(note.unless_among(thread.cycle())?))
}

/// Gives the issue back.
pub fn release(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let thread = task.thread()?;
    let is_back =
        task.is(Status::Open) && task.issue.labels.contains(OFFERED) && task.issue.assignees.is_empty();
    if is_back && task.is_my_work(&thread) {
        return task.nothing_left();
    }
    own_transition(task, &thread, Event::Release)
}

/// Hands the work in for review.
pub fn submit(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (thread, mr) = (task.thread(), task.open_mr());
    let (thread, mr) = (thread?, mr?);
    let note = |mr| Note { kind: Kind::Summary { mr }, task, body };
    if let Some(mr) = mr.filter(|_| task.is(Status::ReviewReady) && task.is_my_work(&thread))
        && note(mr.iid).is_among(thread.cycle())?
    {
        return task.nothing_left();
    }
    let step = own_transition(task, &thread, Event::Submit)?;
    let mr = task.required_mr()?;
    if facts.count(Read::Changes(mr.iid))? == 0 {
        return Err(Refusal::NoChanges { branch: mr.source_branch.clone() }.into());
    }
    // The closing line comes first, where a code fence that the text leaves open cannot swallow it.
    let description = format!("Closes #{iid}\n\n{}", without_closing_patterns(&Markdown::inert(body)));
    let mut change = MrChange::default();
    change.description = Some(Markdown::new(&description)?);
    change.lift_draft(mr)?;
    let of_mr = (!change.is_applied(mr)).then_some(Write::Mr { iid: mr.iid, change });
    Ok(step.preceded_by(note(mr.iid).unless_among(thread.cycle())?).preceded_by(of_mr))
}

/// Why no worker can claim an issue, if its labels or its being closed are the reason.
pub fn unclaimable(facts: &Facts, iid: u64) -> Result<Option<Refusal>, Stop> {
    Ok(facts.task(iid)?.status_after(Event::Claim).err())
}

/// Whether the number of done issues has reached a multiple of ten.
pub fn is_retrospective_due(facts: &Facts) -> Result<bool, Stop> {
    facts.count(Read::DoneCount).map(|done| done > 0 && done % RETROSPECTIVE_EVERY == 0)
}

/// An issue in progress moves only at its owner's word. No claim can cross that until the lease is
/// about to end, so only then does it take the lock.
fn own_transition(task: Task, thread: &Thread, event: Event) -> Result<Step, Stop> {
    let (step, iid) = (task.transition(event)?, task.iid());
    if !task.is(Status::InProgress) {
        Ok(step)
    } else if !task.is_my_work(thread) {
        Err(Refusal::NotOwner { iid, owner: thread.worker().map(|(node, _)| node.to_owned()) }.into())
    } else if let Some(until) = task.lease(thread) {
        Ok(step.under_lock(until.minutes_since(task.facts.now) < lock::MINUTES as f64))
    } else if event == Event::Submit {
        Err(Refusal::LeaseRanOut { iid }.into())
    } else {
        Ok(step.under_lock(true))
    }
}
