//! `cargo xtask race`: many `gl` processes after the same issues. It fails unless each has one winner.

mod contest;
mod drain;
pub(crate) mod fleet;

use anyhow::Result;

use self::fleet::{Fleet, Kind};
use crate::ours::Gl;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many processes race for one issue
    #[arg(long, default_value_t = 32)]
    processes: usize,
    /// How many times they do so, for each kind of fleet
    #[arg(long, default_value_t = 100)]
    rounds: u64,
    /// How many nodes drain the queue
    #[arg(long, default_value_t = 16)]
    nodes: usize,
    /// How many issues the queue holds
    #[arg(long, default_value_t = 200)]
    issues: u64,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let gl = Gl::build()?;
    for kind in [Kind::OneAccount, Kind::SeveralAccounts] {
        contest::assign_then_check(&Fleet::new(&gl, kind, args.processes)?, args.rounds.div_ceil(10))?;
    }
    for kind in [Kind::OneAccount, Kind::SeveralAccounts, Kind::Terminals] {
        contest::claim(&Fleet::new(&gl, kind, args.processes)?, args.rounds)?;
    }
    for kind in [Kind::OneAccount, Kind::SeveralAccounts] {
        drain::run(&Fleet::new(&gl, kind, args.nodes)?, args.issues)?;
    }
    Ok(())
}
