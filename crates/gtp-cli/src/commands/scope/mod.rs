//! `gtp scope`

mod base;
mod output;

use clap::Args;
use gtp_core::task::{FailureKind, IssueUrl, NoState, Obstacle, Query, State, Verdict};
use gtp_term::{Exit, Problem, print_json, t};

use self::output::Report;
use crate::exit::{NO, YES};
use crate::shared::options::AuthorsArg;
use crate::shared::reader::Reader;
use crate::shared::suggestion::command;
use crate::shared::{git, target};
use crate::words;
use crate::words::provenance::Provenance;

const EXAMPLES: &str = "Examples:
  gtp scope 42
  gtp scope 42 --base origin/release";

/// Compare the local changes with the Contract's scope, before a push
///
/// Committed, staged, unstaged and untracked changes all count, and so do both names of a rename.
/// Exits 0 if all are inside the scope, 1 if any is outside, and 2 if that cannot be told.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Scope {
    /// An Issue URL, OWNER/REPO#N, or N in the repository of `origin`
    issue: String,
    /// Count the changes since the merge base with REF [default: origin's default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Print JSON in place of the text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    authors: AuthorsArg,
}

impl Scope {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        git::require_checkout()?;
        let reader = Reader::of(&target::issue(&self.issue)?, &self.authors)?;
        let verdict = reader
            .facts()
            .verdict()
            .map_err(|no_state| explain(reader.issue(), &no_state, reader.source()))?;
        let contract = verdict.contract.as_ref().ok_or_else(|| no_contract(&verdict))?;

        let (base, merge_base) =
            base::find(self.base.as_deref(), &verdict.issue.url.repo, &verdict.repository.default_branch)?;
        let changed = git::changed_since(&merge_base)?;
        let outside = contract.content.outside_scope(changed.iter().map(String::as_str));

        let checked_out = git::current_branch();
        let claimed = verdict.done.as_ref().filter(|_| verdict.state == State::InProgress);
        let makes_done_stale = claimed.is_some_and(|done| {
            git::is_past(&done.content.head_sha) || git::uncommitted().is_ok_and(|paths| !paths.is_empty())
        });
        let report = Report {
            verdict: &verdict,
            contract,
            checked_out,
            base,
            merge_base,
            changed,
            restore: git::restore_command(&outside),
            outside,
            makes_done_stale,
        };
        if self.json { print_json(&report.json()) } else { report.text().print() }?;
        Ok(if report.outside.is_empty() { YES } else { NO })
    }
}

fn explain(issue: &IssueUrl, no_state: &NoState, source: Provenance) -> Problem {
    match &*no_state.obstacle {
        Obstacle::Failed(Query::Branch(branch), failure) if failure.kind == FailureKind::NotFound && no_state.in_doubt().is_none() => Problem::new(t!(
            "The task's branch {branch} is not on GitHub: it is not pushed yet, or was deleted. Until it is there the task has no state, so nothing was compared.",
            "タスクのブランチ {branch} が GitHub にありません（未 push か削除済み）。タスクの状態を判定できないため、変更範囲は確認していません。"
        ))
        .hint(t!(
            "Push the branch, then run this again. The scope binds only from the moment a PR is opened.",
            "ブランチを push してから再実行してください。変更範囲が適用されるのは PR の作成後です。"
        )),
        _ => words::no_state::explain(issue, no_state, source),
    }
}

fn no_contract(verdict: &Verdict) -> Problem {
    let issue = &verdict.issue.url;
    let message = match (words::authors::ignored(&verdict.ignored), verdict.state) {
        (Some(ignored), _) => t!(
            "{issue} has no Contract that counts, so there is no scope. {ignored}",
            "{issue} には有効な Contract がないため、変更範囲は未定義です。{ignored}"
        ),
        (None, State::Unmanaged) => {
            t!(
                "{issue} has no Contract, so there is no scope.",
                "{issue} には Contract がないため、変更範囲は未定義です。"
            )
        }
        (None, _) => t!(
            "{issue} has no single valid Contract, so its scope is unknown.",
            "{issue} は有効な Contract が 1 つに定まらないため、変更範囲を特定できません。"
        ),
    };
    let status = command("status", issue, verdict.authors.as_ref());
    Problem::new(message)
        .hint(t!("`{status}` says what to do.", "次にすることは `{status}` で確認できます。"))
}
