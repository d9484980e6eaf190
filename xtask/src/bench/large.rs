//! The largest Issue and the largest PR that GitHub serves.

use anyhow::Result;
use forge_sim::Log;
use forge_sim::github::{File, World};
use serde_json::{Value, json};

use super::{Bench, tasks};

pub(super) const MAX_COMMENTS: usize = 2500;
const MAX_FILES: usize = 3000;

pub(super) fn comments(bench: &mut Bench) -> Result<()> {
    chatter(bench, 400)
}

pub(super) fn long_comments(bench: &mut Bench) -> Result<()> {
    chatter(bench, 65_000)
}

fn chatter(bench: &mut Bench, bytes: usize) -> Result<()> {
    let (mut world, body) = (tasks::merged(), text("The build log says \"ok\" for this step.\n", bytes));
    for _ in world.issue_mut(tasks::ISSUE).comments.len()..MAX_COMMENTS {
        world.post_comment(tasks::ISSUE, &body);
    }
    beside_the_reference(bench, world, "/comments")
}

/// The reference sits this one out, as its output grows with the square of the Contracts.
pub(super) fn contracts(bench: &mut Bench) -> Result<()> {
    let mut world = tasks::unmanaged();
    for serial in 0..MAX_COMMENTS {
        world.post_record(tasks::ISSUE, &tasks::contract(serial as u64));
    }
    let args = bench.stage.set(&tasks::history(world))?;
    ours(bench, &args, &json!({"state": "halt", "halt_reason": "conflicting_records"}), "/comments")
}

pub(super) fn files(bench: &mut Bench) -> Result<()> {
    let (mut world, patch) = (tasks::merged(), text("+    let name = form.field(\"name\")?;\n", 20_000));
    let file = |n| File { patch: Some(patch.clone()), ..File::new(format!("src/generated/page_{n}.rs")) };
    world.pulls[0].files = (0..MAX_FILES).map(file).collect();
    beside_the_reference(bench, world, "/files")
}

fn beside_the_reference(bench: &mut Bench, world: World, list: &str) -> Result<()> {
    let (args, expected) = (bench.stage.set(&tasks::history(world))?, json!({"state": "done"}));
    ours(bench, &args, &expected, list)?;
    bench.reference(&args, 1, &expected).map(drop)
}

/// `list` is how the path of the long list ends.
fn ours(bench: &mut Bench, args: &[String], expected: &Value, list: &str) -> Result<()> {
    let figures = bench.ours(args, 3, expected)?;
    let pages = figures.log.exchanges.into_iter().filter(|exchange| exchange.request.path().ends_with(list));
    let pages = Log { exchanges: pages.collect() };
    bench.at_most("peak MB", figures.peak_mb, 100.0);
    bench.at_least("pages per round trip", pages.request_count() as f64 / pages.round_trips() as f64, 2.0);
    Ok(())
}

fn text(line: &str, bytes: usize) -> String {
    line.repeat(bytes.div_ceil(line.len()))[..bytes].to_owned()
}
