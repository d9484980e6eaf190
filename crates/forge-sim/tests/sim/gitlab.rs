//! The GitLab quirks that other tests lean on.

use forge_sim::gitlab::{Merge, State, Via, World};
use forge_sim::{Handler, Request, Response};
use serde_json::{Value, json};

fn send(world: &mut World, user: &str, method: &str, path: &str, body: Value) -> Response {
    let mut request = Request::get(format!("/api/v4/projects/{path}"));
    request.method = method.into();
    request.body = body.as_object().map(|_| body.to_string().into_bytes()).unwrap_or_default();
    let request = request.with_header("Content-Type", "application/json");
    world.handle(&request.with_header("PRIVATE-TOKEN", format!("token-{user}")))
}

fn get(world: &mut World, path: &str) -> Response {
    send(world, "bob", "GET", path, Value::Null)
}

fn body(response: &Response) -> Value {
    serde_json::from_slice(&response.body).unwrap()
}

fn with_issue() -> World {
    let mut world = World::new("acme/app");
    world.open_issue("guest", "Task", "", &[]);
    world
}

#[test]
fn a_quick_action_runs_only_at_column_0_of_a_top_level_paragraph() {
    for (text, runs) in [
        ("Done\n/close", true),
        ("Done\r\n/CLOSE\r\n", true),
        ("Done\n\r/cl\rose", true),
        ("<!-- marker -->\n/close", true),
        ("<details>\n\n/close\n\n</details>", true),
        ("Done\n /close", false),
        ("```\n/close\n```", false),
        ("`a\n/close\nb`", false),
        ("> a\n/close", false),
        ("- a\n/close", false),
        ("<div>\n/close\n</div>", false),
        ("/close/it", false),
        ("/usr/bin", false),
    ] {
        let mut world = with_issue();
        let reply = send(&mut world, "bob", "POST", "42/issues/1/notes", json!({ "body": text }));
        let (closed, kept) = (world.issue(1).state == State::Closed, body(&reply)["body"] == text);
        assert_eq!((closed, kept, world.quick_actions.len()), (runs, !runs, runs.into()), "{text:?}");
    }
}

#[test]
fn a_note_of_only_commands_is_not_stored() {
    let mut world = with_issue();
    for status in [202, 400] {
        let reply = send(&mut world, "bob", "POST", "42/issues/1/notes", json!({ "body": "/close" }));
        assert_eq!((reply.status, body(&reply).get("id")), (status, None));
    }
    assert_eq!(world.issue(1).comments().count(), 0);
}

#[test]
fn a_description_runs_only_the_commands_that_are_new() {
    let mut world = with_issue();
    world.set_description("alice", 1, "/close");
    send(&mut world, "bob", "PUT", "42/issues/1", json!({ "description": "Text\n/close\n/assign me" }));
    let issue = world.issue(1);
    assert_eq!((issue.state, issue.assignee.as_deref()), (State::Opened, Some("bob")));
    assert_eq!(issue.description.as_deref(), Some("Text"));
}

#[test]
fn a_low_role_gets_200_and_no_labels() {
    let mut world = with_issue();
    let change = json!({ "title": "New", "add_labels": "x", "assignee_ids": [2] });
    assert_eq!(send(&mut world, "guest", "PUT", "42/issues/1", change).status, 200);
    let issue = world.issue(1);
    assert_eq!((issue.title.as_str(), issue.labels.len(), &issue.assignee), ("New", 0, &None));
}

#[test]
fn an_old_path_redirects_reads_and_refuses_writes() {
    let mut world = with_issue();
    world.rename("acme/new");
    let read = get(&mut world, "acme%2Fapp/issues?state=all");
    let location = "http://127.0.0.1/api/v4/projects/42/issues?state=all";
    assert_eq!((read.status, read.header("location")), (301, Some(location)));
    let write = send(&mut world, "bob", "POST", "acme%2Fapp/issues", json!({ "title": "No" }));
    assert_eq!((write.status, write.header("location"), world.issues.len()), (405, None, 1));
}

