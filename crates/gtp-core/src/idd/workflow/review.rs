//! Which issues a node reviews next, and the three judgements.

use serde::Serialize;

use super::claim::{MrLink, Said};
use super::facts::{Facts, Stop};
use super::notes::{Kind, Note};
use super::read::Read;
use super::step::Step;
use super::task::Task;
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{Event, HeadPipeline, Marker, MergeRequest, Refusal, Role, Status, Thread};
use crate::macros::coded_enum;

/// After this many rounds of rework, a person decides.
const MAX_ROUNDS: usize = 5;
/// How many undecided issues beyond those asked for are read in one round.
const LOOK_AHEAD: usize = 7;
/// The shortest abbreviation of a commit that is accepted.
const MIN_SHA: usize = 7;

coded_enum! {
    /// What a reviewer may do.
    Capacity {
        /// Approve or send back.
        Requester = "requester",
        /// Only advise.
        Advisor = "advisor",
    }
}

/// An issue to review. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GitLab's")]
pub struct Review {
    pub iid: u64,
    pub title: String,
    pub url: String,
    pub role: Capacity,
    pub description: String,
    pub acceptance: Vec<String>,
    /// How often it has been sent back.
    pub rework_rounds: usize,
    pub mr: Option<ReviewedMr>,
    /// The newest request for rework, then the worker's summary and others' advice.
    pub notes: Vec<Said>,
    /// Whether it has an open MR whose pipeline allows an approval.
    pub can_approve: bool,
    /// Whether it has a round of rework left.
    pub can_rework: bool,
}

/// The open MR of a [`Review`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GitLab's")]
pub struct ReviewedMr {
    pub iid: u64,
    pub url: String,
    pub sha: Option<String>,
    pub source_branch: String,
    pub target_branch: String,
    /// The status of the head's pipeline, as [`HeadPipeline::status`] gives it.
    pub pipeline: String,
}

/// What a node can review now.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    /// This account's own requests first.
    pub reviews: Vec<Review>,
    /// How many issues are ready for review, these included.
    pub ready: usize,
    /// The approved issues.
    pub awaiting_merge: Vec<u64>,
    /// What was passed over on the way.
    pub skipped: Vec<Wait>,
    /// The number and page of each of this account's requests that has a question waiting.
    pub awaiting_clarification: Vec<(u64, String)>,
}

/// The next reviews, up to `max_review_per_run`.
pub fn queue(facts: &Facts) -> Result<Queue, Stop> {
    let (mut queue, mut ready) = (Queue::default(), Vec::new());
    for task in facts.tasks(Read::OpenIssues)?.filter(|task| task.issue.is_open) {
        match task.status() {
            Ok(Status::ReviewReady) => ready.push(task),
            Ok(Status::Approved) => queue.awaiting_merge.push(task.iid()),
            Ok(Status::NeedsClarification) if task.is_my_request() => {
                queue.awaiting_clarification.push((task.iid(), task.issue.url.clone()));
            }
            Err(Refusal::Conflict { iid }) => queue.skipped.push(WaitReason::Conflict.of(iid)),
            _ => {}
        }
    }
    queue.ready = ready.len();
    ready.sort_by_key(|task| (!task.is_my_request(), task.order()));
    if let Some(oldest) = ready.iter().min_by_key(|task| task.issue.created_at) {
        let _ = oldest.mrs();
    }

    let mut undecided = 0;
    for task in ready {
        let wanted = facts.settings.max_review_per_run - queue.reviews.len();
        if wanted == 0 || undecided >= wanted.saturating_add(LOOK_AHEAD) {
            break;
        }
        match offer(task) {
            Ok(Ok(review)) => queue.reviews.push(review),
            Ok(Err(wait)) => queue.skipped.push(wait),
            Err(Stop::Unread) => undecided += 1,
            Err(stop) => return Err(stop),
        }
    }
    if undecided == 0 { Ok(queue) } else { Err(Stop::Unread) }
}

/// Approves the head of the issue's MR, which must be `sha` if that is given.
pub fn approve(facts: &Facts, iid: u64, sha: Option<&str>, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    task.status()?;
    task.issue.require_requester(task.me)?;
    let (thread, mr) = (task.thread(), task.open_mr());
    let (thread, mr) = (thread?, mr?);
    let head = mr.and_then(|mr| mr.sha.as_deref());
    let is_complete =
        task.is(Status::Approved) && head.is_some() && thread.approved_sha(&task.issue.author) == head;
    let step = if is_complete { task.nothing_left()? } else { task.transition(Event::Approve)? };

    let mr = task.required_mr()?;
    let is_named = |head: &&str| {
        sha.is_none_or(|sha| sha.len() >= MIN_SHA && head.starts_with(&sha.to_ascii_lowercase()))
    };
    let head = head
        .filter(is_named)
        .ok_or_else(|| Refusal::OtherHead { url: mr.url.clone(), head: mr.sha.clone() })?;
    if is_complete {
        return Ok(step);
    }
    if let Some(until) = task.self_review_lock(&thread) {
        return Err(Refusal::OwnWork { iid, until }.into());
    }
    let pipeline = head_pipeline(facts, mr)?;
    if !allows_approval(pipeline) {
        return Err(
            Refusal::Pipeline { iid, url: mr.url.clone(), status: pipeline.status().to_owned() }.into()
        );
    }
    let note = Note {
        kind: Kind::Approval { author: &task.issue.author.username, mr: mr.iid, sha: head },
        task,
        body,
    };
    // Only the newest approval counts, so an older one of the same commit does not stand in for it.
    let standing = if thread.approved_sha(&task.issue.author) == Some(head) { thread.cycle() } else { &[] };
    Ok(step.preceded_by(note.unless_among(standing)?))
}

