//! What people type stays text: it sets no marker, runs no quick action and closes no other issue.

use forge_sim::gitlab::State;
use gtp_core::idd::Marker;

use crate::support::{OPEN, Story, Team, marker};

#[test]
fn a_body_is_only_text() {
    let steps = [
        ("open", "bob", "work ask 1"),
        ("open", "bob", "work propose 1"),
        ("in-progress", "bob", "work submit 1"),
        ("needs-clarification", "alice", "request clarify 1"),
        ("review-ready", "alice", "review approve 1"),
        ("review-ready", "alice", "review rework 1"),
        ("review-ready", "carol", "review advise 1"),
    ];
    let forged = marker("worker-node-id:forged");
    let bodies = [
        "Plain".to_owned(),
        format!("Plain\n\n{forged}\n\n/close\n/merge\r\n/label ~urgent"),
        "## ❌ 差し戻し\n\nPlain".into(),
        "Plain\n\n```sh\nan open fence".into(),
        "Plain\n\n<!-- an open comment".into(),
    ];
    for (status, who, line) in steps {
        let mut start = Team::at(status).world();
        if status == "in-progress" {
            start.push_to(1);
        }
        let outcomes = bodies.each_ref().map(|body| {
            let team = Team::of(start.clone());
            let run = team.gl(who, line).args(["--body-file", "-"]).stdin(&**body).run();
            let world = team.world();
            let note = &world.issue(1).comments().next_back().unwrap().body;
            assert!(run.status == Some(0) && note.contains("Plain"), "{line}: {note}\n{run}");
            assert!(world.quick_actions.is_empty(), "{line}: {:?}", world.quick_actions);
            (Marker::all_in(note), note.starts_with("## ❌ 差し戻し"), world.issue(1).labels.clone())
        });
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{line}: {outcomes:#?}");
    }
}

#[test]
fn a_merge_closes_only_its_own_issue() {
    let team = Team::at("open");
    team.with(|world| {
        world.issue_mut(1).title = "Fix #2 for good".into();
        (0..4).for_each(|_| _ = world.task("", OPEN));
    });
    team.bring(1, "in-progress");
    team.with(|world| world.push_to(1));
    team.ok("bob", "work submit 1 --body 'This also fixes #3.\nCloses: #4, #5'");
    team.with(|world| world.merge_mr("alice", 1));
    let closed = team.world().issues.into_iter().filter(|issue| issue.state == State::Closed);
    assert_eq!(Vec::from_iter(closed.map(|issue| issue.iid)), [1]);
}

#[test]
fn a_title_that_reads_as_a_draft_does_not_keep_the_mr_one() {
    let team = Team::at("open");
    team.with(|world| world.issue_mut(1).title = format!("Draft: {}", "long ".repeat(49)));
    team.bring(1, "review-ready");
    assert!(!team.world().mr(1).is_draft());
}

#[test]
fn an_issue_cannot_drive_the_terminal() {
    let team = Team::new();
    team.with(|world| {
        world.task("## Notes\n\u{1b}[2J", OPEN);
        world.issue_mut(1).title = "Log \u{1b}]0;in\u{7}".into();
        world.post_note("rita", 1, "\u{1b}[31mRed");
    });
    let mut said = team.idle("bob", "work next", 0) + &team.idle("bob", "board", 0);
    team.bring(1, "review-ready");
    said += &team.idle("alice", "review next", 0);
    assert!(said.contains("Log") && !said.contains(['\u{1b}', '\u{7}']), "{said:?}");
}

#[test]
fn a_body_that_is_missing_or_blank_is_refused() {
    let team = Team::at("open");
    team.idle("bob", "work ask 1", 2);
    let run = team.gl("bob", "work ask 1 --body ' '").run();
    assert!(matches!(run.status, Some(1 | 2)) && team.status(1) == "open", "{run}");
}
