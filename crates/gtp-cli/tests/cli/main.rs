//! The `gtp` binary, run as people run it, against a simulated GitHub on loopback.

mod conformance;
mod faults;
mod support;
