//! The steps of the requester, the worker and the reviewer, as pure rules.
//!
//! Each rule is a function of [`Facts`]. Run it, fetch what [`Facts::take_wanted`] then names, and
//! repeat until that is empty. A rule that changes an issue gives a [`Step`], which is the difference
//! from what GitLab shows, so a step that is run again does only what is left of it.
//!
//! `decide` below is that loop. The examples of the other modules use it too.
//!
//! ```
//! mod example {
#![doc = include_str!("../../../examples/support/queue.rs")]
//! }
//!
//! use gtp_core::idd::workflow::candidates;
//!
//! let issue = example::issue(&["status:open", "assignee:any"]);
//! let pick = example::decide(&issue, |facts| candidates::pick(facts, &Default::default())).unwrap();
//! assert_eq!(pick.iid, Some(1));
//! ```

mod blockers;
pub mod board;
pub mod candidates;
mod ci;
pub mod claim;
mod dependencies;
mod facts;
mod feedback;
mod hold;
pub mod integration;
mod links;
pub mod lock;
mod mending;
mod notes;
mod offers;
mod outsiders;
mod read;
pub mod request;
pub mod review;
mod review_queue;
mod run;
pub mod running;
mod shown;
mod step;
pub mod sweep;
mod task;
mod terms;
mod verdicts;
mod words;
pub mod work;

pub use facts::{Facts, Stop};
pub use read::{Read, Reading};
pub use shown::{MrLink, Said};
pub use step::{Step, Write};
