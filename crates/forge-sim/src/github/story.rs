//! Steps that change a world as people and agents do. Each happens a minute after the latest time in
//! the world, and panics if it names something that is not there.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{CheckRun, Comment, Entry, Field, File, Issue, Pull, Repo, State, World};

/// 2026-08-01T09:00:00Z.
const BEGINNING: Timestamp = Timestamp::constant(1_785_574_800, 0);

/// A comment that carries this Record, written without the code under test.
pub fn carrier(summary: &str, record: &Value) -> String {
    format!(
        "<!-- gtp-record:v1 -->\n{summary}\n\n<details><summary>記録(JSON)</summary>\n\n\
         ```json\n{record:#}\n```\n\n</details>\n"
    )
}

impl World {
    /// An empty public repository with id 100 and a `main` branch.
    pub fn new(full_name: &str) -> Self {
        Self {
            repo: Repo {
                id: 100,
                full_name: full_name.into(),
                default_branch: "main".into(),
                former_names: Vec::new(),
                private: false,
            },
            issues: Vec::new(),
            branches: BTreeMap::from([("main".into(), "b".repeat(40))]),
            renamed_branches: BTreeMap::new(),
            pulls: Vec::new(),
            check_runs: Vec::new(),
            contents: BTreeMap::new(),
            other_repos: BTreeMap::new(),
            token: None,
        }
    }

    /// When the next step happens.
    pub fn next_time(&self) -> Timestamp {
        let issues = self.issues.iter().map(Issue::updated_at);
        let pulls = self.pulls.iter().map(|pull| pull.merged_at.unwrap_or_default().max(pull.created_at));
        let checks = self.check_runs.iter().filter_map(|run| run.completed_at.value().copied());
        issues.chain(pulls).chain(checks).max().map_or(BEGINNING, |time| time + SignedDuration::from_mins(1))
    }

    /// `https://github.com/OWNER/NAME/PATH`.
    pub fn html_url(&self, path: impl std::fmt::Display) -> String {
        format!("https://github.com/{}/{path}", self.repo.full_name)
    }

    pub fn issue_url(&self, number: u64) -> String {
        self.html_url(format_args!("issues/{number}"))
    }

    pub fn comment_url(&self, issue: u64, id: u64) -> String {
        self.html_url(format_args!("issues/{issue}#issuecomment-{id}"))
    }

    pub fn issue_mut(&mut self, number: u64) -> &mut Issue {
        self.issues.iter_mut().find(|issue| issue.number == number).expect("an Issue with that number")
    }

    pub fn pull_mut(&mut self, number: u64) -> &mut Pull {
        self.pulls.iter_mut().find(|pull| pull.number == number).expect("a PR with that number")
    }

    pub fn comment_mut(&mut self, id: u64) -> &mut Comment {
        let mut comments = self.issues.iter_mut().flat_map(|issue| &mut issue.comments);
        comments.find(|comment| comment.id == id).expect("a comment with that id")
    }

    /// Returns its number.
    pub fn open_issue(&mut self, title: &str) -> u64 {
        let numbers = self.issues.iter().map(|i| i.number).chain(self.pulls.iter().map(|p| p.number));
        let (number, created_at) = (numbers.max().unwrap_or(0) + 1, self.next_time());
        self.issues.push(Issue { number, created_at, title: Some(title.into()), ..Issue::default() });
        number
    }

    pub fn close_issue(&mut self, number: u64) {
        let now = self.next_time();
        let issue = self.issue_mut(number);
        (issue.state, issue.edited_at) = (State::Closed, Some(now));
    }

    /// Posts as the owner, and returns the comment's id.
    pub fn post_comment(&mut self, issue: u64, body: impl Into<String>) -> u64 {
        let ids = self.issues.iter().flat_map(|issue| &issue.comments).map(|comment| comment.id);
        let comment = Comment::new(ids.max().map_or(5_000_100_000, |id| id + 1), self.next_time(), body);
        let id = comment.id;
        self.issue_mut(issue).comments.push(comment);
        id
    }

    /// Posts a Record in its Carrier, and returns the comment's URL.
    pub fn post_record(&mut self, issue: u64, record: &Value) -> String {
        let id = self.post_comment(issue, carrier("Record", record));
        self.comment_url(issue, id)
    }

    pub fn edit_comment(&mut self, id: u64, body: impl Into<String>) {
        let now = self.next_time();
        let comment = self.comment_mut(id);
        (comment.body, comment.updated_at) = (body.into(), Some(now));
    }

    /// Creates or moves a branch. Its open PRs follow it.
    pub fn push(&mut self, branch: &str, sha: &str) {
        self.branches.insert(branch.into(), sha.into());
        for pull in
            self.pulls.iter_mut().filter(|pull| pull.head_ref == branch && pull.state() == State::Open)
        {
            pull.head_sha = sha.into();
        }
    }

    /// Opens a PR from a pushed branch, and returns its number. As on GitHub, it is an Issue too.
    pub fn open_pr(&mut self, branch: &str, files: &[&str]) -> u64 {
        let head_sha = self.branches.get(branch).expect("a pushed branch").clone();
        let number = self.open_issue(&format!("Merge {branch}"));
        let issue = self.issue_mut(number);
        issue.is_pull_request = true;
        let created_at = issue.created_at;
        let files = files.iter().copied().map(File::new).collect();
        self.pulls.push(Pull {
            number,
            created_at,
            head_ref: branch.into(),
            head_sha,
            files,
            ..Pull::default()
        });
        number
    }

    pub fn merge_pr(&mut self, number: u64) {
        self.pull_mut(number).merged_at = Some(self.next_time());
        self.close_pr(number);
    }

    pub fn close_pr(&mut self, number: u64) {
        self.pull_mut(number).state = Some(State::Closed);
        if let Some(issue) = self.issues.iter_mut().find(|issue| issue.number == number) {
            issue.state = State::Closed;
        }
    }

    /// Adds a Check Run, completed if it has a conclusion and else in progress, and returns its id.
    pub fn add_check_run(&mut self, name: &str, head_sha: &str, conclusion: Option<&str>) -> u64 {
        let id = self.check_runs.iter().map(|run| run.id).max().map_or(1000, |id| id + 1);
        self.check_runs.push(CheckRun {
            id,
            head_sha: head_sha.into(),
            name: Some(name.into()),
            status: Field::Value("in_progress".into()),
            conclusion: Field::Null,
            completed_at: Field::Null,
        });
        if let Some(conclusion) = conclusion {
            self.complete_check_run(id, conclusion);
        }
        id
    }

    pub fn complete_check_run(&mut self, id: u64, conclusion: &str) {
        let now = self.next_time();
        let run = self.check_runs.iter_mut().find(|run| run.id == id).expect("a Check Run with that id");
        run.status = Field::Value("completed".into());
        run.conclusion = Field::Value(conclusion.into());
        run.completed_at = Field::Value(now);
    }

    /// Puts a file, and the directories above it, in a commit.
    pub fn add_file(&mut self, sha: &str, path: &str) {
        let tree = self.contents.entry(sha.into()).or_default();
        tree.extend(path.match_indices('/').map(|(at, _)| (path[..at].to_owned(), Entry::Dir)));
        tree.insert(path.into(), Entry::File);
    }

    /// The old name answers 301 from now on.
    pub fn rename(&mut self, full_name: &str) {
        let former = std::mem::replace(&mut self.repo.full_name, full_name.into());
        self.repo.former_names.push(former);
    }
}
