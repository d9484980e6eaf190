//! The four checks of whose turn it is.

use std::time::Duration;

use forge_sim::{Fault, When};
use serde_json::{Value, json};

use crate::lab::{Lab, Outcome};
use crate::support::{Gl, Node};

fn worker(node: &str) -> String {
    format!("Starting.\n\n<!-- gitlab-idd:worker-node-id:{node} -->")
}

/// The answer without `my_node_id`.
#[track_caller]
fn answer(check: Gl) -> Value {
    let mut answer = check.value();
    assert_eq!(answer.as_object_mut().unwrap().remove("my_node_id"), Some(json!("node-a")));
    answer
}

#[test]
fn a_node_waits_before_taking_its_own_issue() {
    let lab = Lab::new();
    for node in ["node-a", "node-b"] {
        lab.gl(["create-issue", "--title", node, "--body", "```\nAn unclosed fence"]).node(node).value();
    }
    lab.issue("Unmarked");
    lab.with(|world| world.now += Duration::from_secs(30 * 60 + 18));
    let check = |number| lab.gl(["check-defer", number]);
    assert_eq!(
        answer(check("1")),
        json!({"defer": true, "reason": "self_created_too_recent", "creator_node_id": "node-a",
                "age_minutes": 30.3, "defer_minutes": 60.0, "remaining_minutes": 30})
    );
    for short in [check("1").args(["--minutes", "10"]), check("1").env("GITLAB_SELF_DEFER_MINUTES", "10")] {
        assert_eq!(
            answer(short),
            json!({"defer": false, "reason": "self_created_but_expired", "creator_node_id": "node-a",
                "age_minutes": 30.3, "defer_minutes": 10.0})
        );
    }
    assert_eq!(
        answer(check("2")),
        json!({"defer": false, "reason": "not_my_issue", "creator_node_id": "node-b"})
    );
    assert_eq!(
        answer(check("3")),
        json!({"defer": true, "reason": "self_created_too_recent",
                "age_minutes": 30.3, "defer_minutes": 60.0, "remaining_minutes": 30})
    );
    assert_eq!(
        answer(check("3").user("bob")),
        json!({"defer": false, "reason": "not_my_issue", "author": "alice", "me": "bob"})
    );
}

#[test]
fn the_newest_worker_holds_the_issue_and_may_not_review_it() {
    let lab = Lab::new();
    for (number, nodes) in [(1, ["node-b", "node-a"]), (2, ["node-a", "node-b"])] {
        lab.issue("Taken");
        for node in nodes {
            lab.note("bob", number, &worker(node));
        }
    }
    lab.with(|world| world.now += Duration::from_secs(90 * 60 + 18));
    lab.issue("Free");
    let checks = [
        (
            "check-assigned-defer",
            ("2", "node-b"),
            ("1", "node-a"),
            ["assigned_active_lock", "assigned_lock_expired", "my_assignment"],
        ),
        (
            "check-review-defer",
            ("1", "node-a"),
            ("2", "node-b"),
            ["self_implemented_locked", "self_implemented_lock_expired", "not_my_implementation"],
        ),
    ];
    for (command, (locked, holder), (open, other), [active, expired, unconcerned]) in checks {
        assert_eq!(
            answer(lab.gl([command, locked])),
            json!({"defer": true, "reason": active, "worker_node_id": holder,
                "age_minutes": 90.3, "lock_minutes": 1440.0, "remaining_minutes": 1350})
        );
        assert_eq!(
            answer(lab.gl([command, locked, "--minutes", "45.5"])),
            json!({"defer": false, "reason": expired, "worker_node_id": holder,
                "age_minutes": 90.3, "lock_minutes": 45.5})
        );
        assert_eq!(
            answer(lab.gl([command, open])),
            json!({"defer": false, "reason": unconcerned, "worker_node_id": other})
        );
        assert_eq!(answer(lab.gl([command, "3"])), json!({"defer": false, "reason": "no_worker_node_id"}));
    }
    let short = lab.gl(["check-assigned-defer", "2"]).env("GITLAB_ASSIGNED_LOCK_MINUTES", "5");
    assert_eq!(short.value()["reason"], "assigned_lock_expired");
}

#[test]
fn a_node_advises_once_in_each_cycle() {
    let lab = Lab::with_work();
    let reviewed = |node| format!("<!-- gitlab-idd:non-requester-reviewed:{node} -->");
    let steps = [
        (worker("node-w"), false, "not_yet_reviewed"),
        (reviewed("node-b"), false, "not_yet_reviewed"),
        (reviewed("node-a"), true, "already_reviewed_this_cycle"),
        (worker("node-w"), false, "not_yet_reviewed"),
    ];
    for (note, defer, reason) in steps {
        lab.note("alice", 1, &note);
        assert_eq!(
            answer(lab.gl(["check-non-requester-review-defer", "1"])),
            json!({"defer": defer, "reason": reason, "worker_node_id": "node-w"})
        );
    }
}

#[test]
fn a_quoted_marker_or_a_guests_takes_no_lock() {
    let lab = Lab::with_work();
    lab.note("alice", 1, &worker("node-a"));
    let marker = "<!-- gitlab-idd:worker-node-id:node-x -->";
    for quoted in ["```\n@\n```", "~~~\n@\n~~~", "It says `@`.", "> @", ">>>\n@\n>>>", "Log:\n\n    @"] {
        lab.note("bob", 1, &quoted.replace('@', marker));
    }
    lab.note("guest", 1, marker);
    let check = lab.gl(["check-assigned-defer", "1", "--get", "worker_node_id"]);
    assert_eq!(check.clone().text(), "node-a\n");
    lab.note("bob", 1, marker);
    assert_eq!(check.text(), "node-x\n");
}

#[test]
fn a_role_that_cannot_be_read_decides_nothing() {
    let lab = Lab::with_work();
    lab.note("bob", 1, &worker("node-b"));
    lab.server.fault(When::target_contains("/members"), Fault::status(403));
    lab.gl(["check-assigned-defer", "1"]).fails("403");
}
