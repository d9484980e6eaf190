//! Faults that no agent can cure: of the model, of the remote and of one task.

use forge_sim::github::User;
use forge_sim::{Fault, Response, When};
use serde_json::json;
use tempfile::TempDir;

use super::site::*;

fn script(file: std::path::PathBuf, text: &str) {
    test_kit::write_program(&file, &format!("#!/bin/sh\n{text}\n"));
}

fn of_pulls() -> When {
    When::matching(|it| it.method == "POST" && it.path().ends_with("/pulls"))
}

#[test]
fn a_usage_limit_ends_the_pass_says_when_it_lifts_and_counts_nothing() {
    let (site, bin) = (Site::new(2), TempDir::new().unwrap());
    let limit =
        json!({ "type": "result", "is_error": true, "api_error_status": 429, "result": "Limit: resets 5pm" });
    script(bin.path().join("claude"), &format!("echo '{limit}'; exit 1"));
    let path = format!("{}:{}", bin.path().display(), std::env::var("PATH").unwrap());
    let run =
        site.on(&site.machine, &["--label", "agent", "--yes", "--runner", "claude"]).env("PATH", path).run();
    assert!(
        run.status == Some(1) && ["Launched (1)", "resets 5pm"].iter().all(|it| run.stdout.contains(it)),
        "{run}"
    );
    assert_eq!([site.thread(1), site.thread(2), site.locks()], [""; 3]);
}

#[test]
fn a_refused_pr_waits_for_a_person_who_is_shown_why() {
    let (site, agent) = (Site::with_contract(), agent(EDIT));
    let why = json!({ "message": "Validation Failed", "errors": [{ "code": "custom", "message": "The base is frozen" }] });
    site.server.fault(of_pulls().times(1), Fault::Reply(Response::json(422, &why)));
    assert_eq!([site.pass(&agent), site.pass(&agent)], ["work question -> answer", "-> answer"]);
    assert!(
        site.last_comment(1).contains("Validation Failed: The base is frozen"),
        "{}",
        site.last_comment(1)
    );
    site.with(|world| world.post_comment(1, "Thanks!"));
    site.command(&agent).args(["--max-launches", "1"]).run();
    assert_eq!((site.thread(PULL).split(' ').next(), site.commits() > 0), (Some("launch"), true));
}

#[test]
fn a_token_that_cannot_open_a_pr_ends_each_pass_and_costs_one_launch() {
    let (site, agent) = (Site::with_contract(), agent(EDIT));
    site.server.fault(of_pulls(), Fault::status(403));
    let exits = [(); 3].map(|()| site.command(&agent).run().status.unwrap());
    assert_eq!((exits, agent.briefs().len(), site.thread(1).as_str()), ([2; 3], 1, "Contract Start"));
}

#[test]
fn the_third_refused_push_in_a_row_ends_the_pass() {
    let (site, agent) = (Site::new(4), agent(EDIT));
    let hook = r#"case $1 in refs/heads/*) [ $3 = $(git rev-parse main) ] || { echo "Sign your commits"; exit 1; }; esac"#;
    script(site.bare().join("hooks/update"), hook);
    let pass = site.pass(&agent);
    assert!(pass.ends_with("-> answer, answer, answer, not_reached (exit 1)"), "{pass}");
    assert!(site.last_comment(1).contains("Sign your commits"), "{}", site.last_comment(1));
}

#[test]
fn an_app_is_not_launched_for_a_locked_issue() {
    let (site, agent) = (Site::new(1), agent(EDIT));
    site.with(|world| {
        world.issue_mut(1).locked = true;
        world.add_token("ghs_app", &User::new("app[bot]", "NONE")).app = true;
    });
    let run =
        site.command(&agent).env("GITHUB_TOKEN", "ghs_app").args(["--authors", "@members,app[bot]"]).run();
    assert_eq!(gist(&run), "-> issue_locked");
    assert_eq!(site.pass(&agent), "contract finished, work finished -> merge");
}

#[test]
fn after_a_secondary_limit_that_names_no_wait_nothing_more_is_written() {
    let (site, agent) = (Site::new(2), agent(EDIT));
    let limit = Response::json(403, &json!({ "message": "You have exceeded a secondary rate limit." }));
    site.server.fault(When::matching(|it| it.method == "POST"), Fault::Reply(limit));
    assert_eq!(site.command(&agent).run().status, Some(2));
    assert_eq!(site.server.log().exchanges.iter().filter(|it| it.request.method == "POST").count(), 1);
}
