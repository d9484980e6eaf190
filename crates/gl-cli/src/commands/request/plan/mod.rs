//! `gl request plan`

mod findings;
mod outcome;
mod output;
mod words;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use gtp_core::idd::plan::PlanFile;
use gtp_gitlab::Error;
use gtp_local::files;
use gtp_term::{Exit, Page, t};

use self::output::{Report, Run};
use crate::exit::FAILED;
use crate::shared::config;
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::MAX_TEXT_MIB;
use crate::words::language;

pub(super) const EXAMPLES: &str = "A plan of one task needs only this:
  tasks:
    - id: schema
      title: Add the users table
      acceptance: [Migrating twice changes nothing]
      files: 2     # estimates: at most 5 files and 200 lines
      lines: 40

A task may add body, priority (high, normal or low), depends_on (ids, or
numbers of issues), scope, assignee, labels and reviewers. A plan of several
tasks adds `feature: NAME`, for the integration branch feature/NAME, or
`derived_from: N`. Its own `reviewers` may judge every task.";

/// Check a plan of tasks and print its table; with --yes, create its branch and issues
///
/// Running it again shows what differs from the issues. --yes then creates what is missing, and changes the
/// issues that nobody has begun or edited. A plan holds up to 200 tasks and 2 MiB of text.
#[derive(Args)]
pub(crate) struct Plan {
    /// The plan in YAML, or - for stdin
    file: PathBuf,
    /// Create the integration branch and the issues, and apply what differs
    #[arg(long, short)]
    yes: bool,
    /// Say what --yes would do, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Plan {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        let file = PlanFile::read(&files::read_text(&self.file, MAX_TEXT_MIB)?);
        // A plan that names no issue and no account can be checked with no connection.
        let (gitlab, iids, names) = (context.gitlab(), file.cited_issues(), file.cited_accounts());
        let read = || {
            let gitlab = gitlab.as_ref().map_err(Clone::clone)?;
            Ok::<_, Failure>((gitlab.cited_issues(&iids)?, gitlab.cited_accounts(&names)?))
        };
        let nothing = (BTreeMap::new(), BTreeMap::new());
        let cited = if iids.is_empty() && names.is_empty() { Ok(nothing.clone()) } else { read() };
        let (issues, accounts) = cited.as_ref().unwrap_or(&nothing);
        let plan = match file.check(issues, accounts) {
            Ok(plan) => plan,
            Err(found) => {
                findings::report(&self.file, &found, &context.output)?;
                return cited.map(|_| FAILED);
            }
        };
        let (cited, _) = cited?;
        if !self.yes && !self.dry_run {
            let survey = gitlab.ok().and_then(|gitlab| {
                gitlab.survey(&plan, &cited).map_err(|error| not_compared(error, context)).ok()
            });
            let planting = survey.as_ref().map(|(planting, _)| planting);
            return Report { plan: &plan, planting, new_branch: None, run: Run::Preview }.print(context);
        }

        let gitlab = gitlab?;
        let (mut planting, new_branch) = gitlab.survey(&plan, &cited)?;
        if !self.dry_run {
            gitlab
                .plant(&mut planting, new_branch, config::node()?.id(), language())
                .map_err(|error| stopped(error, context))?;
        }
        let run = if self.dry_run { Run::Dry } else { Run::Written };
        Report { plan: &plan, planting: Some(&planting), new_branch, run }.print(context)
    }
}

/// The check of the file holds without the project.
fn not_compared(error: Error, context: &Context) {
    let cause = context.explain(error).message;
    let text = t!(
        "The plan was not compared with the project. {cause}",
        "プロジェクトとは比較していません。{cause}"
    );
    Page::new().text(text).remark();
}

fn stopped(error: Error, context: &Context) -> Failure {
    let is_unknown = matches!(error, Error::OutcomeUnknown { .. });
    let problem = context.explain(error);
    let first = problem.hint.clone().filter(|_| !is_unknown).map(|hint| hint + " ").unwrap_or_default();
    Failure::from(problem.hint(t!(
        "{first}Part of the plan may exist. The same command creates only what is missing.",
        "{first}プランの一部は作成済みの可能性があります。同じコマンドを再実行すると、残りだけを作成します。"
    )))
}
