//! A simulated GitHub with a real repository, and the machines that run on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use forge_sim::Server;
use forge_sim::github::{User, World};
use serde_json::Value;
use tempfile::TempDir;
use test_kit::ScriptedAgent;

use crate::support::{Checkout, Gtp, Run, gtp};

pub(super) const TOKEN: &str = "ghp_of_the_worker";
pub(super) const BRANCH: &str = "gtp/issue-1";
/// The number of Issue 1's PR, where there is no other Issue.
pub(super) const PULL: u64 = 2;
/// Adds a line to a file of the task's own.
pub(super) const EDIT: &str = "mkdir -p src; echo $LAUNCH >> src/$N.txt";

pub(super) const REMOTE: &str = "https://github.com/acme/app.git";
const CONTRACT: &str = r#"{"outcome":"finished","contract":{"goal":"Greet","scope":["src/"],
    "done_conditions":{"tested":{"text":"The tests pass","evidence_kind":"check","evidence_name":"tests"}}}}"#;

/// It defines each task with the scope `src/` and the check `tests`, and runs `work` for any other job.
pub(super) fn agent(work: &str) -> ScriptedAgent {
    agent_with("", work)
}

/// As [`agent`], and it begins every job with `first`.
pub(super) fn agent_with(first: &str, work: &str) -> ScriptedAgent {
    ScriptedAgent::new(&format!("{first}\nif [ $JOB = contract ]; then result '{CONTRACT}'; fi\n{work}"))
}

pub(super) fn owner() -> User {
    User::default()
}

pub(super) struct Site {
    pub(super) server: Server<World>,
    pub(super) machine: Machine,
    bare: TempDir,
}

pub(super) struct Machine {
    pub(super) checkout: Checkout,
    pub(super) state: TempDir,
}

impl Machine {
    fn new(bare: &Path) -> Self {
        let checkout = Checkout::new();
        checkout.git(&["remote", "set-url", "origin", REMOTE]);
        checkout.git(&["config", &format!("url.{}.insteadOf", bare.display()), REMOTE]);
        Self { checkout, state: TempDir::new().unwrap() }
    }
}

impl Site {
    /// It has this many plain Issues with the label `agent`, and CI that passes at once.
    pub(super) fn new(issues: u64) -> Self {
        let (mut world, bare) = (World::new("acme/app"), TempDir::new().unwrap());
        world.attach_git(bare.path()).unwrap();
        world.add_token(TOKEN, &User::new("worker", "COLLABORATOR"));
        world.play_ci(Some("success"));
        for number in 1..=issues {
            world.open_issue_as(&owner(), &format!("Greeting {number}"), "Say hello.", &["Agent"]);
        }
        Self { server: Server::start(world), machine: Machine::new(bare.path()), bare }
    }

    /// One Issue with its Contract and its Start.
    pub(super) fn with_contract() -> Self {
        let site = Self::new(1);
        let run = site.command(&agent("")).args(["--max-launches", "1"]).run();
        assert_eq!(gist(&run), "contract finished -> not_reached");
        site
    }

    /// One Issue, whose PR waits for its merge.
    pub(super) fn with_pull() -> Self {
        let site = Self::new(1);
        assert_eq!(site.pass(&agent(EDIT)), "contract finished, work finished -> merge");
        site
    }

    /// One Issue, whose PR conflicts in `src/1.txt`.
    pub(super) fn with_conflict() -> Self {
        let site = Self::with_pull();
        site.with(|world| world.commit("main", &[("src/1.txt", Some("theirs\n"))]));
        site
    }

    /// Pushes what this script stages in a clone.
    pub(super) fn edit_main(&self, script: &str) {
        let (folder, bare) = (TempDir::new().unwrap(), self.bare().display());
        test_kit::sh(
            folder.path(),
            &format!("git clone -b main '{bare}' .; {script}; git commit -m Edit; git push"),
        );
    }

    /// Gives the forge's repository a hook.
    pub(super) fn hook(&self, name: &str, script: &str) -> PathBuf {
        let path = self.bare().join("hooks").join(name);
        test_kit::write_program(&path, &format!("#!/bin/sh\n{script}\n"));
        path
    }

    /// How Issue 1's branch differs from `main`.
    pub(super) fn changed(&self) -> String {
        self.changed_on(BRANCH)
    }

    pub(super) fn changed_on(&self, branch: &str) -> String {
        self.git(&["diff", "--name-status", "main", branch])
    }

    pub(super) fn other_machine(&self) -> Machine {
        Machine::new(self.bare.path())
    }

    pub(super) fn on(&self, machine: &Machine, args: &[&str]) -> Gtp {
        let command = gtp(["run"]).args(args).server(&self.server).checkout(&machine.checkout);
        command.env("GTP_LANG", "en").env("GITHUB_TOKEN", TOKEN).env("XDG_STATE_HOME", machine.state.path())
    }

    pub(super) fn launching_on(&self, machine: &Machine, agent: &ScriptedAgent) -> Gtp {
        self.on(machine, &["--label", "agent", "--yes", "--runner"]).args(agent.arguments())
    }

