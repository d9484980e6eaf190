//! GTP 1.0 and 1.2: Records in Issue comments, and the state that they and GitHub's facts add up to.
//!
//! - [`read_carrier`] turns a comment into a [`Record`], and [`write_carrier`] a Record into a comment.
//! - [`Facts`] says what to fetch from GitHub, takes the answers, and gives a [`Verdict`].
//! - [`status`] turns that into the JSON of `gtp status`.
//!
//! ```
//! use gtp_core::task::{Answer, Facts, Issue, Query, Repository, State};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let url: gtp_core::task::IssueUrl = "https://github.com/acme/app/issues/1".parse()?;
//! let mut facts = Facts::new(url.clone());
//! while let Some(round) = facts.next_round() {
//!     for query in round {
//!         // Fetch each query of a round with your own client, in parallel if you like.
//!         let answer = match &query {
//!             Query::Repository(name) => Answer::Repository(Repository::new(7, name.clone(), "main")),
//!             Query::Issue(_) => Answer::Issue(Issue::new(url.clone(), "2026-08-01T09:00:00Z".parse()?)),
//!             _ => Answer::Comments(Vec::new()),
//!         };
//!         facts.record(query, Ok(answer));
//!     }
//! }
//! assert_eq!(facts.verdict()?.state, State::Unmanaged);
//! # Ok(())
//! # }
//! ```
//!
//! `examples/embed.rs` takes a task all the way to `done`.

mod authors;
mod changes;
mod checks;
mod diagnostic;
pub mod draft;
mod facts;
mod forge;
pub mod gate;
pub mod health;
mod hosts;
mod ledger;
mod lookup;
mod next;
mod no_state;
mod notice;
mod opening;
mod preflight;
mod query;
mod reads;
mod remark;
mod rules;
mod snapshot;
pub mod status;
pub mod survey;
mod verdict;
mod wire;

pub use authors::{Authors, Ignored, Posters, is_trusted};
#[cfg(feature = "handoff")]
pub(crate) use authors::{MAX_DOUBTS, correct, doubt, may_count};
pub use changes::{Agreement, ContractChange, Term};
pub use checks::{Check, CheckResult};
pub use diagnostic::{Cause, Diagnostic, HaltReason, Outlook};
pub use facts::Facts;
pub use forge::{
    ChangedFile, CheckRun, Comment, CommitStatus, Conclusion, Issue, KeptText, LineComment, PullActivity,
    PullRequest, PullSide, Repository, Required, Review, WorkflowRun,
};
pub use hosts::Hosts;
pub use ledger::{Replaced, Replacing};
pub use next::{Hindrance, Next, NextStep, Repair, WaitsFor};
pub use no_state::{NoState, Obstacle};
pub use notice::{Notice, NoticeKind};
pub use opening::Opening;
pub use preflight::{Caution, Clearance, Preflight};
pub use query::{Answer, FailureKind, Query, ReadFailure};
pub use remark::Remark;
pub use snapshot::{Snapshot, SnapshotError};
pub use verdict::{Earlier, EvidenceState, NextAction, Posted, State, Verdict};
pub use wire::carrier::{Carrier, MARKER, NearMiss, NearMissKind, read_carrier, write_carrier};
pub use wire::flaw::{Flaw, Rule};
pub use wire::host::Host;
#[cfg(feature = "handoff")]
pub(crate) use wire::mark::DETAILS;
pub use wire::mark::Mark;
pub use wire::offer::Offer;
#[cfg(any(feature = "handoff", feature = "idd"))]
pub(crate) use wire::offer::{Term as GivenTerm, Terms};
pub use wire::paste::PastedUrl;
pub use wire::record::{ByCondition, Condition, Content, Contract, Done, Record, Start, Stop};
pub use wire::url::{CommentUrl, EvidenceTarget, EvidenceUrl, IssueUrl, PullUrl, RepoName};
pub use wire::values::{BranchName, ConditionId, EvidenceKind, RecordId, ScopeEntry, Sha, Text};
pub use wire::version::{RecordType, Version};
