//! Whether an issue's dependencies let it begin.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::blockers;
use super::facts::{Stop, each};
use super::task::Task;
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{BlockingLink, Status};

/// Has the dependencies of all these read in one round, a hundred to a request.
pub(super) fn anticipate(tasks: &[Task]) {
    for task in tasks {
        for iid in &task.sections.dependencies {
            task.facts.prefetch(|facts| facts.find(*iid).map(drop));
        }
    }
}

/// The issues of this project that its description names, or that are among its `blockers`.
pub(super) fn numbers(task: Task, blockers: &[&BlockingLink]) -> Result<Vec<u64>, Stop> {
    let project = task.facts.project()?.id;
    let linked = blockers.iter().filter(|link| link.project == project).map(|link| link.iid);
    Ok(Vec::from_iter(IndexSet::<u64>::from_iter(task.sections.dependencies.iter().copied().chain(linked))))
}

/// What stands in the way, if anything does.
pub(super) fn wait(task: Task) -> Result<Option<Wait>, Stop> {
    let (is_blocked, project) = (task.is(Status::Blocked), task.facts.project()?.id);
    // While the links are lacking, the reads for the description's own join their round.
    let blockers = blockers::likely(task);
    let listed = numbers(task, blockers.as_deref().unwrap_or_default())?;
    let found = each(listed.iter().map(|iid| task.facts.find(*iid)))?;
    let standings =
        each(found.into_iter().map(|it| {
            it.map_or(Ok(Standing::Broken), |it| standing(it, is_blocked || task.is_for_intake()))
        }))?;
    let blockers = blockers?;
    let elsewhere = blockers.iter().filter(|link| link.project != project && link.is_open);
    let mut incomplete = Vec::from_iter(elsewhere.map(|link| link.reference.clone()));
    let mut broken = task.sections.foreign_dependencies.clone();
    for (iid, standing) in listed.iter().zip(standings) {
        match standing {
            Standing::Delivered => {}
            Standing::Incomplete => incomplete.push(format!("#{iid}")),
            Standing::Broken => broken.push(format!("#{iid}")),
        }
    }
    let wait = |reason: WaitReason, dependencies| Some(Wait { dependencies, ..reason.of(task.iid()) });
    Ok(if !broken.is_empty() {
        wait(WaitReason::DependencyBroken, broken)
    } else if !incomplete.is_empty() {
        wait(WaitReason::Dependency, incomplete)
    } else if is_blocked && listed.is_empty() && blockers.is_empty() {
        wait(WaitReason::NoDependencies, Vec::new())
    } else {
        None
    })
}

enum Standing {
    Delivered,
    Incomplete,
    Broken,
}

/// An issue can end without its work arriving, which only keeps one that is not queued yet waiting. And its work can
/// arrive before a sweep has ended it.
fn standing(dependency: Task, is_for_blocked: bool) -> Result<Standing, Stop> {
    if !dependency.issue.is_complete() {
        let is_handed_in = dependency.is(Status::ReviewReady) || dependency.is(Status::Approved);
        let has_arrived = is_handed_in && dependency.has_merged_mr()? && dependency.has_ended()?;
        return Ok(if has_arrived { Standing::Delivered } else { Standing::Incomplete });
    }
    let has_delivered = !is_for_blocked
        || !dependency.issue.is_moved
            && (dependency.mrs()?.is_empty()
                || dependency.has_merged_mr()?
                || dependency.is_approved_without_changes()?);
    Ok(if has_delivered { Standing::Delivered } else { Standing::Broken })
}

/// Those of these issues that wait for one another, and so for ever, each with all that it waits for.
pub(super) fn in_cycles(tasks: &[Task]) -> BTreeMap<u64, Vec<u64>> {
    let waiting = tasks.iter().filter(|task| task.is(Status::Open) || task.is(Status::Blocked));
    // An issue's own row fails where its links are lacking.
    let needs = |task: Task| numbers(task, &blockers::likely(task).unwrap_or_default()).unwrap_or_default();
    let mut left = BTreeMap::from_iter(waiting.map(|task| (task.iid(), needs(*task))));
    // What waits for none of the rest, or what none of the rest waits for, is in no cycle.
    loop {
        let (all, needed): (BTreeSet<u64>, BTreeSet<u64>) =
            (left.keys().copied().collect(), left.values().flatten().copied().collect());
        left.retain(|iid, needs| needed.contains(iid) && needs.iter().any(|it| all.contains(it)));
        if left.len() == all.len() {
            // The rest may still hold an issue that only leads from one cycle to another.
            return left.clone().into_iter().filter(|(iid, _)| waits_for_itself(*iid, &left)).collect();
        }
    }
}

fn waits_for_itself(iid: u64, needs: &BTreeMap<u64, Vec<u64>>) -> bool {
    let (mut seen, mut ahead) = (BTreeSet::new(), needs[&iid].clone());
    while let Some(next) = ahead.pop() {
        if next == iid {
            return true;
        } else if seen.insert(next) {
            ahead.extend(needs.get(&next).into_iter().flatten());
        }
    }
    false
}
