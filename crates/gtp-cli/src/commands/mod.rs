//! One file for each command: its arguments and its `run`.

pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod status;
