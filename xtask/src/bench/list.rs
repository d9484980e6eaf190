//! `gtp list` on a repository of 200 Issues, and on one ten times as large.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use forge_sim::github::World;
use serde_json::json;

use super::Bench;
use super::measure::Figures;
use super::tasks::{self, Progress};

const FEW: usize = 200;
const MANY: usize = 2000;

/// The state of each Issue, by URL.
type States = BTreeMap<String, &'static str>;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    bench.scenario = "list, 200";
    let (few, states) = ours(bench, FEW, 3)?;
    let questions = states.into_iter().map(|(url, state)| (["status".into(), url], json!({"state": state})));
    let reference = bench.reference_at_best(questions)?;
    bench.at_least("times faster", reference.div_duration_f64(few.median), 25.0);

    bench.scenario = "list, 2,000";
    let (many, _) = ours(bench, MANY, 1)?;
    bench.at_most("peak MB", many.peak_mb, 64.0);
    Ok(())
}

fn ours(bench: &mut Bench, issues: usize, runs: usize) -> Result<(Figures, States)> {
    let (world, states) = repository(issues);
    bench.stage.server.with(|served| *served = world);
    let figures = bench.ours(&["list", "acme/app", "--json"].map(String::from), runs, &json!({}))?;

    let listed = figures.json["tasks"].as_array().into_iter().flatten();
    let listed = BTreeMap::from_iter(listed.map(|task| (task["issue_url"].as_str(), task["state"].as_str())));
    let tasks = states.iter().filter(|(_, state)| **state != "unmanaged");
    let expected = BTreeMap::from_iter(tasks.map(|(url, state)| (Some(url.as_str()), Some(*state))));
    ensure!(listed == expected, "{}: gtp listed the wrong tasks or states", bench.scenario);
    bench.at_most("in flight", figures.log.peak_in_flight() as f64, 16.0);
    Ok((figures, states))
}

/// Every other Issue is a task, at each stage in turn. Each Issue has an ordinary comment, so that none
/// can be passed over for having no comments.
fn repository(issues: usize) -> (World, States) {
    let stages = [
        (Progress::Agreed, "ready"),
        (Progress::Started, "in_progress"),
        (Progress::Proposed, "in_progress"),
        (Progress::Claimed, "in_progress"),
        (Progress::Merged, "done"),
    ];
    let (mut world, mut states) = (World::new("acme/app"), States::new());
    for stage in stages.into_iter().flat_map(|stage| [Some(stage), None]).cycle().take(issues) {
        let issue = world.open_issue("Add a login page");
        world.post_comment(issue, "This would help us too.");
        if let Some((progress, _)) = stage {
            tasks::advance(&mut world, issue, progress);
        }
        states.insert(world.issue_url(issue), stage.map_or("unmanaged", |(_, state)| state));
    }
    (world, states)
}