    /// A real pass that answers in JSON.
    pub(super) fn command(&self, agent: &ScriptedAgent) -> Gtp {
        self.launching_on(&self.machine, agent).args(["--json"])
    }

    pub(super) fn pass(&self, agent: &ScriptedAgent) -> String {
        gist(&self.command(agent).run())
    }

    /// A pass in which `change` is made while the agent pauses.
    pub(super) fn pass_while<T>(&self, agent: &ScriptedAgent, change: impl FnOnce(&mut World) -> T) -> Run {
        let running = self.command(agent).spawn();
        agent.at_pause(|| self.with(change));
        running.wait()
    }

    pub(super) fn with<T>(&self, visit: impl FnOnce(&mut World) -> T) -> T {
        self.server.with(|world| {
            world.refresh();
            visit(world)
        })
    }

    pub(super) fn bare(&self) -> &Path {
        self.bare.path()
    }

    /// What git says in the forge's repository.
    pub(super) fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=owner", "-c", "user.email=owner@example.com", "-c", "core.quotepath=off"]);
        let output =
            git.args(args).env("GIT_DIR", self.bare()).env("GIT_CONFIG_GLOBAL", "/dev/null").output();
        let output = output.unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub(super) fn head(&self) -> String {
        self.git(&["rev-parse", BRANCH])
    }

    /// How many commits Issue 1's branch has that `main` lacks.
    pub(super) fn commits(&self) -> usize {
        self.git(&["rev-list", &format!("main..{BRANCH}")]).lines().count()
    }

    pub(super) fn locks(&self) -> String {
        self.git(&["for-each-ref", "--format=%(refname)", "refs/gtp"])
    }

    /// Lets the time of each lock run out.
    pub(super) fn expire_locks(&self) {
        let expired = self.git(&["commit-tree", "main^{tree}", "-m", "Held by gtp run\n\nuntil: 1"]);
        for lock in self.locks().lines() {
            self.git(&["update-ref", lock, &expired]);
        }
    }

    pub(super) fn bodies(&self, number: u64) -> Vec<String> {
        self.with(|world| world.comments(number).iter().map(|it| it.body.clone()).collect())
    }

    pub(super) fn last_comment(&self, number: u64) -> String {
        self.bodies(number).pop().unwrap()
    }

    /// Each comment as one word: a Record's type, the tool's marker, or `said`.
    pub(super) fn thread(&self, number: u64) -> String {
        let word = |body: &String| {
            let mut lines = body.lines();
            match lines.next().and_then(|line| line.strip_prefix("<!-- gtp-")?.split([':', ' ']).nth(1)) {
                Some("v1") => lines.next().unwrap().split(':').next().unwrap().to_owned(),
                mark => mark.unwrap_or("said").to_owned(),
            }
        };
        Vec::from_iter(self.bodies(number).iter().map(word)).join(" ")
    }
}

/// A pass in one line: its launches, what each task waits for, and then any errors and exit code.
pub(super) fn gist(run: &Run) -> String {
    let json = run.json();
    let list = |key: &str, fields: &[&str]| {
        let entry = |it: &Value| Vec::from_iter(fields.iter().map(|key| it[key].as_str().unwrap())).join(" ");
        Vec::from_iter(json[key].as_array().unwrap().iter().map(entry)).join(", ")
    };
    let (launches, waits) = (list("tasks", &["job", "outcome"]), list("waiting", &["reason"]));
    let exit = run.status.filter(|code| *code != 0).map(|code| format!("(exit {code})")).unwrap_or_default();
    let parts = [launches, "->".into(), waits, list("errors", &["message"]), exit];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ")
}

/// The text of the one feedback of this kind in the agent's last brief.
#[track_caller]
pub(super) fn told(agent: &ScriptedAgent, kind: &str) -> String {
    let all = feedback(agent, kind);
    assert_eq!(all.len(), 1, "{all:?}");
    all[0]["text"].as_str().unwrap().to_owned()
}

/// Fails if a file below the folder holds the text.
#[track_caller]
pub(super) fn assert_nowhere(text: &str, folder: &Path) {
    let all = files(folder);
    assert!(!all.is_empty());
    for (path, bytes) in all {
        assert!(!String::from_utf8_lossy(&bytes).contains(text), "{} holds {text}", path.display());
    }
}

/// The feedback of this kind in the agent's last brief.
pub(super) fn feedback(agent: &ScriptedAgent, kind: &str) -> Vec<Value> {
    let brief = agent.briefs().pop().unwrap();
    brief["feedback"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).cloned().collect()
}

/// The diff that the last job of a pass has saved.
pub(super) fn kept(run: &Run) -> String {
    let json = run.json();
    fs::read_to_string(
        json["tasks"].as_array().unwrap().last().unwrap()["kept"].as_str().expect("a kept diff"),
    )
    .unwrap()
}

/// Every file below a folder, with its bytes.
pub(super) fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    let of = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => vec![(path.clone(), fs::read(path).unwrap())],
    };
    paths.into_iter().flat_map(of).collect()
}
