//! GitHub's JSON, and how it becomes the core's facts. Fields that no rule reads are skipped unread.

use std::fmt;

use gtp_core::Time;
use gtp_core::task::{self, Conclusion, KeptText, RepoName, Sha};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Deserialize)]
pub(crate) struct Repository {
    id: u64,
    full_name: RepoName,
    default_branch: String,
}

impl From<Repository> for task::Repository {
    fn from(shape: Repository) -> Self {
        Self::new(shape.id, shape.full_name, shape.default_branch)
    }
}

#[derive(Deserialize)]
pub(crate) struct Issue {
    number: u64,
    #[serde(rename = "repository_url", deserialize_with = "repo_of_api_url")]
    repo: RepoName,
    title: String,
    /// The rest of the description is dropped as it is decoded, so that a page never holds it.
    #[serde(default, rename = "body", deserialize_with = "stated_dependencies")]
    depends_on: Vec<String>,
    state: String,
    comments: u64,
    created_at: Time,
    updated_at: Time,
    pull_request: Option<IgnoredAny>,
    #[serde(default)]
    labels: Vec<Label>,
    #[serde(default)]
    locked: bool,
    issue_dependencies_summary: Option<Dependencies>,
    user: Option<User>,
    author_association: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Name(String),
    Whole {
        #[serde(default)]
        name: String,
    },
}

#[derive(Deserialize)]
struct Dependencies {
    /// The open ones.
    blocked_by: u64,
    #[serde(default)]
    total_blocked_by: u64,
}

fn stated_dependencies<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(gtp_core::run::dependencies::stated(&Option::<String>::deserialize(deserializer)?.unwrap_or_default()))
}

fn repo_of_api_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RepoName, D::Error> {
    let url = String::deserialize(deserializer)?;
    let name = url.rmatch_indices('/').nth(1).map_or("", |(slash, _)| &url[slash + 1..]);
    name.parse().map_err(D::Error::custom)
}

impl From<Issue> for task::Issue {
    fn from(shape: Issue) -> Self {
        let mut issue = Self::new(shape.repo.issue(shape.number), shape.created_at);
        issue.title = shape.title;
        issue.is_open = shape.state == "open";
        issue.is_pull_request = shape.pull_request.is_some();
        issue.updated_at = shape.updated_at;
        issue.comment_count = shape.comments;
        issue.labels =
            shape.labels.into_iter().map(|(Label::Name(name) | Label::Whole { name })| name).collect();
        issue.is_locked = shape.locked;
        (issue.open_blockers, issue.has_blockers) = shape
            .issue_dependencies_summary
            .map_or((0, false), |it| (it.blocked_by, it.total_blocked_by > 0));
        issue.depends_on = shape.depends_on;
        (issue.author, issue.association) = (shape.user.map(|user| user.login), shape.author_association);
        issue
    }
}

