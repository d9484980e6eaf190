//! What a tool that works through Issues reads: authors, blockers, checks and their logs.

use forge_sim::Server;
use forge_sim::github::{User, World};
use serde_json::json;

use crate::client::{post, serves};

#[test]
fn a_merge_closes_the_blocker() {
    let mut world = World::new("acme/app");
    let first = world.open_issue("First");
    let second = world.open_issue_as(&User::new("eve", "NONE"), "Second", "Why", &["agent"]);
    world.block(second, first);
    world.push("work", &"a".repeat(40));
    world.play_ci(Some("success"));
    let server = Server::start(world);
    let facts = json!({
        "body": "Why", "user": {"login": "eve"}, "author_association": "NONE", "labels": [{"name": "agent"}],
        "issue_dependencies_summary": {"blocked_by": 1},
    });
    serves(&server, "issues/2", facts);
    let body = "Closes #1.\n\n```\nCloses #2\n```";
    post(&server, "pulls", json!({"title": "T", "head": "work", "base": "main", "body": body}));
    serves(
        &server,
        "commits/work/check-runs",
        json!({"check_runs": [{"name": "tests", "conclusion": "success"}]}),
    );
    server.with(|world| world.arm_auto_merge(3));
    serves(&server, "pulls", json!([{"auto_merge": {"merge_method": "merge"}}]));
    server.with(|world| world.merge_pr(3));
    serves(&server, "issues/2/dependencies/blocked_by", json!([{"number": 1, "state": "closed"}]));
    let summary = json!({"blocked_by": 0, "total_blocked_by": 1});
    serves(&server, "issues/2", json!({"state": "open", "issue_dependencies_summary": summary}));
}

#[test]
fn a_log_is_behind_a_redirect() {
    let mut world = World::new("acme/app");
    let id = world.add_check_run("tests", &"a".repeat(40), Some("failure"));
    world.set_check_output(id, "Failed", "One test", "");
    world.set_check_log(id, "boom\n");
    let server = Server::start(world);
    serves(&server, "check-runs/1000", json!({"output": {"title": "Failed", "text": null}}));
    let get = |path: &str| {
        let headers = "Host: 127.0.0.1\r\nUser-Agent: test\r\nConnection: close";
        crate::talk(server.port(), &format!("GET {path} HTTP/1.1\r\n{headers}\r\n\r\n"))
    };
    let reply = get("/repos/acme/app/actions/jobs/1000/logs");
    assert!(reply.starts_with("HTTP/1.1 302"));
    let path = reply.lines().find_map(|line| line.strip_prefix("Location: http://127.0.0.1")).unwrap();
    assert!(get(path).ends_with("\r\n\r\nboom\n"));
}
