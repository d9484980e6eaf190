//! Which issue a worker takes next, and why the ones before it are skipped.

use super::dependencies;
use super::facts::{Facts, Stop, each};
use super::notes::{Kind, Note};
use super::read::Read;
use super::step::Step;
use super::task::Task;
use crate::idd::labels::Standing;
use crate::idd::status::OFFERED;
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{Marker, Status, Thread};

/// How many undecided candidates are read in one round.
const LOOK_AHEAD: usize = 12;
/// How many issues one claim tells that they wait for a dependency. GitLab limits notes by the minute.
const NOTICES: usize = 16;

/// The classes of candidates, in the order in which they are taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Resumed,
    MyRework,
    AssignedToMe,
    Offered,
    Abandoned,
    Clarified,
}

/// The issue to take, and those before it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pick {
    /// The first candidate.
    pub iid: Option<u64>,
    /// Whether it is this node's already.
    pub resumes: bool,
    /// Whether this run may take it although this node's lease on it is running. An issue that has become
    /// this node's since it was picked was won by another terminal with the same id.
    pub(super) may_resume: bool,
    /// What was passed over on the way.
    pub skipped: Vec<Wait>,
}

/// The first candidate of the project.
pub fn pick(facts: &Facts) -> Result<Pick, Stop> {
    let mut pick = Pick::default();
    search(facts, None, &mut pick).map(|()| pick)
}

/// Looks for the first candidate, or at the issue `only`, leaving out those that `pick` has skipped
/// already. While facts are lacking, `pick` holds the skips that are certain so far.
pub(super) fn search(facts: &Facts, only: Option<u64>, pick: &mut Pick) -> Result<(), Stop> {
    let mut tasks = match only {
        Some(iid) => vec![facts.task(iid)?],
        None => facts.tasks(Read::OpenIssues)?.filter(|task| task.issue.is_open).collect(),
    };
    tasks.retain(|task| pick.skipped.iter().all(|wait| wait.iid != task.iid()));
    let mut queue = Vec::new();
    for task in tasks {
        match class(task) {
            Ok(class) => queue.push((class, task)),
            Err(reason) if only.is_some() || reason == WaitReason::Conflict => {
                pick.skipped.push(reason.of(task.iid()))
            }
            Err(_) => {}
        }
    }
    dependencies::anticipate(&Vec::from_iter(queue.iter().map(|(_, task)| *task)));

    // Only its notes tell whether an issue in progress is this node's, and so comes first.
    let resumed = each(queue.iter_mut().map(|(class, task)| {
        if is_resumable(*task)? {
            *class = Class::Resumed;
        }
        Ok(())
    }));
    queue.sort_by_key(|(class, task)| (*class, task.order()));

    let (mut undecided, may_resume) = (0, only.is_some() || !facts.node.is_shared);
    for (class, task) in queue {
        match wait(task, class, may_resume) {
            Ok(Some(wait)) => pick.skipped.push(wait),
            Ok(None) => {
                (pick.iid, pick.resumes) = (Some(task.iid()), class == Class::Resumed);
                pick.may_resume = pick.resumes && may_resume;
                break;
            }
            Err(Stop::Unread) if undecided < LOOK_AHEAD => undecided += 1,
            Err(stop) => return Err(stop),
        }
    }
    if undecided == 0 { resumed.map(drop) } else { Err(Stop::Unread) }
}

/// Why an issue cannot be taken now, if it cannot.
pub(super) fn obstacle(task: Task, may_resume: bool) -> Result<Option<Wait>, Stop> {
    match class(task) {
        Ok(_) if is_resumable(task)? => wait(task, Class::Resumed, may_resume),
        Ok(class) => wait(task, class, may_resume),
        Err(reason) => Ok(Some(reason.of(task.iid()))),
    }
}

