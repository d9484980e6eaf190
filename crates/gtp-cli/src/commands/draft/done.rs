//! `gtp draft done`

use clap::Args;
use gtp_core::task::{self, Content, Verdict, draft};
use gtp_term::{Exit, Problem, t};

use super::shared::{Filled, Shared, condition_id};
use crate::exit::NO;
use crate::git;
use crate::words::{refusal, short};

const EXAMPLES: &str = r"Examples:
  gtp draft done 42 --evidence tests='unit tests' \
      --evidence manual=docs/export.md -o ../done.md";

/// Claim that the head of the task's PR meets every condition
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Done {
    /// An Issue URL, OWNER/REPO#N, or N in the repository of `origin`
    issue: String,
    /// A Check Run's name, a file's path or a pasted URL (repeats) [default: the check named like the id]
    #[arg(long, value_name = "ID=VALUE")]
    evidence: Vec<String>,
    /// Accept checks that have not finished. If one then fails, the task halts
    #[arg(long)]
    allow_pending: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Done {
    pub(super) fn run(self) -> Result<Exit, Problem> {
        let mut offers = Vec::new();
        for typed in &self.evidence {
            // `ID` and `ID=` both ask for the check that is named like the id.
            let (id, value) = typed.split_once('=').unwrap_or((typed, ""));
            offers.push((condition_id(id)?, value.to_owned()));
        }
        let reader = self.shared.open(&self.issue)?;
        let verdict = reader.verdict()?;
        let runs = match draft::commit_with_checks(&verdict) {
            Some(sha) => reader.check_runs(&verdict.repository.name, sha)?,
            None => Vec::new(),
        };
        let done = match draft::done(&verdict, &runs, &offers) {
            Ok(done) => done,
            Err(refusals) => {
                refusal::report(&refusals, &verdict, &runs);
                return Ok(NO);
            }
        };
        let (number, sha) = (done.pr_ref.number, short(&done.head_sha));
        let summary = t!(
            "Done: #{number} at {sha} meets every done condition.",
            "Done: #{number} の {sha} はすべての完了条件を満たしています。"
        );
        let notes = notes(&verdict, &done);
        let filled =
            Filled { content: Content::Done(done), summary, notes, allows_pending: self.allow_pending };
        self.shared.finish(filled, Some(&reader))
    }
}

fn notes(verdict: &Verdict, done: &task::Done) -> Vec<String> {
    let mut notes = vec![t!(
        "Post it last, after review. Any push after a Done makes it stale, and a Done cannot be replaced.",
        "レビューが終わってから、最後に投稿してください。投稿後に push すると Done は無効になり、差し替えもできません。"
    )];
    let is_on_branch = git::current_branch() == verdict.branch.as_ref().map(ToString::to_string);
    if let Some(local) = git::head().filter(|local| is_on_branch && local != done.head_sha.as_str()) {
        notes.push(t!(
            "The branch here is at {local}, and the Done claims {claimed}. If commits are still to be pushed, push them and draft again.",
            "手元のブランチは {local} ですが、Done が報告したのは {claimed} です。未 push のコミットがあれば push して作り直してください。",
            local = short(&local),
            claimed = short(&done.head_sha)
        ));
    }
    if verdict.pull.as_ref().is_some_and(|pull| !pull.is_open) {
        notes.push(t!("The PR is closed. Reopen it.", "PR がクローズされています。再オープンしてください。"));
    }
    notes
}
