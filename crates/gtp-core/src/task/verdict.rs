//! Where a task stands, and what follows from that.

use std::collections::{BTreeMap, BTreeSet};

use super::authors::{Authors, Ignored, Posters};
use super::changes::ContractChange;
use super::checks::Check;
use super::diagnostic::{Cause, Diagnostic, HaltReason, Outlook};
use super::forge::{Issue, PullRequest, Repository};
use super::ledger::Replaced;
use super::next::{Next, Repair};
use super::wire::offer::Offer;
use super::wire::record::{Contract, Done, Start, Stop};
use super::wire::url::{CommentUrl, EvidenceUrl, PullUrl};
use super::wire::values::{BranchName, ConditionId, RecordId, Sha};
use super::wire::version::{RecordType, Version};
use super::{Notice, NoticeKind};
use crate::Time;
use crate::macros::coded_enum;
use crate::talk::offers::Retry;
use crate::turn::Ci;

coded_enum! {
    /// The protocol's six states.
    State {
        /// The Issue has no Carrier.
        Unmanaged = "unmanaged",
        /// It has a Contract, and work has not started.
        Ready = "ready",
        InProgress = "in_progress",
        /// The Records and the facts contradict each other. Work must stop.
        Halt = "halt",
        /// The claim holds and a person has merged the PR.
        Done = "done",
        /// The task was given up.
        Stopped = "stopped",
    }
}

coded_enum! {
    /// The protocol's next step for a task.
    NextAction {
        PostContract = "post_contract",
        PostStart = "post_start",
        /// Work, and open a PR.
        ContinueWork = "continue_work",
        /// Post a Done once the PR is final.
        PostDone = "post_done",
        /// Read again later: a check is pending, or there is no state.
        RetryAcquisition = "retry_acquisition",
        /// A person decides whether to merge. The PR may have been closed, which the [gate](super::gate) refuses.
        AwaitMerge = "await_merge",
        InspectHalt = "inspect_halt",
        NoneDone = "none_done",
        NoneStopped = "none_stopped",
    }
}

coded_enum! {
    /// What GitHub shows of one condition's Evidence.
    EvidenceState {
        /// The check succeeded, or the file exists, at the claimed commit.
        Holds = "holds",
        Pending = "pending",
        /// A diagnostic says what is wrong with it.
        Rejected = "rejected",
    }
}

/// A Record and the comment that carries it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Posted<T> {
    pub id: RecordId,
    pub content: T,
    /// The first comment that carries it.
    pub url: CommentUrl,
    /// Every comment that carries it, the first included. The others are safe retries.
    pub aliases: Vec<CommentUrl>,
    /// Who posted the first, unless the account is gone.
    pub author: Option<String>,
    /// When the first was posted.
    pub posted_at: Time,
    pub version: Version,
}

impl Posted<Start> {
    /// Whether the PR counts as opened after this Start. A 1.2 Start adopts any that was open at the time.
    pub(super) fn precedes(&self, pull: &PullRequest) -> bool {
        if self.version == Version::V1_0 { pull.created_at > self.posted_at } else { !self.disregards(pull) }
    }

    /// Whether this is a 1.2 Start, and the PR was closed or merged no later than it.
    pub(super) fn disregards(&self, pull: &PullRequest) -> bool {
        let ended_at = pull.merged_at.or(pull.closed_at.filter(|_| !pull.is_open));
        self.version != Version::V1_0 && ended_at.is_some_and(|at| at <= self.posted_at)
    }
}

/// What a new Record takes over from the earlier ones, unless it is told otherwise.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Earlier {
    /// The terms of the Contract that is being replaced.
    pub contract: Option<Contract>,
    /// The branch of the last Start.
    pub branch: Option<BranchName>,
    /// The check's name or the file's path that the Done, else the last one replaced, gave for each condition.
    pub evidence: BTreeMap<ConditionId, String>,
    /// The last Carrier that is posted.
    pub last_carrier: Option<CommentUrl>,
    /// Whether any Record is of version 1.2, so that a further one loses no reader.
    pub has_extension: bool,
    /// Whether the worker is about to replace someone else's Contract, which the gate will refuse.
    pub is_worker_overruling: bool,
    /// The broken Carriers that stand.
    pub(super) broken: Vec<(CommentUrl, Option<RecordType>)>,
}

