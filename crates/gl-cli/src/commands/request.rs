//! `gl request`

use std::path::PathBuf;

use clap::Subcommand;
use gtp_core::idd::workflow::integration::Integration;
use gtp_core::idd::workflow::request;
use gtp_term::{Exit, Page, Tone, t};
use serde_json::json;

use super::role::{Mode, Report, WithBody};
use crate::context::Context;
use crate::words::step::{Act, person_merges};
use crate::words::{self, Failure};
use crate::{help, input};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(after_help = help::PLAN)]
    Plan(super::plan::Plan),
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
        issue: super::Issue,
        #[command(flatten)]
        mode: Mode,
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
                args.run(context, Act::Clarify, |facts, iid, body| {
                    request::clarify(facts, iid, body, description.as_deref())
                })
            }
            Self::Release { issue, mode } => mode.run_step(context, Act::Free, issue.iid, request::release),
            Self::Integrate { branch, mode } => integrate(context, &branch, mode),
        }
    }
}

fn integrate(context: &Context, branch: &str, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let Integration { target_branch, issues, unmerged, mr, is_merged, .. } = session.integrate(branch)?;
    let mut page = Page::new();
    let (mut next, issues_in) = (Vec::new(), words::numbers(&issues));
    page.text(t!(
        "The final MR of {branch}, into {target_branch}",
        "{branch} から {target_branch} への最終 MR"
    ))
    .tone(Tone::Strong);
    page.text(t!("Issues: {issues_in}", "対象のイシュー: {issues_in}"));
    match &mr {
        Some(mr) if is_merged => {
            page.text(t!("It has been merged: {url}", "マージ済みです: {url}", url = mr.url));
        }
        mr => next.extend(mr.as_ref().map(|mr| person_merges(&mr.url))),
    }
    if !unmerged.is_empty() {
        let unmerged = words::numbers(&unmerged);
        page.text(t!("Ended with nothing merged: {unmerged}", "マージせずに終了したイシュー: {unmerged}"))
            .tone(Tone::Caution);
    }
    let json = json!({ "branch": branch, "target_branch": target_branch, "issues": issues, "unmerged": unmerged, "mr": mr });
    mode.print(context, &session, Report { page, json, next, ..Report::default() })
}
