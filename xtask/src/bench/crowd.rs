//! What it costs when several nodes claim at the same moment. That depends on chance, so it is run often.

use anyhow::{Context, Result};

use super::Bench;
use super::measure::LATENCY;
use crate::ours::Gl;
use crate::race::fleet::{Fleet, Kind};

const NODES: usize = 8;
const RUNS: usize = 40;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let gl = Gl::build()?;
    let fleet = Fleet::new(&gl, Kind::SeveralAccounts, NODES)?;
    for (row, issues) in [("8 claims, 30 issues", 30), ("8 claims, 8 issues", 8)] {
        bench.scenario = row;
        let mut counts = Vec::new();
        for _ in 0..RUNS {
            fleet.post(issues, LATENCY);
            for (racer, claim) in fleet.together(|racer| fleet.run(racer, "work claim --json"))? {
                let iid = claim["issue"]["iid"].as_u64().context("no issue in a claim")?;
                fleet.require_taken(iid, racer, "status:in-progress")?;
            }
            counts.push(fleet.server.log().request_count());
        }
        counts.sort_unstable();
        let (least, median, most) = (counts[0], counts[RUNS / 2], counts[RUNS - 1]);
        let what = format!("requests in {RUNS} runs: least {least}, median {median}, most");
        bench.at_most(&what, most as f64, 150.0);
    }
    Ok(())
}
