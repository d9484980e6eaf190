//! `gl review`

mod approve;
mod next;
mod output;
mod sweep;
mod words;

use clap::Subcommand;
use gtp_core::idd::workflow::review;
use gtp_term::Exit;

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::{self, Body, IssueNumber};
use crate::shared::step::{WithBody, WriteMode};

pub(crate) const EXAMPLES: &str = "Examples:
  gl review next
  gl review approve 12 --sha 56c4cce
  gl review rework 12 --body 'The list is not sorted.'
  gl review sweep                     # after a person has merged";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Sweep, then show what to review
    Next {
        /// Show this issue, even while its pipeline runs
        #[arg(value_name = "N", value_parser = input::iid)]
        iid: Option<u64>,
        #[command(flatten)]
        mode: WriteMode,
    },
    /// Finish your issues whose MRs have ended, send back those with feedback, withdraw stale approvals and unblock
    Sweep(WriteMode),
    /// Approve the work on your own request, and ask a person to merge
    Approve {
        #[command(flatten)]
        issue: IssueNumber,
        /// The commit that you reviewed. It refuses if the MR is at another
        #[arg(long)]
        sha: Option<String>,
        #[command(flatten)]
        body: Body,
        #[command(flatten)]
        mode: WriteMode,
    },
    /// Send the work on your own request back
    Rework(WithBody),
    /// Leave advice on someone else's request, and change nothing
    Advise(WithBody),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Next { iid, mode } => next::run(context, iid, mode),
            Self::Sweep(mode) => sweep::run(context, mode),
            Self::Approve { issue, sha, body, mode } => {
                approve::run(context, issue.iid, sha.as_deref().map(str::trim), body, mode)
            }
            Self::Rework(args) => args.run(context, words::sent_back, review::rework),
            Self::Advise(args) => args.run(context, words::advised, review::advise),
        }
    }
}
