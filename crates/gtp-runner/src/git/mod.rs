//! The tool's own git calls.
//!
//! An agent can write to its clone, `.git` included, and perhaps to the user's configuration. So these
//! calls run in a [`Mirror`] of their own, with settings that were read before any launch.

mod clone;
mod mirror;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) use clone::{Snapshot, TaskClone};
pub(crate) use mirror::{Mirror, Update};

/// No URL may start a remote helper such as `ext::`.
const PROTOCOLS: [&str; 5] = ["https", "http", "ssh", "git", "file"];
/// No prompt may wait for a person.
const UNATTENDED: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // These make ssh's questions fail, and leave the user's own ssh command as it is.
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("SSH_ASKPASS", "false"),
];
/// git sets these for a hook. If inherited, they would point every call at the hook's checkout.
const OF_THIS_CHECKOUT: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];
/// The settings that are taken from the checkout: who commits, how to reach the remote, and what to ignore.
const KEPT: [&str; 9] = [
    "user.",
    "author.",
    "committer.",
    "credential.",
    "http.",
    "ssh.",
    "core.sshcommand",
    "core.excludesfile",
    "core.longpaths",
];
/// The checkout's own settings go before these.
const DEFAULTS: [(&str, &str); 7] = [
    ("core.hookspath", "/dev/null"),
    ("user.name", "gtp"),
    ("user.email", "gtp@localhost"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("http.lowspeedlimit", "1"),
    ("http.lowspeedtime", "120"),
];

/// What git said when it failed, with no URL in it, since one may hold a password.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GitError(String);

/// A `git` that asks nobody anything, and that no inherited variable points at the current checkout.
pub fn unattended_git() -> Command {
    let mut git = Command::new("git");
    // The user's own list can only narrow ours.
    let own = std::env::var("GIT_ALLOW_PROTOCOL").ok();
    let is_allowed = |name: &&str| own.as_ref().is_none_or(|own| own.split(':').any(|it| it == *name));
    git.envs(UNATTENDED)
        .env("GIT_ALLOW_PROTOCOL", Vec::from_iter(PROTOCOLS.into_iter().filter(is_allowed)).join(":"));
    for name in OF_THIS_CHECKOUT {
        git.env_remove(name);
    }
    git
}

/// Runs a git command with this on its stdin, and gives its stdout.
pub fn git_output(git: &mut Command, input: &[u8]) -> Result<Vec<u8>, GitError> {
    let failed = |error: std::io::Error| GitError(format!("git: {error}"));
    let mut child =
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output().map_err(failed)
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let words = said.split_whitespace().map(|word| if word.contains("://") { "<URL>" } else { word });
    Err(GitError(Vec::from_iter(words.take(200)).join(" ")))
}

fn line(git: &mut Command) -> Result<String, GitError> {
    Ok(String::from_utf8_lossy(&git_output(git, b"")?).trim_end().to_owned())
}

/// The entries of an answer that was asked for with `-z`.
fn entries(git: &mut Command) -> Result<Vec<String>, GitError> {
    Ok(split(&git_output(git, b"")?))
}

fn split(answer: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(answer).split_terminator('\0').map(str::to_owned).collect()
}

/// What a run takes from the user's checkout, which it never changes. It holds credentials.
pub struct Checkout {
    /// A relative path in a URL or a setting starts here.
    root: PathBuf,
    settings: Vec<(String, String)>,
}

impl Checkout {
    /// The checkout of the current folder and its `origin`, or else the repository at `url`.
    pub fn here(url: Option<&str>) -> Result<Self, GitError> {
        let git = || Command::new("git");
        let root =
            line(git().args(["rev-parse", "--show-toplevel"])).map_or_else(|_| ".".into(), PathBuf::from);
        let mut settings = Vec::from(DEFAULTS.map(|(key, value)| (key.to_owned(), value.to_owned())));
        for entry in entries(git().args(["config", "--list", "-z"]))? {
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            // `get-url` has applied `insteadOf` already, and it must not be applied twice.
            if KEPT.iter().any(|start| key.starts_with(start)) || url.is_some() && key.starts_with("url.") {
                settings.push((key.to_owned(), value.to_owned()));
            }
        }
        match url {
            Some(url) => settings.push(("remote.forge.url".to_owned(), url.to_owned())),
            None => {
                for (key, flag) in [("remote.forge.url", "--no-push"), ("remote.forge.pushurl", "--push")] {
                    settings.push((key.to_owned(), line(git().args(["remote", "get-url", flag, "origin"]))?));
                }
            }
        }
        Ok(Self { root, settings })
    }

    fn setting(&self, key: &str) -> &str {
        self.settings.iter().rfind(|(known, _)| known == key).map_or("", |(_, value)| value)
    }

    /// A call in the repository `git_dir`, in which the remote `forge` is the checkout's `origin`.
    fn git(&self, git_dir: &Path, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut git = unattended_git();
        git.current_dir(&self.root).env("GIT_DIR", git_dir).args(args);
        git.env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env_remove("GIT_CONFIG_PARAMETERS");
        git.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (at, (key, value)) in self.settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{at}"), key).env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        git
    }
}
