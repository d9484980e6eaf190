//! Others act while a change of status is on its way, or while its reply is.

use forge_sim::gitlab::World;
use forge_sim::{Fault, Response, When};

use crate::support::{Story, Team, after_issue_put, check_all, issue_put};

type Command = (&'static str, &'static str);

const APPROVE: Command = ("alice/a1", "review approve 1");
const REWORK: Command = ("alice/a2", "review rework 1 --body 'It leaks.'");
const CLAIM: Command = ("carol", "work claim 1");
const RECLAIM: Command = ("bob", "work claim 1");
const SUBMIT: Command = ("bob", "work submit 1 --body Again.");
const CLARIFY: Command = ("alice", "request clarify 1 --body Yes.");
const SWEEP: Command = ("alice", "review sweep");
/// A person, whom no lock stops.
const BLOCK: Command = (
    "alice/browser",
    "update-issue 1 --add-labels status:blocked --remove-labels status:open,status:in-progress,status:needs-rework,status:done",
);

/// It stays away for so long that the writer's lock runs out.
fn lose_reply(team: &Team) {
    team.server.before(issue_put(), |world| world.advance(11));
    team.server.fault(issue_put(), Fault::ReplyAfter(Response::new(502, "Bad Gateway")));
}

#[test]
fn a_release_whose_reply_is_lost_does_not_free_the_next_workers_issue() {
    let team = Team::at("in-progress");
    lose_reply(&team);
    let claim = team.meanwhile(after_issue_put(), |team| team.ok("carol", "work claim"));
    let release = team.gl("bob", "work release 1").run();
    claim.try_recv().expect("carol's claim");
    assert!(release.status == Some(1) && release.stderr.contains("#1"), "{release}");
    team.idle("bob", "work release 1", 1);
    team.idle("bob/third", "work claim", 3);
    assert_eq!(team.world().issue(1).assignee.as_deref(), Some("carol"));
}

#[test]
fn no_change_of_status_is_sent_again_over_what_followed_it() {
    type Happening = fn(&mut World);
    let (nothing, push): (Happening, Happening) = (|_| (), |world| drop(world.push_to(1)));
    let cases: [(&str, Happening, Command, &[Command]); 15] = [
        ("open", nothing, CLAIM, &[BLOCK]),
        ("open", nothing, ("bob", "work ask 1 --body Why?"), &[BLOCK]),
        ("in-progress", nothing, ("bob", "work ask 1 --body Why?"), &[CLARIFY, CLAIM]),
        ("in-progress", nothing, ("bob", "work propose 1 --body A?"), &[CLARIFY, RECLAIM]),
        // These come back to the status that the command found.
        ("in-progress", nothing, ("bob", "work release 1"), &[("bob/second", "work claim 1")]),
        ("in-progress", push, ("bob/bob", "work submit 1 --body Done."), &[REWORK, RECLAIM]),
        ("review-ready", nothing, REWORK, &[RECLAIM, SUBMIT]),
        ("in-progress", nothing, ("alice", "request release 1"), &[BLOCK]),
        ("needs-clarification", nothing, CLARIFY, &[BLOCK]),
        ("review-ready", nothing, APPROVE, &[REWORK]),
        ("review-ready", nothing, REWORK, &[RECLAIM]),
        ("approved", push, SWEEP, &[APPROVE]),
        ("approved", |world| world.set_conflict(1, true), SWEEP, &[BLOCK]),
        ("approved", |world| world.set_conflict(1, true), RECLAIM, &[BLOCK]),
        ("approved", |world| world.close_mr("alice", 1), SWEEP, &[BLOCK]),
    ];
    check_all(&cases, |&(status, happen, (who, line), others)| {
        let team = Team::at(status);
        team.with(happen);
        team.server.reset();
        lose_reply(&team);
        let standing = |team: &Team| (team.status(1), team.world().issue(1).assignee.clone());
        let between = team.meanwhile(after_issue_put(), move |team| {
            others.iter().for_each(|(who, line)| team.ok(who, line));
            standing(team)
        });
        let (run, log) = (team.gl(who, line).run(), team.server.log());
        let puts = log.requests().filter(|it| it.method == "PUT" && it.path().ends_with("/issues/1")).count();
        let (left, found) = (between.try_recv(), (Ok(standing(&team)), puts, team.world().locks()));
        if found == (left.clone(), 1, 0) {
            Ok(())
        } else {
            Err(format!("{line} at {status}: {left:?}, then {found:?}\n{run}\n{log}"))
        }
    });
}

#[test]
fn of_two_verdicts_that_cross_the_rejection_stands() {
    let mut cases = Vec::new();
    for order in [(APPROVE, REWORK), (REWORK, APPROVE)] {
        // With two stale PUTs, GitLab leaves both labels.
        cases.extend([(order, 0), (order, 2)]);
    }
    check_all(&cases, |&((slow, fast), stale_puts)| {
        let team = Team::at("review-ready");
        team.with(|world| world.cross_label_updates(1, stale_puts));
        let between = team.meanwhile(issue_put(), move |team| team.gl(fast.0, fast.1).run().status);
        let run = team.gl(slow.0, slow.1).run();
        let exits = [run.status, between.try_recv().unwrap()];
        let expected = if slow == APPROVE { [Some(1), Some(0)] } else { [Some(0), Some(1)] };
        let found = (exits, team.status(1), team.world().locks());
        if found == (expected, "needs-rework".into(), 0) {
            Ok(())
        } else {
            Err(format!("{slow:?} {stale_puts}: {found:?}\n{run}"))
        }
    });
}

#[test]
fn a_rejection_by_a_node_that_takes_no_lock_and_writes_no_marker_stands() {
    for (stale_puts, is_unlock_refused) in [(0, false), (1, false), (0, true)] {
        let team = Team::at("review-ready");
        team.server
            .fault(When::matching(move |it| is_unlock_refused && it.method == "DELETE"), Fault::status(403));
        team.server.before(issue_put(), move |world| {
            world.cross_label_updates(1, stale_puts);
            world.post_note("alice", 1, "## ❌ 差し戻し\n\nIt leaks.");
            world.set_labels("alice", 1, &["status:needs-rework"]);
        });
        assert_eq!(team.gl(APPROVE.0, APPROVE.1).run().status, Some(1));
        assert_eq!(team.status(1), "needs-rework");
    }
}

#[test]
fn a_rejection_that_was_decided_before_an_approval_and_posted_after_it_stands() {
    for stale_puts in [0, 2] {
        let team = Team::at("review-ready");
        team.with(|world| world.cross_label_updates(1, stale_puts));
        let note = When::matching(|request| request.method == "POST").once();
        let approval = team.meanwhile(note, |team| team.ok(APPROVE.0, APPROVE.1));
        team.ok(REWORK.0, REWORK.1);
        assert_eq!((approval.try_recv(), &*team.status(1)), (Ok(()), "needs-rework"));
    }
}
