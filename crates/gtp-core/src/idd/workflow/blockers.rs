//! The issues that block one by GitLab's own links.
//!
//! Those take a request for each issue, and a list only tells which issues of this project block some other. So they are
//! always read before a step, and otherwise where something points to one. A blocker in another project shows first when a
//! claim is refused for it.

use super::facts::{Stop, each, if_readable};
use super::read::Read;
use super::task::Task;
use crate::idd::{BlockingLink, Marker, Status};

/// Up to this many blocking issues are asked which they block. Beyond that, each issue that waits is asked.
const FEW: usize = 16;

/// All of them, open or not.
pub(super) fn all<'a>(task: Task<'a>) -> Result<Vec<&'a BlockingLink>, Stop> {
    let links = if task.facts.project()?.is_paid { task.facts.links(task.iid())? } else { &[] };
    Ok(links.iter().filter(|link| link.is_blocker).collect())
}

/// The same where they are worth a request, and otherwise none.
pub(super) fn likely<'a>(task: Task<'a>) -> Result<Vec<&'a BlockingLink>, Stop> {
    let is_worth_it = task.facts.project()?.is_paid
        && (task.facts.at_stake.contains(&task.iid()) || may_be_unlisted(task)? || is_pointed_at(task)?);
    if is_worth_it { all(task) } else { Ok(Vec::new()) }
}

fn is_pointed_at(task: Task) -> Result<bool, Stop> {
    let (facts, project) = (task.facts, task.facts.project()?.id);
    if facts.blocking.len() > FEW {
        return Ok(true);
    }
    let is_to_it =
        |link: &BlockingLink| !link.is_blocker && (link.project, link.iid) == (project, task.iid());
    let links = each(facts.blocking.iter().map(|iid| if_readable(facts.links(*iid))))?;
    Ok(links.into_iter().any(|links| links.is_none_or(|links| links.iter().any(is_to_it))))
}

/// Whether it may wait for something that neither its description nor the list of issues shows.
fn may_be_unlisted(task: Task) -> Result<bool, Stop> {
    let facts = task.facts;
    let is_told = facts.has_read(&Read::Notes(task.iid()))
        && facts
            .notes(task.iid())?
            .iter()
            .any(|it| Marker::all_in(&it.body).contains(&Marker::DependencyWait));
    // A run that is given numbers reads no list. And a refused claim tells only an open issue why, so it would try
    // any other again and again.
    let is_for_run = facts.run.as_ref().is_some_and(|run| {
        run.lease.is_none() && !(run.selection.numbers.is_empty() && task.is(Status::Open))
    });
    if !(is_told || is_for_run || task.is(Status::Blocked)) {
        return Ok(false);
    }
    let may_be_met =
        |it: Task| it.issue.is_complete() || it.is(Status::ReviewReady) || it.is(Status::Approved);
    let listed = each(task.sections.dependencies.iter().map(|iid| facts.find(*iid)))?;
    Ok(listed.into_iter().all(|it| it.is_some_and(may_be_met)))
}
