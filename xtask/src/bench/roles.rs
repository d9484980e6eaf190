//! What `gl work claim`, `gl review next` and `gl board` cost, and how that grows with the project.

use anyhow::{Context, Result, ensure};
use forge_sim::Server;
use forge_sim::gitlab::World;
use serde_json::{Value, json};

use super::Bench;
use super::measure::{Figures, LATENCY};
use super::queue::{NODE, Queue};
use crate::ours::Gl;

const FEW: usize = 30;
const MANY: usize = 1000;
const MOST: usize = 3000;
const BUSY: usize = 100;
const MEMORY_MB: f64 = 64.0;

struct Role {
    args: &'static [&'static str],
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
    let role = Role { args: &["work", "claim"], check };
    let gl = Gl::build()?;
    bench.scenario = "claim, 1";
    let (plain, _) = measure(bench, &gl, &role, &Queue::plain())?;
    bench.at_most("round trips", plain.log.round_trips() as f64, 7.0);
    run(bench, &gl, &role, ["claim, 30", "claim, 1,000", "claim, busy", "claim, 3,000"], 9.0)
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
    let rows = ["review, 30", "review, 1,000", "review, busy", "review, 3,000"];
    run(bench, &Gl::build()?, &Role { args: &["review", "next"], check }, rows, 10.0)
}

pub(super) fn board(bench: &mut Bench) -> Result<()> {
    let check = |_: &Queue, answer: &Value, world: &World| {
        let rows = answer["issues"].as_array().map_or(&[][..], Vec::as_slice);
        for issue in world.issues.iter().filter(|it| it.closed_at.is_none() && !it.has_label("bug")) {
            let row = rows.iter().find(|row| row["iid"] == issue.iid);
            let row = row.with_context(|| format!("#{} is missing", issue.iid))?;
            let is_proposed = issue.comments().any(|note| note.body.contains("approach-proposed"));
            ensure!((row["reason"] == "proposal_pending") == is_proposed, "it shows {row}");
        }
        ensure!(answer["unchecked"] == 0, "it left {} issues unchecked", answer["unchecked"]);
        Ok(())
    };
    let (gl, role) = (Gl::build()?, Role { args: &["board"], check });
    bench.scenario = "board, 300";
    let (figures, _) = measure(bench, &gl, &role, &Queue::commented(300))?;
    bench.at_most("requests", figures.log.request_count() as f64, 40.0);
    bench.scenario = "board, 3,000";
    memory(bench, &gl, &role, &Queue::new(MOST, BUSY))
}

/// The rows are for few issues, for many, for many of which `BUSY` more are in hand, and for the most.
/// `round_trips` is the limit with few.
fn run(bench: &mut Bench, gl: &Gl, role: &Role, rows: [&'static str; 4], round_trips: f64) -> Result<()> {
    bench.scenario = rows[0];
    let (few, [text, json]) = measure(bench, gl, role, &Queue::new(FEW, 0))?;
    bench.at_most("round trips", few.log.round_trips() as f64, round_trips);
    bench.at_most("bytes of text", text as f64, 8000.0);
    bench.at_most("bytes of JSON", json as f64, 8000.0);

    let more = |a: &Figures, b: &Figures| a.log.request_count() as f64 - b.log.request_count() as f64;
    bench.scenario = rows[1];
    let (many, _) = measure(bench, gl, role, &Queue::new(MANY, 0))?;
    let pages = MANY.div_ceil(100) - FEW.div_ceil(100);
    bench.at_most("requests for each further page", more(&many, &few) / pages as f64, 3.0);

    bench.scenario = rows[2];
    let (busy, _) = measure(bench, gl, role, &Queue::new(MANY, BUSY))?;
    bench.at_most("requests for each further issue in hand", more(&busy, &many) / BUSY as f64, 3.0);

    bench.scenario = rows[3];
    memory(bench, gl, role, &Queue::new(MOST, BUSY))
}

fn memory(bench: &mut Bench, gl: &Gl, role: &Role, queue: &Queue) -> Result<()> {
    let (figures, _) = measure(bench, gl, role, queue)?;
    bench.at_most("MB", figures.peak_mb, MEMORY_MB);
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