/// What the offers on an Issue add up to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Offers {
    /// It has its yes, still fits the task, and is not carried out yet.
    pub(crate) accepted: Option<Offer>,
    /// Whether no step has followed the last.
    pub(crate) is_open: bool,
    /// While the task's PR is closed.
    pub(crate) retry: Option<Retry>,
    /// The closed PRs whose place the work has taken, oldest first.
    pub(crate) earlier_tries: Vec<u64>,
    /// Whether a worker has asked anything on the Issue, or reported a failure.
    pub(crate) was_attended: bool,
    /// Who posted the first Contract.
    pub(crate) first_author: Option<String>,
    /// The ids of the comments that only agree to one.
    pub(crate) assents: BTreeSet<u64>,
}

/// Where a task stands. It grants no authority to change, finish or merge anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    pub state: State,
    pub repository: Repository,
    pub issue: Issue,
    /// The bound Contract, else the only one.
    pub contract: Option<Posted<Contract>>,
    /// The bound Start.
    pub start: Option<Posted<Start>>,
    /// The only Done.
    pub done: Option<Posted<Done>>,
    /// The Stop in force.
    pub stop: Option<Posted<Stop>>,
    /// The work's branch, while both the Start and its Contract are bound.
    pub branch: Option<BranchName>,
    /// The commit that the branch is at, if the rules looked.
    pub branch_head: Option<Sha>,
    /// The branch's single PR, before there is a claim.
    pub pr_candidate: Option<PullUrl>,
    /// The PR of the claim.
    pub bound_pr: Option<PullUrl>,
    /// What GitHub shows of `bound_pr` or `pr_candidate`.
    pub pull: Option<PullRequest>,
    /// The conditions whose Evidence was examined.
    pub evidence: BTreeMap<ConditionId, EvidenceState>,
    /// When the task completed. A Carrier posted after that halts it all the same.
    pub completed_at: Option<Time>,
    /// The first 100 faults. A stopped task may have some too.
    pub diagnostics: Vec<Diagnostic>,
    /// What is worth knowing but changes nothing.
    pub notices: Vec<Notice>,
    /// The Carriers that were read as ordinary comments because of who posted them.
    pub ignored: Vec<Ignored>,
    /// Whose Records counted, if anyone was named.
    pub authors: Option<Authors>,
    /// The Carriers that later Records replaced, in Server Order.
    pub replaced: Vec<Replaced>,
    /// Every change of Contract, oldest first.
    pub contract_changes: Vec<ContractChange>,
    /// Whether the author of the Start or the Done also posted the Contract in force, in place of
    /// someone else's and with no [agreement](ContractChange::agreed). The gate refuses that.
    pub is_contract_changed_by_worker: bool,
    pub next: Next,
    /// The Record that lifts the halt, if one can.
    pub repair: Option<Repair>,
    /// The checks at the head of the task's PR, if they were read.
    pub checks: Option<Vec<Check>>,
    /// What they add up to.
    pub ci: Box<Ci>,
    /// The task's PR, even where a fault halted the rules before they got to [`pull`](Self::pull).
    pub work_pull: Option<Box<PullRequest>>,
    /// The pages of the feedback, on that PR or on the Issue, that has no answer, whatever the next step is.
    pub feedback: Vec<String>,
    /// What `gtp run` has measured of that PR's head, as its unedited comment stores it.
    pub stamp: Option<Box<str>>,
    pub outside_scope: Vec<String>,
    /// Whether the worker has asked a question since it last handed in work on the PR.
    pub has_unread_answer: bool,
    /// What the Records so far hand on to a new one.
    pub earlier: Box<Earlier>,
    pub(crate) offers: Box<Offers>,
    pub(super) unvouched: Vec<String>,
    pub(super) posters: Option<Box<Posters>>,
}

impl Verdict {
    pub fn halt_reason(&self) -> Option<HaltReason> {
        self.diagnostics.first().filter(|_| self.state == State::Halt).map(Diagnostic::reason)
    }

