//! What the rules can ask of GitLab, and the answers.

use crate::Time;
use crate::idd::lock::Lock;
use crate::idd::{
    BlockingLink, Discussion, Issue, Job, LabelChange, MergeRequest, Note, Pipeline, Project, Role, Status,
    User,
};

/// One read, and the variant of [`Reading`] that answers it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    Project,
    /// `User`: the token's owner.
    Me,
    OpenIssues,
    AllIssues,
    /// `Issues`: the hundred closed ones that are done and changed last.
    RecentlyDone,
    /// `Issues`: those of these numbers that exist.
    Issues(Vec<u64>),
    /// `Mrs`: all that were updated at this time or later.
    MrsSince(Time),
    /// `Mrs`: the hundred that were closed and changed last.
    ClosedMrs,
    /// `Role` of a user.
    Role(u64),
    /// `Flag`: whether a user is a bot. A note does not say that of its author.
    IsBot(u64),
    /// `Notes` of an issue.
    Notes(u64),
    /// `Times` at which an issue was reopened.
    Reopenings(u64),
    Branch(String),
    /// `Pipelines` of an MR.
    Pipelines(u64),
    /// `Count` of an MR's changed files. Any positive number will do for all of them.
    Changes(u64),
    /// `Paths` that an MR changes, with both names of a moved file.
    Paths(u64),
    /// `Count` of the issues that are done, or 0 if GitLab does not say.
    DoneCount,
    Locks,
    /// `Issues`: the closed ones that have this status.
    ClosedWith(Status),
    /// `Discussions` of an MR.
    Discussions(u64),
    /// `Jobs` of the pipeline with this id that failed and were not allowed to.
    FailedJobs(u64),
    /// The same `Jobs`, without their logs.
    FailedNames(u64),
    /// `Pipelines`: the last that finished for a push to this branch.
    BranchPipeline(String),
    /// `Count` of the project's pipelines. Any positive number will do for all of them.
    PipelineCount,
    /// `Mrs`: this one, once GitLab has been made to work out whether it conflicts.
    Rechecked(u64),
    /// `LabelChanges` of an issue.
    LabelChanges(u64),
    /// `Times` at which an issue's title or description was edited. With its `updated_at` here, they are
    /// always read after the text.
    Edits(u64, Time),
    /// `Times`: that of the commit at which this branch is, if it exists.
    LastCommit(String),
    /// `Numbers` of the issues on which a note with a proposal's marker was posted since this time.
    ProposedSince(Time),
    /// `Links` of an issue.
    Links(u64),
}

impl Read {
    /// Whether a failure of it may be recorded as [`Reading::Unreadable`], so that it costs one issue its
    /// turn and the rest go on.
    pub fn may_fail(&self) -> bool {
        use Read::*;
        matches!(
            self,
            Notes(_)
                | ClosedMrs
                | IsBot(_)
                | Reopenings(_)
                | Pipelines(_)
                | Changes(_)
                | Paths(_)
                | Discussions(_)
                | FailedJobs(_)
                | FailedNames(_)
                | BranchPipeline(_)
                | PipelineCount
                | Rechecked(_)
                | LabelChanges(_)
                | Edits(..)
                | LastCommit(_)
                | ProposedSince(_)
                | Links(_)
        )
    }
}

/// What a [`Read`] returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    Project(Project),
    User(User),
    Issues(Vec<Issue>),
    Mrs(Vec<MergeRequest>),
    Role(Role),
    Notes(Vec<Note>),
    Times(Vec<Time>),
    /// The commit that it is at, if it exists.
    Branch(Option<String>),
    Pipelines(Vec<Pipeline>),
    Count(u64),
    Flag(bool),
    Locks(Vec<Lock>),
    Discussions(Vec<Discussion>),
    Jobs(Vec<Job>),
    LabelChanges(Vec<LabelChange>),
    Numbers(Vec<u64>),
    Paths(Vec<String>),
    Links(Vec<BlockingLink>),
    /// The read [failed](Read::may_fail).
    Unreadable,
}
