//! The tasks that the scenarios read.

use forge_sim::cases::Input;
use forge_sim::github::World;
use serde_json::{Value, json};

pub(super) const ISSUE: u64 = 1;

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

/// Makes an Issue a task that has come this far.
pub(super) fn advance(world: &mut World, issue: u64, until: Progress) {
    let (branch, sha) = (format!("agent/issue-{issue}"), format!("{issue:040x}"));
    let contract_ref = world.post_record(issue, &contract(1));
    if until == Progress::Agreed {
        return;
    }
    let start =
        json!({"gtp": "1.0", "type": "start", "id": id(2), "contract_ref": contract_ref, "branch": branch});
    world.post_record(issue, &start);
    world.push(&branch, &sha);
    if until == Progress::Started {
        return;
    }
    let pr = world.open_pr(&branch, &["src/page.rs", "src/route.rs"]);
    if until == Progress::Proposed {
        return;
    }
    let mut evidence = json!({});
    for name in ["tests", "lint"] {
        let run = world.add_check_run(name, &sha, Some("success"));
        evidence[name] = world.html_url(format!("runs/{run}")).into();
    }
    for name in ["page", "route"] {
        world.add_file(&sha, &format!("src/{name}.rs"));
        evidence[name] = world.html_url(format!("blob/{sha}/src/{name}.rs")).into();
    }
    let pr_ref = world.html_url(format!("pull/{pr}"));
    let done = json!({"gtp": "1.0", "type": "done", "id": id(3), "pr_ref": pr_ref, "head_sha": sha, "evidence": evidence});
    world.post_record(issue, &done);
    if until == Progress::Merged {
        world.merge_pr(pr);
    }
}

pub(super) fn history(world: World) -> Input {
    Input::History { issue_url: world.issue_url(ISSUE), world: Box::new(world) }
}
