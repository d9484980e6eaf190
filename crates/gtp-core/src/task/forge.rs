//! What GitHub shows, reduced to what the rules consult. Make a value with `new`, then set the rest.

use serde::{Deserialize, Serialize};

use super::wire::carrier::{Carrier, declared_type, is_prose};
use super::wire::host::Host;
use super::wire::mark::Mark;
use super::wire::record::Record;
use super::wire::url::{IssueUrl, RepoName};
use super::wire::values::{BranchName, Sha};
use super::wire::version::RecordType;
use crate::Time;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repository {
    /// The id, which survives a rename.
    pub id: u64,
    pub name: RepoName,
    pub default_branch: String,
}

impl Repository {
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
    pub created_at: Time,
    /// When it or a comment on it last changed.
    pub updated_at: Time,
    /// How many comments GitHub says that it has.
    pub comment_count: u64,
    /// The names of its labels. No state depends on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// How many open Issues block it. No state depends on that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub open_blockers: u64,
    /// Whether any blocks it, open or not. Only a run reads this and the next, so no snapshot holds them.
    #[serde(skip)]
    pub has_blockers: bool,
    /// What its description says that it depends on: `#2`, `acme/lib#3` or an address.
    #[serde(skip)]
    pub depends_on: Vec<String>,
    /// Whether its conversation is locked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_locked: bool,
    /// Who opened it, as for a [`Comment`]. No state depends on that, so no snapshot holds it.
    #[serde(skip)]
    pub author: Option<String>,
    #[serde(skip)]
    pub association: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
            labels: Vec::new(),
            open_blockers: 0,
            has_blockers: false,
            depends_on: Vec::new(),
            is_locked: false,
            author: None,
            association: None,
        }
    }
}

/// A comment on an Issue or on a PR's conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    /// The id. Ascending ids are Server Order.
    pub id: u64,
    pub created_at: Time,
    /// Differs from `created_at` once it has been edited or hidden.
    pub updated_at: Time,
    /// The author's login. A deleted account has none.
    pub author: Option<String>,
    /// GitHub's `author_association`, such as `OWNER`. Any but that, `MEMBER` and `COLLABORATOR` is
    /// an outsider's, and so is none, unless [`Query::Permission`](super::Query::Permission) shows otherwise.
    pub association: Option<String>,
    /// Whether GitHub gives the author's `type` as `Bot`. A login need not show it, as with `Copilot`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_by_bot: bool,
    body: KeptText,
    #[serde(skip)]
    read: Option<(Carrier, Option<RecordType>)>,
}

impl Comment {
    /// An unedited comment by an unknown author.
    pub fn new(id: u64, created_at: Time, body: impl Into<KeptText>) -> Self {
        let (author, association, read) = Default::default();
        Self {
            id,
            created_at,
            updated_at: created_at,
            author,
            association,
            is_by_bot: false,
            body: body.into(),
            read,
        }
    }

    pub fn kept_bytes(&self) -> usize {
        self.text().len()
    }

    /// A Record's URLs must be on its Issue's host, so it is read only when it joins the facts of a task.
    pub(super) fn read_on(&mut self, host: &Host) {
        let mut carrier = Carrier::read_on(self.text(), host);
        let record_type = match &mut carrier {
            Carrier::Ordinary(_) => None,
            Carrier::Valid(record) => Some(record.content.record_type()),
            Carrier::Invalid(flaws) => {
                flaws.truncate(FLAWS_KEPT);
                flaws.shrink_to_fit();
                declared_type(self.text())
            }
        };
        self.read = Some((carrier, record_type));
    }

    pub(super) fn carrier(&self) -> &Carrier {
        self.read.as_ref().map_or(&Carrier::Ordinary(None), |(carrier, _)| carrier)
    }

    /// The Record that it holds, even if it was edited.
    pub(super) fn record(&self) -> Option<&Record> {
        if let Carrier::Valid(record) = self.carrier() { Some(record) } else { None }
    }

    /// The Record that it holds, unless it is broken or edited.
    pub(super) fn sound_record(&self) -> Option<&Record> {
        self.record().filter(|_| !self.is_edited())
    }

    /// The `type` in its JSON, valid or not.
    pub(super) fn record_type(&self) -> Option<RecordType> {
        self.read.as_ref()?.1
    }

    /// A deleted account is nobody's.
    pub(super) fn is_by(&self, login: Option<&str>) -> bool {
        self.author.as_deref().zip(login).is_some_and(|(author, login)| author.eq_ignore_ascii_case(login))
    }

    pub(super) fn is_edited(&self) -> bool {
        self.updated_at != self.created_at
    }

    pub(super) fn mark(&self) -> Option<Mark> {
        Mark::of(self.text())
    }

    /// The whole text, if it is a Carrier.
    pub(super) fn text(&self) -> &str {
        &self.body.0
    }

    pub(super) fn is_carrier(&self) -> bool {
        !matches!(self.carrier(), Carrier::Ordinary(_))
    }

    pub(super) fn has_crlf(&self) -> bool {
        self.text().contains("\r\n")
    }

    pub(super) fn is_by_outsider(&self) -> bool {
        is_outsider(self.association.as_deref())
    }
}

/// What is kept of a comment's text: all of a Carrier or of an attempt at one, and of prose only its [`Mark`],
/// the feedback that it lists, its offer, or that it is a yes or a courtesy.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct KeptText(String);

impl<T: Into<String>> From<T> for KeptText {
    fn from(text: T) -> Self {
        let text = text.into();
        Self(if is_prose(&text) { Mark::gist(&text) } else { text })
    }
}

