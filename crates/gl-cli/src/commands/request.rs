//! `gl request`

use std::path::PathBuf;

use clap::Subcommand;
use gtp_core::idd::workflow::request;
use gtp_term::{Exit, Page, Tone, t};
use serde_json::json;

use super::role::{Mode, WithBody};
use crate::context::Context;
use crate::words::{self, Failure};
use crate::{help, input};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(after_help = help::PLAN)]
    Plan(super::plan::Plan),
    /// Answer a worker's question, and offer the issue again
    Clarify {
        #[command(flatten)]
        args: WithBody,
        /// A file with a new description for the issue, or - for stdin
        #[arg(long, value_name = "FILE")]
        description_file: Option<PathBuf>,
    },
    /// Open the final MR of an integration branch, once all of its issues are done
    Integrate {
        /// The integration branch
        branch: String,
        #[command(flatten)]
        mode: Mode,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Plan(plan) => plan.run(context),
            Self::Clarify { args, description_file } => {
                let description = input::replacement(None, description_file)?;
                args.run(context, |facts, iid, body| {
                    request::clarify(facts, iid, body, description.as_deref())
                })
            }
            Self::Integrate { branch, mode } => integrate(context, &branch, mode),
        }
    }
}

fn integrate(context: &Context, branch: &str, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let request::Integration { target_branch, issues, unmerged, mr, .. } = session.integrate(branch)?;
    let mut page = Page::new();
    page.text(format!("{branch} -> {target_branch}: {}", words::numbers(&issues))).tone(Tone::Strong);
    if let Some(mr) = &mr {
        page.text(t!(
            "The final MR, for a person to merge: {url}",
            "最終 MR（マージは人が行います）: {url}",
            url = mr.url
        ));
    }
    if !unmerged.is_empty() {
        let unmerged = words::numbers(&unmerged);
        page.text(t!("Ended with nothing merged: {unmerged}", "マージされずに終了: {unmerged}"))
            .tone(Tone::Caution);
    }
    let json = json!({ "branch": branch, "target_branch": target_branch, "issues": issues, "unmerged": unmerged, "mr": mr });
    mode.print(context, &session, page, json)
}
