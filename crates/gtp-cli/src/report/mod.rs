//! Verdicts and checks laid out for people and for programs. Nothing here decides anything.

pub(crate) mod check;
pub(crate) mod gate;
pub(crate) mod list;
pub(crate) mod looping;
mod notes;
pub(crate) mod preflight;
pub(crate) mod scope;
mod snippet;
pub(crate) mod status_json;
pub(crate) mod status_text;
mod suggestion;
mod unknown;

pub(crate) use notes::show_notes;
pub(crate) use suggestion::{Suggestion, command};
pub(crate) use unknown::Unknown;