/// A posted Carrier cannot be mended, so a few of its errors are enough to show why it is invalid.
const FLAWS_KEPT: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PullRequest {
    /// Its number in the repository that it would merge into.
    pub number: u64,
    pub created_at: Time,
    /// The branch with the work.
    pub head: PullSide,
    /// The branch that it would merge into.
    pub base: PullSide,
    /// False once it is closed or merged.
    pub is_open: bool,
    pub merged_at: Option<Time>,
    /// How many files it changes. GitHub's list of PRs does not say.
    pub changed_files: Option<u64>,
    /// When it was closed, unless it is open again.
    pub closed_at: Option<Time>,
    /// What may change from one read to the next without touching the state.
    #[serde(default)]
    pub activity: PullActivity,
}

/// What only [the next step](super::NextStep) depends on. Whatever is unknown may be left as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PullActivity {
    /// When anything last happened to the PR, a push included.
    pub updated_at: Option<Time>,
    /// When it was read, on GitHub's clock.
    pub read_at: Option<Time>,
    pub is_draft: bool,
    /// False if it conflicts with its base. GitHub takes a moment to work that out.
    pub is_mergeable: Option<bool>,
    /// How many comments its conversation has.
    pub comment_count: Option<u64>,
    pub line_comment_count: Option<u64>,
    /// Whether GitHub will merge it as soon as nothing stands in the way.
    #[serde(skip_serializing_if = "is_default")]
    pub has_auto_merge: bool,
}

impl PullRequest {
    /// An open PR.
    pub fn new(number: u64, created_at: Time, head: PullSide, base: PullSide) -> Self {
        Self {
            number,
            created_at,
            head,
            base,
            is_open: true,
            merged_at: None,
            changed_files: None,
            closed_at: None,
            activity: PullActivity::default(),
        }
    }

    pub fn is_abandoned(&self) -> bool {
        !self.is_open && self.merged_at.is_none()
    }

    /// Whether it comes from this branch of the repository itself, and not from a fork.
    pub(super) fn is_from(&self, repository: &Repository, branch: &BranchName) -> bool {
        self.head.repo_id == Some(repository.id) && self.head.branch == branch.as_str()
    }
}

/// The head or the base of a PR.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PullSide {
    /// The repository's id. A fork that is gone has none.
    pub repo_id: Option<u64>,
    pub branch: String,
    pub sha: Sha,
}

impl PullSide {
    pub fn new(repo_id: Option<u64>, branch: impl Into<String>, sha: Sha) -> Self {
        Self { repo_id, branch: branch.into(), sha }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedFile {
    pub path: String,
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
    pub id: u64,
    pub name: String,
    /// The commit that it ran on.
    pub head_sha: String,
    /// Such as `queued` or `completed`. New values may appear.
    pub status: Option<String>,
    pub conclusion: Conclusion,
    pub completed_at: Option<Time>,
    /// When it was queued, until it begins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub started_at: Option<Time>,
    /// The check suite of its [`WorkflowRun`], if it is a job of Actions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suite: Option<u64>,
}

impl CheckRun {
    /// A run that has no name, status or conclusion yet.
    pub fn new(id: u64, head_sha: impl Into<String>) -> Self {
        let (name, head_sha) = (String::new(), head_sha.into());
        let (status, completed_at, started_at, suite) = Default::default();
        Self { id, name, head_sha, status, conclusion: Conclusion::NotYet, completed_at, started_at, suite }
    }
}

/// A run of a workflow in Actions. It is there before any of its jobs has a Check Run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorkflowRun {
    pub id: u64,
    pub check_suite_id: Option<u64>,
    pub workflow_id: u64,
    pub name: Option<String>,
    /// The workflow's file.
    #[serde(default)]
    pub path: String,
    pub event: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub updated_at: Option<Time>,
}

/// The checks that a branch's classic protection, or its rulesets, require.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Required {
    /// Whether anything guards the branch. If not, its rulesets are not asked for.
    pub is_protected: bool,
    pub names: Vec<String>,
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

/// A commit status, which Jenkins and others post in place of a Check Run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CommitStatus {
    /// Its name.
    pub context: String,
    /// `success`, `pending`, `failure` or `error`.
    pub state: String,
    pub created_at: Time,
}

impl CommitStatus {
    pub fn new(context: impl Into<String>, state: impl Into<String>, created_at: Time) -> Self {
        Self { context: context.into(), state: state.into(), created_at }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Review {
    pub id: u64,
    /// `APPROVED`, `CHANGES_REQUESTED`, `COMMENTED`, `DISMISSED` or `PENDING`.
    pub state: String,
    /// When it was submitted. A pending one has not been.
    pub submitted_at: Option<Time>,
    /// As for a [`Comment`].
    pub author: Option<String>,
    /// As for a [`Comment`].
    pub association: Option<String>,
    /// Whether it has no text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_blank: bool,
    /// Whether its text [asks for nothing](crate::talk::is_courtesy).
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_courtesy: bool,
}

impl Review {
    /// A review by an unknown author.
    pub fn new(id: u64, state: impl Into<String>, submitted_at: Option<Time>) -> Self {
        Self {
            id,
            state: state.into(),
            submitted_at,
            author: None,
            association: None,
            is_blank: false,
            is_courtesy: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineComment {
    pub comment: Comment,
    pub review_id: Option<u64>,
    /// The first comment of its thread, unless it is that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_reply_to: Option<u64>,
}

impl LineComment {
    /// A comment, and the review that it is part of.
    pub fn new(comment: Comment, review_id: Option<u64>) -> Self {
        Self { comment, review_id, in_reply_to: None }
    }
}

pub(super) fn is_outsider(association: Option<&str>) -> bool {
    !matches!(association, Some("OWNER" | "MEMBER" | "COLLABORATOR"))
}
