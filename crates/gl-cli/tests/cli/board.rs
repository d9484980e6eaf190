//! What the board shows beyond the labels.

use forge_sim::gitlab::World;
use serde_json::{Value, json};

use crate::support::{DAY, OPEN, Story, Team};

const TARGET: &str = "## Target branch\n\nfeature/auth";

#[test]
fn everyone_sees_why_a_sweep_is_due() {
    type Happening = fn(&mut World);
    let cases: [(&str, Happening, &str); 3] = [
        ("review-ready", |world| world.close_mr("alice", 1), "mr_closed"),
        ("review-ready", |world| world.merge_mr("alice", 1), "mr_merged"),
        ("approved", |world| drop(world.push_to(1)), "approval_outdated"),
    ];
    for (status, happen, cause) in cases {
        let team = Team::at(status);
        team.with(|world| (world.project.autoclose = false, happen(world)));
        for who in ["alice", "carol"] {
            let row = &team.json(who, "board", 0)["issues"][0];
            assert_eq!([&row["reason"], &row["sweep_cause"]], ["awaiting_sweep", cause]);
            assert_eq!(row["needs_person"], cause == "mr_closed");
        }
        assert_eq!(team.json("alice", "review sweep", 0)["swept"][0]["cause"], cause);
    }
}

#[test]
fn a_lease_is_shown_before_and_after_it_ends() {
    let team = Team::at("in-progress");
    let running = team.json("carol", "board", 0)["issues"][0].take();
    team.with(|world| world.advance(DAY + 1));
    let ended = team.json("carol", "board", 0)["issues"][0].take();
    assert!(running["lease_until"].is_string() && running["lease_expired_at"].is_null(), "{running}");
    assert_eq!((&ended["lease_until"], &ended["lease_expired_at"]), (&Value::Null, &running["lease_until"]));
}

#[test]
fn an_integration_branch_stays_until_its_work_has_arrived() {
    let team = Team::new();
    team.with(|world| (world.push("feature/auth"), world.task(TARGET, OPEN), world.task(TARGET, OPEN)));
    let shown = || {
        let board = team.json("carol", "board", 0);
        let stage = |it: &Value| json!([it["merged"], it["unfinished"], it["mr"]["iid"], it["needs_person"]]);
        Value::from_iter(board["integrations"].as_array().unwrap().iter().map(stage))
    };
    let finish = |issue| {
        team.bring(issue, "approved");
        team.with(|world| (world.advance(1), world.merge_mr("alice", world.mr_of(issue).unwrap())));
        team.gl("alice", "review sweep").run().stdout.contains("`gl request integrate feature/auth`")
    };
    assert_eq!(shown(), json!([]));
    assert!(!finish(1));
    assert_eq!(shown(), json!([[[1], [2], null, false]]));
    assert!(finish(2));
    assert_eq!(shown(), json!([[[1, 2], [], null, true]]));
    team.ok("alice", "request integrate feature/auth");
    assert_eq!(shown(), json!([[[1, 2], [], 3, true]]));
    team.with(|world| world.merge_mr("alice", 3));
    assert_eq!(shown(), json!([]));

    // A branch that is used again holds only the later work.
    team.with(|world| (world.push("feature/auth"), world.task(TARGET, OPEN)));
    assert_eq!(shown(), json!([]));
    assert!(finish(3));
    assert_eq!(shown(), json!([[[3], [], null, true]]));
    team.with(|world| world.branches.remove("feature/auth"));
    assert_eq!(shown(), json!([]));
}