    /// The protocol's next action, which looks at no review or conflict. [`next`](Self::next) does.
    pub fn next_action(&self) -> NextAction {
        match self.state {
            State::Unmanaged => NextAction::PostContract,
            State::Ready => NextAction::PostStart,
            State::Halt => NextAction::InspectHalt,
            State::Done => NextAction::NoneDone,
            State::Stopped => NextAction::NoneStopped,
            State::InProgress if self.pending_checks().next().is_some() => NextAction::RetryAcquisition,
            State::InProgress if self.done.is_some() => NextAction::AwaitMerge,
            State::InProgress if self.pr_candidate.is_some() => NextAction::PostDone,
            State::InProgress => NextAction::ContinueWork,
        }
    }

    /// The Check Runs of the claim that have not finished, by condition id.
    pub(super) fn pending_checks(&self) -> impl Iterator<Item = &EvidenceUrl> {
        let pending = self.evidence.iter().filter(|(_, state)| **state == EvidenceState::Pending);
        pending.filter_map(|(id, _)| self.evidence_for(id))
    }

    /// What the Done offers for a condition.
    pub fn evidence_for(&self, id: &ConditionId) -> Option<&EvidenceUrl> {
        self.done.as_ref()?.content.evidence.get(id)
    }

    /// The task's PR: the claim's, else the branch's, else whatever the Done names.
    pub fn pr(&self) -> Option<&PullUrl> {
        self.bound_pr
            .as_ref()
            .or(self.pr_candidate.as_ref())
            .or(self.done.as_ref().map(|done| &done.content.pr_ref))
    }

    /// The Carriers by outside authors that count, and that nobody has vouched for by naming [`Authors`].
    /// Nothing should be built on such a task, or merged for it.
    pub fn unvouched(&self) -> impl Iterator<Item = &str> {
        self.unvouched.iter().map(String::as_str)
    }

    /// Who posted the Carriers, if a person should say whose count before anyone acts on the next step.
    /// That no longer matters once the task is done, or an insider has stopped it.
    pub fn in_doubt(&self) -> Option<&Posters> {
        let is_settled = match (self.state, &self.stop) {
            (State::Stopped, Some(stop)) => self.unvouched().all(|url| url != stop.url.to_string()),
            (state, _) => state == State::Done,
        };
        self.posters.as_deref().filter(|_| !is_settled)
    }

    pub fn has_notice(&self, kind: NoticeKind) -> bool {
        self.notices.iter().any(|notice| notice.kind == kind)
    }

    /// The page to open first.
    pub fn primary_url(&self) -> String {
        let record = (self.stop.as_ref().map(|stop| &stop.url))
            .or(self.done.as_ref().map(|done| &done.url))
            .or(self.start.as_ref().map(|start| &start.url))
            .or(self.contract.as_ref().map(|contract| &contract.url));
        (self.diagnostics.first().and_then(|first| first.urls().next()).map(str::to_owned))
            .or_else(|| self.pending_checks().next().map(ToString::to_string))
            .or_else(|| self.bound_pr.as_ref().or(self.pr_candidate.as_ref()).map(ToString::to_string))
            .or_else(|| record.map(ToString::to_string))
            .unwrap_or_else(|| self.issue.url.to_string())
    }

    /// Whether the Issue can be saved under GTP 1.0, if it is halted. See also [`repair`](Self::repair).
    pub fn outlook(&self) -> Option<Outlook> {
        let is_unmerged = self.pull.as_ref().is_some_and(|pull| pull.merged_at.is_none());
        let is_mendable = |diagnostic: &Diagnostic| match diagnostic.cause() {
            // After a Done, the push that removes the files would make the Done stale.
            Cause::OutOfScope { .. } => self.done.is_none(),
            Cause::HeadMoved { .. } => true,
            _ => false,
        };
        let is_beyond_stop = |it: &Diagnostic| matches!(it.cause(), Cause::MergedUnderReplacedStart { .. });
        self.halt_reason().map(|_| {
            if self.stop.is_some()
                || self.completed_at.is_some()
                || self.diagnostics.iter().any(is_beyond_stop)
            {
                Outlook::Final
            } else if is_unmerged && self.diagnostics.iter().all(is_mendable) {
                Outlook::Recoverable
            } else {
                Outlook::StopOnly
            }
        })
    }
}
