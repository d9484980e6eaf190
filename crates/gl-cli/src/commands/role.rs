//! What the commands of the three roles share: the session, `--dry-run` and the report of a step.

use clap::Args;
use gtp_core::idd::workflow::{Facts, Step, Stop};
use gtp_gitlab::{GitLab, Session, Swept};
use gtp_term::{Exit, Page, Problem, Tone};
use serde_json::{Value, json};

use crate::context::Context;
use crate::exit::NOTHING_TO_DO;
use crate::input::{self, Body};
use crate::words::step::Act;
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
        act: Act,
        rule: impl Fn(&Facts, u64, &str) -> Result<Step, Stop>,
    ) -> Result<Exit, Failure> {
        let body = self.body.read_required()?;
        self.mode.run_step(context, act, self.issue.iid, |facts, iid| rule(facts, iid, &body))
    }
}

/// A command's result. The text ends with the writes that led to it, and then with what comes next.
#[derive(Default)]
pub(super) struct Report {
    pub(super) page: Page,
    pub(super) json: Value,
    pub(super) swept: Swept,
    pub(super) next: Vec<String>,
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
        act: Act,
        iid: u64,
        rule: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Result<Exit, Failure> {
        let gitlab = context.gitlab()?;
        let mut session = self.session(&gitlab)?;
        let step = session.step(iid, rule)?;
        self.print(context, &session, self.of_step(act, &step))
    }

    pub(super) fn of_step(self, act: Act, step: &Step) -> Report {
        let (Step { iid, url, status, .. }, mut page) = (step, Page::new());
        page.text(act.headline(step, self.dry_run)).tone(Tone::Strong).line(url);
        let json = json!({ "iid": iid, "url": url, "status": status });
        Report { page, json, next: act.next(*iid), ..Report::default() }
    }

    pub(super) fn print(self, context: &Context, session: &Session, report: Report) -> Result<Exit, Failure> {
        let Report { mut page, mut json, swept, next } = report;
        report::writes(&mut page, session.written(), &swept, self.dry_run);
        // What comes next would follow from writes that were not made.
        if !self.dry_run || session.written().is_empty() {
            report::next(&mut page, context, &next);
        }
        (json["dry_run"], json["writes"]) = (self.dry_run.into(), report::writes_json(session.written()));
        Ok(context.output.text(&page, &json)?)
    }
}
