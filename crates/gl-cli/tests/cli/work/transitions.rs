//! Every step from every status: where it leads, or that it changes nothing.

use forge_sim::gitlab::World;

use crate::support::{Story, Team, check_all};

/// Who, the command, the statuses that it starts from, and the one that it leads to.
const STEPS: &[(&str, &str, &[&str], &str)] = &[
    ("bob", "work claim 1", &["open", "needs-rework", "in-progress"], "in-progress"),
    ("bob", "work ask 1 --body Text", &["open", "needs-rework", "in-progress"], "needs-clarification"),
    ("bob", "work propose 1 --body Text", &["open", "in-progress"], "open"),
    ("bob", "work release 1", &["in-progress"], "open"),
    ("bob", "work submit 1 --body Text", &["in-progress"], "review-ready"),
    ("alice", "request clarify 1 --body Text", &["needs-clarification"], "open"),
    ("alice", "review approve 1", &["review-ready"], "approved"),
    ("alice", "review rework 1 --body Text", &["review-ready", "approved"], "needs-rework"),
    ("carol", "request clarify 1 --body Text", &[], ""),
    ("carol", "review approve 1", &[], ""),
    ("carol", "review rework 1 --body Text", &[], ""),
];

fn starts() -> Vec<World> {
    let reached = ["open", "in-progress", "needs-clarification", "review-ready", "approved", "needs-rework"];
    let mut worlds = Vec::from(reached.map(|status| Team::at(status).world()));
    worlds[1].push_to(1);
    for labels in
        [&["status:blocked"][..], &["status:done"], &[], &["status:in-progress", "status:review-ready"]]
    {
        let mut world = worlds[3].clone();
        world.set_labels("alice", 1, labels);
        worlds.push(world);
    }
    worlds
}

#[test]
fn each_step_follows_the_table() {
    let starts = starts();
    let cases = Vec::from_iter(starts.iter().flat_map(|world| STEPS.iter().map(move |step| (world, step))));
    check_all(&cases, |&(world, &(who, line, from, to))| {
        let (team, status) = (Team::of(world.clone()), world.status(1));
        let before = team.state();
        let run = team.gl(who, line).run();
        let is_right = if from.contains(&&*status) {
            run.status == Some(0) && team.status(1) == to && team.world().locks() == 0
        } else {
            let refused = Some(if line.contains("claim") { 3 } else { 1 });
            let is_complete = status == to && !to.is_empty() && run.status == Some(0);
            (run.status == refused || is_complete) && team.state() == before
        };
        is_right
            .then_some(())
            .ok_or_else(|| format!("{who}: gl {line}, at {status:?}\n{run}\n{}", team.state()))
    });
}

#[test]
fn advice_moves_nothing_and_needs_one_status() {
    for world in starts() {
        let (team, status) = (Team::of(world.clone()), world.status(1));
        let is_ours = !status.is_empty() && !status.contains('+');
        let exit = if is_ours { 0 } else { 1 };
        team.idle("carol", "review advise 1 --body Text --dry-run", exit);
        let run = team.gl("carol", "review advise 1 --body Text").run();
        assert_eq!((run.status, team.world().notes_with(1, "Text")), (Some(exit), is_ours.into()), "{run}");
        assert_eq!(team.world().issue(1).labels, world.issue(1).labels);
    }
}

#[test]
fn a_dry_run_writes_nothing() {
    for world in starts() {
        for (who, line, ..) in STEPS.iter().filter(|step| step.2.contains(&&*world.status(1))) {
            let team = Team::of(world.clone());
            assert!(!team.idle(who, &format!("{line} --dry-run"), 0).is_empty());
            assert!(team.server.log().requests().all(|request| request.method == "GET"), "{line}");
        }
    }
}

#[test]
fn a_closed_or_missing_issue_is_not_worked_on() {
    let team = Team::at("in-progress");
    team.with(|world| (world.push_to(1), world.close_issue("alice", 1)));
    for line in ["work submit 1 --body Text", "work ask 1 --body Text", "work release 1", "work release 9"] {
        team.idle("bob", line, 1);
    }
}
