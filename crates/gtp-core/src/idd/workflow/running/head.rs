//! What a run knows of the head of an issue's MR: its own measures, or that someone else has pushed it.

use super::brief::add_terms;
use crate::idd::workflow::hold::tell;
use crate::idd::workflow::task::Task;
use crate::idd::workflow::{Step, Stop};
use crate::idd::{Marker, MergeRequest, Status};
use crate::run::{Brief, Job, Measured, Message, Question};

pub(super) fn measured(task: Task, mr: &MergeRequest) -> Result<Option<Measured>, Stop> {
    let Some(head) = mr.sha.as_ref().filter(|_| !mr.has_draft_title()) else { return Ok(None) };
    let thread = task.thread()?;
    let own = thread.entries().iter().rev().filter(|it| it.run().is_some() && it.note.is_unedited());
    Ok(own.flat_map(|it| &it.markers).find_map(|marker| match marker {
        Marker::Proof(stamp) => Measured::read(stamp, head),
        _ => None,
    }))
}

/// The question about paths outside the scope, in a run's work that waits for its review. A head that a run has
/// measured was checked before its push, so it costs no read.
pub(super) fn straying(task: Task) -> Result<Option<Step>, Stop> {
    let Some(mr) = task.open_mr()?.filter(|_| task.is(Status::ReviewReady)) else { return Ok(None) };
    let thread = task.thread()?;
    let is_held = thread.reading_lease().is_some_and(|(_, until)| until > task.facts.now);
    let is_of_a_run = thread.claim().is_some_and(|it| it.run().is_some()) && task.is_a_nodes(&thread);
    if !is_of_a_run || is_held || thread.awaits_person() || measured(task, mr)?.is_some() {
        return Ok(None);
    }
    let mut brief = Brief::new(Job::Work, [&task.issue.url, "", ""], &mr.source_branch, &mr.target_branch);
    add_terms(task, &mut brief)?;
    let paths = if brief.scope.is_some() { task.facts.paths(mr)? } else { &[] };
    let Some(message) = Question::about_commits(&brief, paths, &[]).map(Message::Question) else {
        return Ok(None);
    };
    Ok(Some(tell(task.facts, task.iid(), &message, message.offer(&brief).as_ref())?.under_lock(true)))
}
