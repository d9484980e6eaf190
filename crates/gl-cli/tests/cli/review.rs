//! The commands of reviewers and requesters.

mod queue;
mod request;
mod sweep;
mod verdicts;
