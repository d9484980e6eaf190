//! The exit codes.

use gtp_term::Exit;

pub(crate) const YES: Exit = Exit(0);
pub(crate) const NO: Exit = Exit(1);
pub(crate) const CANNOT_TELL: Exit = Exit(2);
