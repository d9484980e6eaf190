//! GitHub's PRs, checks, writes and clock.

use forge_sim::github::{ReviewState, User, World};
use forge_sim::{Fault, Response, Server, When};
use serde_json::{Value, json};

use crate::client::{call, holds, post, read, serves};

const HEAD: &str = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";

fn alice() -> User {
    User::new("alice", "MEMBER")
}

/// Issue 1, and PR 2 from the branch `work`.
fn server() -> Server<World> {
    let mut world = World::new("acme/app");
    world.open_issue("Task");
    world.push("work", HEAD);
    world.open_pr("work", &["src/a.rs"]);
    world.add_token("alice", &alice());
    world.add_token("reader", &alice()).read_only = true;
    world.add_token("actions", &User::new("github-actions[bot]", "NONE")).app = true;
    Server::start(world)
}

#[test]
fn a_case_files_pr_is_an_issue_too() {
    let (opened, closed) = ("2026-08-01T09:03:00Z", "2026-08-01T09:07:00Z");
    let world = json!({
        "repo": {"id": 100, "full_name": "acme/app", "default_branch": "main"},
        "pulls": [{"number": 9, "created_at": opened, "closed_at": closed, "head_ref": "work", "head_sha": HEAD}],
        "statuses": [{"sha": HEAD, "context": "ci", "state": "error", "created_at": opened}],
        "check_runs": [{"id": 7, "head_sha": HEAD}],
    });
    let server = Server::start(serde_json::from_value::<World>(world).unwrap());
    serves(
        &server,
        "pulls/9",
        json!({"state": "closed", "closed_at": closed, "merged": false, "mergeable": null}),
    );
    serves(&server, "issues/9", json!({"state": "closed", "closed_at": closed, "pull_request": {}}));
    serves(&server, "issues/9/comments", json!([]));
    serves(&server, &format!("git/commits/{HEAD}"), json!({"committer": {"date": opened}}));
    serves(&server, &format!("commits/{HEAD}/status"), json!({"state": "failure"}));
    serves(&server, &format!("commits/{HEAD}/check-runs?check_name=job-7"), json!({"total_count": 1}));
}

#[test]
fn only_a_single_pr_has_counts_and_mergeable() {
    let server = server();
    serves(
        &server,
        "pulls/2",
        json!({"mergeable": true, "draft": false, "closed_at": null, "auto_merge": null}),
    );
    server.with(|world| {
        world.post_comment_as(&alice(), 2, "Why?");
        world.comment_on_line(&alice(), 2, "src/a.rs", 3, "Here");
        world.set_mergeable(2, Some(false));
        world.set_draft(2, true);
    });
    serves(
        &server,
        "pulls/2",
        json!({"mergeable": false, "draft": true, "comments": 1, "review_comments": 1}),
    );
    serves(
        &server,
        "issues/2/comments",
        json!([{"user": {"login": "alice"}, "author_association": "MEMBER"}]),
    );
    let listed = &read(&server, "pulls").body[0];
    assert_eq!(["draft", "mergeable", "comments"].map(|key| listed.get(key).is_some()), [true, false, false]);

    server.with(|world| world.delete_branch("work"));
    serves(
        &server,
        "pulls/2",
        json!({"state": "closed", "mergeable": null, "closed_at": "2026-08-01T09:04:00Z"}),
    );
    assert_eq!(read(&server, "branches/work").status, 404);
}

#[test]
fn a_line_comment_has_a_review_and_a_pending_review_is_private() {
    let server = server();
    server.with(|world| {
        let first = world.request_changes(&alice(), 2, "No");
        world.dismiss_review(first);
        world.comment_on_line(&alice(), 2, "src/a.rs", 3, "Here");
        world.approve(&alice(), 2);
        let pending = world.review(&alice(), 2, ReviewState::Pending, "");
        world.add_line_comment(pending, "src/a.rs", 4, "Unsent");
    });
    let reviews = read(&server, "pulls/2/reviews").body;
    let commented = json!({"state": "COMMENTED", "body": "", "submitted_at": "2026-08-01T09:03:00Z"});
    holds(&reviews, json!([{"state": "DISMISSED"}, commented, {"state": "APPROVED", "commit_id": HEAD}]));
    serves(&server, "pulls/2/comments", json!([{"pull_request_review_id": reviews[1]["id"], "line": 3}]));
    assert!(read(&server, "pulls/2/reviews?per_page=2").head.contains("rel=\"next\""));
    let own = &call(&server, Some("alice"), "GET pulls/2/reviews", &Value::Null).body[3];
    assert_eq!((&own["state"], own.get("submitted_at")), (&json!("PENDING"), None));
}

#[test]
fn the_newest_status_of_each_context_counts() {
    let server = server();
    serves(&server, "commits/work/status", json!({"state": "pending", "total_count": 0}));
    for (context, state, combined) in [
        ("a", "error", "failure"),
        ("b", "pending", "failure"),
        ("a", "success", "pending"),
        ("B", "success", "success"),
    ] {
        server.with(|world| world.add_status(context, HEAD, state));
        serves(&server, "commits/work/status", json!({"state": combined}));
    }
    serves(&server, "commits/work/statuses?per_page=2", json!([{"context": "B"}, {"context": "a"}]));
}

