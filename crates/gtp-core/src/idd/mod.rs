//! Issue-driven development: GitLab issues as a task queue for several nodes.
//!
//! - [`Marker`]s in descriptions and notes say who posted, took or judged an issue.
//! - [`Markdown`] is the only text that a write can carry, and it sets off no quick action.
//! - [`defer`] holds the four checks that tell a node to leave an issue alone.
//! - [`Status::after`] is the table of transitions, and [`workflow`] holds each role's steps.
//!
//! ```
//! use gtp_core::idd::{Event, Markdown, Marker, Status};
//!
//! assert_eq!(Status::InProgress.after(Event::Submit), Some(Status::ReviewReady));
//! assert_eq!(Status::InProgress.after(Event::Approve), None);
//!
//! // GitLab would close the issue for a line that begins with `/close`.
//! let text = Markdown::created_by("Add a route:\n/close", &"laptop".parse().unwrap()).unwrap();
//! assert!(text.as_str().starts_with("Add a route:\n /close"));
//! assert_eq!(Marker::all_in(text.as_str()), [Marker::Creator("laptop".into())]);
//! ```
#![allow(missing_docs, reason = "a comment that would only repeat a name is left out")]

mod branch;
mod change;
mod deals;
pub mod defer;
mod feedback;
mod forge;
pub mod health;
mod labels;
pub mod lock;
mod markdown;
mod marker;
mod mending;
mod mr_state;
mod node;
pub mod packet;
pub mod plan;
mod refusal;
mod role;
mod sections;
mod status;
mod thread;
pub mod token;
mod wait;
pub mod workflow;

pub use branch::{folders_of_branch, has_branch_prefix, work_branch};
pub use change::{IssueChange, MrChange, NewIssue, NewMr, Omission, Premise, StateEvent};
pub use feedback::{Feedback, Job, OpenThread};
pub use forge::{
    BlockingLink, Discussion, HeadPipeline, Issue, LabelChange, MergeRequest, Note, Pipeline, Project, User,
};
pub use markdown::Markdown;
pub use marker::Marker;
pub use mr_state::MrState;
pub use node::{Node, NodeId, Settings};
pub use refusal::Refusal;
pub use role::Role;
pub use sections::{Language, Sections};
pub use status::{Event, Priority, Status};
pub use thread::Thread;
pub use wait::{Wait, WaitReason};
