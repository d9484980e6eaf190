//! The ways in which one GitLab differs from the next.

use std::time::Duration;

use forge_sim::gitlab::{action_rate_limit, rate_limit};
use forge_sim::{Fault, Response, When};
use serde_json::json;

use crate::lab::{Lab, Outcome, column};
use crate::support::{Checkout, Node};

fn with_issues(count: u64) -> Lab {
    let lab = Lab::new();
    for _ in 0..count {
        lab.issue("Log in");
    }
    lab
}

#[track_caller]
fn assert_lists_all(lab: &Lab, count: u64) {
    assert_eq!(column(&lab.gl(["list-issues"]).value(), "iid"), json!(Vec::from_iter((1..=count).rev())));
}

#[test]
fn a_work_item_with_a_null_description_is_an_issue() {
    let lab = Lab::with_work();
    lab.with(|world| world.quirks.work_item_urls = true);
    let issue = lab.gl(["get-issue", "1"]).value();
    assert_eq!(issue["web_url"], lab.server.url() + "/acme/app/-/work_items/1");
    assert_eq!(issue.get("description"), Some(&json!(null)));
    assert_eq!(lab.gl(["check-defer", "1"]).value()["defer"], true);
    assert_eq!(lab.gl(["make-branch-name", "1"]).text(), "feature/issue-1-log-in\n");
    assert_eq!(lab.gl(["update-issue", "1", "--body", "Text"]).value()["description"], "Text");
    assert_eq!(lab.gl(["create-issue", "--title", "T", "--body", "Text"]).value()["iid"], 2);
}

#[test]
fn a_429_with_no_retry_after_is_waited_out_or_named() {
    for fault in [rate_limit(None), action_rate_limit()] {
        let lab = with_issues(1);
        lab.server.fault(When::always().once(), fault.clone());
        assert_lists_all(&lab, 1);
        lab.server.fault(When::always(), fault);
        lab.gl(["list-issues", "--lang", "en"]).fails("rate limit");
    }
}

#[test]
fn a_link_to_another_server_is_not_followed() {
    let (lab, other) = (with_issues(250), Lab::new());
    for no_totals in [false, true] {
        lab.with(|world| {
            (world.quirks.link_port, world.quirks.no_totals) = (Some(other.server.port()), no_totals)
        });
        assert_lists_all(&lab, 250);
    }
    assert_eq!(other.server.log().request_count(), 0);
}

#[test]
fn a_short_or_empty_page_is_not_the_last() {
    let lab = with_issues(1);
    lab.with(|world| {
        world.post_note("bob", 1, "First");
        for _ in 0..250 {
            world.post_internal_note("alice", 1, "Hidden");
        }
        world.post_note("bob", 1, "Last");
    });
    for no_totals in [false, true] {
        lab.with(|world| world.quirks.no_totals = no_totals);
        let comments = lab.gl(["get-comments", "1"]).user("guest").value();
        assert_eq!(column(&comments, "body"), json!(["Last", "First"]));
    }
}

#[test]
fn pages_go_together_and_a_missing_one_fails_the_list() {
    let lab = with_issues(450);
    lab.server.set_latency(Duration::from_millis(300));
    assert_lists_all(&lab, 450);
    assert!(lab.server.log().peak_in_flight() > 1, "{}", lab.server.log());
    lab.server.set_latency(Duration::ZERO);
    lab.server.fault(When::target_contains("&page=3"), Fault::status(500));
    lab.gl(["list-issues"]).fails("500");
}

#[test]
fn an_issue_posted_between_pages_is_listed_and_repeats_no_other() {
    let lab = with_issues(200);
    lab.server.before(When::target_contains("&page=2").once(), |world| {
        world.open_issue("bob", "Late", "", &[]);
    });
    assert_lists_all(&lab, 201);
}

#[test]
fn a_renamed_project_is_read_and_written_by_its_old_name() {
    let lab = Lab::with_work();
    lab.with(|world| world.rename("acme/new"));
    assert_lists_all(&lab, 1);
    assert_eq!(lab.gl(["add-comment", "1", "--body", "Text"]).value()["body"], "Text");
    assert_eq!(lab.gl(["update-issue", "1", "--add-labels", "a"]).value()["labels"], json!(["a"]));
    assert_eq!(lab.gl(["create-issue", "--title", "T", "--body", "Text"]).value()["iid"], 2);
    assert_eq!(lab.gl(["create-mr", "--title", "T", "--source-branch", "spare"]).value()["iid"], 2);
}

#[test]
fn a_sub_path_is_reached_from_a_url_and_from_an_ssh_remote_with_a_port() {
    let lab = with_issues(1);
    lab.with(|world| (world.quirks.sub_path, world.project.path) = ("/gitlab".into(), "acme/web/app".into()));
    let (root, checkout) = (lab.server.url() + "/gitlab", Checkout::new());
    checkout.git(&["remote", "set-url", "origin", "ssh://git@127.0.0.1:2222/acme/web/app.git"]);
    let comment = lab.gl(["add-comment", "1", "--body", "Text"]).env("GITLAB_BASE_URL", &root);
    comment.clone().env("GL_PROJECT_URL", format!("{root}/acme/web/app/-/issues/1")).value();
    comment.unset("GL_PROJECT_URL").checkout(&checkout).value();
    assert_eq!(lab.with(|world| world.issue(1).comments().count()), 2);
}

#[test]
fn a_sub_path_that_was_not_named_is_suggested() {
    let lab = with_issues(1);
    lab.with(|world| world.quirks.sub_path = "/gitlab".into());
    lab.gl(["list-issues"])
        .env("GL_PROJECT_URL", lab.server.url() + "/gitlab/acme/app")
        .fails("GITLAB_BASE_URL");
}

#[test]
fn a_sign_in_page_is_no_answer() {
    let lab = Lab::with_work();
    lab.server.fault(When::always(), Fault::Reply(Response::new(200, "<html>Sign in</html>")));
    lab.gl(["list-issues"]).fails("JSON");
}
