//! Which issues are due for a run, and what the others wait for.

use super::errands::due_errand;
use super::head::measured;
use super::steps::{has_objection, review};
use crate::idd::labels::Standing;
use crate::idd::workflow::board::{self, Row};
use crate::idd::workflow::facts::{Facts, Stop, each, if_readable};
use crate::idd::workflow::hold::announced;
use crate::idd::workflow::run::Run;
use crate::idd::workflow::sweep::Cause;
use crate::idd::workflow::task::Task;
use crate::idd::workflow::{Read, candidates, dependencies, offers};
use crate::idd::{Refusal, Status, Wait, WaitReason};
use crate::run::{Action, Job, Measured, Named, Selection};
use crate::task::WaitsFor;

/// An issue of the selection, as [`scan`] found it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    pub iid: u64,
    pub url: String,
    pub title: String,
    /// The page of its open MR, and what a run has measured of the head.
    pub mr: Option<(String, Option<Measured>)>,
    pub due: Action,
    /// Whether the question that it waits on is an offer.
    pub awaits_yes: bool,
    /// Who has to act and why, unless it is due for this run.
    pub wait: Option<(WaitsFor, Wait)>,
}

/// Every issue of the run's selection, in the order in which those that are due are taken.
pub fn scan(facts: &Facts) -> Result<Vec<Sighting>, Stop> {
    let Some(Run { selection, job, .. }) = &facts.run else { return Ok(Vec::new()) };
    let swept =
        if job.edits() && selection.numbers.is_empty() { offers::swept(facts) } else { Ok(Vec::new()) };
    let sighted = selected(facts, selection).and_then(|tasks| sightings(tasks, *job));
    let swept = swept?.into_iter().filter(|task| selection.includes(task.iid(), &task.issue.labels));
    let due = each(swept.map(|task| Ok(if_readable(offers::errand(task))?.flatten().map(|_| task))))?;
    Ok([sightings(due.into_iter().flatten().collect(), *job)?, sighted?].concat())
}

/// As [`scan`], for some of the issues that it found.
pub fn scan_again(facts: &Facts, iids: &[u64]) -> Result<Vec<Sighting>, Stop> {
    let Some(Run { selection, job, .. }) = &facts.run else { return Ok(Vec::new()) };
    let mut tasks = each(iids.iter().map(|iid| facts.task(*iid)))?;
    tasks.retain(|task| selection.keeps(task.iid(), task.issue.is_open, &task.issue.labels));
    sightings(tasks, *job)
}

fn sightings(mut tasks: Vec<Task>, job: Job) -> Result<Vec<Sighting>, Stop> {
    // What was begun is finished before more is begun.
    tasks.sort_by_key(|task| {
        (task.is_for_intake(), task.is(Status::Open) || task.is(Status::Blocked), task.order())
    });
    dependencies::anticipate(&tasks);
    each(tasks.into_iter().map(|task| {
        let mr = if_readable(mr(task));
        let (errand, wait) = (due_errand(task), wait(task, job));
        let found =
            errand.and_then(|it| it.map_or(wait.map(|wait| (None, wait)), |(it, _)| Ok((Some(it), None))));
        let unreadable = (None, Some((WaitsFor::Person, WaitReason::Unreadable.of(task.iid()))));
        let (errand, wait) = if_readable(found)?.unwrap_or(unreadable);
        let is_asked = wait.as_ref().is_some_and(|(_, it)| it.reason == WaitReason::Answer);
        Ok(Sighting {
            awaits_yes: is_asked && task.listed_thread()?.deals().last().is_some_and(|it| it.end.is_none()),
            iid: task.iid(),
            url: task.issue.url.clone(),
            title: task.issue.title.clone(),
            mr: mr?.flatten(),
            due: errand.map_or(
                Action::Launch(if task.is_for_intake() { Job::Contract } else { job }),
                Action::Errand,
            ),
            wait,
        })
    }))
}

fn mr(task: Task) -> Result<Option<(String, Option<Measured>)>, Stop> {
    if !task.issue.is_open || task.issue.standing() == Standing::Unmanaged {
        return Ok(None);
    }
    task.open_mr()?.map(|mr| Ok((mr.url.clone(), measured(task, mr)?))).transpose()
}

