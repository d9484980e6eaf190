//! Reads GitLab into the facts of [`gtp_core::idd`], and carries out writes.
//!
//! It has no way to merge: every write goes to one of the fixed endpoints in `writes.rs`. A write whose
//! reply is lost is read back before it is sent again, and a change to an issue is not sent again once
//! someone else has touched that issue.
#![warn(missing_docs)]

mod client;
mod error;
mod guarded;
mod health;
mod jobs;
mod noteable;
mod paging;
mod planting;
mod purpose;
mod reads;
mod session;
mod shapes;
mod writes;

pub use client::GitLab;
pub use error::Error;
pub use noteable::Noteable;
pub use paging::Row;
pub use purpose::{Action, Part, Purpose, Subject};
pub use reads::{IssueFilter, MrFilter};
pub use session::{Session, Swept};
