//! What GitHub shows, reduced to what the rules consult. Make a value with `new`, then set the rest.

use serde::{Deserialize, Serialize};

use super::wire::carrier::{Carrier, read_carrier};
use super::wire::url::{IssueUrl, RepoName};
use super::wire::values::Sha;
use crate::Time;

/// A repository.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repository {
    /// The id, which survives a rename.
    pub id: u64,
    /// The current name.
    pub name: RepoName,
    /// The default branch.
    pub default_branch: String,
}

impl Repository {
    /// A repository with its current name.
    pub fn new(id: u64, name: RepoName, default_branch: impl Into<String>) -> Self {
        Self { id, name, default_branch: default_branch.into() }
    }
}

/// An Issue, without its comments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Issue {
    /// Where it is now. After a transfer that is not where it was asked for.
    pub url: IssueUrl,
    /// The title. No rule reads it.
    pub title: String,
    /// Whether it is open. No state depends on it.
    pub is_open: bool,
    /// GitHub answers for a PR's number as if it were an Issue.
    pub is_pull_request: bool,
    /// When it was opened.
    pub created_at: Time,
    /// When it or a comment on it last changed.
    pub updated_at: Time,
    /// How many comments GitHub says that it has.
    pub comment_count: u64,
}

impl Issue {
    /// An open Issue with no title, no comment and no change since `created_at`.
    pub fn new(url: IssueUrl, created_at: Time) -> Self {
        let title = String::new();
        Self {
            url,
            title,
            is_open: true,
            is_pull_request: false,
            created_at,
            updated_at: created_at,
            comment_count: 0,
        }
    }
}

/// A comment on an Issue. The prose of an ordinary comment is dropped at once: no rule reads it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comment {
    /// The id. Ascending ids are Server Order.
    pub id: u64,
    /// When it was posted.
    pub created_at: Time,
    /// Differs from `created_at` once it has been edited or hidden.
    pub updated_at: Time,
    /// The author's login. A deleted account has none.
    pub author: Option<String>,
    /// GitHub's `author_association`, such as `OWNER`. Any but that, `MEMBER` and `COLLABORATOR` is
    /// an outsider's, and so is none.
    pub association: Option<String>,
    body: Body,
}

impl Comment {
    /// An unedited comment by an unknown author.
    pub fn new(id: u64, created_at: Time, body: impl Into<String>) -> Self {
        Self {
            id,
            created_at,
            updated_at: created_at,
            author: None,
            association: None,
            body: body.into().into(),
        }
    }

    /// How many bytes of its body are kept: none, unless it is a Carrier or an attempt at one.
    pub fn kept_bytes(&self) -> usize {
        self.body.text.len()
    }

    pub(super) fn carrier(&self) -> &Carrier {
        &self.body.carrier
    }

    /// The whole text, if it is a Carrier.
    pub(super) fn text(&self) -> &str {
        &self.body.text
    }

    pub(super) fn is_carrier(&self) -> bool {
        !matches!(self.carrier(), Carrier::Ordinary(_))
    }

    pub(super) fn has_crlf(&self) -> bool {
        self.body.text.contains("\r\n")
    }

    pub(super) fn is_by_outsider(&self) -> bool {
        !matches!(self.association.as_deref(), Some("OWNER" | "MEMBER" | "COLLABORATOR"))
    }
}

/// A comment's text, parsed once. It is stored as text alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
struct Body {
    text: String,
    carrier: Carrier,
}

/// A posted Carrier cannot be mended, so a few of its errors are enough to show why it is invalid.
const FLAWS_KEPT: usize = 10;

impl From<String> for Body {
    fn from(text: String) -> Self {
        match read_carrier(&text) {
            Carrier::Ordinary(None) => Self { text: String::new(), carrier: Carrier::Ordinary(None) },
            Carrier::Invalid(flaws) => {
                Self { text, carrier: Carrier::Invalid(flaws.iter().take(FLAWS_KEPT).cloned().collect()) }
            }
            carrier @ (Carrier::Valid(_) | Carrier::Ordinary(Some(_))) => Self { text, carrier },
        }
    }
}

impl From<Body> for String {
    fn from(body: Body) -> Self {
        body.text
    }
}

/// A pull request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PullRequest {
    /// Its number in the repository that it would merge into.
    pub number: u64,
    /// When it was opened.
    pub created_at: Time,
    /// The branch with the work.
    pub head: PullSide,
    /// The branch that it would merge into.
    pub base: PullSide,
    /// False once it is closed or merged.
    pub is_open: bool,
    /// When it was merged.
    pub merged_at: Option<Time>,
    /// How many files it changes. GitHub's list of PRs does not say.
    pub changed_files: Option<u64>,
}

impl PullRequest {
    /// An open PR.
    pub fn new(number: u64, created_at: Time, head: PullSide, base: PullSide) -> Self {
        Self { number, created_at, head, base, is_open: true, merged_at: None, changed_files: None }
    }
}

/// The head or the base of a PR.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PullSide {
    /// The repository's id. A fork that is gone has none.
    pub repo_id: Option<u64>,
    /// The branch's short name.
    pub branch: String,
    /// The commit.
    pub sha: Sha,
}

impl PullSide {
    /// A branch at a commit.
    pub fn new(repo_id: Option<u64>, branch: impl Into<String>, sha: Sha) -> Self {
        Self { repo_id, branch: branch.into(), sha }
    }
}

/// A file that a PR changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedFile {
    /// Its path.
    pub path: String,
    /// Its path before a rename.
    pub previous_path: Option<String>,
}

impl ChangedFile {
    /// A file, and the path that it was renamed from.
    pub fn new(path: impl Into<String>, previous_path: Option<String>) -> Self {
        Self { path: path.into(), previous_path }
    }
}

/// A Check Run. Evidence holds only if `status` is `completed`, `conclusion` is `success` and `completed_at` is set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckRun {
    /// The id.
    pub id: u64,
    /// The name that GitHub shows.
    pub name: String,
    /// The commit that it ran on.
    pub head_sha: String,
    /// Such as `queued` or `completed`. New values may appear.
    pub status: Option<String>,
    /// How it ended.
    pub conclusion: Conclusion,
    /// When it ended.
    pub completed_at: Option<Time>,
}

impl CheckRun {
    /// A run that has no name, status or conclusion yet.
    pub fn new(id: u64, head_sha: impl Into<String>) -> Self {
        let (name, head_sha) = (String::new(), head_sha.into());
        Self { id, name, head_sha, status: None, conclusion: Conclusion::NotYet, completed_at: None }
    }
}

/// A Check Run's `conclusion`. The protocol tells a null one from a missing one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// The key was not there.
    Absent,
    /// It was null.
    NotYet,
    /// Such as `success` or `failure`.
    Reached(String),
}
