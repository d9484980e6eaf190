//! Issue-driven development: GitLab issues as a task queue for several nodes.
//!
//! - [`Marker`]s in descriptions and notes say who posted, took or judged an issue.
//! - [`Markdown`] is the only text that a write can carry, and it sets off no quick action.
//! - [`defer`] holds the four checks that tell a node to leave an issue alone.
//! - [`Status::after`] is the table of transitions, and [`workflow`] holds each role's steps.

mod branch;
mod change;
pub mod defer;
mod forge;
pub mod health;
mod markdown;
mod marker;
mod node;
pub mod packet;
pub mod plan;
mod refusal;
mod sections;
mod status;
mod structure;
mod thread;
pub mod workflow;

pub use branch::{has_branch_prefix, work_branch};
pub use change::{IssueChange, MrChange, NewIssue, NewMr, StateEvent};
pub use forge::{HeadPipeline, Issue, MergeRequest, MrState, Note, Pipeline, Project, Role, User};
pub use markdown::Markdown;
pub use marker::Marker;
pub use node::{Node, NodeId, Settings};
pub use refusal::Refusal;
pub use sections::{Language, Sections};
pub use status::{Event, OFFERED, Priority, Status};
pub use thread::Thread;
