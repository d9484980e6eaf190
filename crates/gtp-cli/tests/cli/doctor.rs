//! `gtp doctor`

use forge_sim::github::{Ruleset, User, World, not_accessible};
use forge_sim::{Fault, Server, When};
use serde_json::json;

use crate::support::{Gtp, gtp, in_both_languages};

fn server(role: &str, arrange: impl FnOnce(&mut World)) -> Server<World> {
    let mut world = World::new("acme/app");
    world.add_token("secret", &User::new("agent", "COLLABORATOR"));
    world.access.roles.insert("agent".into(), role.into());
    arrange(&mut world);
    Server::start(world)
}

fn doctor(server: &Server<World>) -> Gtp {
    gtp(["doctor", "acme/app"]).server(server).env("GH_TOKEN", "secret")
}

fn outcome(command: Gtp, name: &str) -> String {
    let report = command.args(["--json"]).run().json();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    check.unwrap_or_else(|| panic!("{report}"))["outcome"].as_str().unwrap().to_owned()
}

#[test]
fn it_tells_whether_github_stops_a_merge() {
    let approvals = |count| json!({"required_approving_review_count": count});
    let ruleset = |rule, bypass: &[&str]| {
        Some(Ruleset { rule, bypass: bypass.iter().map(|it| (*it).into()).collect() })
    };
    let review = |count| json!({"type": "pull_request", "parameters": approvals(count)});
    let classic = |for_admins| {
        Some(
            json!({"required_pull_request_reviews": approvals(1), "enforce_admins": {"enabled": for_admins}}),
        )
    };
    for (role, ruleset, protection, expected) in [
        ("write", None, None, "warn"),
        ("triage", None, None, "pass"),
        ("write", ruleset(review(1), &[]), None, "pass"),
        ("write", ruleset(review(0), &[]), None, "warn"),
        ("write", ruleset(review(1), &["agent"]), None, "warn"),
        ("write", ruleset(json!({"type": "update"}), &["owner"]), classic(true), "pass"),
        ("write", None, classic(true), "unknown"),
        ("admin", None, classic(true), "pass"),
        ("admin", None, classic(false), "warn"),
    ] {
        let case = format!("{role} {ruleset:?} {protection:?}");
        let server = server(role, |world| {
            (world.access.rulesets, world.access.protection) = (Vec::from_iter(ruleset), protection);
        });
        assert_eq!(outcome(doctor(&server), "merge"), expected, "{case}");
        assert!(server.log().requests().all(|request| request.method == "GET"));
    }
}

#[test]
fn it_tells_whether_the_tokens_records_count() {
    let app = server("none", |world| world.accounts.get_mut("secret").unwrap().app = true);
    let (member, reader) = (server("write", |_| ()), server("read", |_| ()));
    for (server, authors, expected) in [
        (&member, "", "pass"),
        (&member, "alice", "warn"),
        (&reader, "@members", "warn"),
        (&reader, "@members,agent", "pass"),
        (&app, "@members", "warn"),
        (&app, "my-app[bot]", "unknown"),
    ] {
        assert_eq!(outcome(doctor(server).env("GTP_AUTHORS", authors), "records"), expected, "{authors}");
    }
    // GitHub shows an App as one that may not push.
    assert_eq!(outcome(doctor(&app), "merge"), "warn");
}

#[test]
fn a_token_without_checks_is_a_warning_and_one_without_issues_fails() {
    let server = server("write", |_| ());
    server.fault(When::target_contains("/check-runs"), Fault::Reply(not_accessible("checks=read")));
    insta::assert_snapshot!(in_both_languages(|| doctor(&server)).replace(&server.url(), "API"));
    server.fault(When::target_contains("/issues"), Fault::Reply(not_accessible("issues=read")));
    assert_eq!((outcome(doctor(&server), "reading"), doctor(&server).run().status), ("fail".into(), Some(1)));
}

#[test]
fn it_checks_the_settings_and_the_signatures() {
    let (bare, checkout) = (tempfile::TempDir::new().unwrap(), crate::support::Checkout::new());
    let server = server("write", |world| {
        world.attach_git(bare.path()).unwrap();
        world.access.rulesets =
            vec![Ruleset { rule: json!({"type": "required_signatures"}), bypass: Vec::new() }];
    });
    let check = |name| outcome(doctor(&server).checkout(&checkout), name);
    gtp(["init", "--run"]).checkout(&checkout).run();
    let written = std::fs::read_to_string(checkout.path().join(".agents/run.toml")).unwrap();
    let all_set = String::from_iter(
        written.lines().filter(|it| it.contains(" = ")).map(|it| format!("{}\n", &it[2..])),
    );
    assert_eq!(all_set.lines().count(), 12);
    for (text, expected) in [(&*written, "pass"), (&all_set, "pass"), ("verfy = 'make'", "fail")] {
        server.with(|world| world.commit("main", &[(".agents/run.toml", Some(text))]));
        assert_eq!(check("settings"), expected, "{text}");
    }
    assert_eq!(check("signatures"), "warn");
    checkout.git(&["config", "commit.gpgsign", "true"]);
    assert_eq!(check("signatures"), "pass");
}

#[test]
fn it_says_when_rules_that_may_want_signatures_cannot_be_read() {
    let checkout = crate::support::Checkout::new();
    let is_silent = |server| !doctor(server).checkout(&checkout).run().stdout.contains("signatures");
    let protected = |role| server(role, |world| world.access.protection = Some(json!({})));
    let (as_writer, as_admin, open, free) =
        (protected("write"), protected("admin"), server("write", |_| ()), server("write", |_| ()));
    let upgrade =
        json!({"message": "Upgrade to GitHub Pro or make this repository public to enable this feature."});
    free.fault(When::target_contains("/rules/"), Fault::Reply(forge_sim::Response::json(403, &upgrade)));
    assert!(is_silent(&as_admin) && is_silent(&open) && is_silent(&free));
    open.fault(When::target_contains("/rules/"), Fault::status(500));
    for server in [&as_writer, &open] {
        assert_eq!(outcome(doctor(server).checkout(&checkout), "signatures"), "unknown");
    }
    checkout.git(&["config", "commit.gpgsign", "true"]);
    assert!(is_silent(&as_writer));
}
