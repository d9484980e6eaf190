//! `gtp loop`, with a shell script standing in for every agent.

mod building;
mod causes;
mod desk;
mod files;
mod launching;
mod overlap;
mod stops;
