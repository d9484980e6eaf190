//! What an issue waits for: why a queue skips it, and what the board says of it.

use serde::Serialize;

use crate::Time;
use crate::macros::coded_enum;
use crate::turn::Stuck;

coded_enum! {
    WaitReason {
        /// It has more than one status label.
        Conflict = "status_conflict",
        /// A dependency was moved, had no MR merged, does not exist or is in another project.
        DependencyBroken = "dependency_broken",
        /// It is blocked and lists no dependency.
        NoDependencies = "no_dependencies",
        TargetBranchMissing = "target_branch_missing",
        /// It can be neither approved nor sent back again.
        Stuck = "stuck",
        /// It is approved.
        Merge = "awaiting_merge",
        /// Its question waits for an answer, or the answer is for its assignee.
        Answer = "awaiting_answer",
        /// Its proposal waits for an answer.
        Proposal = "proposal_pending",
        Dependency = "dependency_incomplete",
        /// It is open, and neither offered to anyone nor assigned to this account.
        NotOffered = "not_offered",
        /// This node posted it a short while ago.
        SelfCreated = "self_created_too_recent",
        /// A lease on it is running.
        Lease = "assigned_active_lock",
        /// It is in progress under this machine's node id, perhaps in another terminal.
        OwnInProgress = "own_in_progress",
        /// Another node holds its lock.
        Locked = "locked",
        /// This node did the work a short while ago.
        SelfImplemented = "self_implemented_locked",
        /// This node has advised in this work cycle.
        AlreadyAdvised = "already_reviewed_this_cycle",
        /// A worker can take it.
        Worker = "awaiting_worker",
        /// A reviewer can take it.
        Review = "awaiting_review",
        /// Its MRs have ended, or its approval is stale, and a sweep will see to that.
        Sweep = "awaiting_sweep",
        /// It is closed, has no status, or has one that no worker takes.
        NotClaimable = "not_claimable",
        /// It was given back three times with nothing handed in.
        TooManyAttempts = "too_many_attempts",
        /// Its notes, or something of its MR, could not be read.
        Unreadable = "unreadable",
        /// CI has not settled.
        PipelineRunning = "pipeline_running",
        /// No edit can cure its pipeline.
        CheckStuck = "check_stuck",
        /// It is approved, and GitLab has yet to work out whether its MR conflicts.
        MergeUnknown = "merge_unknown",
        /// It is approved, and its MR lacks the approvals that GitLab requires.
        Approvals = "awaiting_approvals",
        /// It is approved, and GitLab merges its MR only after a rebase.
        Rebase = "awaiting_rebase",
        AssignedToAnother = "assigned_to_another",
        /// It depends on itself, by way of other issues or directly.
        DependencyCycle = "dependency_cycle",
        /// Someone has commented since it was approved.
        CommentAfterApproval = "comment_after_approval",
        /// It is approved, and needs no merge, so a person closes it.
        Close = "awaiting_close",
        /// Its author's notes do not count, and no member has handed it to a run.
        NotNamed = "author_not_trusted",
        /// The same, since it was last edited.
        Edited = "edited_since_go_ahead",
        /// Auto-merge is armed on its MR, so a run pushes nothing.
        AutoMerge = "auto_merge",
        /// It has no open MR that could be approved, so a run does not review it.
        NotApprovable = "not_approvable",
        /// It waits for a person's review, and a run's reviewer has advised against it.
        Objection = "reviewer_objects",
        /// The note with its terms was edited, so a run knows neither its criteria nor its scope.
        TermsEdited = "terms_edited",
        /// Its MR was closed, so a run launches nothing.
        MrClosed = "mr_closed",
        /// A run's lease on it claims more time than any run asks for.
        OverlongLease = "lock_too_long",
        /// It was posted for feedback on a final MR that is gone.
        NothingToMend = "nothing_to_mend",
        /// A final MR has nothing left.
        FinalMerge = "awaiting_final_merge",
        FinalClosed = "final_mr_closed",
        /// A final MR has feedback whose issue has ended.
        FinalFeedback = "final_mr_feedback",
        /// A final MR conflicts, and the last merge that resolved that was squashed.
        FinalSquashed = "final_mr_squashed",
    }
}

impl WaitReason {
    pub fn needs_person(self) -> bool {
        use WaitReason::*;
        self <= Proposal
            || (NothingToMend..=FinalSquashed).contains(&self)
            || matches!(
                self,
                NotOffered
                    | CheckStuck
                    | Approvals
                    | Rebase
                    | TooManyAttempts
                    | Unreadable
                    | DependencyCycle
                    | CommentAfterApproval
                    | Close
                    | NotNamed
                    | Edited
                    | AutoMerge
                    | NotApprovable
                    | Objection
                    | TermsEdited
                    | MrClosed
                    | OverlongLease
            )
    }
}

/// What one issue waits for. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Wait {
    pub iid: u64,
    pub reason: WaitReason,
    /// When the wait ends by itself, if it does.
    pub until: Option<Time>,
    /// The dependencies in question, such as `#12`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<String>,
    /// The node whose lease it is under, or the account that it is assigned to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// The checks that no edit can cure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Stuck>,
}

impl WaitReason {
    pub(super) fn of(self, iid: u64) -> Wait {
        Wait { iid, reason: self, until: None, dependencies: Vec::new(), holder: None, checks: Vec::new() }
    }

    /// The wait, while there is a time at which it ends.
    pub(super) fn until(self, iid: u64, until: Option<Time>) -> Option<Wait> {
        until.map(|_| Wait { until, ..self.of(iid) })
    }
}
