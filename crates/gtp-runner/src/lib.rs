//! Launches a coding agent: its environment, process, timeout, log and result.
//!
//! The crate knows no forge and prints nothing. Start at [`Agent`].
#![warn(missing_docs)]

mod agent;
mod environment;
#[cfg(unix)]
mod family;
mod log;
mod machine;
mod presets;
mod process;
mod result;

pub use agent::{Agent, AgentError, Ended, Launch};
pub use machine::{LocalLock, state_folder};
pub use process::{end_if_interrupted, is_interrupted, run_attached, watch_signals};
