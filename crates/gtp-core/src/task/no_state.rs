//! Why a task can have no state. That is never a halt: nothing is known to be wrong with the task.

use super::authors::Posters;
use super::query::{FailureKind, Query, ReadFailure};
use super::wire::url::IssueUrl;
use super::wire::values::Sha;

/// The protocol's Acquisition Error: a fact that the rules consult was not read whole and steady.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{resource}: {obstacle}")]
pub struct NoState {
    /// The page of the fact in question.
    pub resource: String,
    pub obstacle: Box<Obstacle>,
    pub(super) posters: Option<Box<Posters>>,
    pub(super) is_after_merge: bool,
}

impl NoState {
    pub(super) fn new(resource: impl ToString, obstacle: Obstacle) -> Self {
        Self {
            resource: resource.to_string(),
            obstacle: Box::new(obstacle),
            posters: None,
            is_after_merge: false,
        }
    }

    pub fn code(&self) -> &'static str {
        if *self.obstacle == Obstacle::NotAnIssue {
            "invalid_issue_resource"
        } else {
            "acquisition_incomplete"
        }
    }

    /// Whether the task changed while it was being read, so that reading it again may succeed.
    pub(super) fn is_change(&self) -> bool {
        matches!(*self.obstacle, Obstacle::Changed(_) | Obstacle::BranchMoved { .. })
    }

    pub(super) fn is_not_found(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind == FailureKind::NotFound)
    }

    /// Whether the cause is what a Record names, so that reading again cannot help and replacing it may.
    pub fn is_lasting(&self) -> bool {
        self.is_not_found()
            || self.is_diff_refused()
            || matches!(
                *self.obstacle,
                Obstacle::BranchMoved { .. } | Obstacle::FilesIncomplete { .. } | Obstacle::NamedCheckGone
            )
    }

    /// Whether the task's branch does not exist.
    pub fn is_branch_gone(&self) -> bool {
        self.is_not_found() && matches!(*self.obstacle, Obstacle::Failed(Query::Branch(_), _))
    }

    /// Whether GitHub gave up on making the PR's diff, and so lists none of its files.
    pub fn is_diff_refused(&self) -> bool {
        matches!(&*self.obstacle, Obstacle::Failed(Query::Files(_), failure) if failure.status == Some(422))
    }

    /// Whether the task's PR is merged and a check that its Done cites is gone. GitHub deletes checks after
    /// a time, so this befalls sound tasks, and leaves an agent nothing to do.
    pub fn has_check_expired(&self) -> bool {
        self.is_after_merge && self.is_not_found() || *self.obstacle == Obstacle::NamedCheckGone
    }

    /// Who posted the Carriers, if what is missing may be something that only an outsider's Record names.
    pub fn in_doubt(&self) -> Option<&Posters> {
        let is_lasting = self.is_not_found() || *self.obstacle == Obstacle::SameSecondAsStop;
        self.posters.as_deref().filter(|_| is_lasting)
    }

    /// The failed read behind this, if there is one.
    pub fn failure(&self) -> Option<&ReadFailure> {
        if let Obstacle::Failed(_, failure) = &*self.obstacle { Some(failure) } else { None }
    }
}

/// What stands in the way of a verdict.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("{1}")]
    Failed(Query, ReadFailure),
    /// A read was never recorded.
    #[error("it was not read: `Facts::record` was never called for {0:?}")]
    NotRead(Query),
    /// The reads before and after differ.
    #[error("it changed while the task was being read")]
    Changed(Query),
    /// The Issue's number belongs to a PR.
    #[error("it is a pull request, not an Issue")]
    NotAnIssue,
    /// The Issue was moved here.
    #[error("it was transferred to {0}")]
    Transferred(IssueUrl),
    /// GitHub did not list as many files as the PR changes. It never lists more than 3,000.
    #[error("{listed} files were listed, but the pull request changes {changed}")]
    FilesIncomplete { listed: u64, changed: u64 },
    /// The branch is not at the commit that its unmerged PR shows.
    #[error("the branch is at {branch}, but its pull request is at {pull}")]
    BranchMoved { branch: Sha, pull: Sha },
    /// A Check Run succeeded, but not at any stated time.
    #[error("the Check Run has no completion time")]
    NoCompletionTime,
    /// It happened in the second of the Stop, and GitHub's times are whole seconds.
    #[error("it happened in the same second as the Stop, so their order is unknown")]
    SameSecondAsStop,
    /// The PR is merged, and its commit has no check of the name that the Done cites.
    #[error("the merged commit has no check of this name")]
    NamedCheckGone,
    /// The replaced Starts name more branches than are read.
    #[error("its replaced Starts are past the limit of {limit} branches")]
    TooManyBranches { limit: usize },
}
