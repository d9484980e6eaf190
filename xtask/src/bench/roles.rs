//! What `gl work claim` and `gl review next` cost, and how that grows with the project.

use anyhow::{Result, ensure};
use forge_sim::Server;
use forge_sim::gitlab::World;
use serde_json::{Value, json};

use super::Bench;
use super::measure::{Figures, LATENCY};
use super::queue::{NODE, Queue};
use crate::ours::Gl;

const FEW: usize = 30;
const MANY: usize = 1000;
const BUSY: usize = 100;

struct Role {
    args: [&'static str; 2],
    /// The rows for few issues, for many, and for many of which `BUSY` more are in hand.
    rows: [&'static str; 3],
    /// The most round trips with few issues.
    round_trips: f64,
    /// Whether the answer, and the world that it left, are right.
    check: fn(&Queue, &Value, &World) -> Result<()>,
}

pub(super) fn claim(bench: &mut Bench) -> Result<()> {
    let check = |queue: &Queue, answer: &Value, world: &World| {
        ensure!(answer["issue"]["iid"] == queue.claimable, "it took {}", answer["issue"]["iid"]);
        for iid in &queue.skipped {
            let mut skipped = answer["skipped"].as_array().into_iter().flatten();
            ensure!(skipped.any(|row| row["iid"] == *iid), "it did not skip #{iid}: {}", answer["skipped"]);
        }
        let made = world.mrs.iter().any(|mr| answer["issue"]["branch"] == mr.source_branch && mr.is_draft());
        ensure!(made && world.issue(queue.claimable).has_label("status:in-progress"), "it stopped short");
        Ok(())
    };
    let rows = ["claim, 30", "claim, 1,000", "claim, busy"];
    let role = Role { args: ["work", "claim"], rows, round_trips: 9.0, check };
    let gl = Gl::build()?;
    bench.scenario = "claim, 1";
    let (plain, _) = measure(bench, &gl, &role, &Queue::plain())?;
    bench.at_most("round trips", plain.log.round_trips() as f64, 7.0);
    run(bench, &gl, &role)
}

pub(super) fn review(bench: &mut Bench) -> Result<()> {
    let check = |queue: &Queue, answer: &Value, world: &World| {
        ensure!(answer["reviews"][0]["iid"] == queue.reviewable, "it offered {}", answer["reviews"]);
        for &(iid, status) in &queue.swept {
            ensure!(world.issue(iid).has_label(&format!("status:{status}")), "#{iid} is not {status}");
        }
        ensure!(!world.labels.iter().any(|label| label.name.starts_with("gl-lock-")), "a lock is left");
        Ok(())
    };
    run(
        bench,
        &Gl::build()?,
        &Role {
            args: ["review", "next"],
            rows: ["review, 30", "review, 1,000", "review, busy"],
            round_trips: 12.0,
            check,
        },
    )
}

fn run(bench: &mut Bench, gl: &Gl, role: &Role) -> Result<()> {
    bench.scenario = role.rows[0];
    let (few, [text, json]) = measure(bench, gl, role, &Queue::new(FEW, 0))?;
    bench.at_most("round trips", few.log.round_trips() as f64, role.round_trips);
    bench.at_most("bytes of text", text as f64, 8000.0);
    bench.at_most("bytes of JSON", json as f64, 8000.0);

    let more = |a: &Figures, b: &Figures| a.log.request_count() as f64 - b.log.request_count() as f64;
    bench.scenario = role.rows[1];
    let (many, _) = measure(bench, gl, role, &Queue::new(MANY, 0))?;
    let pages = MANY.div_ceil(100) - FEW.div_ceil(100);
    bench.at_most("requests for each further page", more(&many, &few) / pages as f64, 3.0);

    bench.scenario = role.rows[2];
    let (busy, _) = measure(bench, gl, role, &Queue::new(MANY, BUSY))?;
    bench.at_most("requests for each further issue in hand", more(&busy, &many) / BUSY as f64, 3.0);
    Ok(())
}

/// Also returns the size of the output as text and as JSON, the issue's own text included.
fn measure(bench: &Bench, gl: &Gl, role: &Role, queue: &Queue) -> Result<(Figures, [usize; 2])> {
    let server = Server::bind(World::default(), 0)?;
    let restore = || server.with(|world| world.clone_from(&queue.world));
    let mut command = gl.command(&server, "alice");
    command.env("GITLAB_NODE_ID", NODE).args(role.args);
    let mut sizes = [0; 2];
    for (size, flag) in sizes.iter_mut().zip([None, Some("--json")]) {
        restore();
        let output = command.args(flag).output()?;
        let said = String::from_utf8([output.stdout, output.stderr].concat())?;
        ensure!(output.status.success(), "{}: gl ended with {}: {said}", bench.scenario, output.status);
        *size = said.len();
    }
    server.set_latency(LATENCY);
    let figures = bench.measure_after(restore, "gl", &server, &mut command, 3, &json!({}))?;
    let checked = server.with(|world| (role.check)(queue, &figures.json, world));
    checked.map_err(|error| error.context(format!("{}: gl answered wrongly", bench.scenario)))?;
    Ok((figures, sizes))
}