#[test]
fn latest_hides_an_earlier_run_only_in_its_own_suite() {
    let server = server();
    server.with(|world| {
        let first = world.add_check_run("tests", HEAD, Some("failure"));
        world.rerun_check(first, Some("success"));
        world.start_check_run("tests", HEAD, "queued");
        world.add_check_run("lint", HEAD, None);
    });
    let queued =
        json!({"status": "queued", "app": {"slug": "github-actions"}, "started_at": "2026-08-01T09:03:00Z"});
    serves(
        &server,
        "commits/work/check-runs?check_name=tests",
        json!({"check_runs": [queued, {"id": 1001}]}),
    );
    serves(&server, "commits/work/check-runs?filter=all", json!({"total_count": 4}));
}

#[test]
fn a_token_decides_who_posts_and_whether() {
    let server = server();
    for (token, on_user, on_post, login) in [
        (None, 401, 401, None),
        (Some("reader"), 200, 403, None),
        (Some("alice"), 200, 201, Some("alice")),
        (Some("actions"), 403, 201, Some("github-actions[bot]")),
        (Some("other"), 200, 201, Some("owner")),
    ] {
        assert_eq!(call(&server, token, "GET /user", &Value::Null).status, on_user, "{token:?}");
        let answer = call(&server, token, "POST issues/1/comments", &json!({"body": "Hello"}));
        assert_eq!((answer.status, answer.body["user"]["login"].as_str()), (on_post, login));
    }
    serves(&server, "issues/1", json!({"comments": 3}));
}

#[test]
fn a_comment_is_refused_as_on_github() {
    let server = server();
    let status = |path, body: String| post(&server, path, json!({ "body": body })).status;
    assert_eq!([0, 65_536, 65_537].map(|n| status("issues/1/comments", "記".repeat(n))), [422, 201, 422]);
    assert_eq!(status("issues/9/comments", "Hello".into()), 404);
    server.with(|world| world.rename("acme/web"));
    assert_eq!(status("issues/1/comments", "Hello".into()), 307);
    assert_eq!(status("/repositories/100/issues/1/comments", "Hello".into()), 201);
}

#[test]
fn a_pr_needs_commits_and_a_branch_with_no_open_pr() {
    let server = server();
    let open = |head: &str| {
        post(&server, "pulls", json!({"title": "T", "head": head, "base": "main", "draft": true}))
    };
    server.with(|world| world.push("empty", &world.branches["main"].clone()));
    for (head, error) in [
        ("acme:work", json!({"message": "A pull request already exists for acme:work."})),
        ("empty", json!({"message": "No commits between main and empty"})),
        ("absent", json!({"field": "head", "code": "invalid"})),
    ] {
        holds(&open(head).body, json!({"status": "422", "errors": [error]}));
    }
    server.with(|world| {
        world.close_pr(2);
        world.add_file(HEAD, "src/b.rs");
    });
    holds(&open("work").body, json!({"number": 3, "title": "T", "draft": true, "head": {"sha": HEAD}}));
    serves(&server, "pulls/3/files", json!([{"filename": "src/b.rs"}]));
    assert_eq!(call(&server, Some("alice"), "PUT pulls/3/merge", &json!({})).status, 404);
}

#[test]
fn a_fault_strikes_before_or_after_a_write() {
    let lost = Fault::ReplyAfter(Response::json(502, &json!({})));
    for (fault, status, stored) in
        [(Fault::DropBefore, 0, 0), (Fault::status(500), 500, 0), (Fault::DropAfter, 0, 1), (lost, 502, 1)]
    {
        let server = server();
        server.fault(When::nth(0), fault);
        let answer = post(&server, "issues/1/comments", json!({"body": "Hello"}));
        assert_eq!((answer.status, server.with(|world| world.comments(1).len())), (status, stored));
        assert_eq!(answer.head.contains("Date: "), status != 0);
    }
}

#[test]
fn writes_and_stories_move_the_clock_and_reads_do_not() {
    let server = server();
    let is =
        |time: &str| read(&server, "issues/9").head.contains(&format!("Date: Sat, 01 Aug 2026 {time} GMT"));
    assert!(is("09:01:00") && is("09:01:00"));
    server.with(|world| world.advance(60));
    let posted = post(&server, "issues/1/comments", json!({"body": "Hello"}));
    holds(&posted.body, json!({"created_at": "2026-08-01T10:02:00Z"}));
    server.with(|world| world.set_time("2026-08-01T08:00:00Z".parse().unwrap()));
    assert!(is("10:02:00"));
    serves(&server, &format!("git/commits/{HEAD}"), json!({"committer": {"date": "2026-08-01T09:00:00Z"}}));
}
