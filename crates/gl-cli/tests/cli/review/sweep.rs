//! What a sweep tidies, and what it leaves.

use forge_sim::gitlab::State;

use crate::support::{OPEN, Story, Team, iids, marker};

const SWEEP: &str = "review sweep";

/// #1 is approved, and #2 waits for it.
fn chain() -> Team {
    let team = Team::at("approved");
    team.with(|world| world.task("## Dependencies\n- #1", &["status:blocked"]));
    team
}

#[test]
fn a_merged_issue_is_done_and_frees_the_next_in_one_sweep() {
    for autoclose in [true, false] {
        let team = chain();
        team.idle("alice", SWEEP, 0);
        team.with(|world| (world.project.autoclose = autoclose, world.merge_mr("alice", 1)));
        team.idle("alice", "review sweep --dry-run", 0);
        let swept = team.json("alice", SWEEP, 0)["swept"].take();
        assert_eq!(iids(&swept), [1, 2]);
        assert_eq!([&swept[0]["status"], &swept[1]["status"]], ["done", "open"]);
        let world = team.world();
        assert_eq!((world.issue(1).state, &*world.status(1)), (State::Closed, "done"));
        assert_eq!(world.issue(2).labels, OPEN);
        team.idle("alice", SWEEP, 0);
    }
}

#[test]
fn only_the_requester_closes() {
    let team = chain();
    team.with(|world| (world.project.autoclose = false, world.merge_mr("alice", 1)));
    team.ok("bob", SWEEP);
    assert_eq!([team.status(1), team.status(2)], ["approved", "open"]);
}

#[test]
fn an_issue_with_an_open_mr_or_none_or_no_status_is_not_finished() {
    let team = Team::at("approved");
    team.with(|world| {
        world.project.autoclose = false;
        world.open_mr("bob", "feature/issue-1-more", "main", "More", "");
        world.merge_mr("alice", 1);
        world.taken("bob", "review-ready");
        let unmanaged = world.task("", &[]);
        let mr = world.open_mr("bob", &format!("feature/issue-{unmanaged}-log-in"), "main", "Log in", "");
        world.merge_mr("alice", mr);
    });
    team.ok("alice", SWEEP);
    assert!(
        team.world()
            .issues
            .iter()
            .all(|issue| issue.state == State::Opened && !issue.has_label("status:done"))
    );
    assert_eq!(team.status(3), "");
}

#[test]
fn an_issue_that_was_reopened_or_sent_back_since_stays_open() {
    for is_sent_back in [false, true] {
        let team = Team::at("approved");
        team.with(|world| (world.merge_mr("alice", 1), world.advance(1)));
        if is_sent_back {
            team.ok("alice", "review rework 1 --body 'It broke the build.'");
        } else {
            team.with(|world| world.reopen_issue("rita", 1));
        }
        team.idle("alice", SWEEP, 0);
    }
}

#[test]
fn a_dependency_that_was_moved_or_never_merged_keeps_blocking() {
    for is_moved in [false, true] {
        let team = chain();
        team.with(|world| if is_moved { world.move_issue("alice", 1) } else { world.close_mr("alice", 1) });
        team.ok("alice", SWEEP);
        assert_eq!((team.world().issue(1).state, &*team.status(2)), (State::Closed, "blocked"));
        team.idle("alice", SWEEP, 0);
        team.idle("bob", "work claim", 3);
        team.idle("bob", "work claim 2", 3);
        let board = team.idle("alice", "board", 0);
        assert!(board.contains("#2") && board.contains("#1"), "{board}");
    }
}

#[test]
fn a_push_withdraws_the_approval_and_the_new_head_can_be_approved() {
    let team = Team::at("approved");
    let head = team.with(|world| world.push_to(1));
    let forged =
        format!("{}\n{}", marker("requester-approved:alice"), marker(&format!("approved-sha:{head}")));
    team.with(|world| world.post_note("guest", 1, &forged));
    team.ok("carol", SWEEP);
    assert_eq!(team.status(1), "review-ready");
    team.ok("alice", "review approve 1");
    team.idle("alice", SWEEP, 0);
    assert_eq!(team.status(1), "approved");
}

#[test]
fn an_approval_that_names_no_commit_stands() {
    let team = Team::at("review-ready");
    team.with(|world| {
        world.post_note("alice", 1, &marker("requester-approved:python"));
        world.set_labels("alice", 1, &["status:approved"]);
        world.push_to(1);
    });
    team.idle("alice", SWEEP, 0);
}
