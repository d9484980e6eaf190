//! Whatever goes wrong at any one request, `gtp status` gives the true verdict or no state.

use std::time::Duration;

use forge_sim::cases::differences;
use forge_sim::github::{File, World, primary_rate_limit, secondary_rate_limit};
use forge_sim::{Fault, Log, Response, Server, When};
use serde_json::{Value, json};

use crate::support::{ISSUE, Run, check_all, gtp, story, world};

const BRANCH: &str = "agent/issue-1";
const NEW_SHA: &str = "c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3";

/// Between them these read every endpoint, follow a redirect, and turn pages.
const STORIES: [&str; 7] = [
    "merged",
    "done claimed, awaiting merge",
    "PR of 250 files",
    "start on the third page of comments",
    "superseded",
    "stop after completion",
    "departure: repository renamed: PR open",
];

fn status(world: World, prepare: impl FnOnce(&Server<World>)) -> (Run, Log) {
    let server = Server::start(world);
    prepare(&server);
    let run = gtp(["status", ISSUE, "--json"]).server(&server).run();
    let log = server.log();
    assert!(log.requests().all(|request| request.method == "GET"), "not only GET:\n{log}");
    (run, log)
}

fn has_no_state(run: &Run) -> bool {
    let expected = json!({"state": null, "acquisition": "incomplete", "next_action": "retry_acquisition"});
    run.status == Some(2) && differences(&expected, &run.json()).is_empty()
}

/// Each fault at each request of each story. `lasting` also strikes the retries of that request.
fn sweep(faults: &[(&str, Fault)], lasting: bool, accept: impl Fn(&Run, bool) -> bool + Sync) {
    let mut trials = Vec::new();
    for name in STORIES {
        for (index, request) in status(world(name), |_| ()).1.requests().enumerate() {
            trials.extend(faults.iter().map(|fault| (name, index, request.target.clone(), fault)));
        }
    }
    check_all(&trials, |(name, index, target, (label, fault))| {
        let target = target.clone();
        let when = if lasting { When::matching(move |r| r.target == target) } else { When::nth(*index) };
        let (run, log) = status(world(name), |server| server.fault(when, fault.clone()));
        let wrong = story(name).judge(run.status, &run.json());
        if accept(&run, wrong.is_empty()) {
            return Ok(());
        }
        Err(format!("{name}: {label} at request {index}\n{log}{}", wrong.join("\n")))
    });
}

#[test]
fn one_passing_failure_is_ridden_out() {
    let faults = [
        ("500", Fault::status(500)),
        ("dropped connection", Fault::DropAfter),
        ("connection cut in the body", Fault::CutBody),
        ("short Retry-After", Fault::retry_after(429, 0)),
    ];
    sweep(&faults, false, |_, is_true| is_true);
}

#[test]
fn one_bad_reply_gives_the_truth_or_no_state() {
    let faults = [
        ("404", Fault::status(404)),
        ("cut JSON", Fault::ShortBody),
        ("empty object", Fault::Reply(Response::json(200, &json!({})))),
        ("primary rate limit", Fault::Reply(primary_rate_limit(4_102_444_800))),
        ("secondary rate limit", Fault::Reply(secondary_rate_limit(None))),
    ];
    sweep(&faults, false, |run, is_true| is_true || has_no_state(run));
}

#[test]
fn a_read_that_never_succeeds_gives_the_truth_or_no_state() {
    sweep(&[("lasting 500", Fault::status(500))], true, |run, is_true| is_true || has_no_state(run));
}

fn post_stop(world: &mut World) {
    let id = "0f0f0f0f-0000-4000-8000-000000000000";
    world.post_record(
        1,
        &json!({"gtp": "1.0", "type": "stop", "id": id, "reason": "abandoned", "successor_ref": null}),
    );
}

fn edit_contract(world: &mut World) {
    let contract = world.issues[0].comments[0].clone();
    world.edit_comment(contract.id, contract.body);
}

fn delete_first_comment(world: &mut World) {
    world.issues[0].comments.remove(0);
}

fn merge(world: &mut World) {
    world.merge_pr(world.pulls[0].number);
}

fn push_out_of_scope(world: &mut World) {
    world.push(BRANCH, NEW_SHA);
    world.pulls[0].files[0] = File::new("secrets.env");
}

/// The new files with the old head would be `invalid_binding`, which neither moment is.
fn push_then_stop(world: &mut World) {
    push_out_of_scope(world);
    post_stop(world);
}

fn open_another_pr(world: &mut World) {
    world.open_pr(BRANCH, &["src/a.rs"]);
}

fn fail_check(world: &mut World) {
    world.complete_check_run(world.check_runs[0].id, "failure");
}

