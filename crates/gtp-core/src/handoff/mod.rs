//! The gate of the loop: which Agent Skill a state hands off to, and whether it may be launched.
//!
//! - [`LoopState`] is the stored `loop-state.v1`. [`build`] makes one from verdicts.
//! - [`decide`] gives every [`Stop`] that applies, and only [`Ruling::launch`] gives a [`Launch`].

pub mod build;
mod choice;
mod concern;
mod decision;
mod grants;
mod limits;
mod runner;
mod selector;
mod source;
mod stale;
mod state;
mod stop;

pub use concern::Concern;
pub use decision::{Decision, Launch, Request, Ruling, decide};
pub use limits::{Operation, Skill, is_forbidden_word};
pub use runner::Runner;
pub use selector::Selector;
pub use source::Source;
pub use stale::Change;
pub use state::{Handoff, Invocation, LoopState, Observed, Risk, Scope, StateError, Workflow};
pub use stop::Stop;
