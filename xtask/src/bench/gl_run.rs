//! The [passes](super::passes) of `gl run` as a worker, and what a reviewer's pass costs.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use forge_sim::gitlab::World;
use forge_sim::{Handler, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Bench;
use super::measure::LATENCY;
use super::passes::{self, Site as _};
use crate::ours::Gl;

const APPROVER: &str = r#"#!/bin/sh
echo '{"outcome":"approve","text":"It is sound."}' > "$(sed 's/.*"result_file":"\([^"]*\)".*/\1/')"
"#;

/// Alice files the issues and reviews, and bob works.
struct Site {
    gl: Gl,
    server: Server<World>,
    folder: TempDir,
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let site = Site { gl: Gl::build()?, server: Server::bind(World::default(), 0)?, folder: TempDir::new()? };
    site.server.set_latency(LATENCY);
    passes::run(bench, &site)?;

    let (server, agent) = (&site.server, site.folder.path().join("approver"));
    fs::write(&agent, APPROVER)?;
    fs::set_permissions(&agent, fs::Permissions::from_mode(0o755))?;
    let reviewer = |args: &[&str]| {
        let mut command = site.command_of("alice");
        command.args(["run", "--role", "reviewer", "--yes", "--json", "--runner"]).arg(&agent).args(args);
        command
    };
    let handed_in = server.with(|world| world.clone());
    let restore = || server.with(|world| world.clone_from(&handed_in));
    bench.scenario = "gl run, one review";
    let approved = json!({"tasks": [{"outcome": "approve"}], "errors": []});
    let review = bench.measure_after(restore, "gl", server, &mut reviewer(&["1"]), 5, &approved)?;
    bench.at_most("ms", review.median.as_secs_f64() * 1e3, 3000.0);

    // The first, untimed pass approves the rest.
    let idle = |bench: &mut Bench, rows: [&'static str; 2], tasks| -> Result<_> {
        let waiting = vec![json!({"reason": "awaiting_merge"}); tasks];
        bench.scenario = rows[1];
        let pass =
            bench.measure("gl", server, &mut reviewer(&[]), 3, &json!({"tasks": [], "waiting": waiting}))?;
        bench.scenario = rows[0];
        let mut board = site.command_of("alice");
        let board =
            bench.measure("gl", server, board.args(Site::OVERVIEW), 3, &json!({"issues": waiting}))?;
        bench.scenario = rows[1];
        Ok((pass.log.request_count() as f64, board.log.request_count() as f64))
    };
    let (pass, board) =
        idle(bench, ["board, all approved", "gl run, idle reviewer"], handed_in.issues.len())?;
    bench.at_most("requests", pass, board);
    site.restock(0);
    let (pass, board) = idle(bench, ["board, no issues", "gl run, nothing to sweep"], 0)?;
    bench.ideally_at_most("requests", pass, board);
    Ok(())
}

impl Site {
    fn command_of(&self, user: &str) -> Command {
        let mut command = self.gl.command(&self.server, user);
        command.env("PATH", env::var_os("PATH").unwrap_or_default());
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GITLAB_NODE_ID", user);
        command
    }
}

impl passes::Site for Site {
    const CLI: &str = "gl";
    const ROWS: [&str; 6] = [
        "gl run, one task",
        "gl run, 1 GB printed",
        "gl run, 1 job",
        "gl run, 4 jobs",
        "gl run, idle",
        "gl run, beside board",
    ];
    const OVERVIEW: &[&str] = &["board", "--json"];
    const OTHER_JOBS: &str = "";

    fn server(&self) -> &Server<impl Handler> {
        &self.server
    }

    fn restock(&self, tasks: usize) {
        let (mut world, bare) = (World::new("acme/app"), self.folder.path().join("gitlab.git"));
        let _ = fs::remove_dir_all(&bare);
        world.attach_git(&bare).expect("a temporary folder can be written");
        world.project.http_url_to_repo = Some(format!("file://{}", bare.display()));
        for _ in 0..tasks {
            world.open_issue(
                "alice",
                "Add a login page",
                "People must sign in.",
                &["status:open", "assignee:any"],
            );
        }
        self.server.with(|served| *served = world);
    }

    fn command(&self) -> Command {
        self.command_of("bob")
    }

    fn pass(&self) -> &[&str] {
        &["run"]
    }

    fn handed_in(&self) -> Value {
        json!({"reason": "awaiting_review"})
    }
}
