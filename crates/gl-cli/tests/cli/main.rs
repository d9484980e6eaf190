//! The `gl` binary, run as people run it, against a simulated GitLab on loopback.

mod bodies;
mod checks;
mod config;
mod issues;
mod lab;
mod lost_replies;
mod merge_requests;
mod messages;
mod servers;
mod support;
mod values;
