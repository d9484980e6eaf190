//! A real repository behind a world: the world follows what is pushed to it, and a story can commit and
//! merge in it.

use std::path::{self, Path};
use std::{fs, io};

use super::items::Compared;
use super::{Diff, State, World};
use crate::bare::Bare;
use crate::files::File;

impl World {
    /// The project `acme/app`, for a person to try `gl run` on: its repository is in this new or empty folder,
    /// which is also its URL to clone, and every pipeline passes.
    pub fn playground(folder: impl AsRef<Path>) -> io::Result<Self> {
        if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(io::Error::other("the folder is not empty. Delete it, or name another"));
        }
        let mut world = Self::new("acme/app");
        world.attach_git(folder)?;
        world.project.http_url_to_repo = world.git_path().map(|path| path.display().to_string());
        world.play_ci(Some("success"));
        Ok(world)
    }

    pub(super) fn file(&self, reference: &str, path: &str) -> Option<Vec<u8>> {
        let bare = self.bare.as_ref()?;
        Some(bare.blob(&bare.tree(&bare.resolve(reference)?).get(path)?.1))
    }

    /// Makes a bare repository in this new or empty folder, with a `README.md` on the default branch.
    /// Branches and each MR's `sha`, diffs and conflicts come from it from now on. It takes any push, even to
    /// a protected branch. Clones of the world share it. Panics if git does not run.
    pub fn attach_git(&mut self, folder: impl AsRef<Path>) -> io::Result<()> {
        let (path, branch) = (path::absolute(folder)?, self.project.default_branch.clone());
        fs::create_dir_all(&path)?;
        self.bare = Some(Bare::init(path, &branch, "refs/merge-requests"));
        self.commit(&branch, &[("README.md", Some("hello\n"))]);
        Ok(())
    }

    /// What to clone and push to.
    pub fn git_path(&self) -> Option<&Path> {
        self.bare.as_ref().map(|bare| bare.path.as_path())
    }

    /// Commits these files, removing each that has no text, and returns the sha. A new branch starts from
    /// the default one. Needs [`World::attach_git`].
    pub fn commit(&mut self, branch: &str, files: &[(&str, Option<&str>)]) -> String {
        self.refresh();
        let bare = self.bare.as_ref().expect("a git repository");
        let parent = self.branches.get(branch).or(self.branches.get(&self.project.default_branch));
        let parent = parent.map(|branch| branch.sha.as_str());
        let sha = bare.commit(&bare.edited_tree(parent, files), parent.as_slice(), "Update", self.now);
        self.set_branch(branch, &sha);
        self.refresh();
        sha
    }

    /// Takes in what has been pushed, and lets CI run. Each request does this, and so does each step that
    /// depends on a head; a test needs it only before it reads the world's fields.
    pub fn refresh(&mut self) {
        if let Some(pushed) = self.bare.as_ref().map(Bare::branches) {
            let gone: Vec<_> = self.branches.keys().filter(|it| !pushed.contains_key(*it)).cloned().collect();
            for name in gone {
                // A push does not say who made it.
                self.forget_branch(None, &name);
            }
            for (name, sha) in &pushed {
                if self.branches.get(name).is_none_or(|known| known.sha != *sha) {
                    self.move_branch(name, sha);
                }
            }
        }
        if self.bare.is_some() || self.ci.is_some() {
            for iid in self.mrs.iter().map(|mr| mr.iid).collect::<Vec<_>>() {
                self.compare(iid);
                self.run_ci(iid);
            }
        }
    }

    /// Works out an open MR's diffs and conflicts, if either of its ends has moved.
    pub(super) fn compare(&mut self, iid: u64) {
        let mr = self.mr(iid);
        let base = self.branches.get(&mr.target_branch).map(|branch| &branch.sha);
        let (Some(bare), Some(base), Some(head)) = (&self.bare, base, &mr.sha) else { return };
        let last = &mr.compared;
        let ours = mr.source_project_id == Some(self.project.id);
        if !ours || mr.state != State::Opened || (&last.base, &last.head) == (base, head) {
            return;
        }
        let fork = bare.merge_base(base, head);
        let conflicts = fork.as_ref() != Some(base) && bare.merged_tree(base, head).is_none();
        let files = if (&last.fork, &last.head) == (&fork, head) {
            last.files.clone()
        } else {
            bare.set_ref(&format!("refs/merge-requests/{iid}/head"), head);
            bare.patches(fork.as_ref().unwrap_or(base), head)
        };
        let compared = Compared { base: base.clone(), head: head.clone(), fork, files };
        let diff = |file: &File| Diff {
            path: file.filename.clone(),
            diff: file.patch.clone().unwrap_or_default(),
            too_large: false,
        };
        let mr = self.mr_mut(iid);
        mr.diffs = compared.files.iter().map(diff).collect();
        (mr.has_conflicts, mr.compared) = (conflicts, compared);
    }

    /// The merge commit or the squashed one, if there is a repository. A conflict panics.
    pub(super) fn real_merge(&self, iid: u64) -> Option<String> {
        let bare = self.bare.as_ref()?;
        let mr = self.mr(iid);
        let (base, head) = (&self.branches[&mr.target_branch].sha, mr.sha.as_ref().expect("a source branch"));
        let tree = bare.merged_tree(base, head).expect("a merge with no conflict");
        let message = format!("Merge branch '{}' into '{}'", mr.source_branch, mr.target_branch);
        let parents = if mr.squash { &[&**base][..] } else { &[&**base, head] };
        Some(bare.commit(&tree, parents, &message, self.now))
    }
}
