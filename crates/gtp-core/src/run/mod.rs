//! The rules of `gtp run` and `gl run`: what an agent is told, and what follows from what it returns.
//!
//! A launch begins with a [`Brief`] and ends with a [`Ruling`]. What the tool then says on the forge is a
//! [`Message`], and the messages so far add up to a task's [`Tally`]. Which task is due is a rule of each
//! forge: `github` here, and `idd::workflow::running` for GitLab.
//!
//! ```
//! use gtp_core::run::{Brief, Changes, End, Job, Returned, Ruling};
//!
//! let issue = ["https://github.com/acme/app/issues/7", "Export as CSV", "Users want a file."];
//! let mut brief = Brief::new(Job::Work, issue, "gtp/issue-7", "main");
//! brief.scope = Some(vec!["src/".into()]);
//!
//! // The agent says that it has finished, but it has changed a file outside the scope.
//! let mut changes = Changes::default();
//! (changes.edited, changes.whole) = (vec!["Makefile".into()], vec!["Makefile".into()]);
//! let result = Ok(r#"{"outcome": "finished"}"#.to_owned());
//! let returned = Returned { result: Some(result), ..End::Exited(Some(0)).into() };
//! let ruling = Ruling::of(&brief, &returned, &changes);
//! assert_eq!(ruling, Ruling::OutsideScope(vec!["Makefile".into()]));
//! ```

mod brief;
mod changes;
#[cfg(feature = "handoff")]
pub mod dependencies;
mod end;
#[cfg(feature = "handoff")]
pub mod github;
mod job;
mod links;
mod measures;
mod message;
mod offer;
mod outcome;
pub(crate) mod outsiders;
pub(crate) mod permissions;
mod prompt;
mod proof;
pub(crate) mod pull;
mod report;
mod ruling;
mod saved;
mod secrets;
mod selection;
mod settings;
#[cfg(feature = "handoff")]
mod talk;
mod tally;
pub(crate) mod text;
mod trials;
pub(crate) mod visible;

#[cfg(feature = "idd")]
pub(crate) use brief::TRIES_SHOWN;
pub use brief::{Brief, Feedback, FeedbackKind, Side, Subject};
pub use changes::{Changes, Flaws, MERGE_SIDES, is_conflict_marker};
pub use end::{End, MAX_RESULT_BYTES, Returned, Unusable};
pub use job::{Action, Errand, Job};
pub use links::{Answered, Link, Linked, Remark};
pub use measures::{Measured, Measures, Review, Size, Usage};
pub use message::{Effect, Failure, MAX_LAUNCHES, Message, Question};
pub use outcome::Outcome;
pub use outsiders::{Named, Unvouched};
pub use permissions::{Permissions, is_plain_command};
pub use prompt::{GUIDES, Reporting};
pub use proof::{Part, Proof, TestPattern, split_rust};
pub use pull::{PullText, Revision, not_added};
pub use ruling::{Delivery, Halt, Ruling};
pub use saved::{Commit, Saved, Stage};
pub use secrets::Secrets;
pub use selection::Selection;
pub use settings::{Filled, Settings, SettingsError};
pub use tally::{FAULTS_IN_A_ROW, LONGEST_TIMEOUT, MAX_REPAIRS, Tally, hold_for, is_overlong};
pub use text::digest;
pub use trials::{Finding, Tested, Trial, Trials};
