//! Every open issue of the workflow and what it waits for, from no one node's point of view.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::Status;
//! use gtp_core::idd::workflow::board;
//!
//! let issue = example::issue(&["status:needs-clarification"]);
//! let row = &example::decide(&issue, board::board).unwrap().issues[0];
//! assert_eq!((row.status, row.needs_person), (Some(Status::NeedsClarification), true));
//! ```

use std::collections::BTreeSet;

use serde::Serialize;

use super::facts::{Facts, Stop, each, if_readable};
use super::feedback::Condition;
use super::integration::{self, Pending};
use super::read::Read;
use super::shown::MrLink;
use super::sweep::Cause;
use super::task::{ANSWER_MINUTES, Task};
use super::{candidates, ci, dependencies, sweep, verdicts};
use crate::Time;
use crate::idd::labels::Standing;
use crate::idd::status::OFFERED;
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{Feedback, Marker, OpenThread, Priority, Refusal, Status, Thread};
use crate::turn::Turn;

/// For at most this many unclaimed issues, the notes are read in case they hold a proposal.
const MAX_READ_FOR_PROPOSALS: usize = 24;

/// Where everything stands. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Board {
    /// Those that need a person first, then by status and priority.
    pub issues: Vec<Row>,
    /// The work that is done, and has not reached the default branch.
    pub integrations: Vec<Pending>,
    /// How many open issues have no status.
    pub unmanaged: usize,
    /// How many issues may have a proposal that is not shown, since the project's events could not be read.
    pub unchecked: usize,
}

/// One issue. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Row {
    /// What it waits for, with its number.
    #[serde(flatten)]
    pub wait: Wait,
    pub needs_person: bool,
    pub title: String,
    pub url: String,
    /// `None` if it has several.
    pub status: Option<Status>,
    pub priority: Priority,
    pub requester: String,
    pub assignees: Vec<String>,
    /// The node that took it last, once work has begun.
    pub owner: Option<String>,
    /// When that node's lease ends, while it runs.
    pub lease_until: Option<Time>,
    /// When that lease ended, if the work is still unfinished.
    pub lease_expired_at: Option<Time>,
    /// Whether its question has gone unanswered for so long that any worker may go on.
    pub has_question_lapsed: bool,
    /// Why it waits for a sweep.
    pub sweep_cause: Option<Cause>,
    /// The open MR.
    pub mr: Option<MrLink>,
    /// The newest MR, if none is open.
    pub ended_mr: Option<MrLink>,
    /// The other accounts that may approve it.
    pub reviewers: Vec<String>,
    /// What the open MR needs.
    pub feedback: Vec<Feedback>,
    /// The threads that the worker has answered, and that a person has yet to resolve.
    pub answered_threads: Vec<OpenThread>,
    /// Since when it has had its status, once work has begun.
    pub status_since: Option<Time>,
    /// The time of its last note or commit, once work has begun.
    pub last_activity_at: Option<Time>,
    /// How often work on it was begun.
    pub attempts: usize,
    /// How often it has been sent back.
    pub rework_rounds: usize,
}

pub fn board(facts: &Facts) -> Result<Board, Stop> {
    let integrations = integration::pending(facts);
    let open = facts.tasks(Read::OpenIssues)?.filter(|task| task.issue.is_open);
    let (tasks, unmanaged): (Vec<_>, _) = open.partition(|task| task.issue.standing() != Standing::Unmanaged);
    dependencies::anticipate(&tasks);
    let (cycles, proposals) = (dependencies::in_cycles(&tasks), may_have_proposals(facts, &tasks));
    let rows = tasks.iter().map(|task| {
        let may_have_proposal = proposals.as_ref().is_ok_and(|(iids, _)| iids.contains(&task.iid()));
        let times = if has_begun(*task) { times(*task) } else { Ok((None, None)) };
        match row(*task, may_have_proposal, cycles.get(&task.iid()).map_or(&[], Vec::as_slice), times) {
            Err(Stop::Refused(Refusal::Unreadable)) => {
                Ok(bare_row(*task, WaitReason::Unreadable.of(task.iid())))
            }
            row => row,
        }
    });
    let mut issues = each(rows)?;
    issues.sort_by_key(|row| (!row.needs_person, row.status, row.priority, row.wait.iid));
    Ok(Board { issues, integrations: integrations?, unmanaged: unmanaged.len(), unchecked: proposals?.1 })
}

fn has_begun(task: Task) -> bool {
    !matches!(task.issue.status(), None | Some(Status::Open | Status::Blocked))
}

