//! What a run knows of the head of an issue's MR: its own measures, or that someone else has pushed it.

use super::brief::add_terms;
use crate::idd::thread::Entry;
use crate::idd::workflow::hold::tell;
use crate::idd::workflow::task::Task;
use crate::idd::workflow::{Step, Stop};
use crate::idd::{Marker, MergeRequest, Status};
use crate::run::{Brief, Job, Measured, Message, Question};

pub(super) fn measured(task: Task, mr: &MergeRequest) -> Result<Option<Measured>, Stop> {
    if mr.has_draft_title() {
        return Ok(None);
    }
    Ok(task.thread()?.entries().iter().rev().filter(|it| it.note.is_unedited()).find_map(|it| stamp(it, mr)))
}

/// The measures of the MR's head in a run's note.
fn stamp(entry: &Entry, mr: &MergeRequest) -> Option<Measured> {
    let head = entry.run().and(mr.sha.as_ref())?;
    entry.markers.iter().find_map(|marker| match marker {
        Marker::Proof(stamp) => Measured::read(stamp, head),
        _ => None,
    })
}

/// The question about paths outside the scope, in a run's work that waits for its review. A head that a run has
/// measured was checked before its push, so it costs no read.
pub(super) fn straying(task: Task) -> Result<Option<Step>, Stop> {
    let Some(mr) = task.open_mr()?.filter(|_| task.is(Status::ReviewReady)) else { return Ok(None) };
    let thread = task.thread()?;
    let is_held = thread.reading_lease().is_some_and(|(_, until)| until > task.facts.now);
    let is_of_a_run = thread.claim().is_some_and(|it| it.run().is_some()) && task.is_a_nodes(&thread);
    // A reply makes a note look edited, and the head is still the run's.
    let is_checked = thread.entries().iter().any(|it| stamp(it, mr).is_some());
    if !is_of_a_run || is_held || is_checked || thread.awaits_person() || thread.has_lost_terms() {
        return Ok(None);
    }
    let mut brief = Brief::new(Job::Work, [&task.issue.url, "", ""], &mr.source_branch, &mr.target_branch);
    add_terms(task, &mut brief)?;
    let paths = if brief.scope.is_some() { task.facts.paths(mr)? } else { &[] };
    let Some(message) = Question::about_commits(&brief, paths, &[]).map(Message::Question) else {
        return Ok(None);
    };
    // A launch that is due reads the commits themselves, and an MR shows a push some time after its branch.
    let (condition, head) = (task.condition(), task.facts.branch(&mr.source_branch));
    if !condition?.feedback.is_empty() || head? != mr.sha.as_deref() {
        return Ok(None);
    }
    Ok(Some(tell(task.facts, task.iid(), &message, message.offer(&brief).as_ref())?.under_lock(true)))
}
