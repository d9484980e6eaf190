//! The trees on which a change is measured: the change itself, its base, and each with the other's tests.

use gtp_core::run::{Part, Size, TestPattern, Trials, split_rust};
use gtp_local::git::GitError;

use super::diff::{Item, fields, text};
use super::tree::Tree;

impl Tree<'_> {
    pub(crate) fn trials(&self, patterns: Option<&[TestPattern]>) -> Result<Trials, GitError> {
        let (base, work) = (&self.footing.fork, &self.footing.work);
        let mut trials = Trials { size: self.size()?, ..Trials::default() };
        let [mut new_tests, mut old_tests, mut old_configuration] =
            [(); 3].map(|()| Vec::<(Vec<u8>, Item)>::new());
        for edit in self.diff(base, work)? {
            let path = text(&edit.path);
            let (new, old, had_tests) = match Part::of(&path, patterns) {
                Part::Tests => (Some(edit.new), Some(edit.old.clone()), !edit.old.is_absent()),
                Part::Rust => {
                    let (before, after) = (self.text(&edit.old)?, self.text(&edit.new)?);
                    let ((old_code, old), (new_code, new)) =
                        (split_rust(&path, &before), split_rust(&path, &after));
                    if old == new {
                        continue;
                    }
                    // Tests cannot stand in a file that one side lacks.
                    let is_both = edit.old.is_file() && edit.new.is_file();
                    trials.lacks_tests |= !is_both && !new.is_empty();
                    let mixed = |code: &str, tests: &str| {
                        is_both.then(|| self.stored(&edit.new, [code, tests].concat())).transpose()
                    };
                    (mixed(old_code, new)?, mixed(new_code, old)?, !old.is_empty())
                }
                Part::Configuration => {
                    trials.altered.push(path);
                    old_configuration.push((edit.path, edit.old));
                    continue;
                }
                Part::Code => continue,
            };
            new_tests.extend(new.map(|item| (edit.path.clone(), item)));
            old_tests.extend(old.map(|item| (edit.path, item)));
            trials.altered.extend(had_tests.then(|| path.clone()));
            trials.tests.push(path);
        }
        let with = |tree: &str, items: &[(Vec<u8>, Item)]| {
            self.with(tree, items.iter().map(|(path, item)| (&path[..], item)))
        };
        trials.without = (!new_tests.is_empty()).then(|| with(base, &new_tests)).transpose()?;
        if !old_tests.is_empty() || !old_configuration.is_empty() {
            let set_up = with(work, &old_tests)?;
            trials.old_tests = Some([set_up.clone(), with(&set_up, &old_configuration)?]);
        }
        Ok(trials)
    }

    fn size(&self) -> Result<Size, GitError> {
        let listed = self
            .git(["diff-tree", "-r", "-M", "--numstat", "-z", &self.footing.fork, &self.footing.work])
            .bytes()?;
        // A move is followed by its two paths, and a binary file has `-` for each count.
        let (mut size, mut entries) = (Size::default(), fields(&listed).map(text));
        while let Some(entry) = entries.next() {
            let mut counts = entry.split('\t').map(|count| count.parse().unwrap_or(0));
            let [added, removed] = [(); 2].map(|()| counts.next().unwrap_or(0));
            size = Size { files: size.files + 1, added: size.added + added, removed: size.removed + removed };
            if entry.ends_with('\t') {
                entries.nth(1);
            }
        }
        Ok(size)
    }

    fn text(&self, item: &Item) -> Result<String, GitError> {
        Ok(if item.is_file() {
            text(&self.git(["cat-file", "blob", &item.id]).bytes()?)
        } else {
            String::new()
        })
    }

    fn stored(&self, like: &Item, text: String) -> Result<Item, GitError> {
        Ok(Item { id: self.git(["hash-object", "-w", "--stdin"]).input(text).line()?, ..like.clone() })
    }

    /// Puts another tree into the clone, with nothing left of what ran there, and keeps the job's work in mind.
    /// `head` is the commit that its `.git` shows, if not the one that the agent was given.
    pub(crate) fn show(&mut self, branch: &str, tree: &str, head: Option<&str>) -> Result<(), GitError> {
        let footing = self.footing.clone();
        self.footing.start = head.map_or(footing.start.clone(), str::to_owned);
        let shown = self.check_out(branch, tree);
        self.footing = footing;
        shown.map(drop)
    }

    /// Changes the tracked files to those of `tree`, and leaves all others.
    pub(crate) fn swap(&self, tree: &str) -> Result<(), GitError> {
        self.make_readable()?;
        self.git(["read-tree", "--reset", "-u", tree]).line().map(drop)
    }
}
