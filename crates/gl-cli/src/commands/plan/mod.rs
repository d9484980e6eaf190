//! `gl request plan`

mod findings;
mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use gtp_core::idd::plan::PlanFile;
use gtp_gitlab::Error;
use gtp_term::{Exit, files, t};

use self::report::Report;
use crate::config;
use crate::context::Context;
use crate::exit::FAILED;
use crate::input::MAX_TEXT_MIB;
use crate::words::{self, Failure};

/// Check a plan of tasks and print its table; with --yes, create its branch and issues
///
/// Running it again creates only what is missing. A plan holds up to 200 tasks and 2 MiB of text.
#[derive(Args)]
pub(crate) struct Plan {
    /// The plan in YAML, or - for stdin
    file: PathBuf,
    /// Create the integration branch and the issues
    #[arg(long, short)]
    yes: bool,
    /// Say what --yes would create, and create nothing
    #[arg(long)]
    dry_run: bool,
}

impl Plan {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        let file = PlanFile::read(&files::read_text(&self.file, MAX_TEXT_MIB)?);
        // A plan that names no issue can be checked with no connection.
        let (gitlab, iids) = (context.gitlab(), file.cited_issues());
        let read = || Ok::<_, Failure>(gitlab.as_ref().map_err(Clone::clone)?.cited_issues(&iids)?);
        let cited = if iids.is_empty() { Ok(BTreeMap::new()) } else { read() };
        let plan = match file.check(cited.as_ref().unwrap_or(&BTreeMap::new())) {
            Ok(plan) => plan,
            Err(found) => {
                findings::report(&self.file, &found, &context.output)?;
                return cited.map(|_| FAILED);
            }
        };
        let cited = cited?;
        if !self.yes && !self.dry_run {
            return Ok(
                Report { plan: &plan, planting: None, new_branch: None, is_written: false }.print(context)?
            );
        }

        let gitlab = gitlab?;
        let (mut planting, new_branch) = gitlab.survey(&plan, &cited)?;
        if !self.dry_run {
            gitlab
                .plant(&mut planting, new_branch, config::node()?.id(), words::language())
                .map_err(|error| stopped(error, context))?;
        }
        let report = Report { plan: &plan, planting: Some(&planting), new_branch, is_written: !self.dry_run };
        Ok(report.print(context)?)
    }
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
