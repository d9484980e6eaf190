//! `gtp run`

mod words;

use clap::Args;
use gtp_core::task::RepoName;
use gtp_runner::command::RunArgs;
use gtp_runner::github::{self as pass, Source};
use gtp_term::{Exit, Problem, print_json, t};

use self::words::Words;
use crate::shared::options::AuthorsArg;
use crate::shared::{git, github, target};

const EXAMPLES: &str = "Examples:
  gtp run --label agent
  gtp run --label agent --runner claude --verify 'cargo test' --jobs 3 --yes
  gtp run 42 43 --runner codex --wait 20m --yes";

/// Have agents take Issues to PRs that wait for a person's merge
///
/// One pass over the repository of `origin`. Each agent only edits files in a clone of its own, and gtp
/// takes every step on GitHub. An Issue with no Contract is taken only if it is named or has the label.
///
/// Exits 0 if nothing failed, 1 if a launch did, and 2 for a usage error or if GitHub or git failed.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    #[command(flatten)]
    authors: AuthorsArg,
    /// Print JSON in place of the text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    args: RunArgs,
}

impl Run {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        let authors = self.authors.get()?;
        let repo = &target::origin().map_err(|_| git::checkout().err().unwrap_or_else(no_origin))?;
        let numbers = self.args.issues.iter().map(|typed| number(typed, repo));
        let numbers = numbers.collect::<Result<_, _>>()?;
        let host = &repo.host();
        let github = &github::connect(host)?;
        let writer = self.args.yes.then(|| github::writer(host)).transpose()?;
        let source = Source { github, repo, authors: authors.as_ref() };
        let summary = self.args.with_means(
            &format!("https://{host}/{repo}"),
            &github::secrets(host)?,
            None,
            |means| {
                let read = |path: &str| github.file(repo, path).map_err(pass::Error::Read);
                self.args.with_options(numbers, read, |options| {
                    pass::run(source, options, means.zip(writer.as_ref()))
                })
            },
        )??;
        self.args.report(&summary, &Words { github, repo }, |page, json| {
            if self.json { print_json(json) } else { page.print() }
        })
    }
}

fn no_origin() -> Problem {
    Problem::new(t!(
        "There is no git remote `origin` on GitHub here.",
        "GitHub を指す git リモート `origin` が見つかりません。"
    ))
    .hint(t!(
        "Run this in a clone of the repository. For an Enterprise Server, set GH_HOST.",
        "リポジトリのクローン内で実行してください。Enterprise Server では GH_HOST を設定します。"
    ))
}

fn number(typed: &str, repo: &RepoName) -> Result<u64, Problem> {
    let issue = target::issue_or_number(typed, || Ok(repo.clone()))?;
    issue.repo.is_same_name(repo).then_some(issue.number).ok_or_else(|| {
        Problem::new(t!(
            "{issue} is not in {repo}, the repository of `origin`.",
            "{issue} は `origin` のリポジトリ {repo} の Issue ではありません。"
        ))
        .hint(t!(
            "Run this in a clone of its repository.",
            "その Issue のリポジトリのクローン内で実行してください。"
        ))
    })
}
