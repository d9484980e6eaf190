//! GitLab's own "blocked by" links.

use std::time::Duration;

use forge_sim::gitlab::State;
use forge_sim::{Fault, When};
use serde_json::json;

use crate::support::{OPEN, Story, Team};

fn paid(tasks: u64) -> Team {
    let team = Team::new();
    team.with(|world| {
        world.project.paid = true;
        (0..tasks).for_each(|_| _ = world.task("", OPEN));
    });
    team
}

/// What the board says that an issue waits for.
fn waits(team: &Team, issue: u64) -> String {
    let board = team.json("alice", "board", 0);
    let row = board["issues"].as_array().unwrap().iter().find(|row| row["iid"] == issue).unwrap();
    format!("{} {}", row["reason"].as_str().unwrap(), row["dependencies"])
}

#[test]
fn a_link_holds_an_issue_until_its_blocker_has_delivered() {
    let team = paid(2);
    team.with(|world| {
        world.task("", &["status:blocked"]);
        world.block(1, 2);
        world.block(3, 2);
    });
    assert_eq!([waits(&team, 1), waits(&team, 3)], [r##"dependency_incomplete ["#2"]"##; 2]);
    assert_eq!(team.json("bob", "work next", 0)["issue"]["iid"], 2);
    for line in ["work claim 1 --dry-run", "work claim 1"] {
        let run = team.gl("bob", line).run();
        assert!(run.status != Some(0) && run.to_string().contains("#2"), "{run}");
    }
    team.bring(2, "approved");
    team.ok("alice", "review sweep");
    assert_eq!([team.status(1), team.status(3)], ["open", "blocked"]);
    team.with(|world| world.merge_mr("alice", 1));
    team.ok("alice", "review sweep");
    assert_eq!(team.status(3), "open");
    assert_eq!(team.json("bob", "work claim", 0)["issue"]["iid"], 1);
}

#[test]
fn a_blocker_in_another_project_stops_the_claim_and_is_known_from_then_on() {
    let team = paid(3);
    team.with(|world| world.issue_mut(1).blocked_from_elsewhere = Some(State::Opened));
    let takes_another = |who, line| team.json(who, line, 0)["issue"]["iid"].as_u64() > Some(1);
    assert!(takes_another("bob", "work claim"));
    assert_eq!(team.with(|world| (world.notes_with(1, "acme/lib#1"), world.locks())), (1, 0));
    assert!(takes_another("carol", "work next"));
    team.with(|world| world.issue_mut(1).blocked_from_elsewhere = Some(State::Closed));
    assert_eq!(team.json("carol", "work claim", 0)["issue"]["iid"], 1);
}

#[test]
fn a_cycle_through_links_is_shown_and_links_that_fail_free_nothing() {
    let team = paid(1);
    team.with(|world| (world.task("Depends on #1", OPEN), world.block(1, 2)));
    assert_eq!(waits(&team, 1), r##"dependency_cycle ["#2"]"##);
    team.server.fault(When::target_contains("/links"), Fault::status(403));
    assert!(waits(&team, 1).starts_with("unreadable"));
}

#[test]
fn a_long_chain_is_followed_without_reading_all_of_it() {
    let team = paid(100);
    team.with(|world| (2..=100).for_each(|issue| world.block(issue, issue - 1)));
    assert_eq!(team.json("bob", "work next", 0)["issue"]["iid"], 1);
    assert!(team.server.log().requests().filter(|it| it.target.contains("/links")).count() <= 13);
    assert_eq!(waits(&team, 100), format!("dependency_incomplete {}", json!(["#99"])));
}

#[test]
fn without_links_only_a_claim_on_a_paid_tier_takes_one_more_request() {
    let cost = |is_paid| {
        let team = paid(30);
        team.with(|world| world.project.paid = is_paid);
        // Only under latency do the requests of one round overlap.
        team.server.set_latency(Duration::from_millis(200));
        ["board", "work next", "review sweep", "work claim", "work claim 9"].map(|line| {
            team.server.reset();
            team.ok(if line.ends_with('9') { "carol" } else { "bob" }, line);
            let log = team.server.log();
            (log.requests().filter(|it| it.target.contains("/links")).count(), log.round_trips())
        })
    };
    let (free, paid) = (cost(false), cost(true));
    assert_eq!((free.map(|it| it.0), paid.map(|it| it.0)), ([0; 5], [0, 0, 0, 1, 1]));
    assert_eq!(free.map(|it| it.1), paid.map(|it| it.1));
}
