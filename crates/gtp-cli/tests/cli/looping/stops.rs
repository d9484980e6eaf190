//! Each stop reason: nothing is launched, the report says what to do, and its command works when pasted.

use forge_sim::{Fault, When};
use serde_json::{Value, json};

use super::desk::{Desk, RUNNER, STATE, document, each, reasons, state, workflow};
use crate::support::{ISSUE, world};

const ID: &str = "it's \"task\" $1; *";

fn changed(change: impl FnOnce(&mut Value)) -> Desk {
    let mut workflow = workflow(ID);
    change(&mut workflow);
    Desk::with(&state([workflow]))
}

/// Checks what every stop has in common, and returns the command to run next.
#[track_caller]
fn stops(desk: &Desk, words: &[&str], codes: &[&str]) -> Value {
    let (exit, result) = desk.result(words);
    assert_eq!((exit, &*reasons(&result)), (i32::from(codes != ["dry_run"]), codes), "{result:#}");
    assert_eq!(desk.saved_result(), result);
    let advice = result["workflows"].get(0).unwrap_or(&result);
    let (text, report) = (desk.on_state(words).run().stdout, desk.beside("report.md"));
    let said = ["id", "required_action", "next_command"].map(|key| advice[key].as_str());
    assert!(said[1..].iter().all(|part| part.is_some_and(|part| !part.is_empty())), "{result:#}");
    let words_of = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    for part in said.into_iter().flatten().chain(codes.iter().copied()) {
        for page in [&text, &report] {
            assert!(words_of(page).contains(&words_of(part)), "{part} is not in:\n{page}");
        }
    }
    assert!(text.contains(said[2].unwrap()) && report.contains(said[2].unwrap()), "{text}\n{report}");
    assert_eq!(desk.launches().len(), 0);
    advice["next_command"].clone()
}

/// The command succeeds, and launches nothing.
#[track_caller]
fn is_a_clear_dry_run(desk: &Desk, next: &Value) {
    let run = desk.paste(next);
    assert_eq!((run.status, desk.launches().len()), (Some(0), 0), "{next}\n{run}");
    assert_eq!(reasons(&desk.saved_result()), ["dry_run"]);
}

/// `yes` does not lift the stop. Its command repeats it until a person has edited the state.
#[track_caller]
fn needs_an_edit(desk: &Desk, codes: &[&str]) {
    let next = stops(desk, &[RUNNER, "yes"], codes);
    assert_eq!(desk.paste(&next).status, Some(1));
    desk.write(STATE, state([workflow("other"), workflow(ID)]).to_string());
    is_a_clear_dry_run(desk, &next);
    assert_eq!(each(&desk.saved_result(), "id"), json!([ID]));
}

#[test]
fn dry_run() {
    for words in [&[RUNNER][..], &[RUNNER, "yes", "dry-run"], &["dry-run", RUNNER, "--yes"]] {
        let desk = changed(|_| ());
        let next = stops(&desk, &[words, &["agents=claude", "reviewers=none"]].concat(), &["dry_run"]);
        assert_eq!(each(&desk.saved_result(), "outcome"), json!(["would_run"]));
        assert_eq!(desk.server.log().request_count(), 0);

        assert_eq!(desk.paste(&next).status, Some(0));
        let input: Value = serde_json::from_str(&desk.launches()[0].stdin).unwrap();
        let args = json!({ "issue": ISSUE });
        let expected = json!({ "id": ID, "skill": "fix-github-issue", "args": args, "agents": ["claude"], "reviewers": ["none"] });
        assert_eq!(input, expected);
    }
}

#[test]
fn state_unreadable() {
    let desk = Desk::of(world("contract"));
    let (exit, result) = desk.result(&[RUNNER, "yes"]);
    assert_eq!((exit, reasons(&result)), (2, vec!["state_unreadable"]));
    assert!(result["required_action"].is_string(), "{result:#}");
    assert!(desk.on_state(&[]).run().to_string().contains(STATE));
    desk.write(STATE, state([workflow(ID)]).to_string());
    is_a_clear_dry_run(&desk, &result["next_command"]);
}

#[test]
fn state_unreadable_for_want_of_its_source() {
    let desk = Desk::of(world("contract"));
    desk.server.fault(When::always(), Fault::status(404));
    let (exit, result) = desk.result(&[&format!("issue={ISSUE}"), RUNNER, "yes"]);
    assert_eq!((exit, reasons(&result)), (2, vec!["state_unreadable"]));
    assert!(!desk.path(STATE).exists());
    desk.server.reset();
    is_a_clear_dry_run(&desk, &result["next_command"]);
}

#[test]
fn no_candidate() {
    let desk = Desk::with(&state([]));
    let next = stops(&desk, &[RUNNER, "yes"], &["no_candidate"]);
    let run = desk.paste(&next);
    assert!(matches!(run.status, Some(0 | 1)) && desk.launches().is_empty(), "{next}\n{run}");
}

#[test]
fn target_required_and_target_not_found() {
    let desk = Desk::with(&state([workflow(ID), workflow("second")]));
    is_a_clear_dry_run(&desk, &stops(&desk, &[RUNNER, "yes"], &["target_required"]));
    for target in ["target=third", "target=3", "target=0"] {
        is_a_clear_dry_run(&desk, &stops(&desk, &[target, RUNNER, "yes"], &["target_not_found"]));
    }
    for words in [&[][..], &["target=third"]] {
        let text = desk.on_state(words).run().stdout;
        assert!(text.contains(ID) && text.contains("second"), "{text}");
    }
}

