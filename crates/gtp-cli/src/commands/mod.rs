//! One home for each command: its arguments, its `run`, its output and its own wording.

pub(crate) mod check;
pub(crate) mod doctor;
pub(crate) mod draft;
pub(crate) mod gate;
pub(crate) mod init;
pub(crate) mod list;
pub(crate) mod looping;
pub(crate) mod run;
pub(crate) mod scope;
pub(crate) mod status;
