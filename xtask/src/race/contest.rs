//! Rounds in which a whole fleet races for one issue.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::fleet::{Fleet, Kind};

/// The control: a way of claiming that is known to be unsound must be seen to fail here.
pub(super) fn assign_then_check(fleet: &Fleet, rounds: u64) -> Result<()> {
    let mut counts = Vec::new();
    for round in 0..rounds {
        fleet.post(1, latency(round));
        let results = fleet.together(|racer| {
            let assignee =
                || anyhow::Ok(fleet.run(racer, "get-issue 1")?["assignees"][0]["username"].clone());
            if !assignee()?.is_null() {
                return Ok(false);
            }
            fleet.run(racer, &format!("update-issue 1 --assignee {}", racer.user))?;
            Ok(assignee()? == racer.user)
        })?;
        counts.push(results.iter().filter(|(_, won)| *won).count());
    }
    let (several, most) = (counts.iter().filter(|&&n| n > 1).count(), counts.iter().max().unwrap_or(&0));
    println!("assign, then check; {fleet}: several winners in {several} of {rounds} rounds, {most} at most");
    // On separate accounts the last writer hides the others, unless one checks before another writes.
    ensure!(several > 0 || fleet.kind != Kind::OneAccount, "the simulator exposed no race");
    Ok(())
}

pub(super) fn claim(fleet: &Fleet, rounds: u64) -> Result<()> {
    let mut collisions = 0;
    for round in 0..rounds {
        fleet.post(1, latency(round));
        // To a terminal, `claim N` means resuming what its node id owns.
        let by_number = round % 2 == 1 && fleet.kind != Kind::Terminals;
        let line = if by_number { "work claim 1 --json" } else { "work claim --json" };
        one_winner(fleet, line).with_context(|| format!("{fleet}, round {}, `gl {line}`", round + 1))?;
        collisions += fleet.collisions();
    }
    println!("claim; {fleet}: one winner in each of {rounds} rounds, {collisions} collisions on the lock");
    ensure!(collisions > 0, "the racers never met");
    Ok(())
}

fn one_winner(fleet: &Fleet, line: &str) -> Result<()> {
    let mut winners = fleet.together(|racer| fleet.attempt(racer, line))?;
    winners.retain(|(_, claim)| claim.is_some());
    let [(winner, _)] = winners[..] else { bail!("{} winners", winners.len()) };
    fleet.require_taken(1, winner, "status:in-progress")
}

/// A slow server bunches the racers up; with a quick one, some arrive as the winner lets go of the lock.
fn latency(round: u64) -> Duration {
    Duration::from_millis(20 - round % 5 * 5)
}
