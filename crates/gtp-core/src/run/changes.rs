//! What a clone holds after a launch, and which parts of that are never pushed.

use serde::{Deserialize, Serialize};

use super::brief::Brief;
use super::message::{MAX_NEW_FILE_MB, MAX_NEW_FILES};
use super::secrets::Secrets;
use crate::guarded::is_guarded;
use crate::task::ScopeEntry;

/// What the conflict markers of the tool's merge call the branch and its base. No other text has these names.
pub const MERGE_SIDES: [&str; 2] = ["gtp-task", "gtp-base"];

/// A marker of any length, which may also name a path.
pub fn is_conflict_marker(line: &str) -> bool {
    let is_side = |(sign, side): (char, &str)| {
        line.starts_with(sign)
            && line.trim_start_matches(sign).strip_prefix(' ').is_some_and(|it| it.starts_with(side))
    };
    ['<', '>'].into_iter().zip(MERGE_SIDES).any(is_side)
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes {
    /// The paths that the agent changed.
    pub edited: Vec<String>,
    /// The paths in which the branch would differ from its base, earlier work included.
    pub whole: Vec<String>,
    /// Each with its size in bytes. A file that was moved is not new.
    pub new_files: Vec<(String, u64)>,
    /// Whether the tool has merged the base.
    pub is_merge: bool,
    /// The paths in which that merge conflicted.
    pub conflicts: Vec<String>,
    /// The files that still have its markers.
    pub unresolved: Vec<String>,
    /// The changed submodules, and the changed paths under a `filter`, which the tool does not run.
    pub opaque: Vec<String>,
    pub flaws: Flaws,
    /// Whether an earlier pass has pushed this job's work.
    pub is_pushed: bool,
}

/// What only the clone showed, and its diff does not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flaws {
    /// The paths to which a secret was added.
    pub leaking: Vec<String>,
    /// The new folders that are repositories of their own.
    pub nested: Vec<String>,
    /// What git cannot record, or would take for a deletion.
    pub left_out: Vec<String>,
    /// Whether the agent has left the branch, dropped commits of it, or put work in a stash or on another branch.
    pub is_stranded: bool,
}

impl Changes {
    /// Whether there is anything to commit.
    pub fn is_new(&self) -> bool {
        !self.is_pushed && (self.is_merge || !self.edited.is_empty())
    }

    /// The paths that hold a secret, in their text or in their name.
    pub(super) fn leaking(&self, secrets: &Secrets) -> Vec<String> {
        let all = self.edited.iter().chain(&self.flaws.nested).chain(&self.flaws.left_out);
        all.filter(|path| secrets.are_in(path)).chain(&self.flaws.leaking).cloned().collect()
    }

    pub(super) fn guarded(&self, brief: &Brief) -> Vec<String> {
        self.edited.iter().filter(|path| is_guarded(path, brief.ci_path.as_deref())).cloned().collect()
    }

    /// Such files are most often a build's output.
    pub(super) fn too_large(&self) -> Vec<String> {
        let is_past = |size: u64| self.new_files.len() > MAX_NEW_FILES || size > MAX_NEW_FILE_MB << 20;
        self.new_files.iter().filter(|(_, size)| is_past(*size)).map(|(path, _)| path.clone()).collect()
    }

    /// The paths that no answer of a person lets the tool push. The next agent's clone is without those changes.
    pub fn withheld(&self, brief: &Brief, secrets: &Secrets) -> Vec<String> {
        [self.leaking(secrets), self.guarded(brief), self.opaque.clone(), self.too_large()].concat()
    }
}

/// Those of `paths` that the brief's scope does not cover.
pub(super) fn outside<'a>(brief: &Brief, paths: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let Some(scope) = &brief.scope else { return Vec::new() };
    let scope = Vec::<ScopeEntry>::from_iter(scope.iter().flat_map(|entry| entry.parse()));
    paths.into_iter().filter(|path| !scope.iter().any(|entry| entry.covers(path))).cloned().collect()
}
