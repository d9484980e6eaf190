//! The tasks that the scenarios read.

use forge_sim::cases::Input;
use forge_sim::github::{User, World};
use serde_json::{Value, json};

pub(super) const ISSUE: u64 = 1;
const CHECKS: [&str; 2] = ["tests", "lint"];
const FILES: [&str; 2] = ["src/page.rs", "src/route.rs"];

/// How far a task has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Agreed,
    Started,
    Proposed,
    Claimed,
    Merged,
}

fn id(serial: u64) -> String {
    format!("00000000-0000-4000-8000-{serial:012x}")
}

/// A Contract with two Check Run conditions and two artifact conditions.
pub(super) fn contract(serial: u64) -> Value {
    json!({
        "gtp": "1.0", "type": "contract", "id": id(serial), "goal": "Add a login page", "scope": ["src/"],
        "done_conditions": {
            "tests": {"text": "The tests pass", "evidence_kind": "check"},
            "lint": {"text": "The linter passes", "evidence_kind": "check"},
            "page": {"text": "The page exists", "evidence_kind": "artifact"},
            "route": {"text": "The route exists", "evidence_kind": "artifact"},
        },
    })
}

pub(super) fn unmanaged() -> World {
    let mut world = World::new("acme/app");
    world.open_issue("Add a login page");
    world
}

/// A task that ran to its merge.
pub(super) fn merged() -> World {
    let mut world = unmanaged();
    advance(&mut world, ISSUE, Progress::Merged);
    world
}

pub(super) fn branch(issue: u64) -> String {
    format!("agent/issue-{issue}")
}

pub(super) fn start(serial: u64, contract_ref: &str, branch: &str) -> Value {
    json!({"gtp": "1.0", "type": "start", "id": id(serial), "contract_ref": contract_ref, "branch": branch})
}

/// Makes a Record one of GTP 1.2.
pub(super) fn replacing(mut record: Value, replaces: &[String]) -> Value {
    (record["gtp"], record["replaces"]) = ("1.2".into(), replaces.into());
    record
}

/// A 1.2 Done, with its checks by name as `gtp draft` writes them.
pub(super) fn done_by_name(world: &World, serial: u64, replaces: &[String]) -> Value {
    let pull = &world.pulls[0];
    let checks = CHECKS.map(|name| format!("commit/{}/checks#{name}", pull.head_sha));
    replacing(done(world, serial, pull.number, &pull.head_sha, checks), replaces)
}

fn done(world: &World, serial: u64, pr: u64, sha: &str, [tests, lint]: [String; 2]) -> Value {
    let [page, route] = FILES.map(|path| world.html_url(format!("blob/{sha}/{path}")));
    json!({
        "gtp": "1.0", "type": "done", "id": id(serial), "pr_ref": world.html_url(format!("pull/{pr}")), "head_sha": sha,
        "evidence": {"tests": world.html_url(tests), "lint": world.html_url(lint), "page": page, "route": route},
    })
}

/// Gives a commit its files and its passed checks, and returns the Check Runs' paths.
fn build(world: &mut World, sha: &str) -> [String; 2] {
    FILES.iter().for_each(|path| world.add_file(sha, path));
    CHECKS.map(|name| format!("runs/{}", world.add_check_run(name, sha, Some("success"))))
}

/// Makes an Issue a task that has come this far, and returns the URLs of its Records.
pub(super) fn advance(world: &mut World, issue: u64, until: Progress) -> Vec<String> {
    let (branch, sha) = (branch(issue), format!("{issue:040x}"));
    let mut posted = vec![world.post_record(issue, &contract(1))];
    if until == Progress::Agreed {
        return posted;
    }
    posted.push(world.post_record(issue, &start(2, &posted[0], &branch)));
    world.push(&branch, &sha);
    if until == Progress::Started {
        return posted;
    }
    let pr = world.open_pr(&branch, &FILES);
    if until == Progress::Proposed {
        return posted;
    }
    let checks = build(world, &sha);
    posted.push(world.post_record(issue, &done(world, 3, pr, &sha, checks)));
    if until == Progress::Merged {
        world.merge_pr(pr);
    }
    posted
}

/// An open PR with a Done that holds.
pub(super) fn claimed() -> World {
    let mut world = unmanaged();
    advance(&mut world, ISSUE, Progress::Claimed);
    world
}

/// The same, after a review of every kind, a push, and a second Contract, Start and Done.
pub(super) fn replaced() -> World {
    let (mut world, branch, sha) = (unmanaged(), branch(ISSUE), "c".repeat(40));
    let earlier = advance(&mut world, ISSUE, Progress::Claimed);
    review(&mut world);
    let mut wider = replacing(contract(4), &earlier);
    wider["scope"] = json!(["src/", "README.md"]);
    let contract_ref = world.post_record(ISSUE, &wider);
    world.post_record(ISSUE, &replacing(start(5, &contract_ref, &branch), &[]));
    world.push(&branch, &sha);
    build(&mut world, &sha);
    world.post_record(ISSUE, &done_by_name(&world, 6, &[]));
    world
}

/// Leaves a review, a line comment and a comment on the PR.
pub(super) fn review(world: &mut World) {
    let (reviewer, pr) = (User::new("reviewer", "MEMBER"), world.pulls[0].number);
    let review = world.request_changes(&reviewer, pr, "Two things.");
    world.add_line_comment(review, FILES[0], 1, "Say what this does.");
    world.post_comment_as(&reviewer, pr, "The README needs a line too.");
}

pub(super) fn history(world: World) -> Input {
    Input::History { issue_url: world.issue_url(ISSUE), world: Box::new(world) }
}
