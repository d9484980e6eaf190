//! From what a user types to the Issue or repository that it names.

use gtp_core::Remote;
use gtp_core::task::{IssueUrl, PastedUrl, RepoName};
use gtp_term::{Problem, t};

use crate::git;

/// An Issue URL as it is pasted, `owner/repo#N`, or `N` in the repository of `origin`.
pub(crate) fn issue(text: &str) -> Result<IssueUrl, Problem> {
    issue_or_number(text, origin)
}

/// As [`issue`], but a bare number is in the repository of `task`. A PR is left for the verdict to refuse.
pub(crate) fn successor(text: &str, task: &IssueUrl) -> Result<IssueUrl, Problem> {
    match text.parse() {
        Ok(PastedUrl::Pull(pull)) => Ok(pull.repo.issue(pull.number)),
        _ => issue_or_number(text, || Ok(task.repo.clone())),
    }
}

pub(crate) fn issue_or_number(
    text: &str,
    home: impl FnOnce() -> Result<RepoName, Problem>,
) -> Result<IssueUrl, Problem> {
    match text.parse() {
        Ok(PastedUrl::Issue(issue, _)) => return Ok(issue),
        Ok(PastedUrl::Pull(pull)) => {
            return Err(Problem::new(t!(
                "{pull} is a pull request, not an Issue.",
                "{pull} は Issue ではなく PR です。"
            ))
            .hint(crate::words::no_state::give_the_issue(&pull)));
        }
        _ => {}
    }
    match text.trim().strip_prefix('#').unwrap_or(text.trim()).parse() {
        Ok(number @ 1..) => Ok(home()?.issue(number)),
        _ => Err(Problem::new(t!(
            "\"{text}\" does not name an Issue on github.com.",
            "「{text}」は github.com の Issue を指していません。"
        ))
        .hint(t!(
            "Give https://github.com/OWNER/REPO/issues/N, OWNER/REPO#N, or N inside a clone.",
            "https://github.com/OWNER/REPO/issues/N、OWNER/REPO#N、N（クローン内のみ）のいずれかの形式で指定してください。"
        ))),
    }
}

/// The repository of the checkout's `origin`.
pub(crate) fn origin() -> Result<RepoName, Problem> {
    let remote = git::origin_remotes()?.find(Remote::is_github);
    remote.and_then(|remote| remote.path().parse().ok()).ok_or_else(|| {
        Problem::new(t!(
            "No repository was named, and there is no git remote `origin` on github.com here.",
            "リポジトリが指定されておらず、github.com を指す git リモート `origin` も見つかりません。"
        ))
        .hint(t!(
            "Name it: give a full URL, or OWNER/REPO#N for an Issue.",
            "完全な URL（Issue なら OWNER/REPO#N も可）を指定してください。"
        ))
    })
}

/// `OWNER/REPO`, or a repository's page as it is pasted.
pub(crate) fn repository(text: &str) -> Result<RepoName, Problem> {
    let name = text.trim().trim_end_matches('/');
    let page = name.strip_suffix("/issues").filter(|rest| rest.matches('/').count() > 1).unwrap_or(name);
    match page.parse().or_else(|_| format!("github.com/{page}").parse()) {
        Ok(PastedUrl::Repository(repo)) if !name.contains('#') || name.contains("github.com/") => Ok(repo),
        _ => Err(Problem::new(t!(
            "\"{text}\" does not name a repository on github.com.",
            "「{text}」は github.com のリポジトリを指していません。"
        ))
        .hint(t!(
            "Give OWNER/REPO, or nothing inside a clone. For one Issue, use `gtp status`.",
            "OWNER/REPO を指定してください（クローン内では省略可）。個別の Issue を調べるには `gtp status` を使います。"
        ))),
    }
}
