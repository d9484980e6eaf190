//! The four checks that tell a node to leave an issue alone.

use clap::{Args, Subcommand};
use gtp_core::idd::defer;
use gtp_http::join;
use gtp_term::Exit;
use serde_json::json;

use crate::shared::config;
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::IssueNumber;

#[derive(Args)]
pub(crate) struct WithPeriod {
    #[command(flatten)]
    issue: IssueNumber,
    /// The period, in place of the configured one
    #[arg(long, value_parser = minutes)]
    minutes: Option<f64>,
}

fn minutes(typed: &str) -> Result<f64, String> {
    let minutes = typed.parse().ok().filter(|minutes: &f64| minutes.is_finite() && *minutes >= 0.0);
    minutes.ok_or_else(|| "not a number of minutes".to_owned())
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Whether this node has only just posted it
    #[command(name = "check-defer")]
    OwnIssue(WithPeriod),
    /// Whether another node holds its lease
    #[command(name = "check-assigned-defer")]
    Lease(WithPeriod),
    /// Whether this node has only just built it
    #[command(name = "check-review-defer")]
    OwnWork(WithPeriod),
    /// Whether this node has advised on it already
    #[command(name = "check-non-requester-review-defer")]
    OwnAdvice(IssueNumber),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        let (gitlab, node, settings) = (context.gitlab()?, config::node()?, config::settings()?);
        let check = match self {
            Self::OwnIssue(WithPeriod { issue, minutes }) => {
                let (issue, me) = join(|| gitlab.issue(issue.iid), || gitlab.me());
                let minutes = minutes.unwrap_or(settings.self_defer_minutes);
                defer::own_issue(&issue?, me?, node.id(), minutes, gitlab.now()?)
            }
            Self::Lease(WithPeriod { issue, minutes }) => {
                let minutes = minutes.unwrap_or(settings.assigned_lock_minutes);
                defer::lease(&gitlab.thread(issue.iid)?, node.id(), minutes, gitlab.now()?)
            }
            Self::OwnWork(WithPeriod { issue, minutes }) => {
                let minutes = minutes.unwrap_or(settings.self_review_lock_minutes);
                defer::own_work(&gitlab.thread(issue.iid)?, node.id(), minutes, gitlab.now()?)
            }
            Self::OwnAdvice(issue) => defer::own_advice(&gitlab.thread(issue.iid)?, node.id()),
        };
        Ok(context.output.json(&json!(check))?)
    }
}
