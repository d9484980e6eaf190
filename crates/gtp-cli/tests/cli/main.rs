//! The `gtp` binary, run as people run it, against a simulated GitHub on loopback.

mod check;
mod conformance;
mod docs;
mod faults;
mod status;
mod support;
