//! `gtp gate` passes only what is ready for a person, and fails closed.

use std::fs;

use forge_sim::github::{Field, World, primary_rate_limit};
use forge_sim::{Fault, Server, When};

use crate::list::{Stage, stop, task};
use crate::support::{Gtp, ISSUE, STORIES, check_all, gtp, in_both_languages};

const PR: &str = "https://github.com/acme/app/pull/2";

/// Issue 1 with the branch `work`, and then PR 2.
fn world(stage: Stage, then: impl FnOnce(&mut World)) -> World {
    let mut world = World::new("acme/app");
    task(&mut world, "work", stage);
    then(&mut world);
    world
}

fn gate(server: &Server<World>, target: &str) -> Gtp {
    gtp(["gate", target]).server(server)
}

/// The exit code and the reason, as in `1 no_done`.
fn answer(command: Gtp) -> String {
    let run = command.args(["--json"]).run();
    assert_eq!(run.json()["passed"], run.status == Some(0));
    format!("{} {}", run.status.unwrap(), run.json()["reason"].as_str().unwrap())
}

/// With `--allow-unmanaged`, so that a task that is overlooked shows as a pass.
fn lenient(world: World, target: &str) -> String {
    answer(gate(&Server::start(world), target).args(["--allow-unmanaged"]))
}

fn edit_start(world: &mut World, edit: impl FnOnce(&str) -> String) {
    let start = world.issue_mut(1).comments[1].clone();
    world.edit_comment(start.id, edit(&start.body));
}

fn by_outsider(world: &mut World, issue: u64, comment: usize) {
    let comment = &mut world.issue_mut(issue).comments[comment];
    (comment.user, comment.association) = (Some("passer-by".into()), "NONE".into());
}

#[test]
fn each_standing_has_its_answer_by_issue_and_by_pr() {
    let pending = |world: &mut World| {
        let run = &mut world.check_runs[0];
        (run.status, run.conclusion) = (Field::Value("queued".into()), Field::Null);
    };
    let cases = [
        ("0 await_merge", world(Stage::Done, |_| ())),
        ("0 done", world(Stage::Merged, |world| world.close_issue(1))),
        ("1 no_done", world(Stage::Pr, |_| ())),
        ("1 halted", world(Stage::Pr, |world| world.merge_pr(2))),
        ("1 halted", world(Stage::Done, |world| world.push("work", &"c".repeat(40)))),
        ("1 check_pending", world(Stage::Done, pending)),
        ("1 pr_closed", world(Stage::Done, |world| world.close_pr(2))),
        ("1 stopped", world(Stage::Done, |world| stop(world, 1))),
        ("1 outside_author", world(Stage::Done, |world| by_outsider(world, 1, 2))),
        ("2 unreadable", world(Stage::Done, |world| world.check_runs.clear())),
    ];
    let mut texts = Vec::new();
    for (expected, world) in cases {
        for target in [ISSUE, PR] {
            assert_eq!(lenient(world.clone(), target), expected, "{target}");
        }
        let server = Server::start(world);
        texts.push(in_both_languages(|| gate(&server, PR)));
    }
    insta::assert_snapshot!(texts.join("\n\n"));
}

#[test]
fn a_story_passes_only_if_it_is_done_or_awaits_merge() {
    check_all(&STORIES, |case| {
        let (url, world) = case.history().unwrap();
        let got = answer(gate(&Server::start(world.clone()), url));
        let fits = match (case.expected["state"].is_null(), case.expected["next_action"].as_str()) {
            // A PR's number is gated as that PR.
            (true, _) => !got.starts_with('0'),
            (_, Some("none_done")) => ["0 done", "1 outside_author"].contains(&&*got),
            (_, Some("await_merge")) => ["0 await_merge", "1 pr_closed", "1 outside_author"].contains(&&*got),
            _ => got.starts_with('1'),
        };
        if fits { Ok(()) } else { Err(format!("{}: {got}", case.name)) }
    });
}

#[test]
fn a_pr_is_named_as_it_is_pasted_and_its_head_is_printed() {
    let server = Server::start(world(Stage::Done, |_| ()));
    for target in ["github.com/ACME/app/pull/2/files?w=1#diff-1", "acme/app#2"] {
        let run = gate(&server, target).args(["--json"]).run();
        assert_eq!((run.status, &run.json()["head_sha"]), (Some(0), &format!("{:a>40}", 1).into()));
    }
    for target in ["https://github.com/acme/app/pull/9", "nonsense"] {
        assert_eq!(answer(gate(&server, target)), "2 unreadable");
    }
}

