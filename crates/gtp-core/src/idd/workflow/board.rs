//! Every open issue of the workflow and what it waits for, from no one node's point of view.

use serde::Serialize;

use super::claim::MrLink;
use super::facts::{Facts, Stop, each};
use super::integration::{self, Pending};
use super::read::Read;
use super::sweep::Cause;
use super::task::Task;
use super::{candidates, dependencies, review, sweep};
use crate::Time;
use crate::idd::labels::Standing;
use crate::idd::status::OFFERED;
use crate::idd::wait::{Wait, WaitReason};
use crate::idd::{Priority, Status, Thread};

/// Where everything stands. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Board {
    /// Those that need a person first, then by status and priority.
    pub issues: Vec<Row>,
    /// The work that is done, and has not reached the default branch.
    pub integrations: Vec<Pending>,
    /// How many open issues have no status.
    pub unmanaged: usize,
}

/// One issue. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GitLab's")]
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
    /// Why it waits for a sweep.
    pub sweep_cause: Option<Cause>,
    /// The open MR.
    pub mr: Option<MrLink>,
    /// The newest MR, if none is open.
    pub ended_mr: Option<MrLink>,
}

/// The board of the project.
pub fn board(facts: &Facts) -> Result<Board, Stop> {
    let integrations = integration::pending(facts);
    let open = facts.tasks(Read::OpenIssues)?.filter(|task| task.issue.is_open);
    let (tasks, unmanaged): (Vec<_>, _) = open.partition(|task| task.issue.standing() != Standing::Unmanaged);
    dependencies::anticipate(&tasks);
    let mut issues = each(tasks.into_iter().map(row))?;
    issues.sort_by_key(|row| (!row.needs_person, row.status, row.priority, row.wait.iid));
    Ok(Board { issues, integrations: integrations?, unmanaged: unmanaged.len() })
}

fn row(task: Task) -> Result<Row, Stop> {
    let (issue, status) = (task.issue, task.issue.status());
    let has_begun = !matches!(status, None | Some(Status::Open | Status::Blocked));
    let may_have_proposal = issue.note_count != Some(0) && task.answer_due(issue.updated_at).is_some();
    let thread = if has_begun || may_have_proposal { task.thread() } else { Ok(Thread::default()) };
    let (mr, thread) = (task.open_mr()?, thread?);
    let is_leased = matches!(status, Some(Status::InProgress | Status::NeedsRework));
    let (lease_until, sweep_cause) = (task.lease(&thread).filter(|_| is_leased), sweep::due(task)?);
    let wait = match sweep_cause {
        Some(_) => WaitReason::Sweep.of(task.iid()),
        None => wait(task, &thread, lease_until)?,
    };
    Ok(Row {
        // A sweep would end the issue with nothing to show for it, which may not be what was meant.
        needs_person: wait.reason.needs_person() || sweep_cause == Some(Cause::Closed),
        wait,
        title: issue.title.clone(),
        url: issue.url.clone(),
        status,
        priority: issue.priority(),
        requester: issue.author.username.clone(),
        assignees: issue.assignees.iter().map(|user| user.username.clone()).collect(),
        owner: thread.worker().filter(|_| has_begun).map(|(node, _)| node.to_owned()),
        lease_until,
        lease_expired_at: task.expired_lease(&thread).filter(|_| is_leased),
        sweep_cause,
        mr: mr.map(Into::into),
        ended_mr: task.mrs()?.pop().filter(|_| mr.is_none()).map(Into::into),
    })
}

fn wait(task: Task, thread: &Thread, lease: Option<Time>) -> Result<Wait, Stop> {
    let iid = task.iid();
    let Some(status) = task.issue.status() else { return Ok(WaitReason::Conflict.of(iid)) };
    let own = match status {
        Status::Approved => Some(WaitReason::Merge.of(iid)),
        Status::ReviewReady if review::is_stuck(task, thread)? => Some(WaitReason::Stuck.of(iid)),
        Status::ReviewReady => Some(WaitReason::Review.of(iid)),
        Status::Done => Some(WaitReason::NotClaimable.of(iid)),
        Status::InProgress | Status::NeedsRework => WaitReason::Lease.until(iid, lease),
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
