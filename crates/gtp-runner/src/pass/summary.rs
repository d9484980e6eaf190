//! What a pass did, and what is left. `W` is a forge's reason for a wait, and `E` its error.

use std::path::PathBuf;

use gtp_core::run::{Errand, Failure, Halt, Job, Measured, Outcome, Proof, Question, Usage};
use gtp_core::task::{RecordType, WaitsFor};

use gtp_local::git::GitError;

/// An issue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// Its number.
    pub number: u64,
    /// Its page.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The page of its PR or MR, and what a run has measured of the head.
    pub pull: Option<(String, Option<Measured>)>,
    /// Whether the question that it waits on is an offer.
    pub awaits_yes: bool,
}

/// One job.
#[derive(Debug, Clone, PartialEq)]
pub struct Launched {
    /// What for.
    pub task: Task,
    /// The job.
    pub job: Job,
    /// What came of it.
    pub outcome: Outcome,
    /// More than one, if its agent had something to mend.
    pub launches: u32,
    /// Whether it began with the work of an earlier pass, which needed no launch.
    pub is_resumed: bool,
    /// The agent's output. A dry run has none.
    pub log: Option<PathBuf>,
    /// The diff of work that was not pushed.
    pub kept: Option<PathBuf>,
    /// Why it failed, if it did.
    pub failure: Option<Failure>,
    /// What a person was asked.
    pub question: Option<Question>,
    pub proof: Option<Proof>,
    /// Of its launches in this pass.
    pub usage: Usage,
    /// It never goes to the forge.
    pub halt: Option<Halt>,
}

impl Launched {
    pub(super) fn new(task: &Task, job: Job, outcome: Outcome) -> Self {
        Self {
            task: task.clone(),
            job,
            outcome,
            launches: (outcome == Outcome::Planned).into(),
            is_resumed: false,
            log: None,
            kept: None,
            failure: None,
            question: None,
            halt: None,
            proof: None,
            usage: Usage::default(),
        }
    }
}

/// What a job is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Setup,
    Agent(Job),
    Verify,
    /// `verify` on the base with the change's tests.
    Without,
    /// On the change with the base's tests.
    OldTests,
    /// On the bare base.
    Base,
    Push,
}

/// Why a task was left where it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Why<W> {
    /// It is not due.
    NotDue(W),
    /// Another run has it.
    Busy,
    /// It has had its turn in this pass.
    Tried,
    /// The pass had no launch left, or ended early.
    NotReached,
    /// A dry run would take this step.
    Would(Errand),
}

/// A task that has not ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Waiting<W> {
    /// Which.
    pub task: Task,
    /// Who has to act.
    pub waits_for: WaitsFor,
    /// Why.
    pub why: Why<W>,
}

/// The final MR of an integration branch, or an issue for that MR's feedback.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Opened {
    pub branch: String,
    pub is_issue: bool,
    /// A dry run has none.
    pub url: Option<String>,
}

/// A failure that is no agent's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trouble<E> {
    /// Of the forge.
    Forge(E),
    /// Of git.
    Git(GitError),
    /// Of this machine, in the system's words.
    System(String),
}

impl<E> From<GitError> for Trouble<E> {
    fn from(error: GitError) -> Self {
        if let GitError::System(cause) = error { Self::System(cause) } else { Self::Git(error) }
    }
}

impl<E> From<std::io::Error> for Trouble<E> {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}

/// Why a pass ended before its work did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cut {
    /// A signal came.
    Interrupted,
    /// The runner crashed on several tasks in a row.
    Crashes,
    /// The remote refused several pushes in a row.
    Refusals,
    /// A job has met what is no fault of its task.
    Halted,
    /// The other tasks would meet one of the troubles too.
    Trouble,
}

/// The whole of a pass.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary<W, E> {
    /// In the order in which they ended.
    pub launches: Vec<Launched>,
    /// The Records that were posted.
    pub posted: Vec<(Task, RecordType)>,
    /// What a reviewer's pass on GitLab has moved with no launch: each issue, and the codes of its status and the cause.
    pub swept: Option<Vec<(u64, String, String)>>,
    /// What a pass on GitLab has opened with no launch.
    pub opened: Option<Vec<Opened>>,
    /// As they were last read.
    pub waiting: Vec<Waiting<W>>,
    /// Each with the task that it concerns, unless it concerns all.
    pub troubles: Vec<(Option<Task>, Trouble<E>)>,
    /// The `intake` label of a pass that found no issue at all, which a mistyped one would explain.
    pub unused_intake: Option<String>,
    /// Why it ended early, if it did.
    pub cut: Option<Cut>,
}

impl<W, E> Default for Summary<W, E> {
    fn default() -> Self {
        Self {
            launches: Vec::new(),
            posted: Vec::new(),
            swept: None,
            opened: None,
            waiting: Vec::new(),
            troubles: Vec::new(),
            unused_intake: None,
            cut: None,
        }
    }
}