/// The MR that a person merges once the issue is approved.
pub fn mr_to_merge(facts: &Facts, iid: u64) -> Result<MrLink, Stop> {
    facts.task(iid)?.required_mr().map(Into::into)
}

/// Sends the work back.
pub fn rework(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    task.status()?;
    task.issue.require_requester(task.me)?;
    let thread = task.thread()?;
    let note = Note { kind: Kind::Rework, task, body }.unless_among(thread.cycle())?;
    if task.is(Status::NeedsRework) && note.is_none() {
        return task.nothing_left();
    }
    let step = task.transition(Event::Rework)?;
    if note.is_some() && !can_rework(&thread) {
        return Err(Refusal::TooManyRounds { iid, rounds: MAX_ROUNDS }.into());
    }
    Ok(step.preceded_by(note))
}

/// Leaves a note on someone else's issue, and changes nothing.
pub fn advise(facts: &Facts, iid: u64, body: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let step = task.nothing_left()?;
    if task.is_my_request() {
        return Err(Refusal::OwnRequest { iid }.into());
    }
    let thread = task.thread()?;
    facts.require_role(Role::REPORTER)?;
    Ok(step.preceded_by(Note { kind: Kind::Advice, task, body }.unless_among(thread.cycle())?))
}

/// Whether it can be neither approved nor sent back.
pub(super) fn is_stuck(task: Task, thread: &Thread) -> Result<bool, Stop> {
    Ok(!can_rework(thread) && !can_approve(task)?)
}

fn can_rework(thread: &Thread) -> bool {
    thread.count(&Marker::Rework) < MAX_ROUNDS
}

fn can_approve(task: Task) -> Result<bool, Stop> {
    task.open_mr()?.map_or(Ok(false), |mr| head_pipeline(task.facts, mr).map(allows_approval))
}

fn offer(task: Task) -> Result<Result<Review, Wait>, Stop> {
    let iid = task.iid();
    let role = if task.is_my_request() { Capacity::Requester } else { Capacity::Advisor };
    if let Some(wait) =
        WaitReason::SelfCreated.until(iid, task.self_defer().filter(|_| role == Capacity::Advisor))
    {
        return Ok(Err(wait));
    }
    let thread = task.thread()?;
    if let Some(wait) = WaitReason::SelfImplemented.until(iid, task.self_review_lock(&thread)) {
        return Ok(Err(wait));
    } else if role == Capacity::Advisor && thread.is_advised_by(task.facts.node.id.as_str()) {
        return Ok(Err(WaitReason::AlreadyAdvised.of(iid)));
    } else if is_stuck(task, &thread)? {
        return Ok(Err(WaitReason::Stuck.of(iid)));
    }
    let reviewed = |mr: &MergeRequest| -> Result<_, Stop> {
        let MergeRequest { iid, url, sha, source_branch, target_branch, .. } = mr.clone();
        let pipeline = head_pipeline(task.facts, mr)?.status().to_owned();
        Ok(ReviewedMr { iid, url, sha, source_branch, target_branch, pipeline })
    };
    Ok(Ok(Review {
        iid,
        title: task.issue.title.clone(),
        url: task.issue.url.clone(),
        role,
        description: task.issue.description.clone(),
        acceptance: task.sections.acceptance.clone(),
        rework_rounds: thread.count(&Marker::Rework),
        mr: task.open_mr()?.map(reviewed).transpose()?,
        notes: thread.for_reviewer().map(Said::of).collect(),
        can_approve: can_approve(task)?,
        can_rework: can_rework(&thread),
    }))
}

fn head_pipeline<'a>(facts: &'a Facts, mr: &MergeRequest) -> Result<HeadPipeline<'a>, Stop> {
    Ok(mr.head_pipeline(facts.pipelines(mr.iid)?))
}

fn allows_approval(pipeline: HeadPipeline) -> bool {
    pipeline == HeadPipeline::NeverHadOne || matches!(pipeline.status(), "success" | "skipped")
}
