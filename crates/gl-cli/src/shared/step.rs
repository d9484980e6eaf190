//! What `request`, `work` and `review` share: the session, `--dry-run` and the report of a step.

use clap::Args;
use gtp_core::idd::workflow::{Facts, Step, Stop};
use gtp_gitlab::{GitLab, Session, Swept};
use gtp_term::{Exit, Page, Problem, Tone};
use serde_json::{Value, json};

use super::context::Context;
use super::failure::Failure;
use super::input::{self, Body, IssueNumber};
use super::{config, sections};
use crate::exit::NOTHING_TO_DO;
use crate::words;
use crate::words::step::{StepWords, headline};

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct WriteMode {
    /// Show what would be written, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

/// The arguments of a step that posts a text.
#[derive(Args)]
#[command(mut_group("text", input::required))]
pub(crate) struct WithBody {
    #[command(flatten)]
    pub(crate) issue: IssueNumber,
    #[command(flatten)]
    pub(crate) body: Body,
    #[command(flatten)]
    pub(crate) mode: WriteMode,
}

impl WithBody {
    pub(crate) fn run(
        self,
        context: &Context,
        wording: fn(u64) -> StepWords,
        rule: impl Fn(&Facts, u64, &str) -> Result<Step, Stop>,
    ) -> Result<Exit, Failure> {
        let body = self.body.read_required()?;
        self.mode.run_step(context, wording, self.issue.iid, |facts, iid| rule(facts, iid, &body))
    }
}

/// A command's result. The text ends with the writes that led to it, and then with what comes next.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) page: Page,
    pub(crate) json: Value,
    pub(crate) swept: Swept,
    pub(crate) next: Vec<String>,
}

/// Exit code 3 when there was nothing to do, even if printing failed because `--get issue.iid` found nothing.
pub(crate) fn unless_idle(printed: Result<Exit, Failure>, is_idle: bool) -> Result<Exit, Failure> {
    if is_idle { Ok(NOTHING_TO_DO) } else { printed }
}

impl WriteMode {
    pub(crate) fn session(self, gitlab: &GitLab) -> Result<Session<'_>, Problem> {
        let facts = Facts::new(config::node()?, config::settings()?, words::language());
        let nonce = getrandom::u64().map_err(|error| Problem::new(error.to_string()))?;
        Ok(Session::new(gitlab, facts, nonce, self.dry_run))
    }

    pub(crate) fn run_step(
        self,
        context: &Context,
        wording: fn(u64) -> StepWords,
        iid: u64,
        rule: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Result<Exit, Failure> {
        let gitlab = context.gitlab()?;
        let mut session = self.session(&gitlab)?;
        let step = session.step(iid, rule)?;
        self.print(context, &session, self.of_step(wording, &step))
    }

    pub(crate) fn of_step(self, wording: fn(u64) -> StepWords, step: &Step) -> Report {
        let (Step { iid, url, status, .. }, mut page) = (step, Page::new());
        let StepWords { done, next } = wording(*iid);
        page.text(headline(step, done, self.dry_run)).tone(Tone::Strong).line(url);
        let json = json!({ "iid": iid, "url": url, "status": status });
        Report { page, json, next, ..Report::default() }
    }

    pub(crate) fn print(self, context: &Context, session: &Session, report: Report) -> Result<Exit, Failure> {
        let Report { mut page, mut json, swept, next } = report;
        sections::writes(&mut page, session.written(), &swept, self.dry_run);
        // What comes next would follow from writes that were not made.
        if !self.dry_run || session.written().is_empty() {
            sections::next(&mut page, &next);
        }
        (json["dry_run"], json["writes"]) = (self.dry_run.into(), sections::writes_json(session.written()));
        Ok(context.output.text(&page, &json)?)
    }
}
