//! Reading and changing issues.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::lab::{Lab, Outcome, column};
use crate::support::Node;

#[test]
fn lists_are_filtered_and_newest_first() {
    let lab = Lab::new();
    lab.with(|world| world.open_issue("alice", "One", "", &["a", "b"]));
    lab.with(|world| world.open_issue("bob", "Two", "", &["a", "c++ & 日本語"]));
    lab.issue("Three");
    lab.with(|world| world.set_assignee("alice", 3, Some("bob")));
    lab.issue("Four");
    lab.with(|world| world.close_issue("alice", 4));
    let cases: [(&[&str], &[u64]); 10] = [
        (&[], &[3, 2, 1]),
        (&["--state", "closed"], &[4]),
        (&["--state", "all"], &[4, 3, 2, 1]),
        (&["--label", "a"], &[2, 1]),
        (&["--label", "a,b"], &[1]),
        (&["--label", "c++ & 日本語"], &[2]),
        (&["--label", "unknown"], &[]),
        (&["--exclude-labels", "b,c++ & 日本語"], &[3]),
        (&["--author", "bob"], &[2]),
        (&["--assignee", "bob"], &[3]),
    ];
    for (args, expected) in cases {
        assert_eq!(column(&lab.gl(["list-issues"]).args(args).value(), "iid"), json!(expected), "{args:?}");
    }
}

#[test]
fn an_issue_is_printed_as_it_came() {
    let lab = Lab::new();
    lab.issue("ログイン \"page\"");
    assert_eq!(lab.gl(["get-issue", "1"]).text(), format!("{:#}\n", lab.get("issues/1")));
    lab.gl(["get-issue", "2"]).fails("2");
}

#[test]
fn comments_are_newest_first() {
    let lab = Lab::with_work();
    for body in ["First", "Second"] {
        assert_eq!(lab.gl(["add-comment", "1", "--body", body]).value()["body"], body);
    }
    assert_eq!(column(&lab.gl(["get-comments", "1"]).value(), "body"), json!(["Second", "First"]));
}

#[test]
fn a_new_issue_names_its_node_and_keeps_it_through_an_edit() {
    const MARKER: &str = "<!-- gitlab-idd:creator-node-id:node-a -->";
    let lab = Lab::new();
    let args = ["create-issue", "--title", "Log in", "--body", "Old", "--labels", "a,b", "--assignee", "bob"];
    let issue = lab.gl(args).value();
    assert_eq!(issue, lab.get("issues/1"));
    assert_eq!((&issue["title"], &issue["labels"]), (&json!("Log in"), &json!(["a", "b"])));
    assert_eq!(issue["assignees"][0]["username"], "bob");
    assert_eq!(issue["description"], format!("Old\n\n{MARKER}"));

    for body in ["New".to_owned(), format!("New\n\n{MARKER}")] {
        lab.gl(["update-issue", "1", "--body", &body]).node("node-b").value();
        assert_eq!(lab.get("issues/1")["description"], format!("New\n\n{MARKER}"));
    }
}

#[test]
fn an_update_changes_only_what_it_names() {
    let lab = Lab::new();
    lab.with(|world| world.open_issue("alice", "One", "Text", &["a", "b"]));
    lab.gl(["update-issue", "1", "--add-labels", "c,d", "--remove-labels", "a", "--assignee", "bob"]).value();
    let issue = lab.get("issues/1");
    assert_eq!((&issue["labels"], &issue["description"]), (&json!(["b", "c", "d"]), &json!("Text")));
    assert_eq!(issue["assignees"][0]["username"], "bob");
    lab.gl(["update-issue", "1", "--assignee", "nobody"]).fails("nobody");
}

#[test]
fn parallel_additions_lose_no_label() {
    let lab = Lab::with_work();
    lab.server.set_latency(Duration::from_millis(20));
    thread::scope(|scope| {
        for node in 0..8 {
            let lab = &lab;
            scope.spawn(move || lab.gl(["update-issue", "1", "--add-labels", &format!("l{node}")]).value());
        }
    });
    assert_eq!(lab.get("issues/1")["labels"].as_array().unwrap().len(), 8);
}

#[test]
fn only_the_author_closes_an_issue() {
    let lab = Lab::with_work();
    let event = |event| lab.gl(["update-issue", "1", "--state-event", event]);
    event("close").args(["--add-labels", "a"]).user("bob").fails("alice");
    assert_eq!(lab.writes(), 0);
    assert_eq!(event("close").value()["state"], "closed");
    assert_eq!(event("reopen").user("bob").value()["state"], "opened");
}

#[test]
fn what_gitlab_silently_dropped_is_a_failure() {
    let lab = Lab::new();
    let guest = |args: &[&str]| lab.gl(args).user("guest");
    guest(&["create-issue", "--title", "One", "--body", "Text", "--labels", "urgent"]).fails("urgent");
    guest(&["create-issue", "--title", "Two", "--body", "Text", "--assignee", "bob"]).fails("bob");
    guest(&["update-issue", "1", "--add-labels", "urgent"]).fails("urgent");
    guest(&["update-issue", "1", "--assignee", "bob"]).fails("bob");
    lab.with(|world| world.set_labels("alice", 1, &["stuck"]));
    guest(&["update-issue", "1", "--remove-labels", "stuck"]).fails("stuck");
}

#[test]
fn templates_are_listed_and_read_by_any_name() {
    let lab = Lab::new();
    assert_eq!(lab.gl(["list-issue-templates"]).value(), json!([]));
    let name = "バグ #1 a+b?";
    lab.with(|world| world.add_template(name, "## Steps\n/label ~bug\n"));
    assert_eq!(column(&lab.gl(["list-issue-templates"]).value(), "name"), json!([name]));
    assert_eq!(lab.gl(["get-issue-template", "--name", name]).value()["content"], "## Steps\n/label ~bug\n");
    lab.gl(["get-issue-template", "--name", "absent"]).fails("absent");
}
