//! The simulator's reply at every endpoint against GitHub's schema for it, and broken copies of the
//! same replies, which the validator must refuse.

use std::fs;

use anyhow::{Result, ensure};
use forge_sim::github::{Entry, Field, IssueRef, ReviewState, Ruleset, User, World};
use forge_sim::{Handler, Request};
use serde_json::{Value, json};

use super::Octokit;

const SHA: &str = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";
const JSON: &str = "application/json";
const OBJECT: &str = "application/vnd.github.object";

/// A route under `/repos/{owner}/{repo}`, a media type, a status, and the targets that give them.
const PROBES: &[(&str, &str, u16, &[&str])] = &[
    ("", JSON, 200, &[""]),
    ("/issues", JSON, 200, &["/issues?state=all"]),
    ("/issues/comments", JSON, 200, &["/issues/comments"]),
    ("/issues/{issue_number}", JSON, 200, &["/issues/1", "/issues/2", "/issues/5"]),
    ("/issues/{issue_number}", JSON, 301, &["/issues/3"]),
    ("/issues/{issue_number}", JSON, 410, &["/issues/4"]),
    ("/issues/{issue_number}", JSON, 404, &["/issues/99"]),
    ("/issues/{issue_number}/comments", JSON, 200, &["/issues/1/comments", "/issues/6/comments"]),
    ("/issues/{issue_number}/sub_issues", JSON, 200, &["/issues/1/sub_issues"]),
    ("/issues/{issue_number}/parent", JSON, 200, &["/issues/2/parent"]),
    ("/issues/{issue_number}/dependencies/blocked_by", JSON, 200, &["/issues/1/dependencies/blocked_by"]),
    ("/branches/{branch}", JSON, 200, &["/branches/agent%2Fone"]),
    ("/branches/{branch}", JSON, 301, &["/branches/master"]),
    ("/branches/{branch}", JSON, 404, &["/branches/gone"]),
    ("/pulls", JSON, 200, &["/pulls?state=all&head=acme:agent/one", "/pulls"]),
    ("/pulls/{pull_number}", JSON, 200, &["/pulls/5", "/pulls/6"]),
    ("/pulls/{pull_number}/files", JSON, 200, &["/pulls/5/files"]),
    ("/pulls/{pull_number}/reviews", JSON, 200, &["/pulls/6/reviews"]),
    ("/pulls/{pull_number}/comments", JSON, 200, &["/pulls/6/comments"]),
    ("/commits/{ref}/statuses", JSON, 200, &["/commits/main/statuses"]),
    ("/commits/{ref}/status", JSON, 200, &["/commits/main/status"]),
    ("/git/commits/{commit_sha}", JSON, 200, &["/git/commits/a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1"]),
    ("/git/commits/{commit_sha}", JSON, 404, &["/git/commits/0"]),
    ("/check-runs/{check_run_id}", JSON, 200, &["/check-runs/1000", "/check-runs/1001"]),
    ("/commits/{ref}/check-runs", JSON, 200, &["/commits/main/check-runs"]),
    ("/actions/jobs/{job_id}", JSON, 200, &["/actions/jobs/1000"]),
    ("/actions/runs", JSON, 200, &["/actions/runs"]),
    ("/actions/runs/{run_id}/jobs", JSON, 200, &["/actions/runs/7001000/jobs"]),
    (
        "/collaborators/{username}/permission",
        JSON,
        200,
        &["/collaborators/alice/permission", "/collaborators/bob/permission"],
    ),
    ("/rules/branches/{branch}", JSON, 200, &["/rules/branches/main"]),
    ("/rulesets/{ruleset_id}", JSON, 200, &["/rulesets/1", "/rulesets/2"]),
    ("/rulesets/{ruleset_id}", JSON, 404, &["/rulesets/9"]),
    (
        "/contents/{path}",
        JSON,
        200,
        &["/contents/src/a%20b.rs", "/contents/src", "/contents/link", "/contents/module"],
    ),
    ("/contents/{path}", OBJECT, 200, &["/contents/src/a%20b.rs", "/contents/src"]),
];

