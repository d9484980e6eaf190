//! A run's verdict on the MR. The note on the issue is the verdict, and this copy of it counts for nothing.

use crate::idd::thread::Entry;
use crate::idd::workflow::facts::{Facts, Stop, each, if_readable};
use crate::idd::workflow::task::Task;
use crate::idd::workflow::{Step, Write};
use crate::idd::{Markdown, Marker, Status};

/// The issues of the run's selection that [`show_verdicts`] has something to do for.
pub fn unshown_verdicts(facts: &Facts) -> Result<Vec<u64>, Stop> {
    let Some(run) = &facts.run else { return Ok(Vec::new()) };
    let tasks = super::scan::selected(facts, &run.selection)?.into_iter();
    let found =
        tasks.map(|task| Ok(if_readable(copies(task))?.filter(|it| !it.is_empty()).map(|_| task.iid())));
    Ok(each(found)?.into_iter().flatten().collect())
}

/// Copies what this account's runs have said of the work that was last handed in.
pub fn show_verdicts(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let mut step = task.nothing_left()?;
    step.writes = copies(task)?;
    Ok(step)
}

fn copies(task: Task) -> Result<Vec<Write>, Stop> {
    use Status::*;
    if ![ReviewReady, Approved, NeedsRework, InProgress].into_iter().any(|it| task.is(it)) {
        return Ok(Vec::new());
    }
    let thread = task.listed_thread()?;
    let since = thread.entries().iter().rev().take_while(|it| !it.markers.contains(&Marker::Submitted));
    let is_judgement = |it: &&Entry| {
        it.note.author.id == task.me.id
            && it.markers.contains(&Marker::Launched)
            && (it.is_verdict() || it.markers.iter().any(|it| matches!(it, Marker::Advised(_))))
    };
    let mut writes = Vec::new();
    for entry in since.filter(is_judgement) {
        let (Some(run), Some(mr)) = (entry.run(), task.open_mr()?) else { continue };
        let notes = task.facts.discussions(mr)?.iter().flat_map(|it| &it.notes);
        let marker = Marker::Run(run.to_owned());
        if notes.clone().any(|it| it.author.id == task.me.id && Marker::all_in(&it.body).contains(&marker)) {
            continue;
        }
        let mut lines = entry.note.body.lines().filter(|line| Marker::all_in(line).is_empty());
        let heading = lines.next().unwrap_or_default();
        // More people can read the MR.
        let is_hidden = task.issue.is_confidential || entry.note.is_internal;
        let rest = Vec::from_iter(lines.filter(|_| !is_hidden)).join("\n");
        let text = Markdown::marked(&format!("{heading} (#{})\n{rest}", task.iid()), &[marker])?;
        writes
            .insert(0, Write::MrNote { iid: mr.iid, text, after: notes.map(|it| it.id).max().unwrap_or(0) });
    }
    Ok(writes)
}
