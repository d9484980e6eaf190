//! What several commands use, other than wording. Nothing here decides anything about a task.

pub(crate) mod cache;
pub(crate) mod git;
pub(crate) mod github;
pub(crate) mod mistakes;
pub(crate) mod notes;
pub(crate) mod options;
pub(crate) mod output_file;
pub(crate) mod preflight;
pub(crate) mod reader;
pub(crate) mod standing;
pub(crate) mod suggestion;
pub(crate) mod target;
pub(crate) mod unknown;
