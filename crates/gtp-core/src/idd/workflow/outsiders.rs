//! What GitLab shows of outsiders' words, for [the rules of a run](crate::run::outsiders).

use super::facts::{Facts, Stop, each};
use super::task::Task;
use crate::Time;
use crate::idd::{Issue, LabelChange, Marker, Note, Role, User, Wait, WaitReason};
use crate::run::Unvouched;
use crate::run::outsiders::{self, Labelling, Past};

/// What keeps a run from an outsider's issue, with the text that these facts have of it.
pub(super) fn wait(task: Task) -> Result<Option<Wait>, Stop> {
    let (facts, issue) = (task.facts, task.issue);
    let Some(run) = &facts.run else { return Ok(None) };
    if run.named.covers(&run.selection, issue.iid, [&issue.title, &issue.description])
        || is_member(facts, &issue.author, issue)?
    {
        return Ok(None);
    }
    let (thread, changes, edits) = (task.thread(), facts.label_changes(issue.iid), facts.edits(issue));
    let (thread, changes, edits) = (thread?, changes?, edits?);
    let is_selected = |it: &&LabelChange| {
        let is_named = run.selection.has_label(&it.label) || run.selection.is_intake(&it.label);
        it.is_added && !is_set_by_tool(&it.label) && is_named
    };
    // The first status of an issue from the backlog is the tool's too.
    let queueing = queueing(changes).filter(|_| !thread.has_terms());
    let labellings = changes.iter().filter(is_selected).chain(queueing).map(|it| {
        let user = it.user_id.map(|id| User { id, username: it.username.clone() });
        let is_by_member = match user {
            Some(user) => is_member(facts, &user, issue)? && !facts.is_bot(&user)?,
            None => false,
        };
        Ok(Labelling { label: &it.label, at: it.at, is_by_member })
    });
    let mut labellings = each(labellings)?;
    labellings.sort_by_key(|it| it.at);
    let past = Past {
        labellings,
        last_word: last_word(facts, thread.entries().iter().map(|entry| &entry.note))?,
        is_begun: thread.entries().iter().any(|entry| entry.worker().and(entry.run()).is_some())
            || thread.has_terms(),
        last_edit: edits.iter().copied().max(),
    };
    Ok(past.vouch().err().map(|why| match why {
        Unvouched::NoGoAhead => WaitReason::NotNamed.of(issue.iid),
        Unvouched::Edited => WaitReason::Edited.of(issue.iid),
        Unvouched::Unread => WaitReason::Unreadable.of(issue.iid),
    }))
}

/// The outsiders' notes of one conversation that go into a brief.
pub(super) fn seen<'a>(task: Task, notes: impl IntoIterator<Item = &'a Note>) -> Result<Vec<&'a Note>, Stop> {
    let notes = each(notes.into_iter().map(|it| Ok((it, is_member(task.facts, &it.author, task.issue)?))))?;
    let by = |members| notes.iter().filter(move |(_, is_member)| *is_member == members).map(|(it, _)| *it);
    let word = if by(false).next().is_some() { last_word(task.facts, by(true))? } else { None };
    Ok(outsiders::seen(by(false).map(|note| (note, note.updated_at, word))))
}

pub(super) fn is_member(facts: &Facts, user: &User, issue: &Issue) -> Result<bool, Stop> {
    Ok(facts.role_on(user, Some(issue))? >= Role::PLANNER)
}

fn last_word<'a>(facts: &Facts, of_members: impl Iterator<Item = &'a Note>) -> Result<Option<Time>, Stop> {
    let words = of_members.filter(|note| Marker::all_in(&note.body).is_empty());
    let times = each(words.map(|note| Ok((!facts.is_bot(&note.author)?).then_some(note.created_at))))?;
    Ok(times.into_iter().flatten().max())
}

pub(super) fn is_set_by_tool(label: &str) -> bool {
    ["status:", "assignee:"].iter().any(|prefix| label.starts_with(prefix))
}

/// The label that put an issue in the queue. Every later status may be the tool's, under a member's account.
fn queueing(changes: &[LabelChange]) -> Option<&LabelChange> {
    let statuses = changes.iter().filter(|it| it.label.starts_with("status:"));
    statuses.min_by_key(|it| (it.at, it.is_added)).filter(|it| it.is_added)
}
