//! What the passes on one repository share on this machine: a mirror, a tree for each job that runs at once, and
//! the work that is not handed in yet.
//!
//! An agent can write to its clone's `.git`. So the tool's own git calls have a git folder of their own, with
//! settings that were read before any launch.

mod capture;
mod checkout;
mod diff;
mod excerpt;
mod inspect;
mod mirror;
mod store;
mod tree;
mod trial;
mod walk;

use std::path::{Path, PathBuf};

use gtp_agent::Confinement;
use gtp_core::run::{Brief, Secrets};
use gtp_local::git::GitError;
use gtp_local::state::LocalLock;

pub(crate) use self::checkout::Checkout;
pub(crate) use self::mirror::{Mirror, Update};
pub(crate) use self::store::{Store, prune_logs};
pub(crate) use self::tree::Tree;

pub(crate) struct Workspace<'a> {
    pub(crate) mirror: Mirror<'a>,
    pub(crate) store: Store,
    confinement: &'a Confinement,
    trees: PathBuf,
}

impl<'a> Workspace<'a> {
    pub(crate) fn open(
        folder: &Path,
        checkout: &'a Checkout,
        confinement: &'a Confinement,
    ) -> Result<Self, GitError> {
        let (trees, store) = (folder.join("trees"), Store::new(folder));
        fs_err::create_dir_all(&trees)?;
        Ok(Self { mirror: Mirror::open(checkout, folder.join("mirror.git"))?, store, confinement, trees })
    }

    /// The trees that no job has, of those that exist or, with `is_endless`, of all that could.
    fn free_trees(&self, is_endless: bool) -> impl Iterator<Item = Result<Option<Tree<'_>>, GitError>> {
        let folders = (1..).map(|number: u32| self.trees.join(number.to_string()));
        folders.take_while(move |folder| is_endless || folder.exists()).map(|folder| {
            fs_err::create_dir_all(&folder)?;
            let lock = LocalLock::on(&folder.join("lock"))?;
            Ok(lock.map(|lock| Tree::new(&self.mirror, self.confinement, folder, lock)))
        })
    }

    /// Saves what the agents of killed passes have left, and gives a tree that holds nobody's work.
    pub(crate) fn take_tree(&self, secrets: &Secrets) -> Result<Tree<'_>, GitError> {
        // Otherwise a job could miss its own work while another is saving it.
        let _turn = mirror::await_turn(&self.trees)?;
        for tree in self.free_trees(false) {
            // One that cannot be read now is left as it is, for a later pass.
            let _ = tree?.map(|mut tree| tree.recover(&self.store, secrets));
        }
        let mut trees = self.free_trees(true).filter_map(Result::transpose);
        trees.find(|tree| !tree.as_ref().is_ok_and(Tree::holds_work)).expect("there is no last tree")
    }

    /// Brings a tree to the brief's branch. `merged` is the commit of the base to merge, if it is not the newest.
    pub(crate) fn prepare(
        &self,
        tree: &mut Tree,
        brief: &Brief,
        merged: Option<&str>,
    ) -> Result<(), GitError> {
        let mut prepare = |is_retry: bool| {
            if is_retry {
                self.mirror.repair()?;
                tree.discard()?;
            }
            let [head, base] = [&brief.branch, &brief.base].map(|name| format!("refs/heads/{name}"));
            let [head, base] = self.mirror.fetch([&head, &base])?;
            // A commit that the base has dropped since must not come back.
            let merged = merged.filter(|merged| self.mirror.is_ancestor(merged, &base));
            tree.stand_on(brief, head, merged.map_or(base, str::to_owned))
        };
        prepare(false)
            .or_else(|error| if let GitError::Failed(_) = error { prepare(true) } else { Err(error) })
    }

    /// Packs the mirror when git finds that due, unless a clone is borrowing from it.
    pub(crate) fn tidy(&self) {
        let Ok(_turn) = mirror::await_turn(&self.trees) else { return };
        let trees = self.free_trees(false).map(|tree| tree.ok().flatten()).collect::<Option<Vec<_>>>();
        if trees.is_some() {
            self.mirror.pack();
        }
    }
}
