//! What `gl run` does: which issues are due, what their agents are told, and the notes around a launch.
//!
//! Each launch has [facts of its own](super::Facts::for_run), which mark every note with its id.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::workflow::running;
//!
//! // No agent has been launched for it yet, so no limit keeps a run from launching one.
//! let issue = example::issue(&["status:open", "assignee:any"]);
//! let tally = example::decide(&issue, |facts| running::tally(facts, 1)).unwrap();
//! assert_eq!((tally.launches, tally.limit(3)), (0, None));
//! ```

mod brief;
mod errands;
mod finals;
mod head;
mod scan;
mod steps;
mod verdict;

pub use brief::{contract_brief, review_brief, tally, work_brief};
pub use errands::errand;
pub use finals::{Final, finals, open_for, page_of};
pub use scan::{Sighting, cut_short, is_overtaken, is_unvouched, named, scan, scan_again};
pub use steps::{
    begin_contract, begin_review, define, echo, has_ended, is_unwanted, judge, new_mr, note_push, reply,
    submit,
};
pub use verdict::{show_verdicts, unshown_verdicts};

pub use super::hold::{complete, is_held, renew, tell};
pub use super::run::Run;
