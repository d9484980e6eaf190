//! What a workflow may ask for at all: which skills, which operations and which repository.

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use crate::macros::coded_enum;
use crate::task::{Host, RepoName};

coded_enum! {
    /// The skills that the loop launches.
    Skill {
        /// Takes an Issue to its Done.
        FixGithubIssue = "fix-github-issue",
        /// Carries out a document's plan.
        ImplementFromPlan = "implement-from-plan",
        /// Reviews a PR.
        MultiReview = "multi-review",
        /// Puts each sub-issue through the loop.
        AgentTeamRun = "agent-team-run",
    }
}

coded_enum! {
    /// The operations that a workflow may request.
    Operation {
        /// Read the checkout and GitHub.
        Read = "read",
        /// Change files.
        Edit = "edit",
        /// Make branches and commits.
        Commit = "commit",
        /// Push them.
        Push = "push",
        /// Post comments.
        Comment = "comment",
        /// Open a PR.
        OpenPr = "open_pr",
        /// Get and give reviews.
        Review = "review",
    }
}

/// The names of arguments, at any depth, that ask for a merge or for the bypass of a check.
pub(super) fn forbidden_names(args: &Map<String, Value>) -> Vec<String> {
    let is_forbidden = |name: &str| {
        let name = letters(name).replace("emergen", "");
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        has(&["merge", "merging", "マージ", "admin", "bypass", "noverify", "nocheck"])
            || has(&["skip", "ignore", "override", "disable", "without"]) && has(&["check", "protection"])
    };
    let mut names = Vec::new();
    visit(args, &mut |name, _| names.extend(is_forbidden(name).then(|| name.to_owned())));
    names.dedup();
    names
}

/// Whether a word for the runner would switch off its permission checks, or is a flag that asks for a merge.
/// A skill may be the one that types it.
pub fn is_forbidden_word(word: &str) -> bool {
    let flag = letters(word.split('=').next().filter(|name| name.starts_with('-')).unwrap_or_default());
    let word = letters(word);
    ["dangerously", "dangerfullaccess", "bypasspermissions"].iter().any(|part| word.contains(part))
        || flag.starts_with("allowall")
        || flag.contains("merge")
        || matches!(&*flag, "yolo" | "admin")
}

/// The repositories other than `home` that the values of arguments name.
pub(super) fn other_repositories(args: &Map<String, Value>, home: &RepoName) -> Vec<String> {
    let mut named = Vec::new();
    visit(args, &mut |name, text| named.extend(repositories_in(&letters(name), text, &home.host())));
    named.retain(|name| !name.eq_ignore_ascii_case(home.as_str()));
    named.dedup();
    named
}

/// A bare `a/b` is a path, unless the argument's name says otherwise.
fn repositories_in(name: &str, text: &str, host: &Host) -> Vec<String> {
    let is_repo = name.ends_with("repo") || name.contains("repositor") || name == "repos";
    let is_reference =
        is_repo || matches!(name, "issue" | "issues" | "subissues" | "issueurl" | "pr" | "prref" | "prurl");
    let in_word = |word: &str| {
        if let Some((on, path)) = located(word) {
            let (on, path) = match on.as_str() {
                "api.github.com" => ("github.com", path.strip_prefix("repos/")?),
                "www.github.com" | "ssh.github.com" => ("github.com", path),
                on => (on, path),
            };
            // A link to some other site names no repository, unless the argument's name says so.
            if on == host.to_string() {
                return Some(owner_and_name(path));
            } else if on == "github.com" || is_reference {
                return Some(format!("{on}/{}", owner_and_name(path)));
            }
            return None;
        }
        match word.split_once('#') {
            Some((repo, number)) if number.starts_with(|c: char| c.is_ascii_digit()) => {
                repo.parse::<RepoName>().is_ok().then(|| repo.to_owned())
            }
            _ => (is_reference && word.contains('/')).then(|| owner_and_name(word)),
        }
    };
    let text = text.to_ascii_lowercase();
    text.split(|c: char| c.is_whitespace() || "<>()[]\"'`,;".contains(c)).filter_map(in_word).collect()
}

/// The host and the path of a URL, of `git@HOST:PATH`, or of `HOST/PATH` where the host has a dot, as no owner does.
fn located(word: &str) -> Option<(String, &str)> {
    let (authority, path) = match word.split_once("://") {
        // A browser ends the host at any of these.
        Some((_, rest)) => rest.split_once(['/', '\\', '?', '#'])?,
        None => word.split_once('/')?,
    };
    if word.contains("://") {
        return Some((
            authority.rsplit('@').next()?.trim_end_matches(":443").trim_end_matches('.').to_owned(),
            path,
        ));
    }
    // Prose may stand before the host, and an owner's name after it.
    let names = authority.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c));
    let host = names.rev().find(|name| name.contains('.'))?;
    let path = &word[authority.rfind(host)? + host.len()..];
    Some((host.trim_end_matches('.').to_owned(), path.trim_start_matches(":443").strip_prefix(['/', ':'])?))
}

/// A browser would follow a `..` out of the repository that the path starts in, so such a path stays whole.
fn owner_and_name(path: &str) -> String {
    if path.split('/').any(|segment| segment.replace("%2e", ".") == "..") {
        return path.to_owned();
    }
    let name = Vec::from_iter(path.split(['/', '#', '?']).take(2)).join("/");
    name.trim_end_matches('.').trim_end_matches(".git").to_owned()
}

/// Calls `each` with every name, and again with every string under that name.
fn visit(args: &Map<String, Value>, each: &mut impl FnMut(&str, &str)) {
    fn under(name: &str, value: &Value, each: &mut impl FnMut(&str, &str)) {
        match value {
            Value::String(text) => each(name, text),
            Value::Array(items) => items.iter().for_each(|item| under(name, item, each)),
            Value::Object(args) => visit(args, each),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    for (name, value) in args {
        each(name, "");
        under(name, value, each);
    }
}

/// What is left of a name in any spelling: `--Auto-Merge` and `auto_merge` are one.
fn letters(name: &str) -> String {
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
