//! What the board shows beyond the labels.

use forge_sim::gitlab::World;
use forge_sim::{Fault, When};
use serde_json::{Value, json};

use crate::lab::Outcome;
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

#[test]
fn among_many_comments_a_proposal_is_found_by_the_events_or_said_to_be_unchecked() {
    let team = Team::at("open");
    team.ok("bob", "work propose 1 --body 'A or B?'");
    team.with(|world| {
        for _ in 0..60 {
            let issue = world.task("", OPEN);
            world.post_note("rita", issue, "Soon, please.");
        }
    });
    team.server.reset();
    let board = team.json("carol", "board", 0);
    assert_eq!(json!([board["issues"][0]["reason"], board["unchecked"]]), json!(["proposal_pending", 0]));
    let notes_read =
        || team.server.log().requests().filter(|request| request.path().ends_with("/notes")).count();
    assert_eq!(notes_read(), 1);

    for status in [403, 404] {
        team.server.reset();
        team.server.fault(When::target_contains("/events"), Fault::status(status));
        let board = team.json("carol", "board", 0);
        assert_eq!(board["issues"].as_array().unwrap().len(), 61);
        assert!(notes_read() < 40 && board["unchecked"] == 61 - notes_read(), "{}", board["unchecked"]);
    }
}

#[test]
fn times_are_local_in_the_text_and_utc_in_the_json() {
    let team = Team::at("in-progress");
    team.with(|world| (world.advance(150), world.push_to(1)));
    let board = |line| team.gl("carol", line).env("TZ", "JST-9").env("GTP_LANG", "en");
    let text = Vec::from_iter(board("board").text().split_whitespace()).join(" ");
    for time in ["since 2026-08-01 18:00 JST", "note 2026-08-01 20:30 JST", "until 2026-08-02 18:00 JST"] {
        assert!(text.contains(time), "{time}\n{text}");
    }
    let since = board("board --json").value()["issues"][0]["status_since"].to_string();
    assert!(since.starts_with("\"2026-08-01T09:00") && since.ends_with("Z\""), "{since}");
}
