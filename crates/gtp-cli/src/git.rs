//! Questions to the local git checkout. No text from a user or a forge is ever an option here.

use std::collections::BTreeSet;

use gtp_core::task::Sha;
use gtp_term::Problem;
use gtp_term::git::{line, output};
pub(crate) use gtp_term::git::{origin_url, root};

/// The checked-out branch. `None` when HEAD is detached.
pub(crate) fn current_branch() -> Option<String> {
    // `--short` would answer `heads/NAME` if a tag had the same name.
    line(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/").map(str::to_owned)
}

/// The SHA of HEAD. `None` before the first commit.
pub(crate) fn head() -> Option<String> {
    line(&["rev-parse", "--verify", "--quiet", "HEAD"])
}

/// Fails in git's own words outside a checkout, or in one that git refuses to read.
pub(crate) fn require_checkout() -> Result<(), Problem> {
    output(&["rev-parse", "--show-toplevel"]).map(drop)
}

/// The commit that a branch, a tag or any other revision names.
pub(crate) fn commit(revision: &str) -> Option<Sha> {
    let commit = format!("{revision}^{{commit}}");
    line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?.parse().ok()
}

/// Where HEAD left the history of `other`.
pub(crate) fn merge_base(other: &Sha) -> Option<Sha> {
    line(&["merge-base", other.as_str(), "HEAD"])?.parse().ok()
}

pub(crate) fn is_shallow() -> bool {
    line(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
}

/// Every path, from the root, that the commits since `base` change or that is not yet committed.
///
/// One diff of `base` against the working tree would miss a commit that only the working tree undoes.
/// Both commands are of the kind whose output no configuration reshapes.
pub(crate) fn changed_since(base: &Sha) -> Result<BTreeSet<String>, Problem> {
    // A rename is a deletion and an addition. A submodule changes only when its commit does.
    let plain = ["-z", "--no-renames", "--ignore-submodules=dirty"];
    let committed =
        output(&[&["diff-tree", "-r", "--name-only"], &plain[..], &[base.as_str(), "HEAD"]].concat())?;
    let pending = output(&[&["status", "--porcelain=v1", "--untracked-files=all"], &plain[..]].concat())?;
    // An entry is `XY PATH`, and an untracked repository has a `/` that its submodule would not.
    let pending =
        pending.split_terminator('\0').filter_map(|entry| Some(entry.get(3..)?.trim_end_matches('/')));
    Ok(committed.split_terminator('\0').chain(pending).map(str::to_owned).collect())
}
