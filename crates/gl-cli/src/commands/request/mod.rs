//! `gl request`

mod integrate;
mod plan;
mod words;

use std::path::PathBuf;

use clap::Subcommand;
use gtp_core::idd::workflow::request;
use gtp_term::Exit;

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::{self, IssueNumber};
use crate::shared::step::{WithBody, WriteMode};

pub(crate) const EXAMPLES: &str = "Examples:
  gl request plan plan.yaml           # check it, and show its table
  gl request plan plan.yaml --yes     # create its issues
  gl request clarify 12 --body 'Use SQLite.'
  gl request release 12               # take it from a worker that has died
  gl request integrate feature/user-auth";

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(after_help = plan::EXAMPLES)]
    Plan(plan::Plan),
    /// Answer a worker's question or proposal, or offer again an issue that was given back too often
    Clarify {
        #[command(flatten)]
        args: WithBody,
        /// A file with a new description for the issue, or - for stdin
        #[arg(long, value_name = "FILE")]
        description_file: Option<PathBuf>,
    },
    /// Take an issue from a worker that has died, and offer it to anyone
    Release {
        #[command(flatten)]
        issue: IssueNumber,
        #[command(flatten)]
        mode: WriteMode,
    },
    /// Open the final MR of an integration branch, once all of its issues are done
    Integrate {
        /// The integration branch
        branch: String,
        #[command(flatten)]
        mode: WriteMode,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Plan(plan) => plan.run(context),
            Self::Clarify { args, description_file } => {
                let description = input::replacement(None, description_file)?;
                args.run(context, words::answered, |facts, iid, body| {
                    request::clarify(facts, iid, body, description.as_deref())
                })
            }
            Self::Release { issue, mode } => {
                mode.run_step(context, words::released, issue.iid, request::release)
            }
            Self::Integrate { branch, mode } => integrate::run(context, &branch, mode),
        }
    }
}
