//! What the commands of the three roles share: the session, `--dry-run` and the report of a step.

use clap::Args;
use gtp_core::idd::workflow::{Facts, Step, Stop};
use gtp_gitlab::{GitLab, Session};
use gtp_term::{Exit, Page, Problem, Tone, t};
use serde_json::{Value, json};

use crate::context::Context;
use crate::exit::NOTHING_TO_DO;
use crate::input::{self, Body};
use crate::words::{self, Failure};
use crate::{config, report};

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct Mode {
    /// Show what would be written, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

/// The arguments of a step that posts a text.
#[derive(Args)]
#[command(mut_group("text", input::required))]
pub(crate) struct WithBody {
    #[command(flatten)]
    pub(super) issue: super::Issue,
    #[command(flatten)]
    pub(super) body: Body,
    #[command(flatten)]
    pub(super) mode: Mode,
}

impl WithBody {
    pub(super) fn run(
        self,
        context: &Context,
        rule: impl Fn(&Facts, u64, &str) -> Result<Step, Stop>,
    ) -> Result<Exit, Failure> {
        let body = self.body.read_required()?;
        self.mode.run_step(context, self.issue.iid, |facts, iid| rule(facts, iid, &body))
    }
}

/// With nothing to do, `--get issue.iid` finds nothing, and scripts must still see exit code 3.
pub(super) fn unless_idle(printed: Result<Exit, Failure>, is_idle: bool) -> Result<Exit, Failure> {
    if is_idle { Ok(NOTHING_TO_DO) } else { printed }
}

impl Mode {
    pub(super) fn session(self, gitlab: &GitLab) -> Result<Session<'_>, Problem> {
        let facts = Facts::new(config::node()?, config::settings()?, words::language());
        let nonce = getrandom::u64().map_err(|error| Problem::new(error.to_string()))?;
        Ok(Session::new(gitlab, facts, nonce, self.dry_run))
    }

    pub(super) fn run_step(
        self,
        context: &Context,
        iid: u64,
        rule: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Result<Exit, Failure> {
        let gitlab = context.gitlab()?;
        let mut session = self.session(&gitlab)?;
        let step = session.step(iid, rule)?;
        let (page, json) = self.of_step(&step);
        self.print(context, &session, page, json)
    }

    pub(super) fn of_step(self, step: &Step) -> (Page, Value) {
        let Step { iid, url, status, .. } = step;
        let mut page = Page::new();
        page.text(if step.writes.is_empty() {
            t!(
                "#{iid} is {status}. This step was complete already.",
                "#{iid} は {status} です。この手順は完了済みでした。"
            )
        } else if self.dry_run {
            t!("#{iid} would be {status}.", "#{iid} は {status} になります。")
        } else {
            t!("#{iid} is {status}.", "#{iid} は {status} です。")
        });
        page.tone(Tone::Strong).line(url);
        (page, json!({ "iid": iid, "url": url, "status": status }))
    }

    /// Prints a result, with the writes that led to it.
    pub(super) fn print(
        self,
        context: &Context,
        session: &Session,
        mut page: Page,
        mut json: Value,
    ) -> Result<Exit, Failure> {
        report::writes(&mut page, session.written(), self.dry_run);
        (json["dry_run"], json["writes"]) = (self.dry_run.into(), report::writes_json(session.written()));
        Ok(context.output.text(&page, &json)?)
    }
}
