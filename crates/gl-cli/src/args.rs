//! The command line.

use clap::{CommandFactory, Parser, Subcommand};
use gtp_term::network::Verbosity;
use gtp_term::{Completions, Exit, Lang};

use crate::commands::{
    board, checks, configure, doctor, help, init, issues, merge_requests, names, request, review, run,
    settings, work,
};
use crate::exit::{DONE, FAILED};
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::words::GL;

/// GitLab issues as a task queue for several agents. It never merges.
#[derive(Parser)]
#[command(name = "gl", version, max_term_width = 110, args_override_self = true)]
pub(crate) struct Gl {
    #[command(flatten)]
    context: Context,
    /// The language of messages [default: GTP_LANG, else the locale's]
    #[arg(long, global = true, ignore_case = true, display_order = 100)]
    lang: Option<Lang>,
    #[command(flatten)]
    verbosity: Verbosity,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Run>),
    /// Post tasks, answer workers and open the final merge request
    #[command(subcommand, after_help = request::EXAMPLES)]
    Request(request::Command),
    /// Take an issue, ask about it and hand it in
    #[command(subcommand, after_help = work::EXAMPLES)]
    Work(work::Command),
    /// Judge work against its acceptance criteria
    #[command(subcommand, after_help = review::EXAMPLES)]
    Review(review::Command),
    /// Show what everything waits for, and what needs a person
    Board,
    Doctor(doctor::Doctor),
    Init(init::Init),
    Configure(configure::Configure),
    #[command(flatten)]
    Settings(settings::Command),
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
    /// The arguments of this process. It exits on a usage error, and after printing help.
    pub(crate) fn read() -> Self {
        Self::try_parse()
            .unwrap_or_else(|error| gtp_term::exit_with_usage(&help::improved(error, Self::command())))
    }

    pub(crate) fn run(self) -> Exit {
        if let Some(lang) = self.lang {
            lang.choose();
        }
        self.verbosity.choose();
        GL.choose(self.context.label_conn.as_deref());
        self.command.run(&self.context).unwrap_or_else(|failure| {
            self.context.explain(failure).report();
            FAILED
        })
    }
}

impl Command {
    fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Run(command) => Ok(command.run(context)),
            Self::Work(command) => command.run(context),
            Self::Review(command) => command.run(context),
            Self::Board => board::run(context),
            Self::Request(command) => command.run(context),
            Self::Doctor(command) => command.run(context),
            Self::Init(command) => command.run(context),
            Self::Configure(command) => Ok(command.run(context)?),
            Self::Settings(command) => Ok(command.run(context)?),
            Self::Issues(command) => command.run(context),
            Self::MergeRequests(command) => command.run(context),
            Self::Checks(command) => command.run(context),
            Self::Names(command) => command.run(context),
            Self::Completions(command) => Ok(command.print(Gl::command()).map(|()| DONE)?),
        }
    }
}
