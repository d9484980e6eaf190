//! `gl request plan`

mod again;

use forge_sim::gitlab::World;
use forge_sim::{Fault, Server, When};
use gtp_core::idd::Sections;
use serde_json::json;

use crate::lab::Outcome;
use crate::support::{Gl, Node, check_all, gl, in_both_languages};

const EXAMPLE: &str = include_str!("../../../../acceptance/examples/plan.yaml");
const REST: &str = "acceptance: ok, files: 1, lines: 1";

fn project() -> Server<World> {
    Server::start(World::new("acme/app"))
}

fn plan(server: &Server<World>, text: impl Into<Vec<u8>>, flags: &[&str]) -> Gl {
    gl(["request", "plan", "-"]).args(flags).stdin(text).on(server).node("n1").env("GTP_LANG", "en")
}

/// The branches and issues.
fn state(server: &Server<World>) -> String {
    server.with(|world| {
        let issues = world.issues.iter().map(|it| {
            format!("\n=== #{} {} {:?}\n{}", it.iid, it.title, it.labels, it.description.as_deref().unwrap())
        });
        format!("{:?}{}", world.branches.keys(), String::from_iter(issues))
    })
}

#[test]
fn the_preview_needs_no_server_and_fits_80_columns() {
    let (server, title, id) = (project(), "とても長い題名".repeat(8), "a-rather-long-id-for-a-task");
    let text = format!(
        "{EXAMPLE}  - {{id: {id}, title: \"{title}\", {REST}, depends_on: [writer, endpoint, button]}}"
    );
    let shown = in_both_languages(|| plan(&server, &*text, &[]));
    assert!(shown.lines().all(|line| textwrap::core::display_width(line) <= 80), "{shown}");
    assert!(server.log().requests().all(|request| request.method == "GET"));
    server.fault(When::always(), Fault::status(401));
    let alone = plan(&server, &*text, &[]).run();
    assert!(alone.status == Some(0) && shown.contains(&alone.stdout), "{alone}");
    assert!(alone.stderr.contains("not compared"), "{alone}");
    insta::assert_snapshot!(shown);
}

#[test]
fn a_plan_is_created_once_and_a_dry_run_creates_nothing() {
    let server = project();
    let run = |flags| plan(&server, EXAMPLE, flags).run().to_string().replace(&server.url(), "URL");
    let dry = run(&["--yes", "--dry-run"]);
    assert_eq!(state(&server), state(&project()));
    let (first, created) = (run(&["--yes"]), state(&server));
    let second = run(&["--yes", "--json"]);
    assert_eq!(state(&server), created);
    insta::assert_snapshot!([dry, first, second, created].join("\n\n"));
}

#[test]
fn a_finished_plan_is_not_brought_back_and_an_edited_task_is_pointed_out() {
    let server = project();
    plan(&server, EXAMPLE, &["--yes"]).run();
    server.with(|world| {
        (1..=3).for_each(|iid| world.close_issue("alice", iid));
        (0..120).for_each(|_| _ = world.open_issue("alice", "Other", "Text", &[]));
        world.delete_branch("alice", "feature/order-export");
    });
    let before = state(&server);
    let result = plan(&server, EXAMPLE.replace("as CSV", "as TSV"), &["--yes", "--json"]).run().json();
    assert_eq!([0, 1].map(|task| &result["tasks"][task]["issue"]["differs"]), [true, false]);
    assert_eq!(state(&server), before);
}

#[test]
fn a_guests_marker_does_not_stand_for_a_task() {
    let server = project();
    server.with(|it| it.open_issue("guest", "x", "<!-- gitlab-idd:plan-task:order-export/writer -->", &[]));
    assert_eq!(plan(&server, EXAMPLE, &["--yes", "--get", "tasks.0.issue.iid"]).run().stdout, "2\n");
}

#[test]
fn a_derived_plan_inherits_the_target_and_waits_only_for_what_is_incomplete() {
    let server = project();
    server.with(|world| {
        world.open_issue("bob", "Parent", "## ターゲットブランチ\nfeature/__x__", &["status:open"]);
        world.open_issue("bob", "Done", "Text", &["status:done"]);
    });
    let text = format!(
        "derived_from: '#1'\ntasks:\n- {{id: a, title: A, body: /close, {REST}, depends_on: 2}}\n\
         - {{id: b, title: B, {REST}, depends_on: ['#1', 2]}}"
    );
    let refused = plan(&server, &*text, &["--yes"]).run();
    assert!(refused.stderr.contains("no branch feature/__x__"), "{refused}");
    assert_eq!(server.with(|world| world.issues.len()), 2);

    server.with(|world| world.push("feature/__x__"));
    assert_eq!(plan(&server, &*text, &["--yes", "--lang", "ja"]).run().status, Some(0));
    server.with(|world| {
        assert_eq!(world.issue(3).labels, ["assignee:any", "priority:normal", "status:open"]);
        assert_eq!(world.issue(4).labels, ["priority:normal", "status:blocked"]);
        let description = world.issue(4).description.clone().unwrap();
        assert!(description.starts_with("派生元: #1\n\n## 受け入れ条件"), "{description}");
        let read = Sections::read(&description, "");
        assert_eq!((read.dependencies, read.target_branch), (vec![1, 2], Some("feature/__x__".into())));
        assert!(world.quick_actions.is_empty());
    });
}

