//! The read of a path in a commit, from the git repository or else from the world's `contents`.

use std::collections::BTreeMap;

use super::{Routes, ok};
use crate::github::Entry;
use crate::github::bodies::object_id;
use crate::github::refusals::{Reply, not_found};

const MAX_DIRECTORY: usize = 1000;

/// Path to what is there, and its object's id.
type Tree = BTreeMap<String, (Entry, String)>;

impl Routes<'_> {
    pub(super) fn contents(&self, path: &str) -> Reply {
        let reference = self.request.param("ref").unwrap_or_else(|| self.world.repo.default_branch.clone());
        let (sha, mut tree) = self.tree(&reference).ok_or_else(not_found)?;
        tree.insert(String::new(), (Entry::Dir, object_id("")));
        let path = self.linked_file(&tree, path).unwrap_or(path);
        let (entry, id) = tree.get(path).ok_or_else(not_found)?;
        let mut body = self.bodies.content(&sha, path, *entry, id, &self.bytes(*entry, id));
        if *entry == Entry::Dir {
            let entries = tree
                .iter()
                .filter(|(child, _)| {
                    !child.is_empty() && child.rsplit_once('/').unwrap_or_default().0 == path
                })
                .take(MAX_DIRECTORY)
                .map(|(child, (entry, id))| {
                    self.bodies.listing(&sha, child, *entry, id, self.bytes(*entry, id).len())
                })
                .collect();
            if !self.request.header("accept").is_some_and(|accept| accept.contains("vnd.github.object")) {
                return ok(entries);
            }
            body["entries"] = entries;
        }
        ok(body)
    }

    /// With the commit's SHA.
    fn tree(&self, reference: &str) -> Option<(String, Tree)> {
        if let Some(bare) = self.world.bare() {
            let sha = bare.resolve(reference)?;
            return Some((sha.clone(), bare.tree(&sha)));
        }
        let sha = self.sha(reference);
        let entries = self.world.contents.get(sha)?.iter();
        Some((sha.into(), entries.map(|(path, &entry)| (path.clone(), (entry, object_id(path)))).collect()))
    }

    fn bytes(&self, entry: Entry, id: &str) -> Vec<u8> {
        match (entry, self.world.bare()) {
            (Entry::Dir | Entry::Submodule, _) => Vec::new(),
            (Entry::File | Entry::Symlink, Some(bare)) => bare.blob(id),
            (Entry::File, None) => "hello\n".into(),
            (Entry::Symlink, None) => "../out".into(),
        }
    }

    /// GitHub answers for a symlink to a regular file of the repository with that file.
    fn linked_file<'t>(&self, tree: &'t Tree, path: &str) -> Option<&'t str> {
        let (_, id) = tree.get(path).filter(|(entry, _)| *entry == Entry::Symlink)?;
        let target = String::from_utf8(self.world.bare()?.blob(id)).ok()?;
        let mut parts: Vec<_> = path.split('/').collect();
        parts.pop();
        for part in target.split('/') {
            match part {
                "." => {}
                ".." => _ = parts.pop()?,
                _ => parts.push(part),
            }
        }
        let (path, (entry, _)) = tree.get_key_value(&parts.join("/"))?;
        (*entry == Entry::File).then_some(path)
    }
}
