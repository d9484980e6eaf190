//! Issues that wait for others.

use forge_sim::gitlab::State;

use super::site::Site;
use crate::support::{OPEN, Story};

#[test]
fn an_issue_waits_for_what_it_depends_on_and_is_shown_its_answers() {
    let site = Site::new(1, "if [ $LAUNCH = 1 ]; then say question 'Which database?'; fi");
    site.with(|world| {
        world.project.paid = true;
        world.open_issue("alice", "Typed", "Add a page.\r\n\r\nDepends on #1 and #4.", OPEN);
        world.open_issue("alice", "Linked", "Add another.", OPEN);
        world.open_issue("alice", "Secret", "", &[]);
        world.issue_mut(4).confidential = true;
        world.close_issue("alice", 4);
        world.block(3, 1);
    });
    let waiting = "#2 dependency_incomplete, #3 dependency_incomplete";
    assert_eq!(site.pass("bob", "", 0), format!("#1 question; #1 awaiting_answer, {waiting}"));
    assert_eq!(site.pass("bob", "2 3", 0), format!("; {waiting}"));
    site.with(|world| {
        world.post_note("alice", 1, "SQLite.");
        world.post_internal_note("alice", 1, "The password is 1234.");
        world.post_note("guest", 1, "Oracle.");
        world.close_issue("alice", 1);
    });
    assert!(site.pass("bob", "", 0).starts_with("#2 finished, #3 finished;"));
    for brief in &site.agent.briefs()[1..] {
        let [linked] = &brief["linked"].as_array().unwrap()[..] else { panic!("{brief}") };
        assert_eq!([&linked["title"], &linked["answers"][0]["answer"]], ["Log in", "SQLite."]);
        assert!(linked["answers"][0]["question"].as_str().unwrap().contains("Which database?"));
    }
}

#[test]
fn a_blocker_in_another_project_costs_one_refused_claim() {
    let site = Site::new(1, "");
    site.with(|world| {
        world.project.paid = true;
        world.task("", &["status:blocked"]);
        world.task("", &["status:needs-rework"]);
        world.issues.iter_mut().for_each(|issue| issue.blocked_from_elsewhere = Some(State::Opened));
    });
    assert_eq!(
        site.pass("bob", "", 0),
        "; #3 dependency_incomplete, #1 dependency_incomplete, #2 dependency_incomplete"
    );
    let log = site.server.log();
    assert_eq!(log.requests().filter(|it| it.method == "POST" && it.path().ends_with("/labels")).count(), 1);
}