/// A route under `/repos/{owner}/{repo}`, a target, a token, the body posted, and the status.
const WRITES: &[(&str, &str, &str, &str, u16)] = &[
    ("/issues/{issue_number}/comments", "/issues/1/comments", "writer", r#"{"body": "Hello"}"#, 201),
    ("/issues/{issue_number}/comments", "/issues/1/comments", "writer", r#"{"body": ""}"#, 422),
    ("/issues/{issue_number}/comments", "/issues/1/comments", "reader", r#"{"body": "Hello"}"#, 403),
    ("/issues/{issue_number}/comments", "/issues/4/comments", "writer", r#"{"body": "Hello"}"#, 410),
    ("/pulls", "/pulls", "writer", PROPOSAL, 201),
    ("/pulls", "/pulls", "writer", PROPOSAL, 422),
    ("/pulls", "/pulls", "reader", PROPOSAL, 403),
];
const PROPOSAL: &str = r#"{"title": "Two", "body": "Why", "head": "agent/two", "base": "main"}"#;

/// A request, and the route, media type and status whose schema its reply must fit.
fn probes() -> Vec<(Request, String, &'static str, u16)> {
    let under_repo = |route| format!("/repos/{{owner}}/{{repo}}{route}");
    let get = |target| Request::get(format!("/repos/acme/app{target}"));
    let with = |token, request: Request| request.with_header("Authorization", format!("Bearer {token}"));
    let mut probes = Vec::new();
    for &(route, media, status, targets) in PROBES {
        probes.extend(
            targets.iter().map(|&target| (with("writer", get(target)), under_repo(route), media, status)),
        );
    }
    for &(route, target, token, body, status) in WRITES {
        let request = Request { method: "POST".into(), body: body.into(), ..get(target) };
        probes.push((with(token, request), under_repo(route), JSON, status));
    }
    let user = || Request::get("/user");
    for (request, status) in [(with("writer", user()), 200), (user(), 401), (with("app", user()), 403)] {
        probes.push((request, "/user".into(), JSON, status));
    }
    probes
}

fn world() -> World {
    let mut world = World::new("acme/app");
    let [task, child, moved, deleted] =
        ["Task", "Child", "Moved", "Deleted"].map(|title| world.open_issue(title));
    let to_child = IssueRef { repo: None, number: child };
    world.issue_mut(task).sub_issues.push(to_child.clone());
    world.issue_mut(task).labels.push("bug".into());
    world.issue_mut(moved).transferred = Some(to_child);
    world.issue_mut(deleted).deleted = true;
    world.close_issue(child);
    world.block(task, child);
    world.set_body(task, "Why");
    let [_, orphan] = ["Hello", "Goodbye"].map(|body| world.post_comment(task, body));
    world.comment_mut(orphan).user = None;

    world.push("main", SHA);
    world.push("agent/one", SHA);
    world.renamed_branches.insert("master".into(), "main".into());
    let [merged, forked] = [(); 2].map(|()| world.open_pr("agent/one", &["src/a b.rs", "src/new.rs"]));
    world.merge_pr(merged);
    let file = &mut world.pull_mut(merged).files[1];
    (file.previous_filename, file.patch) = (Some("old.rs".into()), Some("@@ -0,0 +1 @@\n+hello".into()));
    world.pull_mut(forked).head_repo_id = Field::Value(200);
    world.pull_mut(forked).auto_merge = true;
    world.push("agent/two", &"c2".repeat(20));

    let alice = User::new("alice", "MEMBER");
    world.add_token("writer", &alice);
    world.add_token("reader", &alice).read_only = true;
    world.add_token("app", &User::new("github-actions[bot]", "NONE")).app = true;
    world.access.roles.insert("alice".into(), "maintain".into());
    let checks = json!({"required_status_checks": [{"context": "tests"}], "strict_required_status_checks_policy": true});
    world.access.rulesets = vec![
        Ruleset { rule: json!({"type": "required_status_checks", "parameters": checks}), bypass: Vec::new() },
        Ruleset { rule: json!({"type": "update"}), bypass: vec!["alice".into()] },
    ];
    world.post_comment_as(&alice, forked, "Why?");
    world.request_changes(&alice, forked, "Not yet");
    world.comment_on_line(&alice, forked, "src/new.rs", 1, "Here");
    world.review(&alice, forked, ReviewState::Pending, "");

    world.add_status("ci/jenkins", SHA, "success");
    let tests = world.add_check_run("tests", SHA, Some("success"));
    world.set_check_output(tests, "Passed", "All of them", "In full");
    world.add_check_run("lint", SHA, None);
    world.add_file(SHA, "src/a b.rs");
    let odd_entries = [("link".into(), Entry::Symlink), ("module".into(), Entry::Submodule)];
    world.contents.entry(SHA.into()).or_default().extend(odd_entries);
    world
}

/// Returns the number of failures.
pub(super) fn check(octokit: &Octokit) -> Result<usize> {
    let (mut world, mut labels, mut replies) = (world(), Vec::new(), Vec::new());
    for (request, route, media, status) in probes() {
        let (method, label) =
            (request.method.to_lowercase(), format!("{} {}", request.method, request.target));
        let response = world.handle(&request.with_header("User-Agent", "xtask").with_header("Accept", media));
        let body: Value = serde_json::from_slice(&response.body)?;
        ensure!(response.status == status && body != json!([]), "{label}: {} {body}", response.status);
        for body in [broken(body.clone()), body] {
            replies.push(
                json!({"method": method, "route": route, "status": status, "media": media, "body": body}),
            );
        }
        labels.push(format!("{status} {label} ({media})"));
    }
    let file = octokit.folder.join("replies.json");
    fs::write(&file, serde_json::to_vec(&replies)?)?;
    let errors = octokit.ask(&["validate".as_ref(), file.as_ref()])?;
    ensure!(errors.len() == replies.len(), "the validator skipped a reply");

    let (mut invalid, mut missed) = (0, 0);
    for (label, [of_broken, of_true]) in labels.iter().zip(errors.as_chunks().0) {
        if *of_true != json!([]) {
            invalid += 1;
            println!("FAIL {label}: {of_true:#}");
        }
        if *of_broken == json!([]) {
            missed += 1;
            println!("FAIL {label}: the validator accepts a broken copy");
        }
    }
    let total = labels.len();
    println!("simulator: {} of {total} replies fit GitHub's schemas", total - invalid);
    println!("validator: {} of {total} broken copies are refused", total - missed);
    Ok(invalid + missed)
}

/// Gives one field the wrong type, in the first item if the body is a list.
fn broken(mut body: Value) -> Value {
    let object = if body.is_array() { &mut body[0] } else { &mut body };
    let key = ["id", "name", "sha", "total_count", "permission", "type"]
        .into_iter()
        .find(|key| object.get(key).is_some());
    object[key.unwrap_or("message")] = json!([]);
    body
}
