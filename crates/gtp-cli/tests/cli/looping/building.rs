//! Building a state from each kind of source, and the words that ask for it.

use forge_sim::github::{Field, IssueRef, World};
use serde_json::{Value, json};

use super::desk::{Desk, RUNNER, STATE, document, each, reasons, state, workflow};
use crate::support::{Checkout, ISSUE, gtp, world};

/// The state that these words build, and the result of its dry run.
fn build(desk: &Desk, words: &[&str]) -> (Value, Value) {
    let run = desk.gtp_loop(&["out-dir=out", "repo=acme/app", "--json"]).args(words).run();
    assert_ne!(run.status, Some(2), "{run}");
    (desk.json("out/loop-state.json"), document(&run))
}

/// The skill of the one workflow, and what stops it besides the dry run.
fn built(world: World, source: &str) -> String {
    let (state, result) = build(&Desk::of(world), &[source]);
    let skill = state["workflows"][0]["next_invocation"]["skill"].as_str().unwrap_or("none");
    let stops = reasons(&result).into_iter().filter(|code| *code != "dry_run");
    Vec::from_iter([skill].into_iter().chain(stops)).join(" ")
}

fn add_task(world: &mut World, scope: &str) -> u64 {
    let contract = gtp(["draft", "contract", "--goal=Goal", "--check=tests=Passing", "--scope", scope]).run();
    let number = world.open_issue("Task");
    world.post_comment(number, contract.stdout);
    number
}

#[test]
fn an_issue_that_waits_gives_no_workflow() {
    let stories = [
        "two contracts",
        "merged",
        "abandoned",
        "done claimed, check pending",
        "done claimed, awaiting merge",
    ];
    for story in stories {
        let mut world = world(story);
        let child = world.open_issue("Child");
        world.issue_mut(1).sub_issues.push(IssueRef { repo: None, number: child });
        let desk = Desk::of(world);
        let (state, result) = build(&desk, &["issue=1", RUNNER, "yes"]);
        assert_eq!((&state["workflows"], reasons(&result)), (&json!([]), vec!["no_candidate"]), "{story}");
        let status = gtp(["status", ISSUE, "--json"]).server(&desk.server).run().json();
        assert!(result["waiting"].to_string().contains(&status["next_action"].to_string()), "{result:#}");
        assert!(desk.read("out/report.md").contains(ISSUE) && desk.launches().is_empty());
        desk.paste(&result["next_command"]);
    }
}

#[test]
fn any_other_issue_is_fixed_unless_it_has_open_sub_issues() {
    for story in ["contract", "started, no PR", "started, PR open"] {
        assert_eq!(built(world(story), "issue=1"), "fix-github-issue", "{story}");
    }
    let mut world = world("contract");
    let child = world.open_issue("Child");
    world.issue_mut(1).sub_issues.push(IssueRef { repo: None, number: child });
    assert_eq!(built(world.clone(), "issue=#1"), "agent-team-run");
    world.close_issue(child);
    assert_eq!(built(world, "issue=acme/app#1"), "fix-github-issue");
}

#[test]
fn a_wide_scope_is_a_high_risk() {
    for (scope, risk) in
        [(".", true), (".github/", true), (".github/workflows/ci.yml", true), (".github-old/", false)]
    {
        let mut world = World::new("acme/app");
        add_task(&mut world, scope);
        assert_eq!(
            built(world, "issue=1"),
            if risk { "fix-github-issue high_risk" } else { "fix-github-issue" }
        );
    }
}

#[test]
fn no_contract_and_an_outside_author_need_confirmation() {
    assert_eq!(built(world("no comments"), "issue=1"), "fix-github-issue confirmation_required");
    let mut world = world("contract");
    for comment in &mut world.issue_mut(1).comments {
        (comment.user, comment.association) = (Some("visitor".into()), "NONE".into());
    }
    assert_eq!(built(world.clone(), "issue=1"), "fix-github-issue confirmation_required");
    assert_eq!(reasons(&build(&Desk::of(world), &["issue=1", "--authors=visitor"]).1), ["dry_run"]);
}

#[test]
fn a_pr_is_reviewed_and_one_from_a_fork_needs_confirmation() {
    let mut world = World::new("acme/app");
    world.push("topic", &"a".repeat(40));
    let number = world.open_pr("topic", &["src/a.rs"]);
    assert_eq!(built(world.clone(), "pr-ref=https://github.com/acme/app/pull/1/files"), "multi-review");
    for fork in [Field::Value(999), Field::Null] {
        world.pull_mut(number).head_repo_id = fork;
        assert_eq!(built(world.clone(), "pr-ref=1"), "multi-review confirmation_required");
    }
}

