//! The steps around offers: making that of another try, and carrying out one that has its yes.

use super::facts::{Facts, Stop, each, if_readable};
use super::notes::{Kind, Note};
use super::read::Read;
use super::step::{Step, Write};
use super::task::Task;
use crate::idd::branch::{issue_of_branch, retry_branch};
use crate::idd::status::STATUS;
use crate::idd::{Event, IssueChange, MergeRequest, Role, Status, Thread};
use crate::run::Errand;
use crate::talk::offers::Retry;
use crate::task::Offer;

/// For how long a closed issue that has changed is read for a yes.
const RECENT_MINUTES: f64 = 7.0 * 24.0 * 60.0;

/// What is due for an issue with no launch, and the step for it.
pub(super) fn errand(task: Task) -> Result<Option<(Errand, Step)>, Stop> {
    let is_swept = !task.issue.is_open && task.issue.status() == Some(Status::Done);
    let may_be_asked =
        task.is_for_intake() || task.is(Status::NeedsClarification) || task.is(Status::ReviewReady);
    let may_be_closed = task.issue.is_open && task.issue.status().is_some();
    if !(may_be_asked || is_swept || may_be_closed && task.rejected_mr()?.is_some()) {
        return Ok(None);
    }
    let thread = task.listed_thread()?;
    if let Some(step) = unfinished(task, &thread)? {
        return Ok(Some((Errand::Accept, step)));
    }
    let accept = |offer: &Offer| Ok(Some((Errand::Accept, agree(task, offer)?)));
    if let Some(offer) = accepted(task, &thread)? {
        return accept(&offer);
    }
    if task.is_for_intake()
        || is_swept && thread.deals().is_empty()
        || task.is(Status::InProgress) && task.lease(&thread).is_some()
    {
        return Ok(None);
    }
    match retry(task)? {
        Some((mr, Retry::Accepted)) => accept(&Offer::Retry(mr.iid)),
        Some((mr, retry)) => match offering(task, mr, retry)? {
            Some(note) => {
                Ok(Some((Errand::Offer, task.nothing_left()?.preceded_by(Some(note)).under_lock(true))))
            }
            None => Ok(None),
        },
        None => Ok(None),
    }
}

/// The terms or the paths that have their yes, and still fit the issue.
fn accepted(task: Task, thread: &Thread) -> Result<Option<Offer>, Stop> {
    let Some(offer) = thread.deals().pop().filter(|it| it.is_accepted()).map(|it| it.offer) else {
        return Ok(None);
    };
    let fits = match offer {
        Offer::Terms { .. } => {
            task.is_for_intake() && task.issue.assignees.is_empty() && offer.is_for(&task.subject())
        }
        Offer::Scope { .. } => task.issue.is_open && task.open_mr()?.is_some(),
        Offer::Retry(_) => false,
    };
    Ok((fits && offer.is_safe(task.facts.project()?.ci_config_path.as_deref())).then_some(offer))
}

/// The note that carries out an offer of a wider scope, if one has its yes.
pub(super) fn widening(task: Task, thread: &Thread) -> Result<Option<Write>, Stop> {
    accepted(task, thread)?.map_or(Ok(None), |offer| agreement(task, &offer))
}

/// The closed issues that a sweep may have ended after an offer of another try.
pub(super) fn swept(facts: &Facts) -> Result<Vec<Task<'_>>, Stop> {
    let closed = if_readable(facts.closed_mrs())?.unwrap_or_default().iter();
    let iids = closed.filter(|mr| !mr.is_from_fork).filter_map(|mr| issue_of_branch(&mr.source_branch));
    facts.anticipate(Read::OpenIssues);
    let tasks = each(std::collections::BTreeSet::from_iter(iids).into_iter().map(|iid| facts.find(iid)))?;
    let is_recent = |task: &Task| facts.now.minutes_since(task.issue.updated_at) < RECENT_MINUTES;
    Ok(tasks.into_iter().flatten().filter(|task| !task.issue.is_open).filter(is_recent).collect())
}

