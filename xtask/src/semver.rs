//! `cargo xtask semver`: programs written against the released libraries must still compile.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, cargo, root};

/// The commit of release 0.1.0.
const RELEASED: &str = "99d4c3116fb6d31424f2e27242a7dfaf328e9cbc";
/// The libraries that it had. A newer crate has nothing to be compared with.
const LIBRARIES: [&str; 5] = ["gtp-core", "gtp-github", "gtp-gitlab", "gtp-http", "gtp-term"];

pub(crate) fn run() -> Result<()> {
    ensure!(
        succeeds(Command::new("git").current_dir(root()).args(["cat-file", "-e", RELEASED]))?,
        "the released commit {RELEASED} is not in this clone.\n\
         Fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` in a CI checkout."
    );
    ensure!(
        succeeds(cargo().args(["semver-checks", "--version"]))?,
        "cargo-semver-checks is not installed. .ci/run has the command that installs it."
    );
    let mut check = cargo();
    check.args(["semver-checks", "--all-features", "--baseline-rev", RELEASED]);
    // Left to the version numbers, a step from 0.1 to 0.2 would excuse any break.
    check.args(["--release-type", "minor"]);
    check.args(LIBRARIES.iter().flat_map(|name| ["--package", name]));
    // Otherwise each side of each comparison compiles its dependencies anew, the TLS library among them.
    check.env("CARGO_BUILD_BUILD_DIR", workspace::scratch("semver")?);
    workspace::run(&mut check)
        .context("the libraries break the released API, or could not be compared with it")
}

fn succeeds(command: &mut Command) -> Result<bool> {
    let output = command.output();
    let program = command.get_program().display();
    Ok(output.with_context(|| format!("cannot start {program}; is it installed?"))?.status.success())
}
