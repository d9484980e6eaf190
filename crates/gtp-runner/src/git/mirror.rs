//! A bare repository that lasts for one pass. All that is fetched or pushed goes through it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::{Checkout, GitError, git_output, line};

/// For a call that can lose a race with another run.
const TRIES: usize = 3;

pub(crate) struct Mirror<'a> {
    pub(super) checkout: &'a Checkout,
    pub(super) folder: PathBuf,
    /// How many refs were fetched. Fetches take turns, so that the history comes only once.
    fetched: Mutex<usize>,
}

/// A change of one ref on the remote, which is made only if that is still at `from`. `None` is no ref.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Update<'a> {
    pub(crate) name: &'a str,
    pub(crate) from: Option<&'a str>,
    pub(crate) to: Option<&'a str>,
}

impl<'a> Mirror<'a> {
    pub(crate) fn new(checkout: &'a Checkout, folder: PathBuf) -> Result<Self, GitError> {
        let mirror = Self { checkout, folder, fetched: Mutex::new(0) };
        line(&mut mirror.git(["init", "--quiet", "--bare", "--template="]))?;
        Ok(mirror)
    }

    pub(super) fn git(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        self.checkout.git(&self.folder, args)
    }

    /// The commits that these refs of the remote are at.
    pub(crate) fn fetch<const N: usize>(&self, names: [&str; N]) -> Result<[String; N], GitError> {
        let mut count = self.fetched.lock().unwrap_or_else(PoisonError::into_inner);
        let local: [_; N] = std::array::from_fn(|at| format!("refs/fetched/{}", *count + at));
        *count += N;
        let specs = names.iter().zip(&local).map(|(name, local)| format!("{name}:{local}"));
        line(self.git(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "forge"]).args(specs))?;
        let commits = line(self.git(["rev-parse"]).args(&local))?;
        let mut commits = commits.lines();
        Ok(std::array::from_fn(|_| commits.next().unwrap_or_default().to_owned()))
    }

    /// The commit of a ref that others make and delete at any moment, unless it is gone.
    pub(crate) fn fetch_if_there(&self, name: &str) -> Result<Option<String>, GitError> {
        let mut tries = 1..TRIES;
        loop {
            match self.fetch([name]) {
                Ok([commit]) => return Ok(Some(commit)),
                // git fails alike for a missing ref and for a broken remote.
                Err(_) if line(&mut self.git(["ls-remote", "forge", name]))?.is_empty() => return Ok(None),
                Err(error) => tries.next().ok_or(error)?,
            };
        }
    }

    /// Makes all of the updates or none. False if someone else has moved one of the refs.
    pub(crate) fn push(&self, updates: &[Update]) -> Result<bool, GitError> {
        let mut push = self.git(["push", "--quiet", "--atomic", "forge"]);
        for Update { name, from, to } in updates {
            push.arg(format!("--force-with-lease={name}:{}", from.unwrap_or_default()));
            push.arg(format!("{}:{name}", to.unwrap_or_default()));
        }
        let mut tries = 1..TRIES;
        loop {
            let Err(error) = line(&mut push) else { return Ok(true) };
            // The reply may have been lost, and git's words for a lost race differ by server.
            let names = updates.iter().map(|update| update.name);
            if let Ok(listed) = line(self.git(["ls-remote", "forge"]).args(names)) {
                let at = |name| listed.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix('\t'));
                let has_landed = updates.iter().all(|update| at(update.name) == update.to);
                if has_landed || updates.iter().any(|update| at(update.name) != update.from) {
                    return Ok(has_landed);
                }
            }
            tries.next().ok_or(error)?;
        }
    }

    pub(crate) fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String, GitError> {
        let mut git = self.git(["commit-tree", tree]);
        git.args(parents.iter().flat_map(|parent| ["-p", parent]));
        Ok(String::from_utf8_lossy(&git_output(&mut git, message.as_bytes())?).trim_end().to_owned())
    }

    /// A commit that holds nothing but its message.
    pub(crate) fn note(&self, message: &str) -> Result<String, GitError> {
        self.commit(&line(&mut self.git(["mktree"]))?, &[], message)
    }

    pub(crate) fn message(&self, commit: &str) -> Result<String, GitError> {
        line(&mut self.git(["log", "--max-count=1", "--format=%B", commit, "--"]))
    }
}

impl Drop for Mirror<'_> {
    /// The run's folder goes too, if no log or clone is in it.
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.folder);
        let _ = self.folder.parent().map(std::fs::remove_dir);
    }
}
