//! The `gl` binary, run as people run it, against a simulated GitLab on loopback.

mod config;
mod support;
