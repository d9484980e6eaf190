//! Questions to the local git checkout. No text from a user or a forge is ever an option here.

use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The URL of the remote `origin`.
pub(crate) fn origin_url() -> Option<String> {
    line(&["remote", "get-url", "origin"])
}

/// The top folder of the checkout.
pub(crate) fn root() -> Option<PathBuf> {
    line(&["rev-parse", "--show-toplevel"]).map(PathBuf::from)
}

/// The checked-out branch. `None` when HEAD is detached.
pub(crate) fn current_branch() -> Option<String> {
    // `--short` would answer `heads/NAME` if a tag had the same name.
    line(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/").map(str::to_owned)
}

/// The SHA of HEAD. `None` before the first commit.
pub(crate) fn head() -> Option<String> {
    line(&["rev-parse", "--verify", "--quiet", "HEAD"])
}

fn line(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}
