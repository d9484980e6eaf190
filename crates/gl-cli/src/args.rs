//! The command line.

use clap::{Args, Parser, Subcommand};
use gtp_term::{Exit, Lang, Problem};

use crate::commands::setup;
use crate::output::Output;

/// GitLab issues as a task queue for several agents. It never merges.
#[derive(Parser)]
#[command(name = "gl", version, max_term_width = 110)]
pub(crate) struct Gl {
    #[command(flatten)]
    context: Context,
    /// The language of messages [default: GTP_LANG, else the locale's]
    #[arg(long, global = true, ignore_case = true, display_order = 100)]
    lang: Option<Lang>,
    #[command(subcommand)]
    command: Command,
}

/// The options that every command takes.
#[derive(Args)]
pub(crate) struct Context {
    /// The entry of connections.yaml to use [default: default]
    #[arg(long, global = true, value_name = "LABEL", display_order = 100)]
    pub(crate) label_conn: Option<String>,
    #[command(flatten)]
    pub(crate) output: Output,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Setup(setup::Command),
}

impl Gl {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        if let Some(lang) = self.lang {
            lang.choose();
        }
        match self.command {
            Command::Setup(command) => command.run(&self.context),
        }
    }
}
