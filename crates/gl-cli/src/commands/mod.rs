//! One home for each command, which holds its arguments, its output and its own wording.
//!
//! The commands that only print one value or GitLab's JSON have a file for each family.

pub(crate) mod board;
pub(crate) mod checks;
pub(crate) mod configure;
pub(crate) mod doctor;
pub(crate) mod help;
pub(crate) mod init;
pub(crate) mod issues;
pub(crate) mod merge_requests;
pub(crate) mod names;
pub(crate) mod request;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod settings;
pub(crate) mod work;
