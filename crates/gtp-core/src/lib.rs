//! The rules of the GitHub Task Protocol (GTP), for any Rust tool to embed.
//!
//! The crate has no network, file, clock or process access. The caller fetches facts and the crate
//! decides what they mean. Start at [`task`].
#![warn(missing_docs)]

pub mod handoff;
pub mod idd;
mod macros;
mod remote;
pub mod task;
mod time;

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
