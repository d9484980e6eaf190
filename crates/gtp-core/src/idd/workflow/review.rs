//! A reviewer's steps: which issues a node reviews next, and the three judgements.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::Status;
//! use gtp_core::idd::workflow::{Stop, review};
//!
//! let rework = |status| {
//!     example::decide(&example::issue(&[status]), |facts| review::rework(facts, 1, "Add a test."))
//! };
//! assert_eq!(rework("status:review-ready").unwrap().status, Status::NeedsRework);
//! assert!(matches!(rework("status:in-progress"), Err(Stop::Refused(_))));
//! ```

pub use super::review_queue::{Capacity, Queue, Review, ReviewedMr, queue, queue_of};
pub use super::verdicts::{
    MAX_ROUNDS, advise, approve, may_have_been_crossed, may_have_crossed, mr_to_merge, needs_no_merge,
    rework, uphold_rejection,
};
