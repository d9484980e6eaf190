//! A fleet works through a queue, each node until it finds nothing more to claim.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::fleet::{Fleet, Racer};

pub(super) fn run(fleet: &Fleet, issues: u64) -> Result<()> {
    fleet.post(issues, Duration::from_millis(2));
    let shares = fleet.together(|racer| work(fleet, racer))?;
    let mut winners = BTreeMap::new();
    for (racer, taken) in &shares {
        for iid in taken {
            ensure!(winners.insert(*iid, *racer).is_none(), "{fleet}: #{iid} was taken twice");
        }
    }
    for iid in 1..=issues {
        let winner = winners.get(&iid).with_context(|| format!("{fleet}: #{iid} was left"))?;
        fleet.require_taken(iid, winner, "status:review-ready")?;
    }
    let (busy, collisions) =
        (shares.iter().filter(|(_, taken)| !taken.is_empty()).count(), fleet.collisions());
    println!(
        "drain; {fleet}: {issues} issues taken once each by {busy} nodes, {collisions} collisions on locks"
    );
    ensure!(collisions > 0, "the racers never met");
    Ok(())
}

/// A node submits each issue, since its next `claim` would otherwise resume it.
fn work(fleet: &Fleet, racer: &Racer) -> Result<Vec<u64>> {
    let mut taken = Vec::new();
    while let Some(claim) = fleet.attempt(racer, "work claim --json")? {
        let issue = &claim["issue"];
        let (iid, branch) =
            issue["iid"].as_u64().zip(issue["branch"].as_str()).context("no issue in a claim")?;
        ensure!(!taken.contains(&iid), "{} took #{iid} twice", racer.node);
        taken.push(iid);
        fleet.server.with(|world| world.push(branch));
        fleet.run(racer, &format!("work submit {iid} --body Done. --json"))?;
    }
    Ok(taken)
}
