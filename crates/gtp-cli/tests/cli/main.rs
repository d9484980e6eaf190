//! The `gtp` binary, run as people run it, against a simulated GitHub on loopback.

mod check;
mod conformance;
mod docs;
mod draft;
mod faults;
mod gate;
mod init;
mod list;
mod looping;
mod scope;
mod status;
mod support;
mod wording;
