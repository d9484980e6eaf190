//! What many Issues cost in requests, and that reading their comments in bulk changes no verdict.

use forge_sim::github::{Comment, Issue, State, World, carrier};
use forge_sim::{Fault, Log, Server, When};
use serde_json::{Value, json};

use crate::list::{Stage, stop, task};
use crate::support::{Checkout, Gtp, gtp, in_both_languages};

/// Adds Issues with this many comments each, all at once, since a story's steps are slow in their thousands.
fn chatter(world: &mut World, issues: u64, comments: u64, state: State) {
    let first = world.open_issue("A question");
    let mut id = world.post_comment(first, "Same here.");
    let created_at = world.now();
    world.issues.pop();
    for number in first..first + issues {
        let comments =
            Vec::from_iter((id..id + comments).map(|id| Comment::new(id, created_at, "Same here.")));
        id += comments.len() as u64;
        world.issues.push(Issue { number, created_at, comments, state, ..Issue::default() });
    }
}

/// A claimed task, as Issue 1 and PR 2, then Issues with a comment each.
fn crowd(issues: u64) -> World {
    let mut world = World::new("acme/app");
    task(&mut world, "work", Stage::Done);
    chatter(&mut world, issues, 1, State::Open);
    world
}

fn clone() -> Checkout {
    let checkout = Checkout::new();
    checkout.git(&["remote", "set-url", "origin", "https://github.com/acme/app.git"]);
    checkout
}

fn list(server: &Server<World>) -> Gtp {
    gtp(["list", "acme/app"]).server(server)
}

fn states(server: &Server<World>) -> Value {
    let run = list(server).args(["--json"]).run();
    run.json()["tasks"].as_array().unwrap().iter().map(|task| task["state"].clone()).collect()
}

/// The pages of the bulk list, and the Issues whose comments were read on their own.
fn comment_reads(log: &Log) -> (usize, Vec<u64>) {
    let reads = Vec::from_iter(log.requests().filter_map(|it| it.path().strip_suffix("/comments")));
    let mut own = Vec::from_iter(reads.iter().filter_map(|path| path.rsplit('/').next()?.parse().ok()));
    own.sort_unstable();
    (reads.len() - own.len(), own)
}

#[test]
fn two_thousand_issues_fit_the_quota() {
    let mut world = World::new("acme/app");
    let stages = [Stage::Done, Stage::Contract, Stage::Start, Stage::Pr, Stage::Merged];
    for (n, stage) in stages.into_iter().cycle().take(100).enumerate() {
        task(&mut world, &format!("b{n}"), stage);
    }
    chatter(&mut world, 1900, 1, State::Open);
    world.advance(60);
    let (server, home) = (Server::start(world), tempfile::tempdir().unwrap());
    let checkout = clone();
    let cost = |args: &[&str]| {
        server.reset();
        let run = gtp(args)
            .args(["--json"])
            .server(&server)
            .checkout(&checkout)
            .env("GTP_CACHE", home.path())
            .env("GITHUB_TOKEN", "t")
            .run();
        assert_eq!(run.status, Some(0), "{run}");
        let counted = server.log().exchanges.iter().filter(|it| it.status != Some(304)).count();
        (counted, run.json())
    };
    // The oldest PR is the dearest, since every Issue has changed since it was opened.
    let (gate, answer) = cost(&["gate", "https://github.com/acme/app/pull/2"]);
    assert!(
        gate <= 100 && server.log().request_count() <= 100 && answer["reason"] == "await_merge",
        "{gate}"
    );
    let (_, first) = cost(&["list", "acme/app"]);
    assert!(server.log().request_count() <= 1100, "{}", server.log().request_count());
    assert_eq!((first["tasks"].as_array().unwrap().len(), &first["unmanaged"]), (100, &json!(1900)));
    let (again, same) = cost(&["list", "acme/app"]);
    assert!(again <= 10 && same == first, "{again}");
    for args in [&["status", "acme/app#1"][..], &["run"]] {
        let (counted, _) = cost(args);
        assert!(counted <= 10, "{args:?}: {counted}");
    }
}

