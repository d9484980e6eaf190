//! `gtp scope`

use clap::Args;
use gtp_core::task::{FailureKind, IssueUrl, NoState, Obstacle, Query, Sha, State, Verdict};
use gtp_term::{Exit, Problem, print_json, t};

use crate::exit::{NO, YES};
use crate::options::AuthorsArg;
use crate::provenance::Provenance;
use crate::reader::Reader;
use crate::report::command;
use crate::report::scope::Report;
use crate::{git, target, words};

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

        let (base, tip) = self.base(&verdict.repository.default_branch)?;
        let merge_base = git::merge_base(&tip).ok_or_else(|| no_merge_base(&base))?;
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
            outside,
            makes_done_stale,
        };
        if self.json { print_json(&report.json()) } else { report.text().print() }?;
        Ok(if report.outside.is_empty() { YES } else { NO })
    }

    /// The base's name, and its commit.
    fn base(&self, default_branch: &str) -> Result<(String, Sha), Problem> {
        if let Some(base) = &self.base {
            return Ok((base.clone(), git::commit(base).ok_or_else(|| unknown_base(base))?));
        }
        let base = format!("origin/{default_branch}");
        // In full, since a local branch or a tag named `origin/main` would come first.
        let tip = git::commit(&format!("refs/remotes/{base}")).ok_or_else(|| not_fetched(&base))?;
        Ok((base, tip))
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

fn unknown_base(base: &str) -> Problem {
    Problem::new(t!(
        "\"{base}\" names no commit in this clone.",
        "「{base}」に該当するコミットがこのクローンにありません。"
    ))
    .hint(t!(
        "Give --base a branch, a tag or a SHA that has been fetched.",
        "--base には fetch 済みのブランチ、タグ、SHA のいずれかを指定してください。"
    ))
}

fn not_fetched(base: &str) -> Problem {
    Problem::new(t!(
        "This clone has not fetched {base}, the repository's default branch.",
        "デフォルトブランチ {base} がまだ fetch されていません。"
    ))
    .hint(t!(
        "Run `git fetch origin` (in a single-branch clone, after `git remote set-branches origin '*'`), or give --base.",
        "`git fetch origin` を実行するか（単一ブランチのクローンでは先に `git remote set-branches origin '*'`）、--base を指定してください。"
    ))
}

fn no_merge_base(base: &str) -> Problem {
    if git::is_shallow() {
        Problem::new(t!(
            "This clone is shallow, and lacks the commit where HEAD left {base}.",
            "shallow クローンのため、HEAD と {base} の分岐点が見つかりません。"
        ))
        .hint(t!(
            "Run `git fetch --unshallow origin`.",
            "`git fetch --unshallow origin` を実行してください。"
        ))
    } else {
        Problem::new(t!(
            "HEAD and {base} have no commit in common.",
            "HEAD と {base} に共通のコミットがありません。"
        ))
        .hint(t!(
            "Check out the task's branch, or give --base the branch that it came from.",
            "タスクのブランチをチェックアウトするか、--base に分岐元のブランチを指定してください。"
        ))
    }
}
