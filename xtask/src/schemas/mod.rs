//! `cargo xtask schemas`: holds the simulator and the decoders to what GitHub publishes.

mod decoders;
mod octokit;
mod simulator;

use anyhow::{Result, ensure};

use self::octokit::Octokit;

pub(crate) fn run() -> Result<()> {
    let octokit = Octokit::install()?;
    let failures = simulator::check(&octokit)? + decoders::check(&octokit)?;
    ensure!(failures == 0, "{failures} checks failed");
    Ok(())
}
