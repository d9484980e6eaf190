//! The exit codes.

use gtp_term::Exit;

pub(crate) const DONE: Exit = Exit(0);
pub(crate) const FAILED: Exit = Exit(1);
pub(crate) const NOTHING_TO_DO: Exit = Exit(3);
