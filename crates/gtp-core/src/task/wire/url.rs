//! The canonical GitHub URLs that a Record may hold. Each prints exactly as it was written.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::values::{EvidenceKind, Sha, Text};
use crate::InvalidValue;
use crate::macros::{serde_as_string, validated_string};

const ORIGIN: &str = "https://github.com/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');

validated_string!(
    /// `OWNER/REPO`. Names change and ignore case, so only a repository's id identifies it.
    RepoName,
    "a repository such as `acme/app`",
    |text| {
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..") && !name.contains(|c: char| "/%\\?#".contains(c) || c.is_control())
        };
        text.split_once('/').is_some_and(|(owner, repo)| is_name(owner) && is_name(repo))
    }
);

impl RepoName {
    /// The account before the slash.
    pub fn owner(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    /// Whether GitHub takes the two for one name.
    pub fn is_same_name(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }

    /// The repository's page.
    pub fn web_url(&self) -> String {
        format!("{ORIGIN}{self}")
    }

    /// The URL of an Issue of this repository.
    pub fn issue(&self, number: u64) -> IssueUrl {
        IssueUrl { repo: self.clone(), number }
    }

    /// The URL of a PR of this repository.
    pub fn pull(&self, number: u64) -> PullUrl {
        PullUrl { repo: self.clone(), number }
    }

    /// The Evidence URL of a Check Run of this repository.
    pub fn check_run(&self, id: u64) -> EvidenceUrl {
        let text = format!("{}/runs/{id}", self.web_url());
        EvidenceUrl { text, repo: self.clone(), target: EvidenceTarget::CheckRun(id), named: None }
    }

    /// The Evidence URL of whichever check has this name at a commit, which needs GTP 1.2.
    pub fn named_check(&self, sha: &Sha, name: &str) -> Result<EvidenceUrl, InvalidValue> {
        format!("{}/commit/{sha}/checks#{}", self.web_url(), utf8_percent_encode(name, ESCAPED)).parse()
    }

    /// The Evidence URL of a file at a commit. `path` is from the repository's root, not encoded.
    pub fn artifact(&self, sha: &Sha, path: &str) -> Result<EvidenceUrl, InvalidValue> {
        format!("{}/blob/{sha}/{}", self.web_url(), encode_path(path)).parse()
    }
}

/// `https://github.com/OWNER/REPO/issues/N`
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct IssueUrl {
    /// The repository, as the URL spells it.
    pub repo: RepoName,
    /// The Issue's number.
    pub number: u64,
}

impl IssueUrl {
    /// The URL of a comment on this Issue.
    pub fn comment(&self, id: u64) -> CommentUrl {
        CommentUrl { issue: self.clone(), id }
    }
}

/// `https://github.com/OWNER/REPO/issues/N#issuecomment-ID`
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CommentUrl {
    /// The Issue that the comment is on.
    pub issue: IssueUrl,
    /// The comment's id.
    pub id: u64,
}

/// `https://github.com/OWNER/REPO/pull/N`
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PullUrl {
    /// The repository, as the URL spells it.
    pub repo: RepoName,
    /// The PR's number.
    pub number: u64,
}

/// The URL of a Check Run (`runs/N`), of a check by its name (`commit/SHA/checks#NAME`) or of a file at a
/// commit (`blob/SHA/PATH`).
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct EvidenceUrl {
    text: String,
    repo: RepoName,
    target: EvidenceTarget,
    named: Option<Box<(Sha, String)>>,
}

/// What an [`EvidenceUrl`] points at.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum EvidenceTarget {
    /// The Check Run with this id. A [check by name](EvidenceUrl::check_name) has the id 0, which no run has.
    CheckRun(u64),
    /// A path at a commit.
    Artifact {
        /// The commit.
        sha: Sha,
        /// The path from the repository's root, decoded.
        path: String,
    },
}

impl EvidenceUrl {
    /// The repository, as the URL spells it.
    pub fn repo(&self) -> &RepoName {
        &self.repo
    }

    /// What the URL points at.
    pub fn target(&self) -> &EvidenceTarget {
        &self.target
    }

