//! The worker's commands, and what all role commands have in common.

mod blockers;
mod claim;
mod handover;
mod output;
mod queue;
mod text;
mod transitions;
