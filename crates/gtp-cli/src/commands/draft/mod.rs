//! `gtp draft`

mod contract;
mod deliver;
mod done;
mod flow;
mod options;
mod start;
mod stop;
mod words;

use clap::{Args, Subcommand};
use gtp_term::{Exit, Problem};

const EXAMPLES: &str = "Examples:
  gtp draft start 42 --post
  gtp draft done 42 --replace --post";

/// Write a whole Record from the facts on GitHub, check it, and post it if asked
///
/// Exits 0 with a draft, 1 if posting it would do harm, and 2 if that cannot be told. Only --post
/// writes to GitHub.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Draft {
    #[command(subcommand)]
    record: Kind,
}

#[derive(Subcommand)]
enum Kind {
    Contract(contract::Contract),
    Start(start::Start),
    Done(done::Done),
    Stop(stop::Stop),
}

impl Draft {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        match self.record {
            Kind::Contract(command) => command.run(),
            Kind::Start(command) => command.run(),
            Kind::Done(command) => command.run(),
            Kind::Stop(command) => command.run(),
        }
    }
}