#[test]
fn a_document_is_implemented() {
    let desk = Desk::of(World::new("acme/app"));
    desk.write("docs/my plan.md", "# Plan\n");
    let (_, result) = build(&desk, &["doc=docs/my plan.md", RUNNER]);
    assert_eq!(desk.paste(&result["workflows"][0]["next_command"]).status, Some(0));
    let launch = desk.launches().remove(0);
    assert_eq!(launch.argv, ["my agent", "implement-from-plan"]);
    assert!(launch.stdin.contains("\"docs/my plan.md\""), "{}", launch.stdin);
    assert_eq!(each(&desk.json("out/controller-result.json"), "progress"), json!([null]));

    let missing = desk.gtp_loop(&["doc=docs/no plan.md", "--json"]).run();
    assert_eq!((missing.status, reasons(&document(&missing))), (Some(2), vec!["state_unreadable"]));
}

#[test]
fn a_repository_gives_a_workflow_for_each_open_task() {
    let mut world = World::new("acme/app");
    let [_, _, closed] = ["src/", ".", "docs/"].map(|scope| add_task(&mut world, scope));
    world.close_issue(closed);
    world.open_issue("Not a task");
    let desk = Desk::of(world);
    let (state, result) = build(&desk, &["scope=repo", "target=all"]);
    assert_eq!(each(&result, "id"), json!(["issue-1", "issue-2"]));
    assert_eq!(each(&result, "outcome"), json!(["would_run", "stopped"]));

    let checkout = Checkout::new();
    checkout.git(&["remote", "set-url", "origin", "https://github.com/acme/app.git"]);
    let run = gtp(["loop", "scope=repo", "out-dir=out"]).server(&desk.server).checkout(&checkout).run();
    let of_origin = std::fs::read(checkout.path().join("out/loop-state.json")).expect(&run.to_string());
    assert_eq!(serde_json::from_slice::<Value>(&of_origin).unwrap(), state);
}

#[test]
fn building_again_keeps_the_old_state() {
    let desk = Desk::of(world("contract"));
    desk.write("tmp/loop/issue-1/loop-state.json", state([workflow("mine")]).to_string());
    assert_eq!(desk.gtp_loop(&["scope=issue", &format!("issue={ISSUE}")]).run().status, Some(0));
    assert_eq!(each(&desk.json("tmp/loop/issue-1/loop-state.json"), "id"), json!(["issue-1"]));
    assert_eq!(desk.json("tmp/loop/issue-1/loop-state.json.bak"), state([workflow("mine")]));
}

#[test]
fn a_named_state_is_built_only_when_it_is_not_there() {
    let (desk, issue) = (Desk::of(world("contract")), format!("issue={ISSUE}"));
    assert_eq!(each(&desk.result(&[&issue]).1, "id"), json!(["issue-1"]));
    assert_eq!(each(&desk.json(STATE), "id"), json!(["issue-1"]));
    desk.write(STATE, state([workflow("mine")]).to_string());
    assert_eq!(each(&desk.result(&[&issue]).1, "id"), json!(["mine"]));
}

#[test]
fn words_and_flags_are_alike() {
    let desk = Desk::with(&state([workflow("a"), workflow("b")]));
    let words =
        desk.result(&["target=b", "agents=claude", "reviewers=none", "runner=codex", "out-dir=o", "dry-run"]);
    let flags =
        ["--state", STATE, "--target", "b", "--agents=claude", "--reviewers", "none", "--runner", "codex"];
    let flags = desk.gtp_loop(&flags).args(["--out-dir", "o", "--dry-run", "--yes", "--json"]).run();
    assert_eq!(words, (0, document(&flags)));
    assert_eq!(desk.json("o/controller-result.json"), words.1);
    assert!(desk.path("o/report.md").exists());
}

#[test]
fn a_slip_in_the_words_is_a_usage_error() {
    let desk = Desk::with(&state([workflow("a")]));
    let state = &*format!("state={STATE}");
    let slips: [(&[&str], &str); 9] = [
        (&[], "state"),
        (&[state, "dryrun"], "dryrun"),
        (&[state, "dry-run=true"], "dry-run"),
        (&[state, "traget=a"], "traget"),
        (&[state, "target=a", "target=b"], "target"),
        (&["scope=epic"], "epic"),
        (&["scope=issue"], "issue"),
        (&["scope=pr", "issue=acme/app#1"], "scope"),
        (&["issue=acme/app#1", "pr-ref=acme/app#2"], "pr-ref"),
    ];
    for (words, named) in slips {
        let run = desk.gtp_loop(words).args([RUNNER, "yes"]).run();
        assert!(run.status == Some(2) && run.stderr.contains(named), "{words:?}\n{run}");
    }
    assert_eq!((desk.launches().len(), desk.server.log().request_count()), (0, 0));
}
