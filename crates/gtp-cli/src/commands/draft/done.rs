//! `gtp draft done`

use clap::Args;
use gtp_core::task::{Content, draft};
use gtp_term::{Exit, Problem, t};

use super::shared::{Filled, Shared, condition_id, refuse};
use crate::words::short;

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
            let id = condition_id(id).map_err(|problem| {
                problem.hint(t!(
                    "Write --evidence ID=VALUE, where ID is one of the done conditions that `gtp status` lists.",
                    "--evidence ID=VALUE の形式で指定してください。ID は `gtp status` に表示される完了条件の id です。"
                ))
            })?;
            offers.push((id, value.to_owned()));
        }
        let reader = self.shared.open(&self.issue)?;
        let verdict = reader.verdict()?;
        let runs = match draft::commit_with_checks(&verdict) {
            Some(sha) => reader.check_runs(&verdict.repository.name, sha)?,
            None => Vec::new(),
        };
        let done = match draft::done(&verdict, &runs, &offers) {
            Ok(done) => done,
            Err(refusals) => return Ok(refuse(&refusals, &verdict, &runs)),
        };
        let (number, sha) = (done.pr_ref.number, short(&done.head_sha));
        let summary = t!(
            "Done: #{number} at {sha} meets every done condition.",
            "Done: #{number} の {sha} はすべての完了条件を満たしています。"
        );
        let reminder = Some(t!(
            "This Done claims {sha} of #{number}. Post it last, after review: any later push makes it stale, and it cannot be replaced.",
            "この Done の対象は #{number} の {sha} です。投稿後に push すると無効になり、差し替えもできないため、レビューが終わってから最後に投稿してください。"
        ));
        let filled =
            Filled { content: Content::Done(done), summary, reminder, allows_pending: self.allow_pending };
        self.shared.finish(filled, Some(&reader))
    }
}
