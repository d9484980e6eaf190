//! `gtp loop` on one Issue: a dry run, a stop, a launch of a stand-in for an agent, and no second launch.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use forge_sim::github::World;
use forge_sim::{Handler, Request, Response};
use gtp_term::t;
use serde_json::json;

use super::{Args, Show};
use crate::ours::{Answer, Stage};
use crate::reference::Reference;
use crate::workspace;

const FOLDER: &str = "tmp/loop/issue-1";

pub(super) fn run(show: &mut Show, args: &Args) -> Result<()> {
    let wanted_pr = show.path("../wanted-pr");
    let server = show.github(|world| Forge { world, wanted_pr })?;
    show.install("stand-in", &workspace::script("stand-in.sh"))?;
    let resume = format!("gtp loop state={FOLDER}/loop-state.json");
    let launch = format!("{resume} runner=../bin/stand-in yes");

    show.scene(t!("The loop says what would run next", "ループが次に動くものを示す"));
    show.quietly(
        "gtp draft contract acme/app#1 --goal 'Add a login page' --scope login.rs \
         --artifact 'page=The page exists' --post",
    )?;
    show.simulated(t!("Issue 1 is opened, with a Contract.", "Contract のある Issue 1 が作られる。"));
    show.sign_in("agent");
    control(show, 0, "gtp loop issue=acme/app#1", "would_run", "dry_run")?;

    show.scene(t!("With no runner, `yes` launches nothing", "runner がなければ `yes` でも起動しない"));
    control(show, 1, &format!("{resume} yes"), "stopped", "runtime_unavailable")?;

    show.scene(t!(
        "A script stands in for the agent, and the loop reads where the task got to",
        "エージェントの代役のスクリプトが動き、ループがタスクの状態を読み直す"
    ));
    control(show, 0, &launch, "ran", "await_merge")?;

    show.scene(t!("The same command again launches nothing", "同じコマンドを繰り返しても起動しない"));
    control(show, 1, &launch, "stopped", "state_stale")?;
    if args.reference { ask_the_reference(show, server.with(|forge| forge.world.clone())) } else { Ok(()) }
}

/// The reference knows only GTP 1.0, and this task never leaves it.
fn ask_the_reference(show: &Show, mut world: World) -> Result<()> {
    show.scene(t!(
        "After the merge, the reference CLI reads the same Issue",
        "マージの後、リファレンス CLI で同じ Issue を読む"
    ));
    world.merge_pr(world.pulls[0].number);
    let (stage, url) = (Stage::new()?, world.issue_url(1));
    stage.server.with(|served| *served = world);
    let output = Reference::install()?.command(&stage).args(["status", &url]).output()?;
    let Answer { code, json } = Answer::new(output.status.code(), &String::from_utf8_lossy(&output.stdout));
    ensure!(
        code == Some(0) && json["state"] == "done",
        "the reference CLI ended with {}: {json:#}",
        output.status
    );
    show.simulated(t!(
        "A person merges the PR, and the reference CLI says `done`.",
        "人が PR をマージし、リファレンス CLI の結果は `done` になる。"
    ));
    Ok(())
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

/// A simulated GitHub that opens the PR which the stand-in asks for, since the stand-in has no `gh`.
struct Forge {
    world: World,
    /// A file that names the branch.
    wanted_pr: PathBuf,
}

impl Handler for Forge {
    fn handle(&mut self, request: &Request) -> Response {
        if let Ok(branch) = fs::read_to_string(&self.wanted_pr) {
            fs::remove_file(&self.wanted_pr).expect("the stand-in's file can be removed");
            self.world.open_pr(branch.trim(), &[]);
        }
        self.world.handle(request)
    }
}
