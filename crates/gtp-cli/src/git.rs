//! Questions to the local git checkout. No text from a user or a forge is ever an option here.

use std::process::{Command, Stdio};

/// The URL of the remote `origin`.
pub(crate) fn origin_url() -> Option<String> {
    line(&["remote", "get-url", "origin"])
}

fn line(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
