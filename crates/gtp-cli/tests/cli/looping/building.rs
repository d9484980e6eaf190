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
    let of_origin =
        std::fs::read(checkout.path().join("out/loop-state.json")).unwrap_or_else(|_| panic!("{run}"));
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

#[test]
fn what_is_closed_needs_confirmation() {
    let mut closed = world("contract");
    closed.close_issue(1);
    assert_eq!(built(closed, "issue=1"), "fix-github-issue confirmation_required");
    assert_eq!(built(world("merged"), "pr-ref=50000"), "multi-review confirmation_required");
}

#[test]
fn a_change_that_leaves_the_task_ready_still_makes_its_state_stale() {
    let changes: [fn(&mut World); 3] = [
        |world| world.close_issue(1),
        |world| world.issue_mut(1).comments.iter_mut().for_each(|comment| comment.id += 1),
        |world| world.issue_mut(1).comments.iter_mut().for_each(|it| it.association = "NONE".into()),
    ];
    for change in changes {
        let desk = Desk::of(world("contract"));
        desk.gtp_loop(&["state=mine.json", &format!("issue={ISSUE}")]).run();
        desk.server.with(change);
        let result = document(&desk.gtp_loop(&["state=mine.json", RUNNER, "yes", "--json"]).run());
        assert_eq!((reasons(&result), desk.launches().len()), (vec!["state_stale"], 0));

        let old = desk.read("mine.json");
        for _ in 0..2 {
            desk.paste(&result["workflows"][0]["next_command"]);
        }
        assert_eq!(desk.read("mine.json.bak"), old);
        assert_ne!(desk.read("mine.json"), old);
    }
}

#[test]
fn a_state_for_something_else_than_the_source_is_not_launched() {
    let desk = Desk::with(&state([workflow("a")]));
    for source in ["issue=acme/app#9", "pr-ref=acme/app#7", "doc=plan.md", "repo=other/lib"] {
        assert!(desk.result(&[source]).1["notes"].to_string().contains("has no workflow for"), "{source}");
        assert_eq!((desk.result(&[source, RUNNER, "yes"]).0, desk.launches().len()), (2, 0), "{source}");
    }
}

#[test]
fn documents_of_one_name_have_a_state_each_and_a_users_report_is_kept() {
    let desk = Desk::of(World::new("acme/app"));
    for folder in ["a", "b"] {
        desk.write(&format!("{folder}/report.md"), "Mine");
        desk.gtp_loop(&[&format!("doc={folder}/report.md")]).run();
    }
    assert!(desk.read("tmp/loop/doc-a-report/loop-state.json").contains("a/report.md"));
    assert_eq!(desk.gtp_loop(&["doc=a/report.md", "out-dir=a"]).run().status, Some(2));
    assert_eq!(desk.read("a/report.md"), "Mine");
}

#[test]
fn a_dry_run_tells_of_a_missing_runner_and_of_a_clone_of_another_repository() {
    let (desk, checkout) = (Desk::of(world("contract")), Checkout::new());
    checkout.git(&["remote", "set-url", "origin", "https://github.com/other/lib.git"]);
    let words = ["loop", "issue=acme/app#1", "runner=./missing", "--lang=en"];
    let text = gtp(words).server(&desk.server).checkout(&checkout).run().stdout;
    assert!(text.contains("./missing does not exist") && text.contains("clone of other/lib"), "{text}");
}
