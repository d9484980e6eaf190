//! The command line.

use clap::{CommandFactory, Parser, Subcommand};
use gtp_term::{Completions, Exit, Lang};

use crate::commands::{
    board, checks, doctor, init, issues, merge_requests, names, request, review, setup, work,
};
use crate::context::Context;
use crate::exit::DONE;
use crate::words::Failure;

/// GitLab issues as a task queue for several agents. It never merges.
#[derive(Parser)]
#[command(name = "gl", version, max_term_width = 110, args_override_self = true, after_help = AFTER_HELP)]
pub(crate) struct Gl {
    #[command(flatten)]
    context: Context,
    /// The language of messages [default: GTP_LANG, else the locale's]
    #[arg(long, global = true, ignore_case = true, display_order = 100)]
    lang: Option<Lang>,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "Exit codes: 0 done, 1 refused or failed, 2 usage, 3 nothing to do.";

#[derive(Subcommand)]
enum Command {
    /// Take an issue, ask about it and hand it in
    #[command(subcommand)]
    Work(work::Command),
    /// Judge work against its acceptance criteria
    #[command(subcommand)]
    Review(review::Command),
    /// Post tasks, answer questions and open the final merge request
    #[command(subcommand)]
    Request(request::Command),
    /// Show every open issue and what it waits for, those that need a person first
    Board,
    Doctor(doctor::Doctor),
    Init(init::Init),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Issues(issues::Command),
    #[command(flatten)]
    MergeRequests(merge_requests::Command),
    #[command(flatten)]
    Checks(checks::Command),
    #[command(flatten)]
    Names(names::Command),
    Completions(Completions),
}

impl Gl {
    pub(crate) fn run(self) -> Result<Exit, Failure> {
        if let Some(lang) = self.lang {
            lang.choose();
        }
        match self.command {
            Command::Work(command) => command.run(&self.context),
            Command::Review(command) => command.run(&self.context),
            Command::Board => board::run(&self.context),
            Command::Request(command) => command.run(&self.context),
            Command::Doctor(command) => command.run(&self.context),
            Command::Init(command) => command.run(&self.context),
            Command::Setup(command) => Ok(command.run(&self.context)?),
            Command::Issues(command) => command.run(&self.context),
            Command::MergeRequests(command) => command.run(&self.context),
            Command::Checks(command) => command.run(&self.context),
            Command::Names(command) => command.run(&self.context),
            Command::Completions(command) => Ok(command.print(Self::command()).map(|()| DONE)?),
        }
    }
}
