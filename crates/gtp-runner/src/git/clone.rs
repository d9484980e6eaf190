//! A task's own clone. Once an agent has been in it, only its files are read, and never its `.git`.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use gtp_core::run::{Brief, Changes};

use super::{GitError, Mirror, entries, git_output, line, split};

pub(crate) struct TaskClone<'a> {
    mirror: &'a Mirror<'a>,
    pub(crate) folder: PathBuf,
    /// The commit that the branch is at.
    pub(crate) head: String,
    base: String,
    /// The tree that the agent's edits are applied to.
    start: String,
    /// What its files hash to before any edit. That differs where they were committed against their
    /// attributes, as with CRLF in a `text` file.
    found: String,
    /// The paths that conflict, if a merge of the base is under way.
    pub(crate) merge: Option<Vec<String>>,
}

/// The files as the agent left them.
pub(crate) struct Snapshot {
    tree: String,
    pub(crate) changes: Changes,
}

impl<'a> TaskClone<'a> {
    /// It has the brief's branch and its base, as `base`, and knows no remote.
    pub(crate) fn new(mirror: &'a Mirror, folder: PathBuf, brief: &Brief) -> Result<Self, GitError> {
        let [head, base] = [&brief.branch, &brief.base].map(|name| format!("refs/heads/{name}"));
        let [head, base] = mirror.fetch([&head, &base])?;
        std::fs::create_dir_all(&folder)
            .map_err(|error| GitError(crate::machine::at(&folder)(error).to_string()))?;
        let mut clone =
            Self { mirror, folder, start: head.clone(), found: String::new(), head, base, merge: None };
        line(&mut clone.fresh([
            "init",
            "--quiet",
            "--template=",
            &format!("--initial-branch={}", brief.branch),
        ]))?;
        for key in ["user.name", "user.email"] {
            line(&mut clone.fresh(["config", key, mirror.checkout.setting(key)]))?;
        }
        let mut fetch = clone.fresh(["fetch", "--quiet", "--no-write-fetch-head"]);
        line(fetch.arg(&mirror.folder).args([&clone.head, &format!("{}:refs/remotes/base", clone.base)]))?;
        line(&mut clone.fresh(["reset", "--quiet", "--hard", &clone.head]))?;
        if brief.merges_base {
            clone.begin_merge()?;
        }
        clone.found = clone.hash_files()?.0;
        Ok(clone)
    }

    /// A call in the clone's own `.git`, which is safe only until the launch.
    fn fresh(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        self.on_files(self.mirror.checkout.git(&self.folder.join(".git"), args))
    }

    /// A call in the mirror, on the clone's files.
    fn outside(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut git = self.on_files(self.mirror.git(args));
        git.env("GIT_INDEX_FILE", self.index());
        git
    }

    fn on_files(&self, mut git: Command) -> Command {
        git.current_dir(&self.folder).env("GIT_WORK_TREE", &self.folder);
        git
    }

    fn index(&self) -> PathBuf {
        let launch = self.folder.parent().and_then(|launch| launch.file_name()).unwrap_or_default();
        self.mirror.folder.join(launch).with_extension("index")
    }

    fn begin_merge(&mut self) -> Result<(), GitError> {
        let merged = line(&mut self.fresh(["merge", "--no-commit", "--no-ff", "refs/remotes/base"]));
        if !self.folder.join(".git/MERGE_HEAD").exists() {
            return merged.map(drop);
        }
        let conflicts = git_output(&mut self.fresh(["diff", "--name-only", "--diff-filter=U", "-z"]), b"")?;
        self.merge = Some(split(&conflicts));
        // The mirror has to know what is tracked now, ignored files and submodules too.
        let staged = git_output(&mut self.fresh(["ls-files", "--stage", "-z"]), b"")?;
        git_output(&mut self.outside(["update-index", "-z", "--index-info"]), &staged)?;
        self.start = self.tree_of(&conflicts)?;
        Ok(())
    }

    /// The tree of the index, once these paths are in it as they are on disk.
    fn tree_of(&self, paths: &[u8]) -> Result<String, GitError> {
        // `git add` would run a status, with its hooks, inside any repository that the agent has made here.
        let files = paths.split_inclusive(|byte| *byte == 0).filter(|path| !path.ends_with(b"/\0"));
        let mut update = self.outside(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
        git_output(&mut update, &Vec::from_iter(files.flatten().copied()))?;
        line(&mut self.outside(["write-tree"]))
    }

    /// The tree of the files on disk, and the folders that are left out of it for having a `.git`.
    fn hash_files(&self) -> Result<(String, Vec<String>), GitError> {
        line(&mut self.outside(["read-tree", &self.start]))?;
        // What is tracked goes first, so that a file is gone before a folder takes its name.
        let list = |args: &[&str]| git_output(self.outside(["ls-files", "-z"]).args(args), b"");
        let (tracked, new) = (list(&["--cached"])?, list(&["--others", "--exclude-standard"])?);
        let nested = split(&new).into_iter().filter(|path| path.ends_with('/')).collect();
        Ok((self.tree_of(&[tracked, new].concat())?, nested))
    }

    /// `start`, with each path that differs between `found` and `left`.
    fn with_edits(&self, left: String) -> Result<String, GitError> {
        if self.found == self.start {
            return Ok(left);
        }
        let diff = git_output(&mut self.mirror.git(["diff-tree", "-r", "-z", &self.found, &left]), b"")?;
        let (mut fields, mut edits) = (diff.split(|byte| *byte == 0), Vec::new());
        while let (Some(change), Some(path)) = (fields.next(), fields.next()) {
            if let [_, mode, _, id, _] = Vec::from_iter(change.split(|byte| *byte == b' '))[..] {
                edits.extend([mode, b" ", id, b"\t", path, b"\0"].concat());
            }
        }
        line(&mut self.outside(["read-tree", &self.start]))?;
        git_output(&mut self.outside(["update-index", "-z", "--index-info"]), &edits)?;
        line(&mut self.outside(["write-tree"]))
    }

    pub(crate) fn snapshot(&self) -> Result<Snapshot, GitError> {
        let (left, nested) = self.hash_files()?;
        let tree = self.with_edits(left)?;
        let since =
            |from: &str| entries(&mut self.mirror.git(["diff-tree", "-r", "--name-only", "-z", from, &tree]));
        let mut changes = Changes::default();
        (changes.edited, changes.nested) = (since(&self.start)?, nested);
        changes.whole = match &self.merge {
            Some(_) => since(&self.base)?,
            None => since(&line(&mut self.mirror.git(["merge-base", &self.base, &self.head]))?)?,
        };
        (changes.is_merge, changes.conflicts) =
            (self.merge.is_some(), self.merge.clone().unwrap_or_default());
        if !changes.conflicts.is_empty() {
            // It fails if nothing matches.
            let mut marked =
                self.mirror.git(["grep", "-l", "-z", "-E", "^(<{7} HEAD|>{7} refs/remotes/base)", &tree]);
            let marked = entries(&mut marked).unwrap_or_default();
            let paths = marked.iter().filter_map(|found| Some(found.split_once(':')?.1.to_owned()));
            changes.unresolved = paths.filter(|path| changes.conflicts.contains(path)).collect();
        }
        Ok(Snapshot { tree, changes })
    }

    /// One commit on top of the head, whatever the agent has committed itself.
    pub(crate) fn commit(&self, snapshot: &Snapshot, message: &str) -> Result<String, GitError> {
        let parents = [&*self.head].into_iter().chain(self.merge.as_ref().map(|_| &*self.base));
        self.mirror.commit(&snapshot.tree, &Vec::from_iter(parents), message)
    }
}
