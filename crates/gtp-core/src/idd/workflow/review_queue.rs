//! Which issues a node reviews next, and what it is shown of each.

use serde::Serialize;

use super::facts::{Facts, Stop};
use super::read::Read;
use super::shown::Said;
use super::task::Task;
use super::terms::Terms;
use super::verdicts::{can_approve, can_rework, head_pipeline, is_own_mr, is_stuck};
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{Event, Feedback, HeadPipeline, Marker, MergeRequest, OpenThread, Refusal, Status};
use crate::macros::coded_enum;

/// How many undecided issues beyond those asked for are read in one round.
const LOOK_AHEAD: usize = 7;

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
    /// The newest request for rework, the worker's summary, others' advice and the MR's comments.
    pub notes: Vec<Said>,
    /// How many older ones are left out of those.
    pub notes_left_out: usize,
    /// What the MR needs. It cannot be approved while there is any.
    pub feedback: Vec<Feedback>,
    /// The threads that the worker has answered, and that a person has yet to resolve.
    pub answered_threads: Vec<OpenThread>,
    /// Whether the MR is at the very commit that was sent back.
    pub is_commit_sent_back: bool,
    /// Whether it was handed in as needing no code.
    pub no_changes: bool,
    /// Whether it has an open MR whose condition allows an approval.
    pub can_approve: bool,
    /// Whether it has a round of rework left.
    pub can_rework: bool,
}

/// The open MR of a [`Review`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ReviewedMr {
    pub iid: u64,
    pub url: String,
    pub sha: Option<String>,
    pub source_branch: String,
    pub target_branch: String,
    /// The status of the head's pipeline, as [`HeadPipeline::status`] gives it.
    pub pipeline: String,
}

impl ReviewedMr {
    /// Whether any commit of it has had a pipeline.
    pub fn has_pipeline(&self) -> bool {
        self.pipeline != HeadPipeline::NeverHadOne.status()
    }
}

/// What a node can review now.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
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
        facts.prefetch(|_| oldest.mrs());
    }

    let mut undecided = 0;
    for task in ready {
        let wanted = facts.settings.max_review_per_run - queue.reviews.len();
        if wanted == 0 || undecided >= wanted.saturating_add(LOOK_AHEAD) {
            break;
        }
        match offer(task, false) {
            Ok(Ok(review)) => queue.reviews.push(review),
            Ok(Err(wait)) => queue.skipped.push(wait),
            Err(Stop::Refused(Refusal::Unreadable)) => {
                queue.skipped.push(WaitReason::Unreadable.of(task.iid()))
            }
            Err(Stop::Unread) => undecided += 1,
            Err(stop) => return Err(stop),
        }
    }
    if undecided == 0 { Ok(queue) } else { Err(Stop::Unread) }
}

/// The review of one issue, even while its pipeline runs.
pub fn queue_of(facts: &Facts, iid: u64) -> Result<Queue, Stop> {
    let task = facts.task(iid)?;
    task.status_after(Event::Approve)?;
    let mut queue = Queue { ready: 1, ..Queue::default() };
    match offer(task, true)? {
        Ok(review) => queue.reviews.push(review),
        Err(wait) => queue.skipped.push(wait),
    }
    Ok(queue)
}

pub(super) fn offer(task: Task, is_named: bool) -> Result<Result<Review, Wait>, Stop> {
    let (facts, iid) = (task.facts, task.iid());
    let role = if task.is_my_request() { Capacity::Requester } else { Capacity::Advisor };
    if let Some(wait) =
        WaitReason::SelfCreated.until(iid, task.self_defer().filter(|_| role == Capacity::Advisor))
    {
        return Ok(Err(wait));
    }
    let (thread, condition) = (task.thread(), task.condition());
    let thread = thread?;
    if let Some(wait) = WaitReason::SelfImplemented.until(iid, task.self_review_lock(&thread)) {
        return Ok(Err(wait));
    } else if role == Capacity::Advisor && thread.is_advised_by(facts.node.id.as_str()) {
        return Ok(Err(WaitReason::AlreadyAdvised.of(iid)));
    } else if role == Capacity::Requester && is_own_mr(task, &thread)? {
        return Ok(Err(WaitReason::SelfImplemented.of(iid)));
    }
    let (condition, mr) = (condition?, task.open_mr()?);
    if let Some(wait) = condition.wait_for_ci(iid).filter(|_| !is_named) {
        return Ok(Err(wait));
    } else if is_stuck(task, &thread)? {
        return Ok(Err(WaitReason::Stuck.of(iid)));
    }

    let reviewed = |mr: &MergeRequest| -> Result<_, Stop> {
        let MergeRequest { iid, url, sha, source_branch, target_branch, .. } = mr.clone();
        let pipeline = head_pipeline(facts, mr)?.status().to_owned();
        Ok(ReviewedMr { iid, url, sha, source_branch, target_branch, pipeline })
    };
    let condition = task.full_condition()?;
    // An agent of a run cannot look them up.
    let talk = thread.questions_and_comments().filter(|_| facts.run.is_some());
    let (notes, notes_left_out) = Said::digest(thread.for_reviewer().chain(talk).chain(condition.comments));
    Ok(Ok(Review {
        iid,
        title: task.issue.title.clone(),
        url: task.issue.url.clone(),
        role,
        description: task.issue.description.clone(),
        acceptance: Terms::of(task, &thread, &task.sections.acceptance).criteria,
        rework_rounds: thread.count(&Marker::Rework),
        mr: mr.map(reviewed).transpose()?,
        notes,
        notes_left_out,
        feedback: condition.feedback,
        answered_threads: condition.answered,
        is_commit_sent_back: mr
            .is_some_and(|mr| mr.sha.is_some() && mr.sha.as_deref() == thread.rejected_sha()),
        no_changes: task.needs_no_changes(&thread)?,
        can_approve: can_approve(task, &thread)?,
        can_rework: can_rework(&thread),
    }))
}
