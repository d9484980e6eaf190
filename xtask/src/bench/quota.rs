//! What counts against GitHub's hourly limit among 2,000 open Issues with a comment each, 100 of them tasks.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use forge_sim::github::World;
use serde_json::json;
use tempfile::TempDir;

use super::Bench;
use super::tasks::{self, Progress};
use crate::ours::Gtp;
use crate::workspace;

const ISSUES: usize = 2000;
const TASKS: usize = 100;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let (gtp, home, world) = (Gtp::build()?, TempDir::new()?, repository());
    // The oldest PR is the dearest for the gate, since every Issue has changed since it was opened.
    let (issue, pull) = (world.issue_url(1), world.html_url(format!("pull/{}", world.pulls[0].number)));
    bench.stage.server.with(|served| *served = world);
    for args in [&["init", "--quiet"][..], &["remote", "add", "origin", "https://github.com/acme/app.git"]] {
        workspace::run(Command::new("git").current_dir(home.path()).args(args))?;
    }

    let (gate, list) = (json!({"reason": "await_merge"}), json!({"unmanaged": ISSUES - TASKS}));
    let rows = [
        ("quota, gate", &["gate", &pull][..], &gate, false, 100.0),
        ("quota, first list", &["list"], &list, false, 1100.0),
        ("quota, list again", &["list"], &list, true, 10.0),
        ("quota, status again", &["status", &issue], &json!({"state": "in_progress"}), true, 10.0),
        ("quota, run again", &["run"], &json!({}), true, 10.0),
    ];
    let cache = home.path().join("cache");
    for (scenario, args, expected, is_cached, most) in rows {
        bench.scenario = scenario;
        let mut command = gtp.command(&bench.stage);
        command.args(args).arg("--json").current_dir(home.path());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("GITHUB_TOKEN", "token-worker").env("GTP_CACHE", &cache);
        // Otherwise the untimed run that comes first has filled the cache.
        let prepare = || {
            if !is_cached {
                let _ = fs::remove_dir_all(&cache);
            }
        };
        let figures = bench.measure_after(prepare, "gtp", &bench.stage.server, &mut command, 1, expected)?;
        ensure!(figures.log.request_count() > 0, "{scenario}: gtp read nothing");
        let counted = figures.log.exchanges.iter().filter(|exchange| exchange.status != Some(304)).count();
        bench.at_most("requests that count", counted as f64, most);
    }
    Ok(())
}

fn repository() -> World {
    let stages =
        [Progress::Claimed, Progress::Agreed, Progress::Started, Progress::Proposed, Progress::Merged];
    let (mut world, mut stages) = (World::new("acme/app"), stages.into_iter().cycle());
    for place in 0..ISSUES {
        let issue = world.open_issue("Add a login page");
        world.post_comment(issue, "This would help us too.");
        if place % (ISSUES / TASKS) == 0
            && let Some(progress) = stages.next()
        {
            tasks::advance(&mut world, issue, progress);
        }
    }
    world
}