fn change_default_branch(world: &mut World) {
    world.repo.default_branch = BRANCH.into();
}

#[test]
fn a_change_at_any_request_gives_the_verdict_before_or_after_it_or_no_state() {
    type Change = fn(&mut World);
    let changes: [(&str, &str, Change); 13] = [
        ("merged", "a Stop", post_stop),
        ("merged", "an edit", edit_contract),
        ("merged", "a deletion", delete_first_comment),
        ("merged", "a rename", |world| world.rename("acme/web")),
        ("done claimed, awaiting merge", "the merge", merge),
        ("done claimed, awaiting merge", "a push", push_out_of_scope),
        ("done claimed, awaiting merge", "a push and a Stop", push_then_stop),
        ("done claimed, check pending", "a failed check", fail_check),
        ("started, PR open", "a second PR", open_another_pr),
        ("started, PR open", "the merge", merge),
        ("started, PR open", "a new default branch", change_default_branch),
        ("PR of 250 files", "a push", push_out_of_scope),
        ("start on the third page of comments", "a deletion", delete_first_comment),
    ];
    let mut trials = Vec::new();
    for (name, label, change) in changes {
        let mut changed = world(name);
        change(&mut changed);
        let ((before, log), (after, _)) = (status(world(name), |_| ()), status(changed, |_| ()));
        let truths = [before, after].map(|run| verdict(&run));
        assert_ne!(truths[0], truths[1], "{label} does not show in {name:?}");
        trials.extend((0..log.request_count()).map(|index| (name, label, change, index, truths.clone())));
    }
    check_all(&trials, |(name, label, change, index, truths)| {
        let (run, log) = status(world(name), |server| server.before(When::nth(*index), *change));
        if truths.contains(&verdict(&run)) || has_no_state(&run) {
            return Ok(());
        }
        let [before, after] = truths.each_ref().map(|truth| differences(truth, &verdict(&run)).join("; "));
        Err(format!(
            "{name}: {label} before request {index}\n{log}not as before: {before}\nnot as after: {after}"
        ))
    });
}

fn verdict(run: &Run) -> Value {
    let json = run.json();
    let keys = [
        "state",
        "halt_reason",
        "next_action",
        "primary_url",
        "diagnostics",
        "contract",
        "start",
        "done",
        "stop",
    ];
    keys.into_iter().map(|key| (key, json[key].clone())).chain([("exit", json!(run.status))]).collect()
}

#[test]
fn pages_are_read_together_on_at_most_sixteen_connections() {
    let mut world = world("merged");
    world.pulls[0].files = (0..3000).map(|n| File::new(format!("src/{n}.rs"))).collect();
    let slow = Fault::Delay(Duration::from_millis(200));
    let (run, log) = status(world, |server| server.fault(When::target_contains("/files"), slow));
    assert_eq!(run.json()["state"], "done");
    assert!((2..=16).contains(&log.peak_in_flight()), "{} in flight:\n{log}", log.peak_in_flight());
    assert!(log.connection_count() <= 16, "{} connections", log.connection_count());
}

#[test]
fn a_merged_task_with_four_conditions_takes_at_most_fourteen_requests() {
    let mut world = world("merged");
    let sha = world.pulls[0].head_sha.clone();
    let run = world.add_check_run("lint", &sha, Some("success"));
    world.add_file(&sha, "src/f1.rs");
    let (check, file) =
        (world.html_url(format!("runs/{run}")), world.html_url(format!("blob/{sha}/src/f1.rs")));
    let conditions =
        r#""a": {"text": "A", "evidence_kind": "check"}, "b": {"text": "B", "evidence_kind": "artifact"},"#;
    let evidence = format!(r#""a": "{check}", "b": "{file}","#);
    for comment in &mut world.issues[0].comments {
        for (opening, more) in [(r#""done_conditions": {"#, conditions), (r#""evidence": {"#, &evidence)] {
            comment.body = comment.body.replace(opening, &format!("{opening}{more}"));
        }
    }

    let (run, log) = status(world, |_| ());
    assert_eq!(run.json()["state"], "done");
    assert_eq!(run.json()["task_context"]["conditions"].as_object().unwrap().len(), 4);
    assert!(log.request_count() <= 14, "{log}");
}

#[test]
fn comments_that_are_counted_but_not_listed_are_asked_for_again() {
    let emptied = |when: fn(When) -> When| {
        let nothing = Fault::Reply(Response::json(200, &json!([])));
        status(world("abandoned"), |server| server.fault(when(When::target_contains("/comments")), nothing))
            .0
            .json()
    };
    assert_eq!(emptied(|when| when.times(2))["state"], "stopped");
    assert_eq!(emptied(|when| when)["notices"][0]["code"], "comments_missing");
}
