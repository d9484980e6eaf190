//! What several commands use, other than wording.

pub(crate) mod config;
pub(crate) mod context;
pub(crate) mod failure;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod sections;
pub(crate) mod step;
