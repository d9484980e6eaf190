//! `gl run`

use clap::{Args, ValueEnum};
use gtp_core::Remote;
use gtp_core::idd::{Wait, WaitReason};
use gtp_core::run::Job;
use gtp_core::task::WaitsFor;
use gtp_gitlab::Error;
use gtp_local::git;
use gtp_runner::command::{CANNOT_RUN, RunArgs, Wording};
use gtp_runner::gitlab::{self as pass, Source};
use gtp_term::{Exit, Problem, t};

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::{config, input};
use crate::words::wait;

const EXAMPLES: &str = "Examples:
  gl run
  gl run --runner codex --jobs 3 --yes
  gl run --role reviewer --runner claude --allow 'cargo test' --yes";

/// Have agents work on the queue, or review it, until nothing is left for them
///
/// One pass. Each agent only edits files in a clone of its own, and gl takes every step in GitLab.
///
/// Exits 0 if nothing failed, 1 if a launch did, and 2 for a usage error or if GitLab or git failed.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    /// A worker claims, works and submits. A reviewer sweeps and reviews
    #[arg(long, default_value = "worker", ignore_case = true)]
    role: Role,
    #[command(flatten)]
    args: RunArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Role {
    Worker,
    Reviewer,
}

impl Run {
    pub(crate) fn run(self, context: &Context) -> Exit {
        self.pass(context).unwrap_or_else(|failure| {
            context.explain(failure).report();
            CANNOT_RUN
        })
    }

    fn pass(&self, context: &Context) -> Result<Exit, Failure> {
        let numbers = self
            .args
            .issues
            .iter()
            .map(|typed| input::iid(typed).map_err(|why| Problem::new(format!("{typed}: {why}"))));
        let numbers = numbers.collect::<Result<_, _>>()?;
        let (connection, gitlab) = (context.connection()?, &context.gitlab()?);
        // An `origin` on a forge may be another project's. A path is taken on trust.
        let is_path = || git::configured_origin_url().is_some_and(|url| url.parse::<Remote>().is_err());
        let needs_url = self.args.yes && !is_path() && connection.project.origin_url().is_none();
        let url = needs_url.then(|| gitlab.project()).transpose()?.map(|project| &*project.clone_url);
        let job = if self.role == Role::Reviewer { Job::Review } else { Job::Work };
        let source = Source {
            gitlab,
            node: &config::node()?,
            settings: &config::settings()?,
            host: &config::host_name(),
            job,
        };
        let secrets = [connection.token.expose().to_owned()];
        let summary = self.args.with_means(&connection.project.web_url(), &secrets, url, |means| {
            self.args.with_options(
                numbers,
                |path| gitlab.file(path),
                |options| pass::run(source, options, means),
            )
        })??;
        Ok(self
            .args
            .report(&summary, &Words(context), |page, json| context.output.text(page, json).map(drop))?)
    }
}

struct Words<'a>(&'a Context);

impl Wording for Words<'_> {
    type Wait = Wait;
    type Error = Error;

    fn code(&self, wait: &Wait) -> String {
        wait.reason.to_string()
    }

    fn wait(&self, wait: &Wait, who: WaitsFor) -> String {
        match (wait.reason, wait.until) {
            (WaitReason::Answer, None) => {
                t!(
                    "There is a question. {reply}",
                    "質問があります。{reply}",
                    reply = wait::reply_in_a_comment()
                )
            }
            (WaitReason::NotClaimable, _) => t!(
                "It is not in the queue. A worker takes an open issue with no status: label if you give its number, or it has the intake label.",
                "キューに入っていません。status: ラベルのないオープン中のイシューは、番号を指定するか intake のラベルを付けると作業者が着手します。"
            ),
            (WaitReason::Review, _) if who == WaitsFor::Person && wait.checks.is_empty() => t!(
                "The MR is ready. Review it, and merge it if you agree.",
                "MR の準備ができました。レビューし、問題がなければマージしてください。"
            ),
            _ => wait::describe(wait),
        }
    }

    fn error(&self, error: &Error) -> Problem {
        self.0.explain(error.clone())
    }
}