    /// The commit and the name, if it cites a check by its name.
    pub fn check_name(&self) -> Option<(&Sha, &str)> {
        self.named.as_deref().map(|(sha, name)| (sha, name.as_str()))
    }

    /// The kind of condition that it can be Evidence for.
    pub fn kind(&self) -> EvidenceKind {
        match self.target {
            EvidenceTarget::CheckRun(_) => EvidenceKind::Check,
            EvidenceTarget::Artifact { .. } => EvidenceKind::Artifact,
        }
    }
}

impl FromStr for IssueUrl {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        numbered(text, "issues/").map(|(repo, n)| repo.issue(n)).ok_or(InvalidValue::new("an Issue URL"))
    }
}

impl FromStr for PullUrl {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        numbered(text, "pull/").map(|(repo, n)| repo.pull(n)).ok_or(InvalidValue::new("a PR URL"))
    }
}

impl FromStr for CommentUrl {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once("#issuecomment-")
            .and_then(|(issue, id)| Some(issue.parse::<IssueUrl>().ok()?.comment(number(id)?)))
            .ok_or(InvalidValue::new("an Issue comment URL"))
    }
}

impl FromStr for EvidenceUrl {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            if let Some((page, name)) = text.split_once('#') {
                let (repo, rest) = split(page)?;
                let sha = rest.strip_prefix("commit/")?.strip_suffix("/checks")?.parse().ok()?;
                let is_encoded = !name.contains(|c: char| "?#".contains(c) || c.is_whitespace());
                let name = decode(name).filter(|name| is_encoded && name.parse::<Text>().is_ok())?;
                let (target, named) = (EvidenceTarget::CheckRun(0), Some(Box::new((sha, name))));
                return Some(Self { text: text.to_owned(), repo, target, named });
            }
            let (repo, rest) = split(text)?;
            let target = match rest.split_once('/')? {
                ("runs", id) => EvidenceTarget::CheckRun(number(id)?),
                ("blob", rest) => {
                    let (sha, path) = rest.split_once('/')?;
                    EvidenceTarget::Artifact { sha: sha.parse().ok()?, path: decode_path(path)? }
                }
                _ => return None,
            };
            Some(Self { text: text.to_owned(), repo, target, named: None })
        };
        parse().ok_or(InvalidValue::new("a Check Run or artifact URL"))
    }
}

impl fmt::Display for IssueUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{ORIGIN}{}/issues/{}", self.repo, self.number)
    }
}

impl fmt::Display for CommentUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#issuecomment-{}", self.issue, self.id)
    }
}

impl fmt::Display for PullUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{ORIGIN}{}/pull/{}", self.repo, self.number)
    }
}

impl fmt::Display for EvidenceUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

serde_as_string!(IssueUrl, CommentUrl, PullUrl, EvidenceUrl);

fn split(text: &str) -> Option<(RepoName, &str)> {
    let path = text
        .strip_prefix(ORIGIN)
        .filter(|path| !path.contains(|c: char| "?#".contains(c) || c.is_control()))?;
    let (end, _) = path.match_indices('/').nth(1)?;
    Some((path[..end].parse().ok()?, &path[end + 1..]))
}

fn numbered(text: &str, prefix: &str) -> Option<(RepoName, u64)> {
    let (repo, rest) = split(text)?;
    Some((repo, number(rest.strip_prefix(prefix)?)?))
}

pub(super) fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))
}

pub(in crate::task) fn encode_path(path: &str) -> impl fmt::Display {
    utf8_percent_encode(path, ESCAPED_IN_PATH)
}

pub(super) fn decode_path(path: &str) -> Option<String> {
    let is_plain = |name: &String| !matches!(&**name, "" | "." | "..") && !name.contains(['/', '\\', '\0']);
    let segments = path.split('/').map(|segment| decode(segment).filter(is_plain));
    Some(segments.collect::<Option<Vec<_>>>()?.join("/"))
}

fn decode(text: &str) -> Option<String> {
    let is_escape =
        |after: &str| after.get(..2).is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()));
    text.split('%').skip(1).all(is_escape).then_some(())?;
    Some(percent_decode_str(text).decode_utf8().ok()?.into_owned())
}
