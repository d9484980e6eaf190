//! A reviewer's steps: which issues a node reviews next, and the three judgements.

pub use super::review_queue::{Capacity, Queue, Review, ReviewedMr, queue, queue_of};
pub use super::verdicts::{
    MAX_ROUNDS, advise, approve, may_have_been_crossed, may_have_crossed, mr_to_merge, needs_no_merge,
    rework, uphold_rejection,
};