#[derive(Deserialize)]
pub(crate) struct Comment {
    id: u64,
    /// Prose is dropped as it is decoded, so that a page never holds it.
    body: Option<KeptText>,
    created_at: Time,
    updated_at: Time,
    user: Option<User>,
    author_association: Option<String>,
    /// Only on a line of a PR.
    pull_request_review_id: Option<u64>,
    in_reply_to_id: Option<u64>,
    /// Only in a conversation.
    pub(crate) issue_url: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct User {
    pub(crate) login: String,
    r#type: Option<String>,
}

impl User {
    pub(crate) fn is_bot(&self) -> bool {
        self.r#type.as_deref() == Some("Bot")
    }
}

#[derive(Deserialize)]
pub(crate) struct Permission {
    /// `write` for the role `maintain`, and `read` for `triage`.
    permission: String,
    role_name: Option<String>,
}

impl From<Permission> for String {
    fn from(shape: Permission) -> Self {
        shape.role_name.filter(|role| role == "triage").unwrap_or(shape.permission)
    }
}

impl From<Comment> for task::Comment {
    fn from(shape: Comment) -> Self {
        let mut comment = Self::new(shape.id, shape.created_at, shape.body.unwrap_or_default());
        comment.updated_at = shape.updated_at;
        comment.is_by_bot = shape.user.as_ref().is_some_and(User::is_bot);
        comment.author = shape.user.map(|user| user.login);
        comment.association = shape.author_association;
        comment
    }
}

impl From<Comment> for task::LineComment {
    fn from(shape: Comment) -> Self {
        let (review_id, in_reply_to) = (shape.pull_request_review_id, shape.in_reply_to_id);
        let mut comment = Self::new(shape.into(), review_id);
        comment.in_reply_to = in_reply_to;
        comment
    }
}

#[derive(Deserialize)]
pub(crate) struct Review {
    id: u64,
    state: String,
    submitted_at: Option<Time>,
    body: Option<String>,
    user: Option<User>,
    author_association: Option<String>,
}

impl From<Review> for task::Review {
    fn from(shape: Review) -> Self {
        let mut review = Self::new(shape.id, shape.state, shape.submitted_at);
        let text = shape.body.unwrap_or_default();
        (review.is_blank, review.is_courtesy) = (text.trim().is_empty(), gtp_core::talk::is_courtesy(&text));
        review.author = shape.user.map(|user| user.login);
        review.association = shape.author_association;
        review
    }
}

#[derive(Deserialize)]
pub(crate) struct Status {
    context: String,
    state: String,
    created_at: Time,
}

impl From<Status> for task::CommitStatus {
    fn from(shape: Status) -> Self {
        Self::new(shape.context, shape.state, shape.created_at)
    }
}

#[derive(Deserialize)]
pub(crate) struct Branch {
    pub(crate) name: String,
    pub(crate) commit: Commit,
}

#[derive(Deserialize)]
pub(crate) struct Commit {
    pub(crate) sha: Sha,
}

#[derive(Deserialize)]
pub(crate) struct Pull {
    number: u64,
    state: String,
    created_at: Time,
    /// Null until the merge. A reply without the key must not pass for an unmerged PR.
    #[serde(deserialize_with = "Option::deserialize")]
    merged_at: Option<Time>,
    closed_at: Option<Time>,
    updated_at: Option<Time>,
    draft: Option<bool>,
    mergeable: Option<bool>,
    auto_merge: Option<IgnoredAny>,
    comments: Option<u64>,
    review_comments: Option<u64>,
    changed_files: Option<u64>,
    head: Side,
    base: Side,
}

#[derive(Deserialize)]
struct Side {
    r#ref: String,
    sha: Sha,
    /// Null for a fork that is gone, whatever GitHub's schema says.
    #[serde(deserialize_with = "Option::deserialize")]
    repo: Option<Id>,
}

#[derive(Deserialize)]
struct Id {
    id: u64,
}

impl From<Pull> for task::PullRequest {
    fn from(shape: Pull) -> Self {
        let side = |side: Side| task::PullSide::new(side.repo.map(|repo| repo.id), side.r#ref, side.sha);
        let mut pull = Self::new(shape.number, shape.created_at, side(shape.head), side(shape.base));
        pull.is_open = shape.state == "open";
        pull.merged_at = shape.merged_at;
        pull.closed_at = shape.closed_at;
        pull.changed_files = shape.changed_files;
        pull.activity.updated_at = shape.updated_at;
        pull.activity.is_draft = shape.draft.unwrap_or(false);
        pull.activity.is_mergeable = shape.mergeable;
        pull.activity.has_auto_merge = shape.auto_merge.is_some();
        pull.activity.comment_count = shape.comments;
        pull.activity.line_comment_count = shape.review_comments;
        pull
    }
}

#[derive(Deserialize)]
pub(crate) struct File {
    filename: String,
    previous_filename: Option<String>,
}

impl From<File> for task::ChangedFile {
    fn from(shape: File) -> Self {
        Self::new(shape.filename, shape.previous_filename)
    }
}

#[derive(Deserialize)]
pub(crate) struct CheckRun {
    id: u64,
    #[serde(default)]
    name: String,
    head_sha: String,
    status: Option<String>,
    #[serde(default, deserialize_with = "present")]
    conclusion: Option<Option<String>>,
    completed_at: Option<Time>,
    started_at: Option<Time>,
    check_suite: Option<Id>,
    app: Option<App>,
}

#[derive(Deserialize)]
struct App {
    slug: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct WorkflowRuns {
    pub(crate) workflow_runs: Vec<task::WorkflowRun>,
}

/// A branch. Anyone who can read it is shown the checks that its classic protection requires.
#[derive(Deserialize)]
pub(crate) struct Guarded {
    protected: bool,
    #[serde(default)]
    protection: Value,
}

impl From<Guarded> for task::Required {
    fn from(shape: Guarded) -> Self {
        let checks = &shape.protection["required_status_checks"];
        let names = checks["contexts"].as_array().filter(|_| checks["enforcement_level"] != "off");
        let names = names.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect();
        Self { is_protected: shape.protected, names }
    }
}

#[derive(Deserialize)]
pub(crate) struct Rule {
    #[serde(default)]
    parameters: Value,
}

/// The checks that it requires.
impl From<Rule> for Vec<String> {
    fn from(shape: Rule) -> Self {
        let checks = shape.parameters["required_status_checks"].as_array().into_iter().flatten();
        checks.filter_map(|it| it["context"].as_str()).map(str::to_owned).collect()
    }
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl From<CheckRun> for task::CheckRun {
    fn from(shape: CheckRun) -> Self {
        let mut run = Self::new(shape.id, shape.head_sha);
        run.name = shape.name;
        run.status = shape.status;
        run.conclusion = shape
            .conclusion
            .map_or(Conclusion::Absent, |it| it.map_or(Conclusion::NotYet, Conclusion::Reached));
        (run.started_at, run.completed_at) = (shape.started_at, shape.completed_at);
        let is_job = shape.app.and_then(|app| app.slug).is_some_and(|slug| slug == "github-actions");
        run.suite = shape.check_suite.filter(|_| is_job).map(|suite| suite.id);
        run
    }
}

#[derive(Deserialize)]
pub(crate) struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

impl IntoIterator for CheckRuns {
    type Item = CheckRun;
    type IntoIter = std::vec::IntoIter<CheckRun>;

    fn into_iter(self) -> Self::IntoIter {
        self.check_runs.into_iter()
    }
}

/// The `type` of what is at a path. A directory may come as the array of its entries.
pub(crate) struct Entry(pub(crate) String);

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a file or a directory")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Entry, A::Error> {
        IgnoredAny.visit_seq(entries).map(|_| Entry("dir".to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Entry, A::Error> {
        #[derive(Deserialize)]
        struct Typed {
            r#type: String,
        }
        Typed::deserialize(MapAccessDeserializer::new(fields)).map(|typed| Entry(typed.r#type))
    }
}