/// A sweep's step for an issue whose MRs have ended. Nobody could tell afterwards who closed the issue, so the offer is
/// made first, or withdrawn if a person did.
pub(super) fn with_offer(task: Task, finish: Step) -> Result<Option<Step>, Stop> {
    let Some(retry) = retry(task)? else { return Ok(Some(finish)) };
    let is_of_a_run = task.facts.run.is_some() || task.thread()?.claim().is_some_and(|it| it.run().is_some());
    let note = match retry {
        _ if !is_of_a_run => return Ok(Some(finish)),
        (_, Retry::Offer) if !task.issue.is_open => None,
        _ if !task.issue.is_open => Note { kind: Kind::Withdrawal, task, body: "" }.unless_among(&[])?,
        (_, Retry::Accepted) => return Ok(None),
        (mr, retry) => offering(task, mr, retry)?,
    };
    Ok(Some(finish.preceded_by(note).under_lock(true)))
}

/// The note that carries an offer out, and then the change that puts the issue in the queue.
pub(super) fn agree(task: Task, offer: &Offer) -> Result<Step, Stop> {
    Ok(queueing(task, offer)?.preceded_by(agreement(task, offer)?))
}

fn agreement(task: Task, offer: &Offer) -> Result<Option<Write>, Stop> {
    let branch = task
        .rejected_mr()?
        .filter(|_| !matches!(offer, Offer::Scope { .. }))
        .map(|mr| retry_branch(task.issue, mr.iid));
    let (kind, body) = (Kind::Agreed { offer, branch: branch.as_deref() }, &offer.words(task.facts.language));
    Note { kind, task, body }.unless_among(task.thread()?.cycle())
}

fn queueing(task: Task, offer: &Offer) -> Result<Step, Stop> {
    task.facts.require_role(Role::PLANNER)?;
    let step = match offer {
        Offer::Terms { .. } if task.is_for_intake() => {
            let change =
                IssueChange { add_labels: Status::labels_at_posting(false), ..IssueChange::default() };
            Step::changing(task.issue, Status::Open, change)
        }
        Offer::Retry(_) => task.transition(Event::Retry)?,
        _ => task.nothing_left()?,
    };
    Ok(step.under_lock(true))
}

/// The change that a pass has announced in the last note, if it did not live to make it.
fn unfinished(task: Task, thread: &Thread) -> Result<Option<Step>, Stop> {
    let Some((offer, last, _)) = thread
        .agreed()
        .pop()
        .filter(|(_, note, _)| thread.last_marked().is_some_and(|it| it.note.id == note.id))
    else {
        return Ok(None);
    };
    let step = queueing(task, &offer)?;
    if step.is_empty() || task.is(Status::Open) {
        return Ok(None);
    }
    let mut changes = task.facts.label_changes(task.iid())?.iter();
    let has_moved = changes.any(|it| it.label.starts_with(STATUS) && it.at >= last.created_at);
    Ok((!has_moved).then_some(step))
}

/// The MR that a person has closed, if nothing has followed it.
fn retry(task: Task<'_>) -> Result<Option<(&MergeRequest, Retry)>, Stop> {
    let Some(mr) = task.rejected_mr()? else { return Ok(None) };
    if !task.has_ended()? {
        return Ok(None);
    }
    let thread = task.thread()?;
    let deals = thread.deals();
    let about_it =
        deals.iter().filter(|it| it.offer == Offer::Retry(mr.iid) && it.made.created_at >= mr.ended_at);
    Ok((task.is_a_nodes(&thread) && !task.is_approved_without_changes()?).then(|| (mr, Retry::of(about_it))))
}

fn offering(task: Task, mr: &MergeRequest, retry: Retry) -> Result<Option<Write>, Stop> {
    if !(retry == Retry::Remind || retry == Retry::Offer && task.issue.is_open) {
        return Ok(None);
    }
    task.facts.require_role(Role::PLANNER)?;
    let (offer, to) = (&Offer::Retry(mr.iid), Some(&*task.issue.author.username));
    let body = &offer.retry_text(&format!("!{}", mr.iid), to, retry == Retry::Remind, task.facts.language);
    Note { kind: Kind::Offer(offer), task, body }.unless_among(&[])
}