/// The notes that tell skipped open issues, once each, which dependencies they wait for.
pub(super) fn dependency_notices(facts: &Facts, skipped: &[Wait]) -> Result<Vec<Step>, Stop> {
    let waits = skipped.iter().filter(|wait| wait.reason == WaitReason::Dependency);
    let mut waiting = each(waits.map(|wait| Ok((facts.task(wait.iid)?, wait))))?;
    waiting.retain(|(task, _)| task.is(Status::Open));
    // Those with no note at all have surely not been told.
    waiting.sort_by_key(|(task, _)| task.issue.note_count != Some(0));
    let steps = waiting.into_iter().take(NOTICES).map(|(task, wait)| {
        let note = Note { kind: Kind::DependencyWait, task, body: &wait.dependencies.join(", ") };
        let is_told = task.listed_thread()?.newest(&Marker::DependencyWait).is_some();
        Ok(task.nothing_left()?.preceded_by(note.unless_among(&[])?.filter(|_| !is_told)))
    });
    each(steps)
}

/// The class that its labels put it in.
fn class(task: Task) -> Result<Class, WaitReason> {
    let is_mine = task.issue.is_assigned_to(task.me);
    match task.issue.standing() {
        _ if !task.issue.is_open => Err(WaitReason::NotClaimable),
        Standing::Is(Status::NeedsRework) if is_mine => Ok(Class::MyRework),
        Standing::Is(Status::Open) if is_mine => Ok(Class::AssignedToMe),
        Standing::Is(Status::Open) if !task.issue.labels.contains(OFFERED) => Err(WaitReason::NotOffered),
        Standing::Is(Status::Open | Status::Blocked) => Ok(Class::Offered),
        Standing::Is(Status::InProgress | Status::NeedsRework) => Ok(Class::Abandoned),
        Standing::Is(Status::NeedsClarification) => Ok(Class::Clarified),
        Standing::Is(Status::ReviewReady | Status::Approved | Status::Done) | Standing::Unmanaged => {
            Err(WaitReason::NotClaimable)
        }
        Standing::Conflict => Err(WaitReason::Conflict),
    }
}

fn is_resumable(task: Task) -> Result<bool, Stop> {
    Ok(task.is(Status::InProgress) && task.is_my_work(&task.thread()?))
}

/// The checks that need no notes come first, so that most skips cost no request.
fn wait(task: Task, class: Class, may_resume: bool) -> Result<Option<Wait>, Stop> {
    let iid = task.iid();
    let is_waiting_for_worker = matches!(class, Class::AssignedToMe | Class::Offered);
    if !is_waiting_for_worker && let Some(wait) = wait_for_holder(task, class, may_resume)? {
        return Ok(Some(wait));
    }
    if let Some(wait) = WaitReason::SelfCreated.until(iid, task.self_defer()) {
        return Ok(Some(wait));
    }
    wait_of_any_node(task, || task.listed_thread())
}

/// What keeps every node from beginning.
pub(super) fn wait_of_any_node(
    task: Task,
    thread: impl FnOnce() -> Result<Thread, Stop>,
) -> Result<Option<Wait>, Stop> {
    let iid = task.iid();
    let (lacks_target, dependencies) = (task.lacks_target_branch(), dependencies::wait(task));
    if let Ok(Some(wait)) = dependencies {
        return Ok(Some(wait));
    }
    if lacks_target == Ok(true) {
        return Ok(Some(WaitReason::TargetBranchMissing.of(iid)));
    }
    let thread = thread();
    dependencies.and(lacks_target)?;
    Ok(WaitReason::Proposal.until(iid, thread?.unanswered_proposal().and_then(|at| task.answer_due(at))))
}

/// What keeps an issue with whoever had it.
fn wait_for_holder(task: Task, class: Class, may_resume: bool) -> Result<Option<Wait>, Stop> {
    let (iid, thread) = (task.iid(), task.thread()?);
    let lease = task.lease(&thread);
    Ok(match class {
        Class::Resumed => WaitReason::OwnInProgress.until(iid, lease.filter(|_| !may_resume)),
        Class::MyRework if thread.worker().is_none() => None,
        // Its own marker does not keep a node out, even if a crash left the issue assigned to another.
        Class::MyRework | Class::Abandoned if task.is_my_work(&thread) => None,
        Class::MyRework | Class::Abandoned => WaitReason::Lease.until(iid, lease),
        Class::Clarified => {
            let (asked_at, is_answered) = thread.question().unwrap_or((task.issue.updated_at, false));
            let is_for_me = is_answered && task.issue.is_assigned_to(task.me);
            WaitReason::Answer.until(iid, task.answer_due(asked_at).filter(|_| !is_for_me))
        }
        Class::AssignedToMe | Class::Offered => None,
    })
}
