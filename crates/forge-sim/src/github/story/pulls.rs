//! Steps on a pull request: opening, reviewing and ending it.

use crate::github::{Field, File, LineComment, Pull, Review, ReviewState, State, User, World};

impl World {
    pub fn pull_mut(&mut self, number: u64) -> &mut Pull {
        self.pulls.iter_mut().find(|pull| pull.number == number).expect("a PR with that number")
    }

    pub fn review_mut(&mut self, id: u64) -> &mut Review {
        let mut reviews = self.pulls.iter_mut().flat_map(|pull| &mut pull.reviews);
        reviews.find(|review| review.id == id).expect("a review with that id")
    }

    /// Opens a PR from a pushed branch, and returns its number. As on GitHub, it is an Issue too. With a git
    /// repository, `files` is ignored.
    pub fn open_pr(&mut self, branch: &str, files: &[&str]) -> u64 {
        let files = files.iter().copied().map(File::new).collect();
        self.add_pull(Pull { head_ref: branch.into(), files, ..Pull::default() })
    }

    /// Gives it its number, time and head.
    pub(in crate::github) fn add_pull(&mut self, pull: Pull) -> u64 {
        self.refresh();
        let head_sha = self.branches.get(&pull.head_ref).expect("a pushed branch").clone();
        let number = self.open_issue(&pull.title());
        let issue = self.issue_mut(number);
        issue.is_pull_request = true;
        let created_at = issue.created_at;
        self.pulls.push(Pull { number, created_at, head_sha, ..pull });
        self.refresh();
        number
    }

    /// With a git repository this makes a merge commit, and panics on a conflict.
    pub fn merge_pr(&mut self, number: u64) {
        self.refresh();
        self.merge_into_base(number);
        self.end_pull(number, true);
        self.refresh();
    }

    pub fn close_pr(&mut self, number: u64) {
        self.refresh();
        self.end_pull(number, false);
    }

    pub fn reopen_pr(&mut self, number: u64) {
        let pull = self.pull_mut(number);
        (pull.state, pull.closed_at) = (Some(State::Open), None);
        self.issue_mut(number).state = State::Open;
    }

    pub(in crate::github) fn end_pull(&mut self, number: u64, merged: bool) {
        let now = self.next_time();
        let pull = self.pull_mut(number);
        (pull.state, pull.closed_at) = (Some(State::Closed), Some(now));
        pull.merged_at = merged.then_some(now).or(pull.merged_at);
        self.issue_mut(number).state = State::Closed;
        if merged {
            self.close_linked_issues(number);
        }
    }

    /// It only shows in the PR: a story still merges with [`World::merge_pr`].
    pub fn arm_auto_merge(&mut self, number: u64) {
        self.pull_mut(number).auto_merge = true;
    }

    pub fn set_draft(&mut self, number: u64, draft: bool) {
        self.pull_mut(number).draft = draft;
    }

    /// `Some(false)` is a conflict, and `None` is GitHub still working it out. With a git repository, it
    /// holds until the base or the head moves.
    pub fn set_mergeable(&mut self, number: u64, mergeable: Option<bool>) {
        self.refresh();
        self.pull_mut(number).mergeable = mergeable.map_or(Field::Null, Field::Value);
    }

    /// Reviews the PR's head, and returns the review's id.
    pub fn review(&mut self, user: &User, number: u64, state: ReviewState, body: &str) -> u64 {
        self.refresh();
        let ids = self.pulls.iter().flat_map(|pull| &pull.reviews).map(|review| review.id);
        let (id, now) = (ids.max().map_or(3_000_100_000, |id| id + 1), self.next_time());
        let pull = self.pull_mut(number);
        pull.reviews.push(Review {
            id,
            state,
            user: user.clone(),
            body: body.into(),
            submitted_at: (state != ReviewState::Pending).then_some(now),
            commit_id: Some(pull.head_sha.clone()),
            comments: Vec::new(),
        });
        id
    }

    pub fn approve(&mut self, user: &User, number: u64) -> u64 {
        self.review(user, number, ReviewState::Approved, "")
    }

    pub fn request_changes(&mut self, user: &User, number: u64, body: &str) -> u64 {
        self.review(user, number, ReviewState::ChangesRequested, body)
    }

    /// The review keeps its place and its time.
    pub fn dismiss_review(&mut self, id: u64) {
        self.review_mut(id).state = ReviewState::Dismissed;
    }

    /// Returns the comment's id. As on GitHub, it comes in a `COMMENTED` review with an empty body.
    pub fn comment_on_line(&mut self, user: &User, number: u64, path: &str, line: u64, body: &str) -> u64 {
        let review = self.review(user, number, ReviewState::Commented, "");
        self.add_line_comment(review, path, line, body)
    }

    /// Adds a line comment to a review, at the review's time, and returns the comment's id.
    pub fn add_line_comment(&mut self, review: u64, path: &str, line: u64, body: &str) -> u64 {
        let reviews = self.pulls.iter().flat_map(|pull| &pull.reviews);
        let ids = reviews.flat_map(|review| &review.comments).map(|comment| comment.id);
        let (id, now) = (ids.max().map_or(2_000_100_000, |id| id + 1), self.now());
        let review = self.review_mut(review);
        let created_at = review.submitted_at.unwrap_or(now);
        review.comments.push(LineComment {
            id,
            path: path.into(),
            line,
            body: body.into(),
            created_at,
            ..LineComment::default()
        });
        id
    }

    pub fn line_comment_mut(&mut self, id: u64) -> &mut LineComment {
        let reviews = self.pulls.iter_mut().flat_map(|pull| &mut pull.reviews);
        reviews.flat_map(|it| &mut it.comments).find(|it| it.id == id).expect("a line comment with that id")
    }

    /// Replies in the thread that the comment `first` began, and returns the reply's id.
    pub fn reply_on_line(&mut self, user: &User, number: u64, first: u64, body: &str) -> u64 {
        let LineComment { path, line, start_line, .. } = self.line_comment_mut(first).clone();
        let id = self.comment_on_line(user, number, &path, line, body);
        let reply = self.line_comment_mut(id);
        (reply.start_line, reply.in_reply_to) = (start_line, Some(first));
        id
    }

    /// Submits a pending review. Its line comments keep the time at which they were drafted.
    pub fn submit_review(&mut self, id: u64, state: ReviewState) {
        let now = self.next_time();
        let review = self.review_mut(id);
        (review.state, review.submitted_at) = (state, Some(now));
    }
}
