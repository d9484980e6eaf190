//! A project with a real repository, a checkout of it, and an agent.

use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use forge_sim::gitlab::World;
use serde_json::Value;
use tempfile::TempDir;
use test_kit::{Run, ScriptedAgent};

use crate::support::{Checkout, Gl, OPEN, Story, Team};

/// What an agent does unless its script has ended before: it approves, or adds a line to the issue's own file,
/// which is all that it puts in a scope.
const USUAL: &str = r#"
if [ $JOB = contract ]; then
    result '{"outcome":"finished","contract":{"goal":"Greet","scope":["'$N'.txt"],"done_conditions":{"a":{"text":"It greets"}}}}'
fi
if [ $JOB = review ]; then say approve "It is sound."; fi
echo work >> "$N.txt"; say finished "Added the page.""#;

pub(super) const REVIEWER: &str = "--role reviewer";

pub(super) struct Site {
    team: Team,
    pub(super) agent: ScriptedAgent,
    pub(super) checkout: Checkout,
    folder: TempDir,
}

impl Deref for Site {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.team
    }
}

impl Site {
    /// With this many open tasks of alice's.
    pub(super) fn new(tasks: u64, script: &str) -> Self {
        let (mut world, folder, checkout) =
            (World::new("acme/app"), TempDir::new().unwrap(), Checkout::new());
        world.attach_git(folder.path().join("origin.git")).unwrap();
        checkout.git(&["remote", "set-url", "origin", world.git_path().unwrap().to_str().unwrap()]);
        for _ in 0..tasks {
            world.task("", OPEN);
        }
        Self {
            team: Team::of(world),
            agent: ScriptedAgent::new(&format!("{script}{USUAL}")),
            checkout,
            folder,
        }
    }

    /// With #1 handed in by bob's run, which was launch 1.
    pub(super) fn handed_in(script: &str) -> Self {
        let site = Self::new(1, script);
        assert_eq!(site.pass("bob", "", 0), "#1 finished; #1 awaiting_review");
        site
    }

    /// #1 is one sentence of alice's, with the label that the settings take in.
    pub(super) fn with_backlog(settings: &str, script: &str) -> Self {
        let site = Self::new(0, script);
        site.with(|world| {
            world.commit("main", &[(".agents/run.toml", Some(&format!("intake = \"agent\"\n{settings}")))]);
            world.open_issue("alice", "Greet", "Say hello.", &["Agent"])
        });
        site
    }

    pub(super) fn state_home(&self, machine: &str) -> PathBuf {
        self.folder.path().join(machine.replace('/', "-"))
    }

    /// `who` is `USER`, `USER/NODE` or `USER/NODE@MACHINE`.
    pub(super) fn command(&self, who: &str, options: &str) -> Gl {
        let node = who.split('@').next().unwrap();
        let gl = self.gl(node, &format!("run {options}")).checkout(&self.checkout);
        gl.env("XDG_STATE_HOME", self.state_home(who)).args(["--runner"]).args(self.agent.arguments())
    }

    pub(super) fn launcher(&self, who: &str, options: &str) -> Gl {
        self.command(who, &format!("--yes --json {options}"))
    }

    /// One pass, as [`gist`] gives it.
    #[track_caller]
    pub(super) fn pass(&self, who: &str, options: &str, exit: i32) -> String {
        gist(&self.launcher(who, options).run(), exit)
    }

    /// One pass, with `meanwhile` at the agent's `pause`.
    #[track_caller]
    pub(super) fn pass_around(
        &self,
        who: &str,
        options: &str,
        exit: i32,
        meanwhile: impl FnOnce(),
    ) -> String {
        let running = self.launcher(who, options).spawn();
        self.agent.at_pause(meanwhile);
        gist(&running.wait(), exit)
    }

    pub(super) fn launches(&self) -> usize {
        self.agent.briefs().len()
    }

    /// The feedback of one kind in the newest brief.
    pub(super) fn told(&self, kind: &str) -> Vec<Value> {
        let brief = self.agent.briefs().pop().unwrap();
        brief["feedback"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).cloned().collect()
    }

    /// What git prints in the project's repository.
    pub(super) fn git(&self, args: &[&str]) -> String {
        let repository = self.folder.path().join("origin.git");
        self.checkout.git(&[&["--git-dir", repository.to_str().unwrap()], args].concat())
    }

    pub(super) fn branch(&self, issue: u64) -> String {
        self.with(|world| world.mr(world.mr_of(issue).unwrap()).source_branch.clone())
    }

    /// The paths that the issue's branch changes.
    pub(super) fn pushed(&self, issue: u64) -> String {
        self.git(&["diff", "--name-only", &format!("main...{}", self.branch(issue))])
    }

    /// The files with a token among all that the agent was given or has copied to its folder.
    pub(super) fn tokens_seen(&self) -> String {
        let found = Command::new("grep").args(["-rl", "token-"]).arg(self.agent.folder()).output().unwrap();
        String::from_utf8([found.stdout, found.stderr].concat()).unwrap()
    }

    pub(super) fn notes_with(&self, issue: u64, text: &str) -> usize {
        self.with(|world| world.notes_with(issue, text))
    }
}

/// The outcome of each launch, and then why each task waits: `#1 finished; #1 awaiting_review, #2 locked`.
#[track_caller]
pub(super) fn gist(run: &Run, exit: i32) -> String {
    assert_eq!(run.status, Some(exit), "{run}");
    let json = run.json();
    let list = |rows: &str, key: &str| {
        let row = |row: &Value| {
            let number = row["url"].as_str().unwrap().rsplit('/').next().unwrap();
            format!("#{number} {}", row[key].as_str().unwrap())
        };
        Vec::from_iter(json[rows].as_array().unwrap().iter().map(row)).join(", ")
    };
    format!("{}; {}", list("tasks", "outcome"), list("waiting", "reason"))
}
