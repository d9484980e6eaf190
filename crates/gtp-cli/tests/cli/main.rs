//! The `gtp` binary, run as people run it, against a simulated GitHub on loopback.

mod authors;
mod cache;
mod check;
mod conformance;
mod docs;
mod draft;
mod faults;
mod gate;
mod init;
mod limits;
mod list;
mod looping;
mod network;
mod next_step;
mod own_clone;
mod posting;
mod released;
mod replacing;
mod run;
mod scope;
mod status;
mod suggestions;
mod support;
mod team;
mod wording;
