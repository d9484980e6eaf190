//! `gl doctor`

use forge_sim::gitlab::{DEVELOPER, MAINTAINER};
use forge_sim::{Fault, Response, When};
use serde_json::{Value, json};

use crate::lab::{Lab, Outcome, column};
use crate::support::{Node, gl, in_both_languages};

/// The outcome of each check of GitLab in order, and the exit code.
fn outcomes(lab: &Lab, user: &str) -> String {
    let run = lab.gl(["doctor", "--json"]).user(user).run();
    let mut outcomes: Vec<String> = serde_json::from_value(column(&run.json()["checks"], "outcome")).unwrap();
    // The rest are about `run`.
    outcomes.truncate(7);
    format!("{} {}", outcomes.join(" "), run.status.unwrap())
}

/// The outcomes of `merge` and `push` for bob, a Developer, when GitLab lists these rules and says nothing else.
fn under(rules: impl FnOnce(u64) -> Value) -> String {
    let lab = Lab::new();
    let rules = rules(lab.with(|world| world.user("bob").id));
    lab.server.fault(When::target_contains("protected_branches"), Fault::Reply(Response::json(200, &rules)));
    lab.server.fault(When::target_contains("repository/branches"), Fault::status(403));
    outcomes(&lab, "bob").split(' ').skip(5).take(2).collect::<Vec<_>>().join(" ")
}

fn rule(name: &str, merge: Value, push: Value) -> Value {
    json!({"name": name, "merge_access_levels": [merge], "push_access_levels": [push]})
}

fn level(level: u8) -> Value {
    json!({"access_level": level})
}

#[test]
fn it_says_what_a_maintainers_token_could_do() {
    let lab = Lab::new();
    let shown = in_both_languages(|| lab.gl(["doctor"])).replace(&lab.server.url(), "SERVER");
    insta::assert_snapshot!(shown);
    assert_eq!(lab.writes(), 0);
}

#[test]
fn it_judges_the_role_and_the_scope() {
    let lab = Lab::new();
    lab.gl(["init"]).text();
    lab.with(|world| world.set_scopes("carol", &["read_api"]));
    assert_eq!(outcomes(&lab, "bob"), "pass pass pass pass pass pass pass 0");
    assert_eq!(outcomes(&lab, "alice"), "pass pass pass pass pass warn warn 0");
    assert_eq!(outcomes(&lab, "carol"), "pass pass fail pass pass pass pass 1");
    assert_eq!(outcomes(&lab, "rita"), "pass pass pass warn pass pass pass 0");
    lab.with(|world| world.add_user("pam", 15));
    assert_eq!(outcomes(&lab, "pam"), "pass pass pass warn pass pass pass 0");
    lab.with(|world| world.set_scopes("carol", &["granular"]));
    assert_eq!(outcomes(&lab, "carol"), "pass pass unknown pass pass pass pass 0");
    assert_eq!(outcomes(&lab, "guest"), "pass pass pass fail pass pass pass 1");
    assert_eq!(outcomes(&lab, "stranger"), "pass fail 1");
    assert_eq!(outcomes(&lab, "nobody"), "pass fail 1");
    lab.with(|world| world.protected_branches.clear());
    assert_eq!(outcomes(&lab, "bob"), "pass pass pass pass pass warn warn 0");
}

#[test]
fn wildcards_match_as_in_gitlab() {
    let closed = |name| under(|_| json!([rule(name, level(MAINTAINER), level(0))]));
    for name in ["main", "*", "ma*", "*in", "m*i*n", "main*", "**"] {
        assert_eq!(closed(name), "pass pass", "{name}");
    }
    for name in ["Main", "mai", "m.in", "mai*ain", "m*i*a*n", "main/*"] {
        assert_eq!(closed(name), "warn warn", "{name}");
    }
}

#[test]
fn the_most_permissive_grant_holds() {
    let closed = rule("main", level(MAINTAINER), level(MAINTAINER));
    assert_eq!(under(|_| json!([closed, rule("m*", level(DEVELOPER), level(0))])), "warn pass");
    assert_eq!(under(|_| json!([rule("main", level(0), level(DEVELOPER))])), "warn warn");
    let to = |key: &str, id: u64| json!([rule("main", json!({"access_level": 40, key: id}), level(0))]);
    assert_eq!(under(|bob| to("user_id", bob)), "warn pass");
    assert_eq!(under(|bob| to("user_id", bob + 1)), "pass pass");
    assert_eq!(under(|_| to("group_id", 7)), "unknown pass");
    assert_eq!(under(|_| json!([{"name": "main"}])), "unknown unknown");
}

#[test]
fn what_cannot_be_read_is_unknown() {
    for (target, expected) in [
        ("personal_access_tokens", "unknown pass warn pass pass"),
        ("members", "pass unknown warn unknown pass"),
        ("labels", "pass pass unknown pass pass"),
        ("protected_branches", "pass pass warn unknown pass"),
        ("branches", "pass pass warn unknown unknown"),
    ] {
        let lab = Lab::new();
        lab.server.fault(When::target_contains(target), Fault::status(403));
        assert_eq!(outcomes(&lab, "bob"), format!("pass pass {expected} 0"), "{target}");
        assert_eq!(lab.gl(["doctor", "--get", "outcome"]).user("bob").text(), "unknown\n");
    }
}

#[test]
fn missing_configuration_is_a_failed_check() {
    for run in [gl(["doctor", "--json"]).run(), gl(["doctor", "--json"]).unset("GL_PROJECT_URL").run()] {
        let checks = &run.json()["checks"];
        assert_eq!((run.status, column(checks, "name")), (Some(1), json!(["configuration"])), "{run}");
        assert!(checks[0]["hint"].as_str().unwrap().contains("gl configure"), "{run}");
    }
}

#[test]
fn a_push_rule_that_wants_signatures_is_a_warning_and_one_that_is_hidden_is_unknown() {
    let lab = Lab::new();
    let signatures = |user| {
        let report = lab.gl(["doctor", "--json"]).user(user).run().json();
        let check = report["checks"].as_array().unwrap().iter().find(|it| it["name"] == "signatures");
        check.map_or("silent", |it| it["outcome"].as_str().unwrap()).to_owned()
    };
    assert_eq!(["alice", "bob"].map(signatures), ["silent", "silent"]);
    lab.with(|world| world.project.paid = true);
    assert_eq!(["alice", "bob"].map(signatures), ["silent", "unknown"]);
    lab.with(|world| world.project.rejects_unsigned = true);
    assert_eq!(["alice", "bob"].map(signatures), ["warn", "unknown"]);
}
