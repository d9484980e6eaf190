//! Runs the binary in an emptied environment, and finds the cases in `acceptance/`.

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::{env, fmt, fs, thread};

use forge_sim::cases::{self, Case};
use forge_sim::github::World;
use forge_sim::{Handler, Request, Response, Server};
use serde_json::Value;
use tempfile::TempDir;

/// The Issue of every story.
pub(crate) const ISSUE: &str = "https://github.com/acme/app/issues/1";

pub(crate) static STORIES: LazyLock<Vec<Case>> = LazyLock::new(|| load("stories.jsonl"));

type Refuser = fn(&Request) -> Response;

/// Where a run that was given no server is pointed, so that none can reach the real GitHub.
static NOWHERE: LazyLock<Server<Refuser>> =
    LazyLock::new(|| Server::start(|_| Response::new(404, "this test started no server")));

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn acceptance(name: &str) -> PathBuf {
    root().join("acceptance").join(name)
}

pub(crate) fn load(name: &str) -> Vec<Case> {
    cases::load(acceptance(name)).unwrap()
}

pub(crate) fn story(name: &str) -> &'static Case {
    STORIES.iter().find(|case| case.name == name).unwrap_or_else(|| panic!("no story is named {name:?}"))
}

pub(crate) fn world(name: &str) -> World {
    story(name).history().unwrap().1.clone()
}

/// One run of `gtp`. Its `PATH` is an empty folder, so it finds no `gh`.
pub(crate) struct Gtp {
    args: Vec<OsString>,
    env: Vec<(String, OsString)>,
    stdin: Vec<u8>,
    cwd: Option<PathBuf>,
}

pub(crate) fn gtp(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Gtp {
    Gtp { args: Vec::new(), env: Vec::new(), stdin: Vec::new(), cwd: None }.args(args)
}

impl Gtp {
    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().to_owned()));
        self
    }

    pub(crate) fn server(self, server: &Server<impl Handler>) -> Self {
        self.env("GTP_API_URL", server.url())
    }

    pub(crate) fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    /// Without this, it runs in an empty temporary folder.
    pub(crate) fn cwd(self, folder: impl Into<PathBuf>) -> Self {
        Self { cwd: Some(folder.into()), ..self }
    }

    /// Runs at the top of `checkout`, with git and nothing else on the `PATH`.
    pub(crate) fn checkout(self, checkout: &Checkout) -> Self {
        self.cwd(checkout.path()).env("PATH", checkout.bin()).env("GIT_CONFIG_NOSYSTEM", "1")
    }

    pub(crate) fn run(self) -> Run {
        let empty = TempDir::new().unwrap();
        // A file, since a pipe could fill up or break while the child is not reading.
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(&self.stdin).and_then(|()| stdin.rewind()).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_gtp"))
            .args(self.args)
            .env_clear()
            .env("PATH", empty.path())
            .env("GTP_API_URL", NOWHERE.url())
            .envs(self.env)
            .current_dir(self.cwd.as_deref().unwrap_or(empty.path()))
            .stdin(stdin)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("output in UTF-8");
        Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// A git repository on `main`, whose one commit holds `README.md` and is pushed to a bare `origin` beside it.
pub(crate) struct Checkout {
    folder: TempDir,
    path: PathBuf,
}

impl Checkout {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let checkout = Self { path: folder.path().join("app"), folder };
        let search = env::var_os("PATH").unwrap();
        let git = env::split_paths(&search).map(|folder| folder.join("git")).find(|git| git.is_file());
        fs::create_dir(checkout.bin()).unwrap();
        std::os::unix::fs::symlink(git.expect("git on the PATH"), checkout.bin().join("git")).unwrap();

        checkout.write("README.md", "# App\n");
        checkout.git(&["init", "--initial-branch=main", "--bare", "../origin.git"]);
        checkout.git(&["init", "--initial-branch=main"]);
        checkout.git(&["remote", "add", "origin", "../origin.git"]);
        checkout.commit();
        checkout.git(&["push", "origin", "main"]);
        checkout
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    fn bin(&self) -> PathBuf {
        self.folder.path().join("bin")
    }

    /// What git printed, trimmed. It must succeed.
    pub(crate) fn git(&self, args: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=agent", "-c", "user.email=agent@example.com"])
            .args(args)
            .env_clear()
            .env("PATH", self.bin())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(&self.path)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Writes a file, and the folders above it.
    pub(crate) fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    /// Commits every change.
    pub(crate) fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", "Change the app"]);
    }
}

/// Two runs, joined for a snapshot.
pub(crate) fn in_both_languages(command: impl Fn() -> Gtp) -> String {
    ["en", "ja"].map(|lang| command().env("GTP_LANG", lang).run().to_string()).join("\n\n")
}

/// What a run gave. `to_string` joins all of it for a snapshot.
pub(crate) struct Run {
    /// `None` if a signal ended it.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    /// The JSON, which begins at the first line that is exactly `{`.
    pub(crate) fn json(&self) -> Value {
        let start = self.stdout.find("\n{\n").unwrap_or(0);
        serde_json::from_str(&self.stdout[start..])
            .unwrap_or_else(|error| panic!("no JSON ({error}):\n{self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                write!(f, "--- {name}\n{text}{}", if text.ends_with('\n') { "" } else { "\n" })?;
            }
        }
        write!(f, "--- exit {}", self.status.map_or("by signal".into(), |code| code.to_string()))
    }
}

/// Checks every item and reports all the failures together. There are far more threads than cores,
/// since a run spends most of its time asleep between retries.
pub(crate) fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty(), "nothing to check");
    let (next, failures) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let failure = check(item).err();
                    failures.lock().unwrap().extend(failure);
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n\n{}",
        failures.len(),
        items.len(),
        failures.join("\n\n")
    );
}
