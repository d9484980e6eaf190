//! The commands that print one name or id.

use clap::Subcommand;
use gtp_core::idd::{packet, work_branch};
use gtp_term::{Exit, Page, Problem};
use serde_json::json;

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::IssueNumber;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show the project's default branch
    GetDefaultBranch,
    /// Show the token's owner
    CurrentUser,
    /// Print the name of an issue's work branch
    MakeBranchName(IssueNumber),
    /// Print a random id that is easy to read out
    GenPacketId {
        /// How many characters follow the prefix
        #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..=1000))]
        length: u16,
        /// What it starts with
        #[arg(long, default_value = "GK-")]
        prefix: String,
    },
    /// Print the id that a mistyped packet id stands for
    NormalizePacketId {
        /// The id as it was typed
        raw: String,
        /// What it starts with
        #[arg(long, default_value = "GK-")]
        prefix: String,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        let bare =
            |key: &str, text: String| context.output.text(Page::new().line(&text), &json!({ key: text }));
        Ok(match self {
            Self::GetDefaultBranch => {
                context.output.json(&json!({ "default_branch": context.gitlab()?.default_branch()? }))
            }
            Self::CurrentUser => context.output.json(&context.gitlab()?.current_user()?),
            Self::MakeBranchName(issue) => bare("branch", work_branch(&context.gitlab()?.issue(issue.iid)?)),
            Self::GenPacketId { length, prefix } => {
                let mut random = vec![0; length.into()];
                getrandom::fill(&mut random).map_err(|error| Problem::new(error.to_string()))?;
                bare("packet_id", packet::generate(&prefix, &random))
            }
            Self::NormalizePacketId { raw, prefix } => bare("packet_id", packet::normalize(&prefix, &raw)),
        }?)
    }
}