#[test]
fn a_pr_that_is_not_the_one_pr_of_one_task_is_refused() {
    let second = |world: &mut World| _ = world.open_pr("work", &["ci.yml"]);
    let fork = |world: &mut World| {
        second(world);
        world.pull_mut(3).head_repo_id = Field::Value(999);
    };
    let stray = |world: &mut World| {
        world.push("stray", &"d".repeat(40));
        world.open_pr("stray", &["a"]);
    };
    let cases = [
        ("1 other_pr", "acme/app#3", world(Stage::Merged, second)),
        ("1 fork_pr", "acme/app#3", world(Stage::Done, fork)),
        ("1 several_tasks", PR, world(Stage::Pr, |world| _ = task(world, "work", Stage::Start))),
        ("0 unmanaged_allowed", "acme/app#3", world(Stage::Done, stray)),
    ];
    let mut texts = Vec::new();
    for (expected, target, world) in cases {
        assert_eq!(lenient(world.clone(), target), expected);
        let server = Server::start(world);
        texts.push(in_both_languages(|| gate(&server, target)));
    }
    insta::assert_snapshot!(texts.join("\n\n"));
    assert_eq!(lenient(world(Stage::Contract, |world| _ = world.open_issue("?")), "acme/app#2"), "1 no_task");
}

#[test]
fn editing_the_start_or_closing_the_issue_does_not_free_the_pr() {
    let edits: [fn(&str) -> String; 3] =
        [str::to_owned, |body| body.replace("</details>", ""), |body| body.replace("\"work\"", "work")];
    for edit in edits {
        assert_eq!(lenient(world(Stage::Pr, |world| edit_start(world, edit)), PR), "1 halted");
    }
    let unmarked = |world: &mut World| edit_start(world, |body| body.replace("-->", "--> "));
    assert_eq!(lenient(world(Stage::Pr, unmarked), PR), "1 no_done");
    assert_eq!(lenient(world(Stage::Pr, |world| world.close_issue(1)), PR), "1 no_done");
    let other_branch = |world: &mut World| edit_start(world, |body| body.replace("\"work\"", "work-2"));
    assert_eq!(lenient(world(Stage::Pr, other_branch), PR), "0 unmanaged_allowed");
}

#[test]
fn a_task_stopped_before_the_pr_is_left_out_unless_a_passer_by_stopped_it() {
    let mut world = world(Stage::Start, |world| stop(world, 1));
    task(&mut world, "work", Stage::Done);
    assert_eq!(lenient(world.clone(), "acme/app#3"), "0 await_merge");
    let mut halted = world.clone();
    halted.post_comment(1, "<!-- gtp-record:v1 -->");
    assert_eq!(lenient(halted, "acme/app#3"), "1 several_tasks");
    by_outsider(&mut world, 1, 2);
    let server = Server::start(world);
    assert_eq!(answer(gate(&server, "acme/app#3")), "1 outside_author");
    assert_eq!(answer(gate(&server, "acme/app#3").args(["--authors", "owner"])), "1 several_tasks");
    assert_eq!(answer(gate(&server, "acme/app#3").args(["--authors", "owner,passer-by"])), "0 await_merge");
}

#[test]
fn another_issue_matters_only_while_it_could_be_the_task() {
    let server = Server::start(world(Stage::Done, |world| {
        task(world, "gone", Stage::Start);
        world.branches.remove("gone");
    }));
    assert_eq!(answer(gate(&server, PR)), "0 await_merge");
    assert!(!server.log().to_string().contains("gone"), "{}", server.log());
    server.fault(When::target_contains("issues/3/comments"), Fault::status(403));
    assert_eq!(answer(gate(&server, PR)), "2 unreadable");
}

#[test]
fn a_rate_limit_at_any_request_is_never_a_pass() {
    let server = Server::start(world(Stage::Done, |world| _ = task(world, "other", Stage::Start)));
    gate(&server, PR).run();
    for index in 0..server.log().request_count() {
        server.reset();
        server.fault(When::nth(index), Fault::Reply(primary_rate_limit(4_102_444_800)));
        assert_eq!(answer(gate(&server, PR).args(["--allow-unmanaged"])), "2 unreadable", "{}", server.log());
    }
}

#[test]
fn a_start_posted_during_the_read_counts() {
    let server = Server::start(world(Stage::Done, |_| ()));
    server.before(When::target_contains("/check-runs/").once(), |world| {
        let branches = world.clone();
        task(world, "work", Stage::Start);
        (world.branches, world.pulls) = (branches.branches, branches.pulls);
    });
    assert_eq!(answer(gate(&server, PR)), "1 several_tasks");
}

#[test]
fn the_step_summary_is_appended_and_keeps_text_inert() {
    let server = Server::start(world(Stage::Pr, |world| {
        world.issue_mut(1).title = Some("x\n```\n# Passed <img src=x> @all".into());
        world.pull_mut(2).files[0].filename = "\r```\r[a](b)".into();
    }));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("summary.md");
    fs::write(&file, "Earlier step").unwrap();
    gate(&server, PR).env("GTP_LANG", "en").env("GITHUB_STEP_SUMMARY", &file).run();
    insta::assert_snapshot!(fs::read_to_string(&file).unwrap());

    let run = gate(&server, PR).env("GITHUB_STEP_SUMMARY", folder.path()).run();
    assert!(run.status == Some(1) && run.stderr.contains("GITHUB_STEP_SUMMARY"), "{run}");
}