#[test]
fn the_switches_change_pages_and_urls() {
    let mut world = with_issue();
    world.post_internal_note("alice", 1, "Secret");
    world.post_note("alice", 1, "Open");
    let path = "42/issues/1/notes?sort=asc&per_page=1";
    let plain = get(&mut world, path);
    assert_eq!((&body(&plain)[0]["body"], plain.header("x-total")), (&json!("Secret"), Some("2")));

    let quirks = &mut world.quirks;
    (quirks.hide_internal_notes, quirks.no_totals, quirks.work_item_urls) = (true, true, true);
    quirks.link_port = Some(1234);
    let short = get(&mut world, path);
    assert_eq!((body(&short), short.header("x-next-page")), (json!([]), Some("2")));
    assert_eq!(short.header("x-total"), None);
    assert!(short.header("link").unwrap().starts_with("<http://127.0.0.1:1234/api/v4/"));
    assert_eq!(get(&mut world, &format!("{path}&page=2")).header("x-next-page"), Some(""));
    assert_eq!(body(&get(&mut world, "42/issues/1"))["web_url"], "http://127.0.0.1/acme/app/-/work_items/1");
}

#[test]
fn every_reply_carries_the_worlds_time() {
    let mut world = with_issue();
    world.advance(90);
    let refusal = send(&mut world, "nobody", "GET", "42", Value::Null);
    assert_eq!((refusal.status, refusal.header("date")), (401, Some("Sat, 01 Aug 2026 10:30:00 GMT")));
}

#[test]
fn only_a_merge_into_the_default_branch_closes_issues() {
    for (target, text, state) in [
        ("main", "This fixes: #9, #1.", State::Closed),
        ("main", "Related to #1", State::Opened),
        ("integration", "Closes #1", State::Opened),
    ] {
        let mut world = with_issue();
        world.push("integration");
        world.push("work");
        let mr = world.open_mr("bob", "work", target, "Work", text);
        world.merge_mr("alice", mr);
        assert_eq!(world.issue(1).state, state, "{text}");
    }
}

#[test]
fn auto_merge_waits_for_draft_and_the_last_thread() {
    let mut world = with_issue();
    let mr = world.open_mr("bob", "work", "main", "[draft] Work", "");
    let sha = world.push("work");
    assert_eq!(world.mr(mr).sha, Some(sha));
    let thread = world.start_thread("alice", mr, "Why?");
    world.arm_auto_merge("alice", mr);
    send(&mut world, "bob", "PUT", "42/merge_requests/1", json!({ "title": "Work" }));
    assert_eq!(world.merges, []);
    let path = format!("42/merge_requests/1/discussions/{}", world.note_mut(thread).discussion_id());
    send(&mut world, "carol", "PUT", &path, json!({ "resolved": true }));
    assert_eq!(world.merges, [Merge { mr, by: "carol".into(), via: Via::AutoMerge }]);
}

#[test]
fn the_merge_command_needs_the_head_sha() {
    let mut world = with_issue();
    let sha = world.push("work");
    let mr = world.open_mr("bob", "work", "main", "Work", "");
    let path = "42/merge_requests/1/notes";
    assert_eq!(send(&mut world, "alice", "POST", path, json!({ "body": "/merge" })).status, 400);
    send(&mut world, "alice", "POST", path, json!({ "body": "/merge", "merge_request_diff_head_sha": sha }));
    assert_eq!(world.merges, [Merge { mr, by: "alice".into(), via: Via::QuickAction }]);
}

#[test]
fn a_commit_moves_a_branch_for_one_who_may_push() {
    let mut world = World::new("acme/app");
    world.push("topic");
    let mut commit = |user, branch| {
        send(&mut world, user, "POST", "acme%2Fapp/repository/commits", json!({ "branch": branch }))
    };
    assert_eq!([commit("rita", "topic").status, commit("bob", "none").status], [403, 400]);
    let made = body(&commit("bob", "topic"));
    assert_eq!(made["id"], world.branches["topic"].sha);
}