#[test]
fn a_derived_plan_targets_the_default_branch_once_the_inherited_one_is_merged_and_gone() {
    let server = project();
    server.with(|world| {
        world.open_issue("bob", "Parent", "## Target branch\nfeature/x", &["status:done"]);
        world.push("feature/x");
        world.open_mr("bob", "feature/x", "main", "Integrate", "");
        world.merge_mr("alice", 1);
        world.branches.remove("feature/x");
    });
    let text = format!("derived_from: 1\ntasks: [{{id: a, title: A, {REST}}}]");
    assert!(plan(&server, &*text, &["--yes"]).text().contains("feature/x has been merged and deleted"));
    assert!(!state(&server).split("=== #2").nth(1).unwrap().contains("feature/x"));
    let again = plan(&server, &*text, &["--json"]).value();
    assert_eq!([&again["target_branch"], &again["merged_branch"]], [&json!(null), &json!("feature/x")]);
    assert_eq!(again["tasks"][0]["outcome"]["differences"], json!([]));
}

#[test]
fn an_empty_repository_gets_no_branch() {
    let server = project();
    server.with(World::empty_repository);
    plan(&server, EXAMPLE, &["--yes"]).fails("no default branch");
    assert!(server.log().requests().all(|request| request.method == "GET"));
}

#[test]
fn a_task_gets_its_reviewers_assignee_and_labels() {
    let server = project();
    let keys = "reviewers: '@Carol @bob', assignee: '@bob', labels: 'ui, ~needs design'";
    plan(&server, format!("reviewers: [carol]\ntasks: [{{id: a, title: A, {REST}, {keys}}}]"), &["--yes"])
        .text();
    let issue = gl(["get-issue", "1"]).on(&server).value();
    assert_eq!(issue["labels"], json!(["needs design", "priority:normal", "status:open", "ui"]));
    assert_eq!(issue["assignees"][0]["username"], "bob");
    assert_eq!(Sections::read(issue["description"].as_str().unwrap(), "").reviewers, ["carol", "bob"]);
}

#[test]
fn a_wrong_account_or_label_is_named_with_its_line() {
    let server = project();
    let text = format!(
        "reviewers: Alice Smith\ntasks:\n- {{id: a, title: A, {REST}, assignee: nobody-here}}\n\
         - {{id: b, title: B, {REST}, assignee: [bob, carol],\n   labels: ['ui, Status:done',\n   gl-lock-1, None]}}"
    );
    insta::assert_snapshot!(in_both_languages(|| plan(&server, &*text, &["--yes"])));
    assert!(server.log().requests().all(|request| request.method == "GET"));
}

#[test]
fn one_task_gets_no_integration_branch() {
    let server = project();
    let text = format!("feature: f\ntasks: [{{id: a, title: A, {REST}}}]");
    let result = plan(&server, text, &["--yes", "--json"]).run().json();
    assert_eq!([&result["target_branch"], &result["tasks"][0]["issue"]["iid"]], [&json!(null), &json!(1)]);
    assert_eq!(server.with(|world| world.branches.len()), 1);
}

#[test]
fn every_problem_is_named_with_its_line_and_nothing_is_created() {
    let text = "feature: user auth\nderived_from: 9\ntasks:
  - id: a
    title: A
    files: 2
    lines: 501
    depends_on: [b, 17, c]
  - id: b
    title: Undo #3
    acceptance: [ok]
    files: few
    priority: urgent
    depends_on: a
  - id: a
    titel: C
    acceptance: ok
    files: 6
    lines: 1\n";
    let server = project();
    insta::assert_snapshot!(in_both_languages(|| plan(&server, text, &["--yes"])));
    assert!(server.log().requests().all(|request| request.method == "GET"));
    let problems = plan(&server, text, &["--json"]).run().json()["problems"].take();
    assert_eq!([&problems[0]["line"], &problems[0]["code"]], [&json!(1), &json!("bad_value")]);

    server.fault(When::always(), Fault::status(401));
    let unread = plan(&server, text, &["--yes"]).run().stderr;
    assert!(unread.contains("size XL") && unread.contains("401") && !unread.contains("#17"), "{unread}");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_plan() {
    let (server, saved) = (project(), format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")));
    plan(&server, EXAMPLE, &["--yes"]).run();
    for bytes in [saved.encode_utf16().flat_map(u16::to_le_bytes).collect(), saved.into_bytes()] {
        let other = project();
        assert_eq!(plan(&other, bytes, &["--yes"]).run().status, Some(0));
        assert_eq!(state(&other), state(&server));
    }
}

#[test]
fn a_run_cut_at_any_request_ends_as_an_undisturbed_one() {
    let undisturbed = project();
    assert_eq!(plan(&undisturbed, EXAMPLE, &["--yes"]).run().status, Some(0));
    let requests = 0..undisturbed.log().request_count();
    let cuts = Vec::from_iter(requests.flat_map(|at| [(at, Fault::DropBefore), (at, Fault::DropAfter)]));
    check_all(&cuts, |(at, fault)| {
        let server = project();
        // Nothing gets through after the cut, as if the process had died there.
        server.fault(When::nth(*at), fault.clone());
        server.fault(When::from_nth(at + 1), Fault::DropBefore);
        let cut = plan(&server, EXAMPLE, &["--yes"]).run();
        server.reset();
        let again = plan(&server, EXAMPLE, &["--yes"]).run();
        let is_right =
            (cut.status, again.status) == (Some(1), Some(0)) && state(&server) == state(&undisturbed);
        is_right.then_some(()).ok_or_else(|| format!("{fault:?} at {at}\n{cut}\n{again}\n{}", state(&server)))
    });
}
