//! A launch's hold on an issue: what keeps it from one, whether it has one, and the notes that end one.

use super::facts::{Facts, Stop};
use super::notes::{Kind, Note};
use super::step::Step;
use super::task::Task;
use super::{offers, outsiders, verdicts};
use crate::idd::thread::Entry;
use crate::idd::{Event, Marker, Refusal, Status, Thread, Wait, WaitReason};
use crate::run::{Effect, Errand, Job, Message};
use crate::task::Offer;

/// What keeps a run from an issue that a node with a person beside it could take.
pub(super) fn obstacle(task: Task) -> Result<Option<Wait>, Stop> {
    let (Some(run), iid) = (&task.facts.run, task.iid()) else { return Ok(None) };
    let (thread, mr) = (task.listed_thread(), task.open_mr());
    let unvouched = outsiders::wait(task)?;
    let (thread, mr) = (thread?, mr?);
    let under_review = thread.reading_lease().filter(|(id, _)| *id != run.id).map(|(_, until)| until);
    Ok(if !run.selection.includes(iid, &task.issue.labels) {
        Some(WaitReason::NotClaimable.of(iid))
    } else if unvouched.is_some() {
        unvouched
    } else if thread.has_lost_terms() && !task.is_for_intake() {
        Some(WaitReason::TermsEdited.of(iid))
    } else if thread.awaits_person() {
        Some(WaitReason::Answer.of(iid))
    } else if announced(task)?.is_some() || matches!(offers::errand(task)?, Some((Errand::Accept, _))) {
        Some(WaitReason::Locked.of(iid))
    } else if let Some(wait) = task.lack_of_cause()? {
        Some(wait)
    } else if mr.is_none() && !task.is_for_intake() && task.has_ended()? {
        Some(if task.rejected_mr()?.is_some() { WaitReason::MrClosed } else { WaitReason::Sweep }.of(iid))
    } else if run.job.edits() && mr.is_some_and(|mr| mr.is_auto_merge_armed) {
        Some(WaitReason::AutoMerge.of(iid))
    } else {
        task.wait_for_run(under_review.filter(|until| *until > task.facts.now))
    })
}

/// Whether this launch still holds the issue: for its terms, for a review of the commit `shown` that could end
/// either way, or else by a claim, and a push could then set off no merge.
pub fn is_held(facts: &Facts, iid: u64, shown: Option<&str>) -> Result<bool, Stop> {
    let task = facts.task(iid)?;
    if facts.run.as_ref().is_some_and(|run| run.job == Job::Contract) {
        return Ok(is_reading(task, &task.thread()?)
            && task.is_for_intake()
            && task.issue.assignees.is_empty());
    }
    let (thread, mr) = (task.thread(), task.open_mr());
    let (thread, Some(mr)) = (thread?, mr?) else { return Ok(false) };
    Ok(match shown {
        Some(_) => {
            task.is(Status::ReviewReady)
                && is_reading(task, &thread)
                && mr.sha.as_deref() == shown
                && (!task.is_my_request() || verdicts::can_approve(task, &thread)?)
        }
        None => is_working(task, &thread) && task.lease(&thread).is_some() && !mr.is_auto_merge_armed,
    })
}

/// Begins the lease of this launch's claim anew. Every release reads the note as a claim.
pub fn renew(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (thread, mr) = (task.thread(), task.open_mr());
    let (thread, mr) = (thread?, mr?);
    let mr = mr.filter(|_| is_working(task, &thread)).ok_or(Refusal::LeaseRanOut { iid })?;
    let note = Note { kind: Kind::Renewal { branch: &mr.source_branch }, task, body: "" }.unless_among(&[])?;
    Ok(task.nothing_left()?.preceded_by(note).under_lock(true))
}

fn is_working(task: Task, thread: &Thread) -> bool {
    task.is(Status::InProgress) && task.is_my_claim(thread)
}

/// Whether this launch holds it for a job that changes no file.
fn is_reading(task: Task, thread: &Thread) -> bool {
    thread.reading_lease().is_some_and(|(id, _)| task.facts.run_id() == Some(id))
}

/// Posts a message, which ends this launch's hold on the issue. If the launch has posted its last note
/// already, only the change of status is left.
pub fn tell(facts: &Facts, iid: u64, message: &Message, offer: Option<&Offer>) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let thread = task.thread()?;
    let is_claimed = is_working(task, &thread);
    if thread.last_marked().and_then(Entry::run) == facts.run_id() && announced(task)?.is_some() {
        return complete(facts, iid);
    }
    let (effect, event) = match message {
        Message::Question(_) => (Effect::Asks, Event::Ask),
        Message::Failure { .. } => (Effect::Failed, Event::Release),
        Message::GivenBack if is_claimed || is_reading(task, &thread) => (Effect::GivenBack, Event::Release),
        Message::GivenBack => return task.nothing_left(),
    };
    let step = if is_claimed { task.transition(event)?.under_lock(true) } else { task.nothing_left()? };
    let body = &mut message.text(offer, Some(&task.issue.author.username), facts.language);
    // Only a label lets a later pass find an issue of the backlog.
    if task.is_for_intake() && !task.has_intake_label() {
        *body += &facts.language.pick(
            format!("\n\nThis issue has no `intake` label, so only `gl run {iid}` goes on with it."),
            format!(
                "\n\nこのイシューには `intake` のラベルがないため、続きは `gl run {iid}` でのみ実行されます。"
            ),
        );
    }
    Ok(step.preceded_by(
        Note { kind: offer.map_or(Kind::OfRun(effect), Kind::Offer), task, body }
            .unless_among(thread.entries())?,
    ))
}

/// Makes the change of status that a run announced in its last note and did not live to make. So no
/// second agent is launched for a job that is done.
pub fn complete(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    announced(task)?.map_or_else(|| task.nothing_left(), |event| Ok(task.transition(event)?.under_lock(true)))
}

/// A run holds the lock from such a note to the change of the labels.
pub(super) fn announced(task: Task) -> Result<Option<Event>, Stop> {
    let status =
        [Status::InProgress, Status::ReviewReady, Status::Approved].into_iter().find(|it| task.is(*it));
    let Some(status) = status else { return Ok(None) };
    let thread = task.listed_thread()?;
    let Some(last) = thread.last_marked().filter(|entry| entry.run().is_some() && entry.worker().is_none())
    else {
        return Ok(None);
    };
    let has = |marker| last.markers.contains(&marker);
    let event = match status {
        Status::InProgress if thread.claim().and_then(Entry::run) != last.run() => None,
        Status::InProgress if has(Marker::Submitted) => Some(Event::Submit),
        Status::InProgress if has(Marker::Question) => Some(Event::Ask),
        Status::InProgress => Some(Event::Release),
        _ => match task.open_mr()?.and_then(|mr| mr.sha.clone()) {
            Some(head) if has(Marker::ReworkSha(head.clone())) => Some(Event::Rework),
            Some(head) => (last.is_verdict() && has(Marker::ApprovedSha(head))).then_some(Event::Approve),
            None => None,
        },
    };
    Ok(event.filter(|event| status.after(*event).is_some()))
}
