//! The commands, a family to a file: their arguments and their `run`.

pub(crate) mod setup;
