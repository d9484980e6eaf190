//! The `gl` binary, run as people run it, against a simulated GitLab on loopback.

mod advice;
mod board;
mod bodies;
mod checks;
mod clone;
mod config;
mod crash;
mod crossing;
mod docs;
mod doctor;
mod feedback;
mod git_setups;
mod help;
mod init;
mod issues;
mod lab;
mod limits;
mod lost_replies;
mod merge_requests;
mod messages;
mod network;
mod plan;
mod race;
mod rate_limits;
mod released;
mod review;
#[cfg(unix)]
mod run;
mod servers;
mod setups;
mod simulation;
mod support;
mod values;
mod work;
