//! What every part shares: a git checkout to work in, and running a command line as it is printed.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use forge_sim::github::{User, World};
use forge_sim::{Handler, Server};
use gtp_term::{Page, Tone, t};
use tempfile::{NamedTempFile, TempDir};

use crate::ours::Gtp;

/// A clone on `main` with one commit, whose `origin` is a bare repository beside it.
///
/// Commands see only the variables set here and the programs installed here, so they find no real token,
/// no proxy, no `gh` and none of the user's git configuration.
pub(super) struct Show {
    folder: TempDir,
    env: BTreeMap<&'static str, OsString>,
    /// Whose token the commands have, for the prompt.
    login: &'static str,
}

impl Show {
    pub(super) fn new() -> Result<Self> {
        let mut show = Self { folder: TempDir::new()?, env: BTreeMap::new(), login: "" };
        fs::create_dir(show.bin())?;
        show.set("PATH", show.bin());
        show.set("GTP_LANG", t!("en", "ja"));
        show.set("GIT_CONFIG_NOSYSTEM", "1");
        show.set("XDG_STATE_HOME", show.folder.path().join("state"));
        let search = env::var_os("PATH").unwrap_or_default();
        let git = env::split_paths(&search).map(|folder| folder.join("git")).find(|git| git.is_file());
        show.install("git", &git.context("git is not on the PATH; install it")?)?;

        fs::create_dir(show.path("."))?;
        fs::write(show.path("README.md"), "# App\n")?;
        for line in [
            "git init --initial-branch=main --bare ../origin.git",
            "git init --initial-branch=main",
            "git config user.name agent",
            "git config user.email agent@example.com",
            "git remote add origin ../origin.git",
            "git add README.md",
            "git commit --message 'Start the app'",
            "git push origin main",
        ] {
            show.quietly(line)?;
        }
        Ok(show)
    }

    /// Serves a simulated GitHub with an open Issue 1, and makes its repository `origin`. It knows the
    /// owner `maintainer`, who is signed in, and the collaborator `agent`.
    pub(super) fn github<H: Handler>(&mut self, wrap: impl FnOnce(World) -> H) -> Result<Server<H>> {
        let mut world = World::new("acme/app");
        world.attach_git(self.folder.path().join("github.git"))?;
        self.quietly("git remote set-url origin ../github.git")?;
        self.quietly("git push --force origin main")?;
        world.add_token("token-maintainer", &maintainer());
        world.add_token("token-agent", &User::new("agent", "COLLABORATOR"));
        world.open_issue("Add a login page");
        let server = Server::bind(wrap(world), 0)?;
        self.install("gtp", Gtp::build()?.path())?;
        self.set("GTP_API_URL", server.url());
        self.sign_in("maintainer");
        Ok(server)
    }

    pub(super) fn sign_in(&mut self, login: &'static str) {
        self.login = login;
        self.set("GITHUB_TOKEN", format!("token-{login}"));
    }

    /// Puts a program on the commands' `PATH`.
    pub(super) fn install(&self, name: &str, program: &Path) -> Result<()> {
        Ok(std::os::unix::fs::symlink(program, self.bin().join(name))?)
    }

    pub(super) fn set(&mut self, variable: &'static str, value: impl AsRef<OsStr>) {
        self.env.insert(variable, value.as_ref().to_owned());
    }

    /// A path as the commands see it: from the top of the checkout.
    pub(super) fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join("app").join(relative).components().collect()
    }

    fn bin(&self) -> PathBuf {
        self.folder.path().join("bin")
    }

    /// Opens a scene.
    pub(super) fn scene(&self, title: String) {
        print(Page::new().line("").item("## ", title).tone(Tone::Strong));
    }

    /// Tells of something that no command here did: a change made straight in the simulator.
    pub(super) fn simulated(&self, event: String) {
        print(Page::new().item(t!("[simulated] ", "[シミュレーション] "), event).tone(Tone::Caution));
    }

    /// Writes a file in the checkout, and says so.
    pub(super) fn edit(&self, relative: &str, text: &str) -> Result<()> {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().context("a file needs a name")?)?;
        fs::write(path, text)?;
        print(Page::new().item(t!("[edit] ", "[編集] "), relative).tone(Tone::Caution));
        Ok(())
    }

    /// Prints a command line, runs it and prints its output. It must succeed.
    pub(super) fn run(&self, line: &str) -> Result<()> {
        self.expect(0, line).map(drop)
    }

    /// As [`run`](Self::run), for a command that must exit with `code`. Returns its output.
    pub(super) fn expect(&self, code: i32, line: &str) -> Result<String> {
        print(Page::new().line(format!("{}$ {line}", self.login)).tone(Tone::Good));
        let (actual, output) = self.execute(line)?;
        let mut page = Page::new();
        for row in output.lines() {
            page.line(format!("  {row}").trim_end());
        }
        if actual != 0 {
            page.line(format!("  [exit {actual}]")).tone(Tone::Bad);
        }
        print(&page);
        ensure!(actual == code, "`{line}` exited with {actual}, not {code}");
        Ok(output)
    }

    /// Runs a command that is no part of the story, and returns its trimmed output. It must succeed.
    pub(super) fn quietly(&self, line: &str) -> Result<String> {
        let (code, output) = self.execute(line)?;
        ensure!(code == 0, "`{line}` exited with {code}: {output}");
        Ok(output.trim().to_owned())
    }

    fn execute(&self, line: &str) -> Result<(i32, String)> {
        let words = shlex::split(line).unwrap_or_default();
        let (program, args) = words.split_first().with_context(|| format!("`{line}` is not a command"))?;
        // One file for both streams keeps their lines in the order of a terminal.
        let output = NamedTempFile::new()?;
        let status = Command::new(self.bin().join(program))
            .args(args)
            .env_clear()
            .envs(&self.env)
            .current_dir(self.path("."))
            .stdin(Stdio::null())
            .stdout(output.as_file().try_clone()?)
            .stderr(output.as_file().try_clone()?)
            .status()
            .with_context(|| format!("cannot start {program}"))?;
        let code = status.code().with_context(|| format!("`{line}` ended with {status}"))?;
        Ok((code, fs::read_to_string(output.path())?))
    }
}

pub(super) fn maintainer() -> User {
    User::new("maintainer", "OWNER")
}

/// The checks go on even if nobody can see the story.
fn print(page: &Page) {
    let _ = page.print();
}
