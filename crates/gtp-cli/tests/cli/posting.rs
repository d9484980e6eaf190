//! `--post` gives one Record or none whatever goes wrong, and nothing else ever writes.

use forge_sim::{Fault, Server, When};

use crate::support::{ISSUE, check_all};
use crate::team::{Team, alice};

fn is_write(request: &forge_sim::Request) -> bool {
    request.method != "GET"
}

#[test]
fn a_fault_at_any_request_gives_one_record_or_none_and_a_second_run_ends_the_same() {
    let stale = Team::with_done();
    stale.push('2', Some("success"));
    let posts = [(Team::ready(), "start --branch=work", "work"), (stale, "done --replace", "merge")];
    for (team, words, step) in posts {
        let (world, before) = (team.0.with(|world| world.clone()), team.comment_count());
        team.0.reset();
        team.posts("worker", words);
        let requests = team.0.log().request_count();
        let write = team.0.log().requests().position(is_write).unwrap();

        let refusals = (0..requests).map(|at| (When::nth as fn(usize) -> When, at, Fault::status(403)));
        let lost =
            [Fault::DropBefore, Fault::DropAfter, Fault::CutBody, Fault::ShortBody, Fault::status(502)];
        let lost = lost.into_iter().map(|fault| (When::nth as fn(usize) -> When, write, fault));
        // The reply is lost, and so is every read that could tell.
        let blackout = (When::from_nth as fn(usize) -> When, write, Fault::DropAfter);
        check_all(&Vec::from_iter(refusals.chain(lost).chain([blackout])), |(when, at, fault)| {
            let team = Team(Server::start(world.clone()));
            team.0.fault(when(*at), fault.clone());
            let first = team.tries("worker", words);
            let posted = team.comment_count() - before;
            team.0.reset();
            let second = team.tries("worker", words);
            let is_sound = posted <= 1
                && (first.status != Some(0) || posted == 1)
                && (second.status, team.comment_count() - before, team.step()) == (Some(0), 1, step.into());
            if is_sound { Ok(()) } else { Err(format!("{fault:?} at {at}\n{first}\n{second}")) }
        });
    }
}

#[test]
fn a_post_that_lands_after_its_second_run_is_a_safe_retry() {
    let team = Team::ready();
    team.0.reset();
    team.0.fault(When::matching(is_write).once(), Fault::DropBefore);
    assert_eq!(team.tries("worker", "start --branch=work").status, Some(2));
    team.posts("worker", "start --branch=work");
    let bodies = Vec::from_iter(team.0.log().requests().filter(|it| is_write(it)).map(|it| it.body.clone()));
    assert!(bodies.len() == 2 && bodies[0] == bodies[1]);
}

#[test]
fn another_workers_start_is_not_taken_for_ones_own() {
    let team = Team::ready();
    team.posts("worker", "start --branch=work");
    let run = team.tries("alice", "start --branch=work");
    assert!(run.status == Some(1) && run.stderr.contains("worker has started this task"), "{run}");
}

#[test]
fn a_record_that_lands_in_between_is_reported() {
    let team = Team::ready();
    team.0.before(When::matching(is_write), |world| {
        world.post_comment_as(&alice(), 1, "<!-- gtp-record:v1 -->");
    });
    let run = team.tries("worker", "start --branch=work");
    assert!(run.status == Some(1) && run.stdout.contains("State: halt"), "{run}");
}

#[test]
fn a_token_that_cannot_post_is_named_and_only_post_writes() {
    let team = Team::ready();
    team.0.with(|world| world.add_token("reader", &alice()).read_only = true);
    for (token, said) in [("reader", "allowed to write Issues"), ("", "Posting needs a token")] {
        let run = team.tries(token, "stop");
        assert!(run.status == Some(2) && run.stderr.contains(said), "{run}");
    }
    team.0.reset();
    assert_eq!(
        team.gtp("alice", &format!("draft contract {ISSUE} --replace --goal=G")).run().status,
        Some(0)
    );
    assert!(!team.0.log().requests().any(is_write));
}