#[test]
fn selector_invalid() {
    for word in ["agents=none,claude", "agents=gemini", "reviewers=claude", "reviewers=codex,none"] {
        let desk = changed(|_| ());
        is_a_clear_dry_run(&desk, &stops(&desk, &[word, RUNNER, "yes"], &["selector_invalid"]));
    }
    let desk = changed(|workflow| workflow["next_invocation"]["agents"] = json!(["none", "codex"]));
    needs_an_edit(&desk, &["selector_invalid"]);
}

#[test]
fn selector_conflict() {
    let desk = changed(|workflow| workflow["next_invocation"]["agents"] = json!(["claude", "codex"]));
    is_a_clear_dry_run(&desk, &stops(&desk, &["agents=claude", RUNNER, "yes"], &["selector_conflict"]));
    assert_eq!(desk.result(&["agents=codex,claude"]).0, 0, "the order does not matter");
}

#[test]
fn outside_handoff() {
    let desk = changed(|workflow| workflow["next_invocation"]["skill"] = json!("agent-team-run"));
    needs_an_edit(&desk, &["outside_handoff"]);
    for issue in ["https://github.com/acme/app-two/issues/1", "other/app#1", "acme/app#2"] {
        let desk = changed(|workflow| workflow["next_invocation"]["args"]["issue"] = json!(issue));
        needs_an_edit(&desk, &["outside_handoff"]);
    }
}

#[test]
fn skill_not_allowed() {
    let desk = changed(|workflow| workflow["next_invocation"]["skill"] = json!("deploy"));
    needs_an_edit(&desk, &["skill_not_allowed"]);
}

#[test]
fn forbidden_operation() {
    for operation in ["merge", "Auto-Merge", "delete_branch"] {
        let desk = changed(|workflow| workflow["requested_operations"] = json!(["edit", operation]));
        needs_an_edit(&desk, &["forbidden_operation"]);
    }
    for name in ["auto_merge", "--Auto-Merge", "autoMerge", "admin", "bypass-required-checks"] {
        let desk = changed(|workflow| workflow["next_invocation"]["args"][name] = json!("true"));
        needs_an_edit(&desk, &["forbidden_operation"]);
    }
}

#[test]
fn confirmation_required_and_high_risk() {
    let cases = [
        ("requires_confirmation", json!(true), "confirmation_required"),
        ("risk", json!("high"), "high_risk"),
    ];
    for (key, value, code) in cases {
        needs_an_edit(&changed(|workflow| workflow[key] = value), &[code]);
        needs_an_edit(&changed(|workflow| drop(workflow.as_object_mut().unwrap().remove(key))), &[code]);
    }
}

#[test]
fn every_reason_that_applies_is_reported() {
    let desk = changed(|workflow| {
        let invocation = json!({ "skill": "release", "args": { "merge": "yes" } });
        *workflow = json!({ "id": ID, "next_invocation": invocation });
    });
    let codes = [
        "confirmation_required",
        "dry_run",
        "forbidden_operation",
        "high_risk",
        "outside_handoff",
        "skill_not_allowed",
    ];
    stops(&desk, &[], &codes);
    assert_eq!(each(&desk.saved_result(), "outcome"), json!(["stopped"]));
}

#[test]
fn runtime_unavailable() {
    for words in
        [&["yes"][..], &["yes", "runner=./missing"], &["yes", "runner=../job"], &["yes", "runner=codex"]]
    {
        let desk = changed(|_| ());
        std::fs::remove_file(desk.path("../bin/codex")).unwrap();
        let next = stops(&desk, words, &["runtime_unavailable"]);
        is_a_clear_dry_run(&desk, &next);
    }
}

#[test]
fn state_stale() {
    let desk = changed(|_| ());
    desk.server.with(|now| *now = world("started, no PR"));
    is_a_clear_dry_run(&desk, &stops(&desk, &[RUNNER, "yes"], &["state_stale"]));
    assert_eq!(desk.json(STATE)["workflows"][0]["observed"]["state"], "in_progress");
    assert!(desk.beside("loop-state.json.bak").contains("post_start"));
}

#[test]
fn state_stale_when_github_cannot_be_read() {
    let desk = changed(|_| ());
    desk.server.fault(When::always(), Fault::status(404));
    let next = stops(&desk, &[RUNNER, "yes"], &["state_stale"]);
    desk.server.reset();
    is_a_clear_dry_run(&desk, &next);
}

/// The second controller is started by the first one's runner, so the two overlap for certain.
#[test]
fn already_running() {
    let desk = changed(|_| ()).job(
        r#": >"$DESK/job.next"; command -p mv "$DESK/job.next" "$DESK/job"
        gtp loop "state=./$STATE" runner=claude yes --json >second.json; echo $? >second.exit
        gtp loop "state=$STATE" out-dir=elsewhere runner=claude yes >second.txt
        command -p cp "${STATE%/*}/controller-result.json" meanwhile.json"#,
    );
    let first = desk.on_state(&[RUNNER, "yes", "--json"]).run();
    assert_eq!(each(&document(&first), "outcome"), json!(["ran"]));
    let second = desk.json("second.json");
    assert_eq!((reasons(&second), &*desk.read("second.exit")), (vec!["already_running"], "1\n"));
    assert!(desk.read("second.txt").contains("already_running"));
    assert_eq!(desk.launches().len(), 1);
    assert!(!desk.read("meanwhile.json").contains("already_running"), "the files are the first one's");

    let advice = second["workflows"].get(0).unwrap_or(&second);
    assert!(advice["required_action"].is_string(), "{second:#}");
    assert_eq!(desk.paste(&advice["next_command"]).status, Some(0));
}