/// The issues whose notes are worth reading for a proposal, and how many more might be. A proposal changes
/// no label, so among many issues only the project's events tell cheaply where one is.
fn may_have_proposals(facts: &Facts, tasks: &[Task]) -> Result<(BTreeSet<u64>, usize), Stop> {
    let is_recent =
        |task: &&Task| task.issue.note_count != Some(0) && task.answer_due(task.issue.updated_at).is_some();
    let mut recent = Vec::from_iter(tasks.iter().filter(|task| !has_begun(**task)).filter(is_recent));
    // The read is keyed by this time. The current time would change it in every round.
    let latest = recent.iter().map(|task| task.issue.updated_at).max().unwrap_or_default();
    if recent.len() > MAX_READ_FOR_PROPOSALS
        && let Some(iids) = if_readable(facts.proposed_since(latest.plus_minutes(-ANSWER_MINUTES)))?
    {
        return Ok((iids.iter().copied().collect(), 0));
    }
    recent.sort_by_key(|task| std::cmp::Reverse(task.issue.updated_at));
    let unchecked = recent.len().saturating_sub(MAX_READ_FOR_PROPOSALS);
    Ok((recent.iter().take(MAX_READ_FOR_PROPOSALS).map(|task| task.iid()).collect(), unchecked))
}

/// What the list of issues alone tells.
fn bare_row(task: Task, wait: Wait) -> Row {
    let issue = task.issue;
    Row {
        needs_person: wait.reason.needs_person(),
        wait,
        title: issue.title.clone(),
        url: issue.url.clone(),
        status: issue.status(),
        priority: issue.priority(),
        requester: issue.author.username.clone(),
        reviewers: task.sections.reviewers.clone(),
        assignees: issue.assignees.iter().map(|user| user.username.clone()).collect(),
        owner: None,
        lease_until: None,
        lease_expired_at: None,
        has_question_lapsed: false,
        sweep_cause: None,
        mr: None,
        ended_mr: None,
        feedback: Vec::new(),
        answered_threads: Vec::new(),
        status_since: None,
        last_activity_at: None,
        attempts: 0,
        rework_rounds: 0,
    }
}

/// What an issue waits for, at no request for what only the board shows.
pub(super) fn row_without_times(task: Task) -> Result<Row, Stop> {
    row(task, false, &[], Ok((None, None)))
}

/// `cycle` is what it waits for, if that leads back to it.
fn row(task: Task, may_have_proposal: bool, cycle: &[u64], times: Result<Times, Stop>) -> Result<Row, Stop> {
    let (iid, status, has_begun) = (task.iid(), task.issue.status(), has_begun(task));
    // Each attempt leaves two notes, even one that got no further than its claim.
    let may_have_attempts =
        task.issue.note_count.is_none_or(|count| count >= 6) || task.open_mr().is_ok_and(|mr| mr.is_some());
    let thread = if has_begun || may_have_proposal || may_have_attempts {
        task.listed_thread()
    } else {
        Ok(Thread::default())
    };
    let condition = if has_begun { task.condition() } else { Ok(Condition::default()) };
    let (mr, thread, condition, (status_since, pushed_at)) = (task.open_mr()?, thread?, condition?, times?);

    let is_leased = matches!(status, Some(Status::InProgress | Status::NeedsRework));
    let sweep_cause = sweep::due(task, true)?;
    let wait = match sweep_cause {
        Some(_) => WaitReason::Sweep.of(iid),
        None if !cycle.is_empty() => {
            let dependencies = cycle.iter().map(|iid| format!("#{iid}")).collect();
            Wait { dependencies, ..WaitReason::DependencyCycle.of(iid) }
        }
        None => wait(task, &thread, &condition)?,
    };
    let has_built = |name: &String| {
        thread
            .entries()
            .iter()
            .any(|it| it.worker().is_some() && it.note.author.username.eq_ignore_ascii_case(name))
    };
    let reviewers = Vec::from_iter(task.sections.reviewers.iter().filter(|name| !has_built(name)).cloned());
    // No agent has the account of someone who filed an issue in the browser.
    let is_judged_by_a_person = reviewers.is_empty()
        && !Marker::all_in(&task.issue.description).iter().any(|it| matches!(it, Marker::Creator(_)));
    let needs_person = wait.reason.needs_person()
        // A sweep would end the issue with nothing to show for it, which may not be what was meant.
        || sweep_cause == Some(Cause::Closed)
        || is_judged_by_a_person && (wait.reason == WaitReason::Review || sweep_cause.is_some() && !condition.feedback.is_empty())
        || sweep_cause.is_none() && has_begun && !verdicts::can_rework(&thread);
    let noted_at = thread.entries().iter().map(|entry| entry.note.created_at).chain(condition.noted_at).max();
    Ok(Row {
        needs_person,
        reviewers,
        owner: thread.worker().filter(|_| has_begun).map(|(node, _)| node.to_owned()),
        lease_until: task.lease(&thread).filter(|_| is_leased),
        lease_expired_at: task.expired_lease(&thread).filter(|_| is_leased),
        has_question_lapsed: wait.reason == WaitReason::Answer
            && wait.until.is_none()
            && !thread.awaits_person(),
        sweep_cause,
        mr: mr.map(Into::into),
        ended_mr: task.mrs()?.pop().filter(|_| mr.is_none()).map(Into::into),
        feedback: condition.feedback,
        answered_threads: condition.answered,
        status_since,
        last_activity_at: noted_at.max(pushed_at).filter(|_| has_begun),
        attempts: thread.attempts(),
        rework_rounds: thread.count(&Marker::Rework),
        ..bare_row(task, wait)
    })
}

