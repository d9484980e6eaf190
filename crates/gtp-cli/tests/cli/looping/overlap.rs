//! One agent to an Issue, whatever state it is launched from and however its controller ends.

use std::fs;

use serde_json::json;

use super::desk::{Desk, RUNNER, each, reasons, state, workflow};
use crate::support::ISSUE;

#[test]
fn another_state_launches_no_second_agent_on_the_issue() {
    let desk = Desk::with(&state([workflow("a")]))
        .job("[ $n != 0 ] || gtp loop scope=repo repo=ACME/app runner=claude yes --json >second.json; :");
    assert_eq!(desk.result(&[RUNNER, "yes"]).0, 0);
    assert_eq!((reasons(&desk.json("second.json")), desk.launches().len()), (vec!["already_running"], 1));
    assert_eq!(desk.gtp_loop(&[&format!("issue={ISSUE}"), RUNNER, "yes"]).run().status, Some(0));
}

#[test]
fn a_signal_ends_the_runner_and_its_children_and_then_the_controller() {
    for signal in ["TERM", "INT"] {
        let desk = Desk::with(&state([workflow("a"), workflow("b")])).job(&format!(
            "(trap ': >child-ended; exit' TERM; kill -{signal} $PPID; command -p sleep 60 & wait) & wait"
        ));
        let run = desk.on_state(&["target=all", RUNNER, "yes"]).run();
        let left = desk.saved_result();
        assert_eq!((run.status, &left["finished"]), (None, &json!(false)), "{run}");
        assert_eq!(each(&left, "outcome"), json!(["failed", "stopped"]));
        assert!(desk.path("child-ended").exists() && desk.launches().len() == 1);
    }
}

#[test]
fn with_nowhere_to_keep_a_lock_it_says_so_and_launches() {
    let desk = Desk::with(&state([workflow("a")]));
    fs::write(desk.path("../home/.local"), "").unwrap();
    let (exit, result) = desk.result(&[RUNNER, "yes"]);
    assert!(exit == 0 && result["notes"].to_string().contains("XDG_STATE_HOME"), "{result:#}");
}
