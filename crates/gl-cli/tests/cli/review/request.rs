//! Answering a question, and opening the final MR.

use crate::support::{OPEN, Story, Team, marker};

const TARGET: &str = "## Target branch\n\nfeature/auth";
const INTEGRATE: &str = "request integrate feature/auth";

#[test]
fn an_answer_can_rewrite_the_description_and_keeps_its_markers() {
    let team = Team::at("needs-clarification");
    let clarify = team.gl("alice", "request clarify 1 --body SQLite. --description-file -");
    for _ in 0..2 {
        let run = clarify.clone().stdin("## Acceptance criteria\n- [ ] It uses SQLite\n\n/close\n").run();
        assert_eq!(run.status, Some(0), "{run}");
    }
    let world = team.world();
    assert_eq!(world.issue(1).labels, OPEN);
    assert_eq!((world.notes_with(1, "SQLite."), world.quick_actions.len()), (1, 0));
    assert!(world.issue(1).description.as_ref().unwrap().contains(&marker("creator-node-id:elsewhere")));
    assert_eq!(team.json("carol", "work claim", 0)["issue"]["acceptance"][0], "It uses SQLite");
}

#[test]
fn the_final_mr_waits_for_every_issue_and_names_those_with_nothing_merged() {
    let team = Team::new();
    team.with(|world| {
        world.push("feature/auth");
        (world.task(TARGET, OPEN), world.task(TARGET, OPEN), world.task("", OPEN))
    });
    team.bring(1, "approved");
    team.bring(2, "review-ready");
    team.with(|world| world.merge_mr("alice", 1));
    team.ok("alice", "review sweep");
    let said = team.idle("alice", INTEGRATE, 1);
    assert!(said.contains("#2") && !said.contains("#1") && !said.contains("#3"), "{said}");
    team.with(|world| world.close_mr("alice", 2));
    team.ok("alice", "review sweep");
    team.idle("alice", &format!("{INTEGRATE} --dry-run"), 0);
    let run = team.gl("alice", INTEGRATE).run();
    assert!(run.status == Some(0) && run.to_string().contains("#2"), "{run}");
    let world = team.world();
    assert_eq!((&*world.mr(3).source_branch, &*world.mr(3).target_branch), ("feature/auth", "main"));
    assert_eq!(world.merges.len(), 1);
    assert!(team.idle("alice", INTEGRATE, 0).contains("merge_requests/3"));
}

#[test]
fn only_an_integration_branch_is_integrated() {
    let team = Team::new();
    team.with(|world| world.push("spare"));
    for branch in ["feature/typo", "main", "spare"] {
        team.idle("alice", &format!("request integrate {branch}"), 1);
    }
}
