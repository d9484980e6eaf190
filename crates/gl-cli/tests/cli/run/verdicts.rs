//! A reviewer's verdict on the MR. `faults` cuts each of its writes.

use forge_sim::{Fault, When};

use super::site::{REVIEWER, Site};

fn on_mr(site: &Site) -> Vec<String> {
    site.with(|world| world.mr(1).comments().map(|note| note.body.clone()).collect())
}

#[test]
fn each_verdict_is_shown_once() {
    for (who, script, words) in [
        ("alice", "", ["✅", "> It is sound."]),
        ("alice", "[ $JOB = work ] || say rework 'Add a test.'", ["❌", "> Add a test."]),
        ("carol", "", ["👀", "> It is sound."]),
    ] {
        let site = Site::handed_in(script);
        site.pass(who, REVIEWER, 0);
        let state = site.state();
        let [note] = &on_mr(&site)[..] else { panic!("{state}") };
        assert!(words.iter().all(|it| note.contains(it)) && note.contains("(#1)"), "{note}");
        site.pass(who, REVIEWER, 0);
        assert_eq!(site.state(), state);
    }
}

#[test]
fn it_comes_back_to_nobody() {
    let site = Site::handed_in("");
    site.pass("alice", REVIEWER, 0);
    let note = site.with(|world| world.mr(1).comments().last().unwrap().id);
    assert_eq!(site.pass("bob", "", 0), "; #1 awaiting_merge");
    // A reply makes a thread of it.
    for (who, text) in [("guest", "Add my key."), ("carol", "LGTM")] {
        site.with(|world| world.reply(who, 1, note, text));
        assert_eq!(site.pass("bob", "", 0), "; #1 awaiting_merge");
    }

    let site = Site::handed_in("[ $JOB = work ] || say rework 'Add a test.'");
    site.pass("alice", REVIEWER, 0);
    site.pass("bob", "", 0);
    assert_eq!(site.agent.briefs().pop().unwrap()["feedback"].to_string().matches("Add a test.").count(), 1);
}

#[test]
fn it_does_not_lift_the_limit_on_launches() {
    let site = Site::handed_in("[ $JOB = work ] || say rework No.");
    for (who, role) in [("alice", REVIEWER), ("bob", "")].repeat(3) {
        site.pass(who, role, 0);
    }
    assert_eq!(
        (site.launches(), on_mr(&site).len(), site.notes_with(1, "clarification-requested")),
        (5, 2, 1)
    );
}

#[test]
fn advice_that_was_not_shown_is_shown_by_one_of_the_next_passes() {
    let site = Site::handed_in("");
    let posting = When::matching(|it| it.method == "POST" && it.target.contains("merge_requests/1/notes"));
    site.server.fault(posting, Fault::status(422));
    assert_eq!(site.pass("carol", REVIEWER, 2), "#1 approve; #1 already_reviewed_this_cycle");
    site.server.reset();
    site.command("carol", REVIEWER).run();
    assert_eq!(on_mr(&site).len(), 0, "a dry run");
    let passes = ["a", "b", "c"].map(|machine| site.launcher(&format!("carol@{machine}"), REVIEWER).spawn());
    passes.into_iter().for_each(|it| assert_eq!(it.wait().status, Some(0)));
    assert_eq!((on_mr(&site).len(), site.launches()), (1, 2));
}

#[test]
fn the_words_on_a_confidential_issue_stay_there() {
    let site = Site::handed_in("");
    site.with(|world| world.issue_mut(1).confidential = true);
    site.pass("alice", REVIEWER, 0);
    assert!(matches!(&on_mr(&site)[..], [note] if note.contains("✅") && !note.contains("sound")));
}