/// The issues of the run's selection that [`complete`](super::complete) has something to do for.
pub fn cut_short(facts: &Facts) -> Result<Vec<u64>, Stop> {
    let Some(run) = &facts.run else { return Ok(Vec::new()) };
    // A pass goes on to these, so their reads need no round of their own.
    facts.prefetch(scan);
    let found = selected(facts, &run.selection)?
        .into_iter()
        .map(|task| Ok(if_readable(announced(task))?.flatten().map(|_| task.iid())));
    Ok(each(found)?.into_iter().flatten().collect())
}

/// The issues that the run was given by number, as they are now.
pub fn named(facts: &Facts) -> Result<Named, Stop> {
    let mut named = Named::default();
    for task in each(facts.run.iter().flat_map(|run| &run.selection.numbers).map(|iid| facts.task(*iid)))? {
        named.note(task.iid(), [&task.issue.title, &task.issue.description]);
    }
    Ok(named)
}

/// Whether a refusal is about an outsider's text, which may come to light only once the issue is taken.
pub fn is_unvouched(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::NotCandidate(Wait { reason: WaitReason::NotNamed | WaitReason::Edited, .. }))
}

/// Whether a refusal to take an issue that [`scan`] found due means that someone else got there first.
pub fn is_overtaken(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::NotCandidate(_) | Refusal::WrongStatus { .. } | Refusal::Closed { .. })
}

pub(super) fn selected<'a>(facts: &'a Facts, selection: &Selection) -> Result<Vec<Task<'a>>, Stop> {
    let mut tasks = match &selection.numbers[..] {
        [] => {
            let open = facts.tasks(Read::OpenIssues)?.filter(|task| task.issue.is_open);
            open.filter(|task| {
                selection.is_chosen() || task.is_for_intake() || task.issue.standing() != Standing::Unmanaged
            })
            .collect()
        }
        numbers => each(numbers.iter().map(|iid| facts.task(*iid)))?,
    };
    tasks.retain(|task| selection.includes(task.iid(), &task.issue.labels));
    Ok(tasks)
}

fn wait(task: Task, job: Job) -> Result<Option<(WaitsFor, Wait)>, Stop> {
    if !task.issue.is_open || task.issue.standing() == Standing::Unmanaged && !task.is_for_intake() {
        return Ok(Some((WaitsFor::Person, WaitReason::NotClaimable.of(task.iid()))));
    }
    let own = match job {
        Job::Review if task.is(Status::ReviewReady) => review(task)?.err(),
        Job::Review => Some(WaitReason::NotClaimable.of(task.iid())),
        _ if task.is_for_intake() => candidates::obstacle_to_intake(task)?,
        _ => candidates::obstacle(task, false)?,
    };
    let Some(own) = own else { return Ok(None) };
    let (needs_person, wait) = match own.reason {
        WaitReason::AlreadyAdvised if !board::row_without_times(task)?.needs_person => (false, own),
        WaitReason::NotClaimable | WaitReason::AlreadyAdvised => {
            let Row { needs_person, wait, sweep_cause, .. } = board::row_without_times(task)?;
            let is_closed =
                matches!(sweep_cause, Some(Cause::Closed | Cause::Merged)) && task.rejected_mr()?.is_some();
            if is_closed { (true, WaitReason::MrClosed.of(wait.iid)) } else { (needs_person, wait) }
        }
        reason => (reason.needs_person(), own),
    };
    if wait.reason == WaitReason::Review && task.listed_thread()?.has_lost_terms() {
        return Ok(Some((WaitsFor::Person, WaitReason::TermsEdited.of(task.iid()))));
    }
    if wait.reason == WaitReason::Review && needs_person && has_objection(task)? {
        return Ok(Some((WaitsFor::Person, Wait { reason: WaitReason::Objection, ..wait })));
    }
    let waits_for = match wait.reason {
        WaitReason::PipelineRunning | WaitReason::MergeUnknown => WaitsFor::Ci,
        WaitReason::AssignedToAnother => WaitsFor::Person,
        _ if needs_person => WaitsFor::Person,
        _ => WaitsFor::Agent,
    };
    Ok(Some((waits_for, wait)))
}
