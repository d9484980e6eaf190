//! Tasks that wait for others.

use forge_sim::github::User;
use forge_sim::{Fault, Response, When};
use serde_json::json;

use super::site::*;

/// What a dry run says of one Issue, and all of its text.
fn dry(site: &Site, number: u64) -> (String, String) {
    let command = || site.on(&site.machine, &[&number.to_string()]);
    (gist(&command().args(["--json"]).run()), command().run().stdout.replace("\n", " "))
}

#[test]
fn what_a_description_depends_on_is_never_taken_as_met_in_silence() {
    let site = Site::new(3);
    let [open, merged, closed] = site.with(|world| {
        world.close_issue(3);
        let pulls = ["a", "b", "c"].map(|branch| {
            world.commit(branch, &[(branch, Some("text"))]);
            world.open_pr(branch, &[branch])
        });
        world.merge_pr(pulls[1]);
        world.close_pr(pulls[2]);
        pulls
    });
    let elsewhere = |state: &str| {
        let issue = json!({
            "number": 3, "repository_url": "https://api.github.com/repos/acme/lib", "title": "", "state": state,
            "comments": 1, "created_at": "2026-08-01T09:00:00Z", "updated_at": "2026-08-01T09:00:00Z",
        });
        Fault::Reply(Response::json(200, &issue))
    };
    site.server.fault(When::target_contains("/acme/lib/issues/3"), elsewhere("open"));
    site.server.fault(When::target_contains("/acme/lib/issues/4"), elsewhere("closed"));
    let (free, blocked, broken) = ("contract planned ->", "-> blocked", "-> dependency_broken");
    for (text, expected, named) in [
        ("Hello.\r\n\r\n- depends on: #3 and #2\r\n", blocked, "#2 to"),
        ("Depends on https://github.com/Acme/App/issues/2#issuecomment-1", blocked, "#2 to"),
        ("## Dependencies\n- #2", blocked, "#2 to"),
        ("Depends on #1", blocked, "#1 to"),
        ("Depends on acme/app#3. See #2.", free, ""),
        ("`Depends on #2`\n\n> Depends on #2\n\n<!-- Depends on #2 -->", free, ""),
        (&format!("Depends on https://github.com/acme/app/pull/{open}"), blocked, &format!("#{open} to")),
        (&format!("Depends on #{merged}"), free, ""),
        (&format!("Depends on #{closed}"), broken, &format!("#{closed},")),
        ("Depends on #2 and #99", broken, "#99,"),
        ("Depends on acme/lib#3", blocked, "acme/lib#3 to"),
        ("Depends on https://github.com/acme/lib/issues/4", free, ""),
        ("Depends on acme/private#3", broken, "acme/private#3,"),
        ("The real fix is blocked by https://git.test/acme/app/issues/3", free, ""),
    ] {
        site.with(|world| world.set_body(1, text));
        let (gist, said) = dry(&site, 1);
        assert!(gist == expected && said.contains(named), "{text}\n{gist}\n{said}");
    }

    site.with(|world| (world.set_body(1, "Depends on #2"), world.set_body(2, "Depends on #1")));
    assert_eq!(site.pass(&agent(EDIT)), "-> blocked, blocked");
    site.server.fault(When::matching(|it| it.path().ends_with("/issues/2")), Fault::status(500));
    assert!(dry(&site, 1).0.ends_with("(exit 2)"));
}

#[test]
fn a_task_that_is_done_in_another_base_frees_those_that_wait_and_is_in_their_briefs() {
    let ask = "if [ $LAUNCH = 1 ]; then say question 'Which language?'; fi";
    let (site, agent) = (Site::new(3), agent_with(ask, EDIT));
    site.git(&["branch", "develop", "main"]);
    site.with(|world| (world.set_body(2, "Depends on #1"), world.block(3, 1)));
    let pass = |more: &[&str]| {
        gist(&site.command(&agent).args(["--base", "develop"]).args(more.iter().copied()).run())
    };
    assert_eq!(pass(&[]), "contract question -> answer, blocked, blocked");
    site.with(|world| {
        world.post_comment(1, "French.<!-- hidden -->");
        world.post_comment_as(&User::new("stranger", "NONE"), 1, "Klingon.");
    });
    assert_eq!(pass(&[]), "contract finished, work finished -> merge, blocked, blocked");
    site.with(|world| world.merge_pr(4));
    assert_eq!([dry(&site, 2).0, dry(&site, 3).0], ["contract planned ->"; 2]);
    assert!(pass(&[]).ends_with("-> merge, merge"));

    let briefs = agent.briefs();
    assert_eq!(briefs.len(), 7);
    for brief in &briefs[3..] {
        let (linked, answer) = (&brief["linked"][0], &brief["linked"][0]["answers"][0]);
        assert_eq!(
            [&linked["title"], &linked["description"], &answer["answer"]],
            ["Greeting 1", "Say hello.", "French."]
        );
        assert!(
            linked["dependency"] == true && answer["question"].as_str().unwrap().contains("Which language?")
        );
        assert!(brief["prompt"].as_str().unwrap().contains("Answer: French."));
    }
}

#[test]
fn a_dependency_that_comes_during_the_work_stops_the_push() {
    let site = Site::with_contract();
    let (agent, head) = (agent(&format!("pause; {EDIT}")), site.head());
    let run = site.pass_while(&agent, |world| {
        let other = world.open_issue("First");
        world.edit_body(1, &format!("Depends on #{other}"));
    });
    assert_eq!((gist(&run), site.head()), ("work lost -> blocked".into(), head));
}

#[test]
fn a_blocker_that_the_token_cannot_see_still_blocks() {
    let site = Site::new(2);
    site.with(|world| world.block(1, 2));
    site.server.fault(When::target_contains("/blocked_by"), Fault::Reply(Response::json(200, &json!([]))));
    assert_eq!(dry(&site, 1).0, "-> blocked");
}

#[test]
fn closed_dependencies_share_a_bounded_room_and_an_outsiders_needs_a_members_word() {
    let (site, agent) = (Site::new(1), agent_with("say no_change No", ""));
    site.with(|world| {
        for number in 2..=14 {
            let by = if number < 4 { User::new("stranger", "NONE") } else { owner() };
            world.open_issue_as(&by, &number.to_string(), &"long ".repeat(9000), &[]);
            world.close_issue(number);
            world.block(1, number);
        }
        world.post_comment(3, "Confirmed.");
    });
    site.pass(&agent);
    let linked = agent.briefs()[0]["linked"].clone();
    assert_eq!((&linked[0]["title"], &linked[0]["untrusted"]), (&json!("3"), &json!(true)));
    assert!(linked.as_array().unwrap().len() == 9 && linked.to_string().len() < 16 << 10);
}
