//! Whether an issue's dependencies let it begin.

use super::facts::{Stop, each};
use super::task::Task;
use crate::idd::Status;
use crate::idd::wait::{Wait, WaitReason};

/// Has the dependencies of all these read in one round, a hundred to a request.
pub(super) fn anticipate(tasks: &[Task]) {
    for task in tasks {
        for iid in &task.sections.dependencies {
            let _ = task.facts.find(*iid);
        }
    }
}

/// What stands in the way, if anything does.
pub(super) fn wait(task: Task) -> Result<Option<Wait>, Stop> {
    let (listed, is_blocked) = (&task.sections.dependencies, task.is(Status::Blocked));
    let (mut incomplete, mut broken) = (Vec::new(), task.sections.foreign_dependencies.clone());
    let found = each(listed.iter().map(|iid| task.facts.find(*iid)))?;
    let is_sound = each(found.iter().map(|dependency| match dependency {
        Some(dependency) if is_blocked && dependency.issue.is_complete() => has_delivered(*dependency),
        found => Ok(found.is_some()),
    }))?;
    for ((iid, dependency), is_sound) in listed.iter().zip(found).zip(is_sound) {
        if !is_sound {
            broken.push(format!("#{iid}"));
        } else if dependency.is_some_and(|dependency| !dependency.issue.is_complete()) {
            incomplete.push(format!("#{iid}"));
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

/// An issue can end without its work arriving.
fn has_delivered(dependency: Task) -> Result<bool, Stop> {
    let mrs = dependency.mrs()?;
    Ok(!dependency.issue.is_moved && (mrs.is_empty() || dependency.has_merged_mr()?))
}
