//! Which issue a worker takes next, and why the ones before it are skipped.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::WaitReason;
//! use gtp_core::idd::workflow::candidates;
//!
//! let pick = |issue: &_| example::decide(issue, |facts| candidates::pick(facts, &Default::default()));
//! let mut issue = example::issue(&["status:open", "assignee:any"]);
//! assert_eq!(pick(&issue).unwrap().iid, Some(1));
//!
//! // The project has no issue #2.
//! issue.description += "\n\n## Dependencies\n\n- #2";
//! let pick = pick(&issue).unwrap();
//! assert_eq!((pick.iid, pick.skipped[0].reason), (None, WaitReason::DependencyBroken));
//! ```

use super::dependencies;
use super::facts::{Facts, Stop, each, if_readable};
use super::hold;
use super::notes::{Kind, Note};
use super::read::Read;
use super::step::Step;
use super::task::Task;
use crate::idd::labels::Standing;
use crate::idd::status::OFFERED;
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{Event, Marker, Refusal, Status, Thread};

/// How many undecided candidates are read in one round.
const LOOK_AHEAD: usize = 12;
/// How many issues one claim tells that they wait for a dependency. GitLab limits notes by the minute.
const NOTICES: usize = 16;

/// After this many releases with nothing handed in, a person looks at an issue.
const MAX_RELEASES: usize = 3;
/// Among how many equal candidates the losers of a race spread out.
const SPREAD: usize = 32;

/// Which issues a worker will take.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Wish {
    /// This one or none.
    pub only: Option<u64>,
    /// Only those that have all of these labels.
    pub labels: Vec<String>,
}

/// The classes of candidates, in the order in which they are taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Resumed,
    /// Only ever by its number.
    TakenBack,
    MyRework,
    AssignedToMe,
    Offered,
    Abandoned,
    Clarified,
}

/// The issue to take, and those before it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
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

/// The first candidate that fits the wish.
pub fn pick(facts: &Facts, wish: &Wish) -> Result<Pick, Stop> {
    let mut pick = Pick::default();
    search(facts, wish, 0, &mut pick).map(|()| pick)
}

/// Looks for the first candidate, leaving out those that `pick` has skipped already. `offset` turns the
/// first of the equal ones. While facts are lacking, `pick` holds the skips that are certain so far.
pub(super) fn search(facts: &Facts, wish: &Wish, offset: usize, pick: &mut Pick) -> Result<(), Stop> {
    let mut queue = classify_by_labels(facts, wish, &mut pick.skipped)?;
    dependencies::anticipate(&Vec::from_iter(queue.iter().map(|(_, task)| *task)));

    // Only its notes tell whether an issue in progress is this node's, and so comes first.
    let resumed = each(queue.iter_mut().map(|(class, task)| {
        if if_readable(is_resumable(*task))? == Some(true) {
            *class = Class::Resumed;
        }
        Ok(())
    }));
    queue.sort_by_key(|(class, task)| (*class, task.order()));
    for equal in queue.chunk_by_mut(|a, b| (a.0, a.1.issue.priority()) == (b.0, b.1.issue.priority())) {
        let spread = equal.len().min(SPREAD);
        equal[..spread].rotate_left(offset % spread);
    }

    let (mut undecided, may_resume) =
        (0, facts.run.is_none() && wish.only.is_some() || !facts.node.is_shared);
    for group in queue.chunk_by(|a, b| a.0 == b.0) {
        // The free ones with their releases. An issue that was given back goes behind the others.
        let (class, mut free) = (group[0].0, Vec::new());
        for (_, task) in group {
            let judged = wait(*task, class, may_resume).and_then(|wait| match wait {
                Some(wait) => Ok(Err(wait)),
                None => Ok(Ok(task.listed_thread()?.releases())),
            });
            match judged {
                Ok(Err(wait)) => pick.skipped.push(wait),
                Ok(Ok(releases)) => free.push((releases, task.iid())),
                Err(Stop::Refused(Refusal::Unreadable)) if wish.only.is_none() => {
                    pick.skipped.push(WaitReason::Unreadable.of(task.iid()));
                }
                Err(Stop::Unread) if undecided < LOOK_AHEAD => undecided += 1,
                Err(stop) => return Err(stop),
            }
            if free.last().is_some_and(|(releases, _)| *releases == 0) {
                break;
            }
        }
        if let Some((_, iid)) = free.into_iter().min_by_key(|(releases, _)| *releases) {
            (pick.iid, pick.resumes) = (Some(iid), class <= Class::TakenBack);
            pick.may_resume = pick.resumes && may_resume;
            break;
        }
    }
    if undecided == 0 { resumed.map(drop) } else { Err(Stop::Unread) }
}

