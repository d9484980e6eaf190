//! `gtp draft start`

use clap::Args;
use gtp_core::task::{BranchName, Content, draft};
use gtp_term::{Exit, Problem, t};

use super::shared::{Filled, Shared, refuse};
use crate::git;

const EXAMPLES: &str = "Examples:
  gtp draft start 42 -o ../start.md
  gtp draft start 42 --branch agent/csv-export";

/// Begin the work on a branch that is pushed and has no PR yet
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Start {
    /// An Issue URL, OWNER/REPO#N, or N in the repository of `origin`
    issue: String,
    /// The branch [default: the one that is checked out]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

impl Start {
    pub(super) fn run(self) -> Result<Exit, Problem> {
        let branch = self.branch()?;
        let reader = self.shared.open(&self.issue)?;
        let verdict = reader.verdict()?;
        match draft::start(&verdict, branch) {
            Ok(start) => {
                let summary = t!("Start: work on this task begins.", "Start: このタスクに着手します。");
                let reminder = Some(t!(
                    "This Start names the branch {branch}. Open the PR only after it is posted, and not within the same second.",
                    "この Start はブランチ {branch} を宣言します。PR は、投稿してから 1 秒以上あとに作成してください。",
                    branch = start.branch
                ));
                self.shared
                    .finish(Filled { reminder, ..Filled::new(Content::Start(start), summary) }, Some(&reader))
            }
            Err(refused) => Ok(refuse(&[refused], &verdict, &[])),
        }
    }

    fn branch(&self) -> Result<BranchName, Problem> {
        let hint = || {
            t!(
                "Give a short name, as in --branch agent/login.",
                "--branch agent/login のようにブランチ名だけを指定してください。"
            )
        };
        let name = self.branch.clone().or_else(git::current_branch).ok_or_else(|| {
            Problem::new(t!("No branch is checked out here.", "チェックアウト中のブランチがありません。"))
                .hint(hint())
        })?;
        let name = name.trim();
        name.strip_prefix("refs/heads/").unwrap_or(name).parse().map_err(|_| {
            Problem::new(t!("\"{name}\" is not a branch name.", "「{name}」はブランチ名として使えません。"))
                .hint(hint())
        })
    }
}
