//! What release 0.1.0 saved and posted opens whole: see `acceptance/README.md`.

use std::fs;

use forge_sim::cases::differences;
use forge_sim::gitlab::World;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{DAY, Story, Team, gl};

fn text(name: &str) -> String {
    fs::read_to_string(test_kit::root().join("acceptance/released/0.1.0/gitlab").join(name)).unwrap()
}

#[track_caller]
fn assert_holds(expected: Value, today: &Value) {
    assert_eq!(differences(&expected, today), [""; 0], "{today:#}");
}

/// The project as that release left it. Each node is named `USER-desk`.
fn project() -> Team {
    fn string(value: &Value) -> &str {
        value.as_str().unwrap()
    }
    fn list(value: &Value) -> &[Value] {
        value.as_array().unwrap()
    }
    let stored: Value = serde_json::from_str(&text("project.json")).unwrap();
    let mut world = World::new("acme/app");
    for (branch, sha) in stored["branches"].as_object().unwrap() {
        world.set_branch(branch, string(sha));
    }
    for issue in list(&stored["issues"]) {
        let [author, title, description] = ["author", "title", "description"].map(|key| string(&issue[key]));
        let labels = Vec::from_iter(list(&issue["labels"]).iter().map(string));
        let iid = world.open_issue(author, title, description, &labels);
        world.set_assignee("bob", iid, issue["assignee"].as_str());
        for note in list(&issue["notes"]) {
            world.post_note(string(&note["author"]), iid, string(&note["body"]));
        }
    }
    for mr in list(&stored["merge_requests"]) {
        let [author, source, target, title, description] =
            ["author", "source_branch", "target_branch", "title", "description"].map(|key| string(&mr[key]));
        world.open_mr(author, source, target, title, description);
    }
    Team::of(world)
}

#[test]
fn the_connections_and_the_node_id_are_read() {
    let (team, home) = (Team::new(), TempDir::new().unwrap());
    let folder = home.path().join(".claude");
    fs::create_dir(&folder).unwrap();
    for name in ["connections.yaml", "skill-registry.json"] {
        fs::write(folder.join(name), text(name).replace("http://127.0.0.1:8099", &team.server.url()))
            .unwrap();
    }
    let get = |line: &str| {
        let command = gl(line.split(' ')).unset("GL_PROJECT_URL").env("GITLAB_TOKEN", "token-bob");
        let run = command.home(home.path()).run();
        assert_eq!(run.status, Some(0), "{run}");
        run.stdout.trim_end().to_owned()
    };
    assert_eq!(get("project-info --get project"), "acme/app");
    assert_eq!(get("current-user --get username"), "bob");
    assert_eq!(get("project-info --get project --label-conn work"), "platform/tools/app");
    assert_eq!(get("current-user --get username --label-conn work"), "carol");
    assert_eq!(get("get-node-id --get node_id"), "9d0ffab4fa3d");
}

#[test]
fn the_plan_reads_the_same_and_is_not_created_twice() {
    let team = project();
    let plan = |line| team.gl("alice/alice-desk", line).stdin(text("plan.yaml")).run().json();
    assert_holds(serde_json::from_str(&text("plan.printed.json")).unwrap(), &plan("request plan - --json"));
    let before = team.with(|world| (world.issues.len(), world.branches.clone()));
    let tasks =
        Vec::from_iter((1..=8).map(|iid| json!({"issue": {"iid": iid}, "outcome": {"differences": []}})));
    assert_holds(json!({"tasks": tasks}), &plan("request plan - --yes --json"));
    assert_eq!(team.with(|world| (world.issues.len(), world.branches.clone())), before);
}

#[test]
fn each_issue_waits_for_what_it_waited_for() {
    let board = project().json("alice/alice-desk", "board", 0);
    let rows = board["issues"].as_array().unwrap();
    for (iid, reason, owner, mr) in [
        (1, "awaiting_merge", Some("bob-desk"), Some(1)),
        (2, "awaiting_review", Some("bob-desk"), Some(2)),
        (3, "assigned_active_lock", Some("bob-desk"), Some(3)),
        (4, "assigned_active_lock", Some("bob-desk"), Some(4)),
        (5, "awaiting_answer", None, None),
        (6, "proposal_pending", None, Some(5)),
        (7, "dependency_incomplete", None, None),
        (8, "awaiting_worker", None, None),
    ] {
        let row = rows.iter().find(|row| row["iid"] == iid).unwrap();
        assert_holds(json!({"reason": reason, "owner": owner, "mr": mr.map(|iid| json!({"iid": iid}))}), row);
    }
}

#[test]
fn each_node_is_known_by_its_markers() {
    let team = project();
    for (who, check) in [
        ("alice", "check-defer 8"),
        ("bob", "check-review-defer 2"),
        ("carol", "check-non-requester-review-defer 2"),
    ] {
        let defers = |node: &str| team.json(&format!("{who}/{node}"), check, 0)["defer"].take();
        assert_eq!([defers(&format!("{who}-desk")), defers("another")], [true, false], "{check}");
    }
}

#[test]
fn work_goes_on_where_it_stood() {
    let team = project();
    let task = json!({
        "branch": "feature/issue-3-add-a-header",
        "target_branch": "feature/order-export",
        "acceptance": ["It works", "It is tested"],
        "mr": {"iid": 3},
    });
    // The title no longer gives the branch's name, so only the marker does.
    team.with(|world| world.issue_mut(3).title = "Renamed".into());
    assert_holds(task, &team.json("bob/bob-desk", "work claim 3", 0)["issue"]);

    team.ok("alice/alice-desk", "review approve 2");
    team.with(|world| world.merge_mr("alice", 1));
    team.with(|world| world.advance(DAY));
    team.ok("alice/alice-desk", "review sweep");
    assert_eq!([1, 2, 3, 7].map(|iid| team.status(iid)), ["done", "approved", "in-progress", "open"]);
}

#[test]
fn an_approval_holds_for_its_commit_alone() {
    let team = project();
    team.ok("alice/alice-desk", "review sweep");
    assert_eq!(team.status(1), "approved");
    team.with(|world| world.push_to(1));
    team.ok("alice/alice-desk", "review sweep");
    assert_eq!(team.status(1), "review-ready");
}