/// The issues that their labels make candidates. Those worth a word go to `skipped`.
fn classify_by_labels<'a>(
    facts: &'a Facts,
    wish: &Wish,
    skipped: &mut Vec<Wait>,
) -> Result<Vec<(Class, Task<'a>)>, Stop> {
    let mut tasks = match wish.only {
        Some(iid) => vec![facts.task(iid)?],
        None => facts.tasks(Read::OpenIssues)?.filter(|task| task.issue.is_open).collect(),
    };
    tasks.retain(|task| {
        skipped.iter().all(|wait| wait.iid != task.iid())
            && wish.labels.iter().all(|it| task.issue.labels.contains(it))
    });
    let mut queue = Vec::new();
    for task in tasks {
        match class(task) {
            Ok(class) => queue.push((class, task)),
            Err(_) if wish.only.is_some() && may_take_back(task)? => queue.push((Class::TakenBack, task)),
            Err(wait)
                if wish.only.is_some()
                    || [WaitReason::Conflict, WaitReason::AssignedToAnother].contains(&wait.reason) =>
            {
                skipped.push(wait)
            }
            Err(_) => {}
        }
    }
    Ok(queue)
}

/// Why an issue cannot be taken now, if it cannot.
pub(super) fn obstacle(task: Task, may_resume: bool) -> Result<Option<Wait>, Stop> {
    let wait = match class(task) {
        Ok(_) if is_resumable(task)? => wait(task, Class::Resumed, may_resume)?,
        Ok(class) => wait(task, class, may_resume)?,
        Err(wait) => (!may_take_back(task)?).then_some(wait),
    };
    if wait.is_some() { Ok(wait) } else { hold::obstacle(task) }
}

/// Why an issue of the backlog gets no terms now, if it does not.
pub(super) fn obstacle_to_intake(task: Task) -> Result<Option<Wait>, Stop> {
    if !task.is_for_intake() {
        return Ok(Some(WaitReason::NotClaimable.of(task.iid())));
    } else if !task.issue.assignees.is_empty() {
        return Ok(Some(assigned_to_another(task)));
    }
    let (wait, obstacle) = (wait_of_any_node(task, || task.listed_thread()), hold::obstacle(task));
    Ok(wait?.or(obstacle?))
}

/// Whether this node has handed it in, and its MR has feedback since. An agent of a run remembers nothing,
/// so any run of the same account will do as well.
fn may_take_back(task: Task) -> Result<bool, Stop> {
    if task.status_after(Event::TakeBack).is_err() {
        return Ok(false);
    }
    let (thread, condition) = (task.thread(), task.condition());
    let thread = thread?;
    let is_of_a_run = thread.claim().is_some_and(|it| it.run().is_some() && it.note.author.id == task.me.id);
    Ok((task.is_my_work(&thread) || is_of_a_run && task.facts.run.is_some())
        && !condition?.feedback.is_empty())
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
    Ok(each(steps.map(if_readable))?.into_iter().flatten().collect())
}