/// When it got its status, and when its branch got its last commit.
type Times = (Option<Time>, Option<Time>);

fn times(task: Task) -> Result<Times, Stop> {
    let changes = if_readable(task.facts.label_changes(task.iid()));
    let pushed_at =
        task.open_mr()?.map(|mr| if_readable(task.facts.last_commit(&mr.source_branch))).transpose()?;
    let label = task.issue.status().map(Status::label);
    let added = changes?
        .into_iter()
        .flatten()
        .filter(|change| change.is_added && Some(&change.label) == label.as_ref());
    Ok((added.map(|change| change.at).max(), pushed_at.flatten().flatten()))
}

fn wait(task: Task, thread: &Thread, condition: &Condition) -> Result<Wait, Stop> {
    let iid = task.iid();
    let Some(status) = task.issue.status() else { return Ok(WaitReason::Conflict.of(iid)) };
    let of_ci = condition.wait_for_ci(iid);
    let own = match status {
        Status::NeedsClarification | Status::ReviewReady if thread.awaits_person() => {
            Some(WaitReason::Answer.of(iid))
        }
        Status::Approved | Status::ReviewReady if of_ci.is_some() && !task.needs_no_changes(thread)? => of_ci,
        Status::Approved | Status::ReviewReady if verdicts::is_stuck(task, thread)? => {
            Some(WaitReason::Stuck.of(iid))
        }
        Status::Approved if has_comment_since_approval(thread, condition) => {
            Some(WaitReason::CommentAfterApproval.of(iid))
        }
        Status::Approved if task.needs_no_changes(thread)? => Some(WaitReason::Close.of(iid)),
        Status::Approved => Some(condition.wait(before_the_merge(task, condition)?, iid)),
        Status::ReviewReady => Some(condition.wait(WaitReason::Review, iid)),
        Status::Done => Some(WaitReason::NotClaimable.of(iid)),
        Status::InProgress | Status::NeedsRework => task.lease_wait(thread),
        Status::NeedsClarification => match thread.question().unwrap_or((task.issue.updated_at, false)) {
            (asked_at, false) => {
                Some(Wait { until: task.answer_due(asked_at), ..WaitReason::Answer.of(iid) })
            }
            (_, true) => None,
        },
        Status::Open if !task.issue.labels.contains(OFFERED) && task.issue.assignees.is_empty() => {
            Some(WaitReason::NotOffered.of(iid))
        }
        Status::Open | Status::Blocked => None,
    };
    match own {
        Some(wait) => Ok(wait),
        None => {
            Ok(candidates::wait_of_any_node(task, || Ok(thread.clone()))?
                .unwrap_or(WaitReason::Worker.of(iid)))
        }
    }
}

fn before_the_merge(task: Task, condition: &Condition) -> Result<WaitReason, Stop> {
    let mr = task.open_mr()?.map(|mr| ci::rechecked(task.facts, mr)).transpose()?;
    Ok(match mr.map_or("", |mr| &mr.merge_status) {
        // No sweep sends it back once the rounds are spent, but its worker takes it back.
        _ if !condition.feedback.is_empty() => WaitReason::Worker,
        _ if condition.turn == Turn::MergeUnknown => WaitReason::MergeUnknown,
        "not_approved" | "requested_changes" => WaitReason::Approvals,
        "need_rebase" => WaitReason::Rebase,
        _ => WaitReason::Merge,
    })
}

fn has_comment_since_approval(thread: &Thread, condition: &Condition) -> bool {
    let [approval, later @ ..] = thread.since_approval() else { return false };
    let on_issue = later.iter().filter(|entry| entry.is_answer()).map(|entry| &entry.note);
    let mut comments = on_issue.chain(condition.comments.iter().copied());
    comments.any(|note| note.id > approval.note.id && !crate::talk::is_courtesy(&note.body))
}
