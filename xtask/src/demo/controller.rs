//! `gtp loop` on one Issue: a dry run, a stop, a launch of a stand-in for an agent, and no second launch.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use forge_sim::github::World;
use forge_sim::{Handler, Request, Response, Server};
use gtp_term::t;
use serde_json::json;

use super::{Args, Show};
use crate::ours::Gtp;
use crate::workspace;

const FOLDER: &str = "tmp/loop/issue-1";

pub(super) fn run(show: &mut Show, _: &Args) -> Result<()> {
    let server = Server::bind(Forge { world: World::new("acme/app"), folder: show.path("..") }, 0)?;
    show.install("gtp", Gtp::build()?.path())?;
    show.install("stand-in", &workspace::script("stand-in.sh"))?;
    show.set("GTP_API_URL", server.url());
    let resume = format!("gtp loop state={FOLDER}/loop-state.json");
    let launch = format!("{resume} runner=../bin/stand-in yes");

    show.scene(t!("The loop says what would run next", "ループが次に動くものを示す"));
    show.quietly(
        "gtp draft contract --goal 'Add a login page' --scope login.rs \
         --artifact 'page=The page exists' -o ../contract.md",
    )?;
    let contract = fs::read_to_string(show.path("../contract.md"))?;
    show.simulated(t!("Issue 1 is opened, with a Contract.", "Contract のある Issue 1 が作られる。"));
    server.with(|forge| {
        let issue = forge.world.open_issue("Add a login page");
        forge.world.post_comment(issue, contract);
    });
    control(show, 0, "gtp loop issue=acme/app#1", "would_run", "dry_run")?;

    show.scene(t!("With no runner, `yes` launches nothing", "runner がなければ `yes` でも起動しない"));
    control(show, 1, &format!("{resume} yes"), "stopped", "runtime_unavailable")?;

    show.scene(t!(
        "A script stands in for the agent, and the loop reads where the task got to",
        "エージェントの代役のスクリプトが動き、ループがタスクの状態を読み直す"
    ));
    control(show, 0, &launch, "ran", "await_merge")?;

    show.scene(t!("The same command again launches nothing", "同じコマンドを繰り返しても起動しない"));
    control(show, 1, &launch, "stopped", "state_stale")
}

/// Runs the controller, which must mention `word` and leave this outcome in its result.
fn control(show: &Show, code: i32, line: &str, outcome: &str, word: &str) -> Result<()> {
    let output = show.expect(code, line)?;
    ensure!(output.contains(word), "`{line}` did not mention `{word}`");
    ensure!(output.contains("stand-in: ") == (outcome == "ran"), "`{line}`: the launch belies `{outcome}`");
    let result = fs::read(show.path(&format!("{FOLDER}/controller-result.json")))?;
    let expected = json!({"workflows": [{"outcome": outcome}]});
    let wrong = forge_sim::cases::differences(&expected, &serde_json::from_slice(&result)?);
    ensure!(wrong.is_empty(), "`{line}`: {}", wrong.join("; "));
    Ok(())
}

/// A simulated GitHub that carries out the steps in the stand-in's outbox before it answers.
struct Forge {
    world: World,
    folder: PathBuf,
}

impl Forge {
    fn catch_up(&mut self) -> Result<()> {
        let outbox = self.folder.join("outbox");
        if !outbox.exists() {
            return Ok(());
        }
        for step in fs::read_to_string(&outbox)?.lines() {
            match Vec::from_iter(step.split(' '))[..] {
                ["push", branch, sha, ref files @ ..] => {
                    self.world.push(branch, sha);
                    files.iter().for_each(|file| self.world.add_file(sha, file));
                }
                ["pr", branch, ref files @ ..] => _ = self.world.open_pr(branch, files),
                ["comment", issue, file] => {
                    self.world.post_comment(issue.parse()?, fs::read_to_string(self.folder.join(file))?);
                }
                _ => anyhow::bail!("`{step}` is not a step"),
            }
        }
        Ok(fs::remove_file(outbox)?)
    }
}

impl Handler for Forge {
    fn handle(&mut self, request: &Request) -> Response {
        self.catch_up().expect("the stand-in's steps can be carried out");
        self.world.handle(request)
    }
}
