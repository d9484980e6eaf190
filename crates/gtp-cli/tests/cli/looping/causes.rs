//! A stop names its one actual cause.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use forge_sim::github::{Field, World};
use serde_json::Value;

use super::desk::{Desk, RUNNER, document};
use crate::support::{ISSUE, world};

fn first(desk: &Desk, words: &[&str]) -> Value {
    document(&desk.gtp_loop(&["--json"]).args(words).run())["workflows"][0].take()
}

fn changed(story: &str, change: impl FnOnce(&mut World)) -> World {
    let mut world = world(story);
    change(&mut world);
    world
}

fn by_stranger(world: &mut World) {
    let contract = &mut world.issue_mut(1).comments[0];
    (contract.user, contract.association) = (Some("stranger".into()), "NONE".into());
}

#[test]
fn confirmation_and_risk_give_their_cause_from_the_saved_state_too() {
    let scoped = |scope: &str| {
        changed("contract", |world| {
            let body = &mut world.issue_mut(1).comments[0].body;
            *body = body.replace("src/", scope);
        })
    };
    let fork = changed("started, PR open", |world| world.pulls[0].head_repo_id = Field::Value(9));
    let pull = format!("pr-ref={}", fork.pulls[0].number);
    let cases = [
        (world("no comments"), &["issue=1"][..]),
        (world("contract"), &["issue=1", "authors=bob"]),
        (changed("contract", by_stranger), &["issue=1"]),
        (changed("contract", |world| world.close_issue(1)), &["issue=1"]),
        (fork, &[&pull]),
        (scoped("."), &["issue=1"]),
        (scoped(".github/"), &["issue=1"]),
    ];
    let said = cases.map(|(world, words)| {
        let desk = Desk::of(world);
        let built = first(&desk, &[words, &["repo=acme/app", "out-dir=out"]].concat());
        assert_eq!(first(&desk, &["state=out/loop-state.json"])["stop_details"], built["stop_details"]);
        format!("{}: {}\n  {}", built["stop_reasons"][0], built["stop_details"][0], built["required_action"])
    });
    insta::assert_snapshot!(said.join("\n"));
}

#[test]
fn a_stale_state_says_what_changed() {
    type Change = fn(&mut World);
    let cases: [(Change, &str); 4] = [
        (|now| *now = world("started, no PR"), "moved to in_progress"),
        (|now| now.issue_mut(1).comments[0].id += 1, "another Contract"),
        (by_stranger, "outsiders' Records"),
        (|now| now.close_issue(1), "has been closed"),
    ];
    for (change, cause) in cases {
        let desk = Desk::of(world("contract"));
        let next = first(&desk, &[&format!("issue={ISSUE}"), RUNNER])["next_command"].take();
        desk.server.with(change);
        let run = desk.paste(&next);
        assert!(run.stdout.contains(cause) && desk.launches().is_empty(), "{run}");
    }
}

#[test]
fn a_runner_that_cannot_start_says_why() {
    let desk = Desk::of(world("contract"));
    for (file, mode) in [("plain", 0o644), ("../bin/listed", 0o644), ("crlf", 0o755)] {
        test_kit::write_program(&desk.path(file), "#!/bin/sh\r\n");
        fs::set_permissions(desk.path(file), fs::Permissions::from_mode(mode)).unwrap();
    }
    let cases = [
        ("./plain", "is not executable", "chmod +x ./plain"),
        ("listed", "is not executable", "bin/listed`"),
        ("./missing", "does not exist", "runner="),
        ("../bin", "is a directory", "runner="),
        ("missing", "is not on the PATH", "runner="),
        ("crlf", "is not on the PATH", "runner=./crlf"),
        ("./crlf", "interpreter", "CRLF"),
    ];
    for (runner, cause, action) in cases {
        let stopped = first(&desk, &[&format!("issue={ISSUE}"), "--runner", runner, "yes"]);
        let has = |key: &str, part| stopped[key].as_str().unwrap().contains(part);
        assert!(has("error", cause) && has("required_action", action), "{stopped:#}");
    }
}

#[test]
fn with_no_runner_to_offer_the_next_command_has_a_blank_that_is_explained() {
    let desk = Desk::of(world("contract"));
    for preset in ["claude", "codex", "copilot"] {
        fs::remove_file(desk.path("../bin").join(preset)).unwrap();
    }
    for runner in ["runner=", "runner=claude"] {
        let ready = first(&desk, &[&format!("issue={ISSUE}"), runner]);
        assert!(ready["required_action"].as_str().unwrap().contains("replace RUNNER"), "{ready:#}");
        let next = ready["next_command"].as_str().unwrap();
        assert_eq!(desk.paste(&next.replace("RUNNER", "'../bin/my agent'").into()).status, Some(0));
    }
    assert_eq!(desk.launches().len(), 2);
}
