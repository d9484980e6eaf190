//! Questions to the local git checkout. No text from a user or a forge is ever an option here.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use gtp_core::task::Sha;
use gtp_term::Problem;
use gtp_term::git::{line, output};
pub(crate) use gtp_term::git::{origin_url, root};

/// The checked-out branch. `None` when HEAD is detached.
pub(crate) fn current_branch() -> Option<String> {
    // `--short` would answer `heads/NAME` if a tag had the same name.
    line(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/").map(str::to_owned)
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

/// Whether `branch` has a commit here that `pushed`, its head on GitHub, lacks.
pub(crate) fn has_unpushed(branch: &str, pushed: &Sha) -> bool {
    let Some(local) = commit(&format!("refs/heads/{branch}")) else { return false };
    // A clone that has not fetched that head still knows what it last saw of the branch.
    let known = commit(pushed.as_str()).or_else(|| commit(&format!("refs/remotes/origin/{branch}")));
    known
        .is_none_or(|known| output(&["merge-base", "--is-ancestor", local.as_str(), known.as_str()]).is_err())
}

/// Whether HEAD has a commit that `pushed` lacks, as far as this clone can tell.
pub(crate) fn is_past(pushed: &Sha) -> bool {
    output(&["merge-base", "--is-ancestor", "HEAD", pushed.as_str()]).is_err()
}

/// Whether the file is in the checkout, and neither tracked nor ignored.
pub(crate) fn is_untracked(file: &Path) -> bool {
    let ask = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--"].map(OsStr::new);
    output(&[&ask[..], &[file.as_os_str()]].concat()).is_ok_and(|listed| !listed.is_empty())
}

/// A rename is a deletion and an addition. A submodule changes only when its commit does.
const PLAIN: [&str; 3] = ["-z", "--no-renames", "--ignore-submodules=dirty"];

/// Every path, from the root, that the commits since `base` change or that is not yet committed.
///
/// One diff of `base` against the working tree would miss a commit that only the working tree undoes.
/// Both commands are of the kind whose output no configuration reshapes.
pub(crate) fn changed_since(base: &Sha) -> Result<BTreeSet<String>, Problem> {
    let committed =
        output(&[&["diff-tree", "-r", "--name-only"], &PLAIN[..], &[base.as_str(), "HEAD"]].concat())?;
    Ok(committed.split_terminator('\0').map(str::to_owned).chain(uncommitted()?).collect())
}

/// Every path, from the root, that is staged, changed or untracked.
pub(crate) fn uncommitted() -> Result<Vec<String>, Problem> {
    let status = output(&[&["status", "--porcelain=v1", "--untracked-files=all"], &PLAIN[..]].concat())?;
    // An entry is `XY PATH`, and an untracked repository has a `/` that its submodule would not.
    let paths = status.split_terminator('\0').filter_map(|entry| Some(entry.get(3..)?.trim_end_matches('/')));
    Ok(paths.map(str::to_owned).collect())
}
