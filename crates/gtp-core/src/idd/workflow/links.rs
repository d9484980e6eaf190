//! The other issues that a run's brief shows.

use super::facts::{Stop, each, if_readable};
use super::task::Task;
use super::{blockers, dependencies, outsiders};
use crate::idd::{Marker, Thread};
use crate::run::{Link, Linked, Remark};

/// A confidential issue and an internal note are left out, since what an agent writes is public.
pub(super) fn linked(task: Task) -> Result<Vec<Linked>, Stop> {
    let (facts, issue) = (task.facts, task.issue);
    let (thread, blockers) = (task.thread(), if_readable(blockers::all(task)));
    let (thread, dependencies) = (thread?, dependencies::numbers(task, &blockers?.unwrap_or_default())?);
    let opened_at = outsiders::is_member(facts, &issue.author, issue)?.then_some(issue.created_at);
    let words = remarks(&thread).into_iter().filter_map(|it| match it {
        Remark::Word(text, at) => Some((text, Some(at))),
        _ => None,
    });
    let texts = [(&*issue.title, opened_at), (&*issue.description, opened_at)].into_iter().chain(words);
    let read = |link: Link| {
        let Some(other) = facts.find(link.number)?.filter(|it| !it.issue.is_confidential) else {
            return Ok(None);
        };
        let thread = link.is_dependency.then(|| if_readable(other.listed_thread()));
        let other = other.issue;
        let changed = match outsiders::is_member(facts, &other.author, other)? {
            true => None,
            false => facts.edits(other)?.iter().copied().chain([other.created_at]).max(),
        };
        let mut thread = thread.transpose()?.flatten().unwrap_or_default();
        // A word there may vouch for an outsider's text, even one from before any run.
        each(
            thread.answers_mut().map(|it| facts.is_bot(&it.note.author).map(|is_bot| it.is_by_bot = is_bot)),
        )?;
        Ok(link.shown([&other.url, &other.title, &other.description], changed, &remarks(&thread)))
    };
    let all = Link::all_in(&facts.project()?.url, issue.iid, &dependencies, texts);
    Ok(each(all.into_iter().map(read).map(if_readable))?.into_iter().flatten().flatten().collect())
}

fn remarks(thread: &Thread) -> Vec<Remark<'_>> {
    let public = thread.entries().iter().filter(|it| !it.note.is_internal);
    let remarks = public.filter_map(|it| match it.markers[..] {
        [] => (!it.is_by_bot).then_some(Remark::Word(&it.note.body, it.note.created_at)),
        _ if it.is_plan() => Some(Remark::Marked),
        _ if it.markers.iter().any(|it| matches!(it, Marker::Question | Marker::Proposal)) => {
            Some(Remark::Question(&it.note.body))
        }
        _ => Some(Remark::Marked),
    });
    remarks.collect()
}
