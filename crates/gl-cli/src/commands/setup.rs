//! The commands that show or save configuration. They make no request.

use clap::Subcommand;
use gtp_term::{Exit, Problem};

use crate::args::Context;

#[derive(Subcommand)]
pub(crate) enum Command {
    ProjectInfo,
}

impl Command {
    pub(crate) fn run(self, _: &Context) -> Result<Exit, Problem> {
        Err(Problem::new("not built yet"))
    }
}
