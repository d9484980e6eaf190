//! From what a user types to the Issue or repository that it names.

use gtp_core::Remote;
use gtp_core::task::{Host, IssueUrl, PastedUrl, RepoName};
use gtp_term::{Problem, t};

use super::{git, github};

/// A page on a GitHub that the user has set up.
pub(crate) fn pasted(text: &str) -> Result<Option<PastedUrl>, Problem> {
    let Some(url) = PastedUrl::on_any_host(text, &github::hosts()?.home()) else { return Ok(None) };
    Ok(github::is_known(&url.repo().host())?.then_some(url))
}

/// Adds what to do if `text` is a page on a host that is not set up.
fn or_set_up(text: &str, hint: String) -> String {
    let host = PastedUrl::on_any_host(text, &Host::default()).map(|url| url.repo().host());
    match host.filter(|host| github::is_known(host) == Ok(false)) {
        Some(host) => t!("{hint} {more}", "{hint}{more}", more = github::set_up(&host)),
        None => hint,
    }
}

/// An Issue URL as it is pasted, `owner/repo#N`, or `N` in the repository of `origin`.
pub(crate) fn issue(text: &str) -> Result<IssueUrl, Problem> {
    issue_or_number(text, origin)
}

/// As [`issue`], but a bare number is in the repository of `task`. A PR is left for the verdict to refuse.
pub(crate) fn successor(text: &str, task: &IssueUrl) -> Result<IssueUrl, Problem> {
    match PastedUrl::on(text, &task.repo.host()) {
        Some(PastedUrl::Issue(issue, _)) => Ok(issue),
        Some(PastedUrl::Pull(pull)) => Ok(pull.repo.issue(pull.number)),
        _ => issue_or_number(text, || Ok(task.repo.clone())),
    }
}

pub(crate) fn issue_or_number(
    text: &str,
    home: impl FnOnce() -> Result<RepoName, Problem>,
) -> Result<IssueUrl, Problem> {
    match pasted(text)? {
        Some(PastedUrl::Issue(issue, _)) => return Ok(issue),
        Some(PastedUrl::Pull(pull)) => {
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
            "\"{text}\" does not name an Issue on GitHub.",
            "「{text}」は GitHub の Issue を指していません。"
        ))
        .hint(or_set_up(text, t!(
            "Give https://github.com/OWNER/REPO/issues/N, OWNER/REPO#N, or N inside a clone.",
            "https://github.com/OWNER/REPO/issues/N、OWNER/REPO#N、N（クローン内のみ）のいずれかの形式で指定してください。"
        )))),
    }
}

/// The repository of the checkout's `origin`.
pub(crate) fn origin() -> Result<RepoName, Problem> {
    let home = github::hosts()?.home();
    let on_github = |remote: Remote| {
        let repo = RepoName::of_remote(&remote, &home)?;
        (github::is_known(&repo.host()) == Ok(true)).then_some(repo)
    };
    git::origin_remotes()?.find_map(on_github).ok_or_else(|| {
        Problem::new(t!(
            "No repository was named, and there is no git remote `origin` on GitHub here.",
            "リポジトリが指定されておらず、GitHub を指す git リモート `origin` も見つかりません。"
        ))
        .hint(t!(
            "Name it: give a full URL, or OWNER/REPO#N for an Issue. For an Enterprise Server, set GH_HOST.",
            "完全な URL（Issue なら OWNER/REPO#N も可）を指定してください。Enterprise Server では GH_HOST を設定します。"
        ))
    })
}

/// `OWNER/REPO`, or a repository's page as it is pasted.
pub(crate) fn repository(text: &str) -> Result<RepoName, Problem> {
    let name = text.trim().trim_end_matches('/');
    let page = name.strip_suffix("/issues").filter(|rest| rest.matches('/').count() > 1).unwrap_or(name);
    let (url, home) = (pasted(page)?, github::hosts()?.home());
    let is_bare = url.is_none();
    match url.or_else(|| PastedUrl::on(&format!("https://{home}/{page}"), &home)) {
        Some(PastedUrl::Repository(repo)) if !(is_bare && name.contains('#')) => Ok(repo),
        _ => Err(Problem::new(t!(
            "\"{text}\" does not name a repository on GitHub.",
            "「{text}」は GitHub のリポジトリを指していません。"
        ))
        .hint(or_set_up(text, t!(
            "Give OWNER/REPO, or nothing inside a clone. For one Issue, use `gtp status`.",
            "OWNER/REPO を指定してください（クローン内では省略可）。個別の Issue を調べるには `gtp status` を使います。"
        )))),
    }
}

/// What [`repository`] reads as this one.
pub(crate) fn typed(repo: &RepoName) -> String {
    let is_home = github::hosts().is_ok_and(|hosts| hosts.home() == repo.host());
    if is_home { repo.to_string() } else { repo.web_url() }
}
