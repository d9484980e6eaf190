//! The rules of the GitHub Task Protocol (GTP), for any Rust tool to embed.
//!
//! The crate has no network, file, clock or process access. The caller fetches facts and the crate
//! decides what they mean. Start at [`task`], which is all that a tool needs to get a task's verdict.
//!
//! The rules of the other two jobs are behind features, which are off by default:
//!
//! | Feature | Adds |
//! |---|---|
//! | `idd` | The module `idd`: GitLab issues as a task queue, as `gl` runs it |
//! | `handoff` | The module `handoff`: whether the next Agent Skill may be launched, as `gtp loop` decides it |
//! | `schema` | `handoff`, and `schemars::JsonSchema` for its stored state |
//!
//! ```
//! use gtp_core::task::{Carrier, MARKER, read_carrier};
//!
//! assert_eq!(read_carrier("Looks good."), Carrier::Ordinary(None));
//! // A comment with the protocol's marker has to hold a Record.
//! assert!(matches!(read_carrier(&format!("{MARKER}\nLooks good.")), Carrier::Invalid(_)));
//! ```

mod checkup;
mod guarded;
#[cfg(feature = "handoff")]
pub mod handoff;
#[cfg(feature = "idd")]
pub mod idd;
mod json;
mod language;
mod macros;
#[cfg(any(feature = "handoff", feature = "idd"))]
mod prose;
#[cfg(any(feature = "handoff", feature = "idd"))]
mod references;
mod remote;
#[cfg(any(feature = "handoff", feature = "idd"))]
pub mod run;
#[cfg_attr(
    not(any(feature = "handoff", feature = "idd")),
    allow(dead_code, reason = "only a run counts launches")
)]
pub mod talk;
pub mod task;
mod time;
pub mod turn;

pub use language::Language;
pub use remote::{Remote, WebRoot};
pub use time::Time;

/// A string that does not have the form of the type that it was parsed into.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("not {expected}")]
pub struct InvalidValue {
    expected: &'static str,
}

impl InvalidValue {
    pub(crate) fn new(expected: &'static str) -> Self {
        Self { expected }
    }
}