#[test]
fn the_bulk_list_gives_what_single_reads_give() {
    let mut world = crowd(40);
    let closed = task(&mut world, "closed", Stage::Start);
    world.close_issue(closed);
    // A Carrier on a PR is no part of any task.
    stop(&mut world, 2);
    let edited = task(&mut world, "edited", Stage::Contract);
    let contract = world.comments(edited)[0].clone();
    world.edit_comment(contract.id, contract.body);
    let server = Server::start(world);
    let in_bulk = list(&server).args(["--json", "--unmanaged"]).run().json();
    assert_eq!(comment_reads(&server.log()), (1, vec![2]));

    server.reset();
    server.fault(When::target_contains("/issues/comments"), Fault::status(422));
    assert_eq!(list(&server).args(["--json", "--unmanaged"]).run().json(), in_bulk);
    assert_eq!((comment_reads(&server.log()).1.len(), &in_bulk["acquisition"]), (43, &json!("complete")));
}

#[test]
fn an_issue_whose_count_does_not_match_is_read_on_its_own() {
    let mut world = crowd(40);
    world.issue_mut(1).comment_count = Some(2);
    world.issue_mut(5).comment_count = Some(2);
    let server = Server::start(world);
    assert_eq!(states(&server), json!(["in_progress"]));
    // One that is short is read twice.
    assert_eq!(comment_reads(&server.log()), (1, vec![1, 5, 5]));
}

#[test]
fn a_record_that_a_deletion_shifts_off_its_page_is_not_lost() {
    let mut world = crowd(97);
    stop(&mut world, 1);
    chatter(&mut world, 20, 1, State::Open);
    let server = Server::start(world);
    let second_page =
        |it: &forge_sim::Request| it.path().ends_with("/issues/comments") && it.target.ends_with("=2");
    server.before(When::matching(second_page).once(), |world| world.issue_mut(3).comments.clear());
    assert_eq!(states(&server), json!(["stopped"]));
    assert!(comment_reads(&server.log()).1.contains(&1), "{}", server.log());
}

#[test]
fn the_list_begins_after_a_long_history_and_older_issues_are_read_on_their_own() {
    let mut world = crowd(1);
    chatter(&mut world, 3000, 2, State::Closed);
    chatter(&mut world, 50, 1, State::Open);
    // Only this comment of the task is in the list.
    stop(&mut world, 1);
    let server = Server::start(world);
    assert_eq!(states(&server), json!(["stopped"]));
    assert_eq!(comment_reads(&server.log()), (1, vec![1, 3]));
}

#[test]
fn a_long_history_makes_few_issues_no_dearer() {
    let cost = |open, closed, comments| {
        let mut world = World::new("acme/app");
        chatter(&mut world, open, 1, State::Open);
        chatter(&mut world, closed, comments, State::Closed);
        let server = Server::start(world);
        assert_eq!(list(&server).args(["--json"]).run().json()["unmanaged"], open);
        let (pages, own) = comment_reads(&server.log());
        (pages, own.len())
    };
    assert_eq!(cost(10, 50, 100), (0, 10));
    // Nothing in the list of open Issues shows this history, so one page is spent on finding it.
    assert_eq!(cost(30, 50, 100), (1, 30));

    let mut world = World::new("acme/app");
    for _ in 0..30 {
        chatter(&mut world, 1, 1, State::Open);
        chatter(&mut world, 100, 2, State::Closed);
    }
    let server = Server::start(world);
    assert_eq!(states(&server), json!([]));
    assert_eq!(comment_reads(&server.log()).0, 0);
}

#[test]
fn a_list_that_is_cut_at_its_depth_is_not_used() {
    let mut world = crowd(320);
    chatter(&mut world, 15, 2000, State::Closed);
    stop(&mut world, 1);
    // Counted without its Stop, the task would look whole in the pages that GitHub serves.
    world.issue_mut(1).comment_count = Some(3);
    let server = Server::start(world);
    assert_eq!(states(&server), json!(["stopped"]));
    let (pages, own) = comment_reads(&server.log());
    assert!(pages <= 3 && own.len() == 321, "{pages} {}", own.len());
}

