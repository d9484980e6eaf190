//! What the writer of a wrong value most likely meant. Every suggestion is valid JSON for its place.

use std::fmt::Display;
use std::str::FromStr;

use super::flaw::Rule;
use super::host::Host;
use super::paste::PastedUrl;
use super::values::{BranchName, ConditionId, RecordId, ScopeEntry, Sha, Text};
use super::version::Version;

/// A replacement for a value that breaks `rule`. `written` is the value if it is a string.
pub(super) fn value(rule: &Rule, written: Option<&str>, host: &Host) -> Option<String> {
    let mended = match (rule, written.map(str::trim)) {
        (Rule::Version | Rule::StopVersion, _) => Some(Version::V1_0.to_string()),
        (Rule::NoSuccessor, _) => return Some("null".to_owned()),
        (Rule::FilledArray, Some(text)) => {
            return Some(format!("[{}]", value(&Rule::ScopeEntry, Some(text), host)?));
        }
        (Rule::RecordType, Some(text)) => nearest(text, &["contract", "start", "done", "stop"]),
        (Rule::EvidenceKind, Some(text)) => nearest(text, &["check", "artifact"]),
        (Rule::StopReason, Some(text)) => nearest(text, &["abandoned", "superseded"]),
        (Rule::RecordId, Some(text)) => valid::<RecordId>(&text.to_ascii_lowercase()),
        (Rule::Sha, Some(text)) => valid::<Sha>(&text.to_ascii_lowercase()),
        (Rule::Text, Some(text)) => one_line(text),
        (Rule::Branch, Some(text)) => valid::<BranchName>(text.trim_start_matches("refs/heads/")),
        (Rule::ScopeEntry, Some(text)) => scope_entry(text),
        (Rule::ConditionId, Some(text)) => ConditionId::from_name(text).map(|id| id.to_string()),
        (_, Some(text)) => url(rule, PastedUrl::on(text, host)?),
        (_, None) => None,
    };
    mended.map(quoted)
}

/// The missing field that an unknown one is a misspelling of.
pub(super) fn field(unknown: &str, missing: &[&str]) -> Option<String> {
    nearest(unknown, missing).map(quoted)
}

pub(super) fn one_line(text: &str) -> Option<String> {
    valid::<Text>(&Vec::from_iter(text.split_whitespace()).join(" "))
}

fn scope_entry(text: &str) -> Option<String> {
    let path = text.trim_start_matches("./").trim_start_matches('/');
    let path = path.strip_suffix("/*").filter(|rest| rest.ends_with("**")).unwrap_or(path);
    let directory = path.trim_end_matches('*');
    match directory {
        "" if !text.is_empty() => Some(".".to_owned()),
        _ if directory.ends_with('/') => valid::<ScopeEntry>(directory),
        _ => valid::<ScopeEntry>(path),
    }
}

fn url(rule: &Rule, pasted: PastedUrl) -> Option<String> {
    Some(match (rule, pasted) {
        (Rule::IssueUrl, PastedUrl::Issue(issue, _)) => issue.to_string(),
        (Rule::CommentUrl, PastedUrl::Issue(issue, Some(id))) => issue.comment(id).to_string(),
        (Rule::PullUrl, PastedUrl::Pull(pull)) => pull.to_string(),
        (Rule::EvidenceUrl, PastedUrl::CheckRun(repo, id)) => repo.check_run(id).to_string(),
        (Rule::EvidenceUrl, PastedUrl::Blob(repo, rest)) => {
            let (sha, path) = rest.split_once('/')?;
            repo.artifact(&sha.to_ascii_lowercase().parse().ok()?, path).ok()?.to_string()
        }
        _ => return None,
    })
}

fn nearest(written: &str, choices: &[&str]) -> Option<String> {
    let written = written.to_lowercase();
    let near = choices.iter().filter(|choice| choice.len().abs_diff(written.len()) <= 2);
    let (distance, choice) = near.map(|choice| (strsim::osa_distance(&written, choice), choice)).min()?;
    (distance <= choice.len() / 3).then(|| (*choice).to_owned())
}

fn valid<T: FromStr + Display>(text: &str) -> Option<String> {
    text.parse::<T>().ok().map(|value| value.to_string())
}

fn quoted(text: String) -> String {
    serde_json::Value::String(text).to_string()
}
