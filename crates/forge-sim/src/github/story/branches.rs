//! Steps on branches and commits.

use crate::github::{Entry, Field, Pull, State, World};

impl World {
    /// Creates or moves a branch. Its open PRs follow it, and a new commit is dated now.
    pub fn push(&mut self, branch: &str, sha: &str) {
        if let Some(bare) = self.bare() {
            bare.set_branch(branch, Some(sha));
            return self.refresh();
        }
        let now = self.now();
        self.commit_dates.entry(sha.into()).or_insert(now);
        self.branches.insert(branch.into(), sha.into());
        for pull in
            self.pulls.iter_mut().filter(|pull| pull.head_ref == branch && pull.state() == State::Open)
        {
            (pull.head_sha, pull.pushed_at) = (sha.into(), Some(now));
        }
    }

    /// As on GitHub, this closes the branch's open PRs.
    pub fn delete_branch(&mut self, branch: &str) {
        self.refresh();
        self.branches.remove(branch).expect("a branch with that name");
        if let Some(bare) = self.bare() {
            bare.set_branch(branch, None);
        }
        let orphans: Vec<_> =
            self.open_pulls().filter(|pull| pull.head_ref == branch).map(|pull| pull.number).collect();
        for number in orphans {
            self.end_pull(number, false);
        }
    }

    /// Puts a file, and the directories above it, in a commit.
    pub fn add_file(&mut self, sha: &str, path: &str) {
        let tree = self.contents.entry(sha.into()).or_default();
        tree.extend(path.match_indices('/').map(|(at, _)| (path[..at].to_owned(), Entry::Dir)));
        tree.insert(path.into(), Entry::File);
    }

    /// The open PRs from this repository's own branches.
    pub(in crate::github) fn open_pulls(&self) -> impl Iterator<Item = &Pull> {
        let own = [Field::Missing, Field::Value(self.repo.id)];
        self.pulls.iter().filter(move |pull| pull.state() == State::Open && own.contains(&pull.head_repo_id))
    }

    pub(in crate::github) fn base_of<'a>(&'a self, pull: &'a Pull) -> &'a str {
        pull.base_ref.as_ref().unwrap_or(&self.repo.default_branch)
    }
}