#[test]
fn the_limit_on_carriers_is_for_each_issue() {
    let mut world = crowd(40);
    let heavy = carrier(&"x".repeat(1 << 20), &json!({}));
    for (issue, mebibytes) in [(3, 5), (4, 5), (5, 8)] {
        (0..mebibytes).for_each(|_| _ = world.post_comment(issue, &heavy));
    }
    let server = Server::start(world);
    let run = list(&server).args(["--json"]).run().json();
    let tasks = run["tasks"].as_array().unwrap();
    let unread = Vec::from_iter(tasks.iter().filter(|it| it["state"].is_null()).map(|it| &it["issue_url"]));
    assert_eq!(unread, ["https://github.com/acme/app/issues/5"]);
    assert_eq!((tasks.len(), comment_reads(&server.log())), (4, (1, vec![5])));
}

#[test]
fn an_issue_reopened_between_the_lists_of_the_gate_is_seen() {
    let mut world = World::new("acme/app");
    let rival = task(&mut world, "work", Stage::Start);
    world.close_issue(rival);
    task(&mut world, "work", Stage::Done);
    chatter(&mut world, 120, 1, State::Open);
    world.advance(60);
    let server = Server::start(world);
    let mut lists = 0;
    server.before(When::target_contains("state=closed"), move |world| {
        lists += 1;
        if lists == 2 {
            let now = world.next_time();
            let issue = world.issue_mut(rival);
            (issue.state, issue.edited_at) = (State::Open, Some(now));
        }
    });
    let run = gtp(["gate", "https://github.com/acme/app/pull/3", "--json"]).server(&server).run();
    assert_eq!(run.json()["reason"], "several_tasks", "{run}");
}

#[test]
fn an_outage_ends_every_command_early_and_calls_no_person() {
    let (server, checkout) = (Server::start(crowd(39)), clone());
    let commands: [(&[&str], &str); 4] = [
        (&["list"], "Need a person: 0"),
        (&["gate", "https://github.com/acme/app/pull/2"], "502"),
        (&["loop", "scope=repo", "target=all", "dry-run"], "502"),
        (&["run"], "502"),
    ];
    for (args, said) in commands {
        server.reset();
        let is_down = std::sync::atomic::AtomicBool::new(false);
        let from_the_comments = When::matching(move |request| {
            let is_first = request.path().ends_with("/comments");
            is_down.fetch_or(is_first, std::sync::atomic::Ordering::Relaxed) || is_first
        });
        server.fault(from_the_comments, Fault::status(502));
        let run = gtp(args)
            .server(&server)
            .checkout(&checkout)
            .env("GITHUB_TOKEN", "t")
            .env("GTP_LANG", "en")
            .run();
        let text = format!("{}{}", run.stdout, run.stderr);
        assert!(
            run.status == Some(2) && text.contains(said) && text.matches("HTTP 502").count() == 1,
            "{run}"
        );
        assert!(server.log().request_count() <= 12, "{args:?}: {}", server.log());
    }
}

#[test]
fn an_outage_is_explained_once() {
    let server = Server::start(crowd(2));
    let down = || {
        server.reset();
        server.fault(When::from_nth(2), Fault::status(502));
        list(&server)
    };
    let json = down().args(["--json"]).run().json();
    let task = &json["tasks"][0];
    assert_eq!([&task["needs_person"], &task["waits_for"]], [&json!(false), &Value::Null]);
    insta::assert_snapshot!(in_both_languages(down));
}

#[test]
fn one_broken_endpoint_is_no_outage_unless_nothing_else_is_read() {
    let mut world = World::new("acme/app");
    // With three attempts each, these stay below the client's own limit on failures in a row.
    (0..7).for_each(|n| _ = task(&mut world, &format!("b{n}"), Stage::Pr));
    chatter(&mut world, 200, 1, State::Open);
    let server = Server::start(world);
    server.fault(When::target_contains("/statuses"), Fault::status(502));
    assert_eq!(list(&server).args(["--json"]).run().json()["acquisition"], "complete");

    server.reset();
    server.fault(When::target_contains("/comments"), Fault::status(502));
    let run = list(&server).env("GTP_LANG", "en").run();
    assert!(run.status == Some(2) && run.stdout.contains("Need a person: 0"), "{run}");
    assert!(server.log().request_count() <= 5 + 3 * (20 + 16), "{}", server.log().request_count());
}
