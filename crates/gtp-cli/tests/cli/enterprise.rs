//! A task on another host than github.com.

use forge_sim::Server;
use forge_sim::github::World;

use crate::list::{Stage, task};
use crate::support::{Checkout, Gtp, gtp};

const ISSUE: &str = "https://ghe.example/acme/app/issues/1";

fn server(stage: Stage) -> Server<World> {
    let mut world = World::new("acme/app");
    task(&mut world, "work", stage);
    for comment in &mut world.issue_mut(1).comments {
        comment.body = comment.body.replace("github.com", "ghe.example");
    }
    Server::start(world)
}

fn on(server: &Server<World>, args: &[&str]) -> Gtp {
    let command = gtp(args).args(["--lang=en"]).server(server).env("GH_HOST", "ghe.example");
    command.env("GH_ENTERPRISE_TOKEN", "of-the-server").env("GITHUB_TOKEN", "of-github-com")
}

fn tokens(server: &Server<World>) -> Vec<Option<String>> {
    let mut tokens =
        Vec::from_iter(server.log().requests().map(|it| it.header("authorization").map(Into::into)));
    tokens.dedup();
    tokens
}

#[test]
fn every_command_stays_on_the_host_with_its_own_token() {
    let (server, checkout) = (server(Stage::Done), Checkout::new());
    checkout.git(&["remote", "set-url", "origin", "git@ghe.example:acme/app.git"]);
    for args in [
        &["status", ISSUE][..],
        &["status", "acme/app#1"],
        &["status", "1"],
        &["gate", "https://ghe.example/acme/app/pull/2", "--json"],
        &["list", "acme/app", "--json"],
        &["run", "--json"],
    ] {
        let run = on(&server, args).checkout(&checkout).run();
        assert_eq!(run.status, Some(0), "{args:?}\n{run}");
        assert!(run.stdout.contains(ISSUE) && !run.stdout.contains("github.com"), "{args:?}\n{run}");
    }
    assert_eq!(tokens(&server), [Some("Bearer of-the-server".into())]);
}

#[test]
fn a_done_is_drafted_checked_posted_and_replayed_there() {
    let (server, checkout) = (server(Stage::Pr), Checkout::new());
    server.with(|world| world.add_check_run("tests", &format!("{:a>40}", 1), Some("success")));
    let draft = on(&server, &["draft", "done", ISSUE]).run();
    assert!(draft.stdout.contains("https://ghe.example/acme/app/pull/2"), "{draft}");
    assert_eq!(
        on(&server, &["check", "-", "--issue", ISSUE]).stdin(draft.stdout.clone()).run().status,
        Some(0)
    );
    assert_eq!(gtp(["check", "-"]).stdin(draft.stdout).run().status, Some(1));

    assert_eq!(on(&server, &["draft", "done", ISSUE, "--post"]).run().status, Some(0));
    let live =
        on(&server, &["status", ISSUE, "--json", "--save", "facts.json"]).checkout(&checkout).run().json();
    let replayed = gtp(["status", "--from", "facts.json", "--json"]).checkout(&checkout).run().json();
    assert_eq!(
        (&live["next_action"], &replayed["next_action"]),
        (&"await_merge".into(), &"await_merge".into())
    );
}

#[test]
fn a_loops_state_keeps_its_host() {
    let (server, checkout) = (server(Stage::Start), Checkout::new());
    for _ in ["built", "read again"] {
        let run = on(&server, &["loop", "scope=repo", "repo=acme/app"]).checkout(&checkout).run();
        assert!(run.status == Some(0) && run.stdout.contains(ISSUE), "{run}");
    }
}

#[test]
fn a_job_uses_the_variables_of_actions() {
    let server = server(Stage::Done);
    let job = gtp(["gate", "acme/app#2"]).unset("GTP_API_URL").env("GITHUB_TOKEN", "of-the-job");
    let run = job.env("GITHUB_SERVER_URL", "https://ghe.example").env("GITHUB_API_URL", server.url()).run();
    assert_eq!((run.status, tokens(&server)), (Some(0), vec![Some("Bearer of-the-job".into())]), "{run}");
}

#[test]
fn a_host_that_is_not_set_up_gets_no_request() {
    let server = server(Stage::Done);
    let run = on(&server, &["status", "https://other.example/acme/app/issues/1"]).run();
    assert!(run.status == Some(2) && run.to_string().contains("GH_HOST=other.example"), "{run}");
    assert_eq!(server.log().request_count(), 0);
}
