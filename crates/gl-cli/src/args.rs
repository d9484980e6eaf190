//! The command line.

use clap::{Args, CommandFactory, Parser, Subcommand};
use gtp_gitlab::GitLab;
use gtp_http::Sender;
use gtp_term::{Exit, Lang, Problem, print_verbatim};

use crate::commands::{
    board, checks, doctor, init, issues, merge_requests, names, request, review, setup, work,
};
use crate::output::Output;
use crate::words::Failure;
use crate::{DONE, config};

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

/// The options that every command takes.
#[derive(Args)]
pub(crate) struct Context {
    /// The entry of connections.yaml to use [default: default]
    #[arg(long, global = true, value_name = "LABEL", display_order = 100)]
    pub(crate) label_conn: Option<String>,
    #[command(flatten)]
    pub(crate) output: Output,
}

impl Context {
    /// The client, made when a command first needs it.
    pub(crate) fn gitlab(&self) -> Result<GitLab, Problem> {
        let connection = config::connection(self.label_conn.as_deref())?;
        Ok(GitLab::new(Sender::new(connection.api, connection.token), &connection.project))
    }
}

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
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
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
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "gl", &mut script);
                Ok(print_verbatim(&String::from_utf8_lossy(&script)).map(|()| DONE)?)
            }
        }
    }
}
