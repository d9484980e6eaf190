//! How soon `gl` starts, and how it reads a long list.

use anyhow::Result;
use forge_sim::Server;
use forge_sim::gitlab::World;
use serde_json::{Value, json};

use super::Bench;
use super::measure::{Figures, LATENCY};
use crate::ours::Gl;

const ISSUES: u64 = 2000;

pub(super) fn start(bench: &mut Bench) -> Result<()> {
    let commands =
        [("project-info", json!({"project": "acme/app"})), ("get-node-id", json!({"node_id": "bench"}))];
    for (command, expected) in commands {
        bench.scenario = command;
        let figures = gl(bench, World::new("acme/app"), command, 51, &expected)?;
        bench.at_most("ms", figures.median.as_secs_f64() * 1e3, 10.0);
        bench.at_most("requests", figures.log.request_count() as f64, 0.0);
    }
    Ok(())
}

pub(super) fn list(bench: &mut Bench) -> Result<()> {
    let mut world = World::new("acme/app");
    for _ in 0..ISSUES {
        world.open_issue("alice", "Add a login page", &"- [ ] It works.\n".repeat(60), &["status:open"]);
    }
    let expected = (1..=ISSUES).rev().map(|iid| json!({"iid": iid})).collect();
    let counted = gl(bench, world.clone(), "list-issues", 5, &expected)?;
    bench.at_most("requests", counted.log.request_count() as f64, 20.0);
    bench.at_most("round trips", counted.log.round_trips() as f64, 5.0);
    bench.at_most("in flight", counted.log.peak_in_flight() as f64, 8.0);

    bench.scenario = "gl, no totals";
    world.quirks.no_totals = true;
    let uncounted = gl(bench, world, "list-issues", 3, &expected)?;
    bench.at_most("requests", uncounted.log.request_count() as f64, 20.0);
    Ok(())
}

fn gl(bench: &Bench, world: World, command: &str, runs: usize, expected: &Value) -> Result<Figures> {
    let (server, gl) = (Server::bind(world, 0)?, Gl::build()?);
    server.set_latency(LATENCY);
    let mut run = gl.command(&server, "alice");
    bench.measure("gl", &server, run.arg(command).env("GITLAB_NODE_ID", "bench"), runs, expected)
}
