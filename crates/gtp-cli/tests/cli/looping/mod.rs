//! `gtp loop`, with a shell script standing in for every agent.

mod building;
mod desk;
mod files;
mod launching;
mod stops;
