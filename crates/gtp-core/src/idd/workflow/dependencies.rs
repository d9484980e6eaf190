//! Whether an issue's dependencies let it begin.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Stop, each};
use super::task::Task;
use crate::idd::Status;
use crate::idd::wait::{Wait, WaitReason};

/// Has the dependencies of all these read in one round, a hundred to a request.
pub(super) fn anticipate(tasks: &[Task]) {
    for task in tasks {
        for iid in &task.sections.dependencies {
            task.facts.prefetch(|facts| facts.find(*iid).map(drop));
        }
    }
}

/// What stands in the way, if anything does.
pub(super) fn wait(task: Task) -> Result<Option<Wait>, Stop> {
    let (listed, is_blocked) = (&task.sections.dependencies, task.is(Status::Blocked));
    let (mut incomplete, mut broken) = (Vec::new(), task.sections.foreign_dependencies.clone());
    let found = each(listed.iter().map(|iid| task.facts.find(*iid)))?;
    let standings =
        each(found.into_iter().map(|it| it.map_or(Ok(Standing::Broken), |it| standing(it, is_blocked))))?;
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
    } else if is_blocked && listed.is_empty() {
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

/// An issue can end without its work arriving, which only keeps a blocked issue waiting. And its work can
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

/// Those of these issues that wait for one another, and so for ever.
pub(super) fn in_cycles(tasks: &[Task]) -> BTreeSet<u64> {
    let waiting = tasks.iter().filter(|task| task.is(Status::Open) || task.is(Status::Blocked));
    let mut left = BTreeMap::from_iter(waiting.map(|task| (task.iid(), &task.sections.dependencies)));
    // What waits for none of the rest, or what none of the rest waits for, is in no cycle.
    loop {
        let (all, needed): (BTreeSet<u64>, BTreeSet<u64>) =
            (left.keys().copied().collect(), left.values().copied().flatten().copied().collect());
        left.retain(|iid, needs| needed.contains(iid) && needs.iter().any(|it| all.contains(it)));
        if left.len() == all.len() {
            // The rest may still hold an issue that only leads from one cycle to another.
            return all.into_iter().filter(|iid| waits_for_itself(*iid, &left)).collect();
        }
    }
}

fn waits_for_itself(iid: u64, needs: &BTreeMap<u64, &Vec<u64>>) -> bool {
    let (mut seen, mut ahead) = (BTreeSet::new(), needs[&iid].clone());
    while let Some(next) = ahead.pop() {
        if next == iid {
            return true;
        } else if seen.insert(next) {
            ahead.extend(needs.get(&next).copied().into_iter().flatten());
        }
    }
    false
}
