//! `gl request`

use clap::Subcommand;
use gtp_term::Exit;

use crate::args::Context;
use crate::words::Failure;

#[derive(Subcommand)]
pub(crate) enum Command {
    Plan(super::plan::Plan),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Plan(plan) => plan.run(context),
        }
    }
}