/// The class that its labels put it in.
fn class(task: Task) -> Result<Class, Wait> {
    let (is_mine, other) = (task.issue.is_assigned_to(task.me), task.issue.assignees.first());
    let reason = match task.issue.standing() {
        _ if !task.issue.is_open => WaitReason::NotClaimable,
        Standing::Is(Status::NeedsRework) if is_mine => return Ok(Class::MyRework),
        Standing::Is(Status::Open) if is_mine => return Ok(Class::AssignedToMe),
        Standing::Is(Status::Open) if !task.issue.labels.contains(OFFERED) => WaitReason::NotOffered,
        Standing::Is(Status::Open | Status::Blocked) if !is_mine && other.is_some() => {
            return Err(assigned_to_another(task));
        }
        Standing::Is(Status::Open | Status::Blocked) => return Ok(Class::Offered),
        Standing::Is(Status::InProgress | Status::NeedsRework) => return Ok(Class::Abandoned),
        Standing::Is(Status::NeedsClarification) => return Ok(Class::Clarified),
        Standing::Is(Status::ReviewReady | Status::Approved | Status::Done) | Standing::Unmanaged => {
            WaitReason::NotClaimable
        }
        Standing::Conflict => WaitReason::Conflict,
    };
    Err(reason.of(task.iid()))
}

fn assigned_to_another(task: Task) -> Wait {
    let holder = task.issue.assignees.first().map(|user| user.username.clone());
    Wait { holder, ..WaitReason::AssignedToAnother.of(task.iid()) }
}

fn is_resumable(task: Task) -> Result<bool, Stop> {
    Ok(task.is(Status::InProgress) && task.is_my_work(&task.thread()?))
}

/// The checks that need no notes come first, so that most skips cost no request.
fn wait(task: Task, class: Class, may_resume: bool) -> Result<Option<Wait>, Stop> {
    let iid = task.iid();
    if class == Class::TakenBack {
        return Ok(None);
    }
    let is_waiting_for_worker = matches!(class, Class::AssignedToMe | Class::Offered);
    if !is_waiting_for_worker && let Some(wait) = wait_for_holder(task, class, may_resume)? {
        return Ok(Some(wait));
    }
    // A person who shares the account has handed an issue of the backlog to this very run.
    if let Some(wait) = WaitReason::SelfCreated.until(iid, task.self_defer())
        && !task.listed_thread()?.has_terms()
    {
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
    let thread = thread?;
    if thread.awaits_person() {
        return Ok(Some(WaitReason::Answer.of(iid)));
    }
    if has_too_many_attempts(task, &thread) {
        return Ok(Some(WaitReason::TooManyAttempts.of(iid)));
    }
    Ok(WaitReason::Proposal.until(iid, thread.unanswered_proposal().and_then(|at| task.answer_due(at))))
}

pub(super) fn has_too_many_attempts(task: Task, thread: &Thread) -> bool {
    task.is(Status::Open) && thread.releases() >= MAX_RELEASES
}

/// What keeps an issue with whoever had it.
fn wait_for_holder(task: Task, class: Class, may_resume: bool) -> Result<Option<Wait>, Stop> {
    let (iid, thread) = (task.iid(), task.thread()?);
    if task.is_a_persons(&thread) {
        return Ok(Some(assigned_to_another(task)));
    }
    let (lease, is_of_a_run) = (task.lease(&thread), thread.claim().is_some_and(|it| it.run().is_some()));
    Ok(match class {
        Class::Resumed if is_of_a_run => task.lease_wait(&thread),
        Class::Resumed => WaitReason::OwnInProgress.until(iid, lease.filter(|_| !may_resume)),
        // Its own marker does not keep a node out, even if a crash left the issue assigned to another.
        Class::MyRework | Class::Abandoned if task.is_my_work(&thread) => None,
        Class::MyRework | Class::Abandoned => task.lease_wait(&thread),
        Class::Clarified if thread.is_asked_by_run() => None,
        Class::Clarified => {
            let (asked_at, is_answered) = thread.question().unwrap_or((task.issue.updated_at, false));
            let is_for_me = is_answered && task.issue.is_assigned_to(task.me);
            WaitReason::Answer.until(iid, task.answer_due(asked_at).filter(|_| !is_for_me))
        }
        Class::TakenBack | Class::AssignedToMe | Class::Offered => None,
    })
}
