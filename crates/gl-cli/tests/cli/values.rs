//! `--get`, `--label-conn`, usage errors, and the commands that print a name.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::lab::{Lab, Outcome};
use crate::support::{Node, gl};

#[test]
fn get_prints_one_value_from_either_side_of_the_command() {
    let lab = Lab::new();
    lab.with(|world| world.open_issue("alice", "A \"title\"", "", &["a"]));
    let values = [("0.title", "A \"title\""), ("0.iid", "1"), ("0.labels.0", "a"), ("0.description", "null")];
    for (path, expected) in values {
        for args in [["list-issues", "--get", path], ["--get", path, "list-issues"]] {
            assert_eq!(lab.gl(args).text(), format!("{expected}\n"));
        }
    }
    assert_eq!(lab.gl(["list-issues", "--get", "0.labels"]).value(), json!(["a"]));
    assert_eq!(lab.gl(["check-defer", "1", "--get", "defer"]).text(), "True\n");
    assert_eq!(lab.gl(["check-review-defer", "1", "--get", "defer"]).text(), "False\n");
    assert_eq!(lab.gl(["check-defer", "1", "--get", "defer_minutes"]).text(), "60.0\n");
    assert_eq!(lab.gl(["current-user", "--get", "username"]).user("bob").text(), "bob\n");
    for path in ["1.title", "0.absent", "0.title.x"] {
        lab.gl(["list-issues", "--get", path]).fails(path);
    }
}

#[test]
fn a_title_is_no_command_to_the_actions_runner() {
    const TITLE: &str = "::error::a ##[error]b";
    let lab = Lab::new();
    lab.issue(TITLE);
    let json = lab.gl(["list-issues"]);
    assert!(!json.clone().text().contains("##["));
    assert_eq!(json.value()[0]["title"], TITLE);
    let get = lab.gl(["list-issues", "--get", "0.title"]);
    assert_eq!(get.clone().text(), format!("{TITLE}\n"));
    assert_eq!(get.env("GITHUB_ACTIONS", "true").text(), ":\\u003aerror::a ##\\u005berror]b\n");
}

#[test]
fn label_conn_picks_the_project_from_either_side_of_the_command() {
    let (default, work, folder) = (Lab::new(), Lab::new(), TempDir::new().unwrap());
    let mut text = String::from("gitlab:\n");
    for (label, lab) in [("default", &default), ("work", &work)] {
        lab.issue(label);
        text +=
            &format!("  - label: {label}\n    url: {}/acme/app\n    token: token-bob\n", lab.server.url());
    }
    let file = folder.path().join("connections.yaml");
    fs::write(&file, text).unwrap();
    let title = |args: &[&str]| {
        gl(args)
            .args(["--get", "0.title"])
            .unset("GL_PROJECT_URL")
            .env("SKILL_CONNECTIONS_FILE", &file)
            .text()
    };
    assert_eq!(title(&["list-issues"]), "default\n");
    assert_eq!(title(&["--label-conn", "work", "list-issues"]), "work\n");
    assert_eq!(title(&["list-issues", "--label-conn", "WORK"]), "work\n");
}

#[test]
fn a_usage_error_is_exit_2_and_sends_nothing() {
    let lab = Lab::new();
    let mistakes: [&[&str]; 8] = [
        &["get-issue"],
        &["get-issue", "one"],
        &["list-issues", "--state", "merged"],
        &["create-issue", "--body", "Text"],
        &["add-comment", "1"],
        &["add-comment", "1", "--body", "Text", "--body-file", "-"],
        &["update-mr", "1", "--state-event", "merge"],
        &["check-defer", "1", "--minutes", "NaN"],
    ];
    for args in mistakes {
        let run = lab.gl(args).run();
        assert_eq!((run.status, &*run.stdout), (Some(2), ""), "{args:?}");
    }
    assert_eq!(lab.server.log().request_count(), 0);
}

#[test]
fn a_branch_is_named_after_the_title() {
    let lab = Lab::new();
    let long = format!("{} tail", "a".repeat(39));
    let titles = [
        ("[Bug] Can't log in!", "bug-can-t-log-in"),
        ("ＡＰＩ　ｖ２ を追加", "api-v2"),
        ("ログイン", "issue"),
        (&long, &long[..39]),
    ];
    for (number, (title, slug)) in (1..).zip(titles) {
        lab.issue(title);
        let name = lab.gl(["make-branch-name", &number.to_string()]).text();
        assert_eq!(name, format!("feature/issue-{number}-{slug}\n"));
    }
}

#[test]
fn packet_ids_are_random_and_survive_typing() {
    let custom = gl(["gen-packet-id", "--length", "200", "--prefix", "X_"]);
    for (command, prefix, length) in [(gl(["gen-packet-id"]), "GK-", 6), (custom.clone(), "X_", 200)] {
        let id = command.text();
        let digits = id.trim_end().strip_prefix(prefix).unwrap();
        assert_eq!(digits.len(), length);
        assert!(digits.chars().all(|digit| "0123456789ABCDEFGHJKMNPQRSTVWXYZ".contains(digit)), "{id}");
    }
    assert_ne!(custom.clone().text(), custom.text());
    for typed in ["gk-o1il", "GKO1IL", "0 1-u11"] {
        assert_eq!(gl(["normalize-packet-id", typed]).text(), "GK-0111\n", "{typed}");
    }
    assert_eq!(gl(["normalize-packet-id", "io-7o", "--prefix", "IO-"]).text(), "IO-70\n");
}
