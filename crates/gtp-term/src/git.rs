//! Running git, and the questions that both commands ask of a checkout.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Problem, t};

/// The URL of the remote `origin`.
pub fn origin_url() -> Option<String> {
    line(&["remote", "get-url", "origin"])
}

/// The same as the user wrote it, before any `insteadOf` rewrites it.
pub fn configured_origin_url() -> Option<String> {
    Some(line(&["config", "--get-all", "remote.origin.url"])?.lines().next()?.to_owned())
}

/// The top folder of the checkout.
pub fn root() -> Option<PathBuf> {
    line(&["rev-parse", "--show-toplevel"]).map(PathBuf::from)
}

/// Whether git tracks the file that `path` leads to. In a checkout that git cannot read, it may well.
pub fn may_track(path: &Path) -> bool {
    let Ok(file) = dunce::canonicalize(path) else { return false };
    // Git starts at the top, because a folder that came with the clone could pose as a bare repository.
    let Some(top) = file.ancestors().find(|folder| folder.join(".git").exists()) else { return false };
    // Where names ignore letter case, the name on disk need not be the one that git has.
    let mut pattern = OsString::from(":(icase,literal)");
    pattern.push(file.strip_prefix(top).unwrap_or(&file));
    let args = [
        OsStr::new("-C"),
        top.as_os_str(),
        OsStr::new("--no-literal-pathspecs"),
        OsStr::new("ls-files"),
        OsStr::new("--"),
        &pattern,
    ];
    !output(&args).is_ok_and(|listed| listed.is_empty())
}

/// The one line that git answers, if it succeeds.
pub fn line(args: &[&str]) -> Option<String> {
    Some(output(args).ok()?.trim_end_matches('\n').to_owned())
}

/// All that git answers, or its reason for failing.
pub fn output(args: &[impl AsRef<OsStr>]) -> Result<String, Problem> {
    // Without the option, `status` takes the index's lock and can make the user's own git fail.
    let output = Command::new("git").arg("--no-optional-locks").args(args).stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        Problem::new(t!("git could not be started: {error}", "git を起動できません: {error}")).hint(t!(
            "Install git, and put it on the PATH.",
            "git をインストールし、PATH に追加してください。"
        ))
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let reason = stderr.lines().next().unwrap_or_default();
    Err(Problem::new(t!(
        "git cannot read a checkout here: {reason}",
        "git がここのチェックアウトを読めません: {reason}"
    ))
    .hint(t!(
        "Run this in a clone of the repository, where `git status` works.",
        "`git status` が動く、リポジトリのクローン内で実行してください。"
    )))
}
