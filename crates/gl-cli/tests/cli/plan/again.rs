//! A plan that is run again: edited, from another account, or twice at once.

use std::thread;
use std::time::Duration;

use forge_sim::gitlab::{PLANNER, World};
use forge_sim::{Fault, Server, When};
use serde_json::{Value, json};

use super::{EXAMPLE, REST, plan, project, state};
use crate::lab::{Outcome, column};
use crate::support::{Node, gl, in_both_languages};

/// A plan without a feature, from each task's id and further keys.
fn tasks(tasks: &[(&str, &str)]) -> String {
    let task = |(id, keys): &(&str, &str)| format!("- {{id: {id}, {REST}, {keys}}}\n");
    format!("tasks:\n{}", String::from_iter(tasks.iter().map(task)))
}

fn apply(server: &Server<World>, text: &str) -> Value {
    column(&plan(server, text, &["--yes", "--json"]).value()["tasks"], "outcome")
}

fn count(server: &Server<World>) -> usize {
    server.with(|world| world.issues.len())
}

fn locks(server: &Server<World>) -> usize {
    server.with(|world| world.labels.iter().filter(|label| label.name.starts_with("gl-")).count())
}

#[test]
fn an_edited_plan_shows_what_differs_and_changes_only_what_nobody_has_touched() {
    let server = project();
    let first =
        ["free", "taken", "returned", "edited", "gone"].map(|id| (id, "title: Old, labels: [old, kept]"));
    plan(&server, format!("feature: f\n{}", tasks(&first)), &["--yes", "--lang", "ja"]).text();
    for line in ["work claim 3", "work release 3", "work claim 2"] {
        gl(line.split(' ')).on(&server).user("bob").node("b").text();
    }
    server.with(|world| {
        let description = world.issue(4).description.clone().unwrap();
        world.set_description("alice", 4, &format!("Mind the cache.\n\n{description}"));
        world.issue_mut(1).labels.push("triaged".into());
    });
    let all = "title: New, body: /close, labels: [kept, new], priority: high, assignee: bob, reviewers: carol, \
               depends_on: added";
    let mut second =
        ["taken", "returned", "edited"].map(|id| (id, "title: New, labels: [old, kept]")).to_vec();
    second.extend([("free", all), ("added", "title: Added")]);
    let second = format!("feature: f\n{}", tasks(&second));

    let before = state(&server);
    let shown = in_both_languages(|| plan(&server, &*second, &[]));
    assert_eq!(state(&server), before);
    let applied = plan(&server, &*second, &["--yes"]).text();
    let after = state(&server);
    insta::assert_snapshot!([shown, applied, after.clone()].join("\n\n").replace(&server.url(), "URL"));
    assert_eq!(column(&apply(&server, &second), "kept"), json!(["begun", "begun", "edited", null, null]));
    assert_eq!((state(&server), locks(&server)), (after, 0));
    assert!(server.with(|world| world.quick_actions.is_empty()));

    // What a plan has changed, it can change back.
    apply(&server, &second.replace(all, "title: New"));
    let mut labels = server.with(|world| world.issue(1).labels.clone());
    labels.sort();
    assert_eq!(labels, ["assignee:any", "priority:normal", "status:open", "triaged"]);
}

#[test]
fn a_claim_just_before_the_change_keeps_the_issue_as_it_is() {
    let server = project();
    apply(&server, &tasks(&[("a", "title: Old")]));
    let is_bid = |request: &forge_sim::Request| String::from_utf8_lossy(&request.body).contains("gl-lock-1");
    server.before(When::matching(is_bid), |world| world.set_labels("bob", 1, &["status:in-progress"]));
    assert_eq!(apply(&server, &tasks(&[("a", "title: New")]))[0]["kept"], "begun");
    assert_eq!(server.with(|world| world.issue(1).title.clone()), "Old");
}

#[test]
fn a_plan_without_a_feature_is_known_after_an_edit_and_another_is_not_taken_for_it() {
    let server = project();
    for (edit, iids) in [
        (&[("a", "title: Old")][..], json!([1])),
        (&[("a", "title: New")], json!([1])),
        (&[("a", "title: New, body: More"), ("b", "title: B")], json!([1, 2])),
        (&[("a", "title: Other, body: Else")], json!([3])),
    ] {
        assert_eq!(column(&apply(&server, &tasks(edit)), "iid"), iids);
    }
    assert_eq!(server.with(|world| world.issue(1).title.clone()), "New");
}

#[test]
fn another_account_finds_the_issues_and_leaves_them_alone() {
    let server = project();
    server.with(|world| world.add_user("pat", PLANNER));
    plan(&server, tasks(&[("a", "title: Old")]), &["--yes"]).user("pat").text();
    let before = state(&server);
    assert_eq!(apply(&server, &tasks(&[("a", "title: Old")]))[0]["action"], "keep");
    assert_eq!(apply(&server, &tasks(&[("a", "title: New")]))[0]["kept"], "not_requester");
    assert_eq!(state(&server), before);
}

#[test]
fn runs_at_once_make_each_issue_once() {
    let server = project();
    server.set_latency(Duration::from_millis(20));
    thread::scope(|scope| {
        for (user, node) in [("alice", "n1"), ("alice", "n1"), ("bob", "n2"), ("carol", "n3")] {
            let server = &server;
            scope.spawn(move || plan(server, EXAMPLE, &["--yes"]).user(user).node(node).text());
        }
    });
    assert_eq!((count(&server), locks(&server)), (3, 0));
}

#[test]
fn a_dead_runs_lock_holds_other_nodes_until_it_expires() {
    let server = project();
    server.fault(
        When::matching(|it| it.method != "GET" && !it.target.ends_with("/labels")),
        Fault::status(403),
    );
    plan(&server, EXAMPLE, &["--yes"]).fails("403");
    server.reset();
    plan(&server, EXAMPLE, &["--yes"]).node("n2").fails("Another run");
    server.with(|world| world.advance(11));
    plan(&server, EXAMPLE, &["--yes"]).node("n2").text();
    assert_eq!((count(&server), locks(&server)), (3, 0));
}

#[test]
fn a_duplicate_that_arises_is_reported_until_it_is_closed() {
    let server = project();
    let is_post = When::matching(|request| request.method == "POST" && request.target.ends_with("/issues"));
    server.before(is_post.once(), |world| {
        world.open_issue("bob", "x", "<!-- gitlab-idd:plan-task:order-export/writer -->", &["status:open"]);
    });
    assert_eq!(apply(&server, EXAMPLE)[0]["duplicates"], json!([1]));
    server.with(|world| world.close_issue("bob", 1));
    let outcome = &apply(&server, EXAMPLE)[0];
    assert_eq!([&outcome["iid"], &outcome["duplicates"]], [&json!(2), &json!([])]);
}
