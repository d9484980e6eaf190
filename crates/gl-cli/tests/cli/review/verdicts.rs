//! Approving, sending back and advising.

use forge_sim::gitlab::State;

use crate::support::{Story, Team, iids, marker};

#[test]
fn an_approval_names_its_commit_and_asks_the_author_to_merge() {
    let team = Team::at("review-ready");
    let read = team.world().mr(1).sha.clone().unwrap();
    let head = team.with(|world| world.push_to(1));
    team.idle("alice", &format!("review approve 1 --sha {read}"), 1);
    let approve = format!("review approve 1 --sha {head} --body 'Both hold.'");
    team.ok("alice", &approve);
    let world = team.world();
    let (by, sha) = (marker("requester-approved:alice"), marker(&format!("approved-sha:{head}")));
    for text in [&*by, &sha, "@alice", "Both hold."] {
        assert_eq!(world.notes_with(1, text), 1, "{text}");
    }
    assert_eq!((&*world.status(1), world.mr(1).state), ("approved", State::Opened));
    team.idle("alice", &approve, 0);
}

#[test]
fn approval_needs_the_heads_pipeline_to_have_passed() {
    let start = Team::at("review-ready").world();
    let head = start.mr(1).sha.clone().unwrap();
    let held = ["failed", "running", "pending", "canceled", "manual"].map(|status| (&*head, status, 1));
    let others = [(&*head, "success", 0), (&head, "skipped", 0), (&start.branches["main"].sha, "success", 1)];
    for (sha, status, exit) in held.into_iter().chain(others) {
        let team = Team::of(start.clone());
        team.with(|world| world.add_pipeline(1, sha, status));
        let run = team.gl("alice", "review approve 1").run();
        assert_eq!((run.status, team.status(1) == "approved"), (Some(exit), exit == 0), "{status}\n{run}");
    }
}

#[test]
fn approval_needs_an_open_mr() {
    let team = Team::at("review-ready");
    team.with(|world| world.close_mr("bob", 1));
    team.idle("alice", "review approve 1", 1);
}

#[test]
fn approving_again_after_a_push_is_no_approval_of_the_old_commit() {
    let team = Team::at("approved");
    let head = team.with(|world| world.push_to(1));
    let run = team.gl("alice", "review approve 1").run();
    assert_eq!(
        run.status == Some(0),
        team.world().notes_with(1, &format!("approved-sha:{head}")) == 1,
        "{run}"
    );
}

#[test]
fn rework_reopens_and_keeps_the_worker() {
    let team = Team::at("approved");
    team.with(|world| world.merge_mr("alice", 1));
    team.ok("alice", "review rework 1 --body 'It broke the build.'");
    let world = team.world();
    assert_eq!((world.issue(1).state, &*world.status(1)), (State::Opened, "needs-rework"));
    assert_eq!(
        (world.issue(1).assignee.as_deref(), world.notes_with(1, &marker("rework"))),
        (Some("bob"), 1)
    );
    team.idle("alice", "review rework 1 --body 'It broke the build.'", 0);
}

#[test]
fn the_sixth_round_is_left_to_a_person() {
    let team = Team::at("review-ready");
    team.with(|world| {
        world.post_note("alice", 1, "## ❌ 差し戻し\n\nFrom a gl.py node.");
        world.post_note("guest", 1, &marker("rework"));
        world.post_note("bob", 1, &marker("worker-node-id:bob"));
    });
    for _ in 2..=5 {
        team.ok("alice", "review rework 1 --body 'Not yet.'");
        team.idle("alice", "review rework 1 --body 'Not yet.'", 0);
        team.bring(1, "review-ready");
    }
    team.idle("alice", "review rework 1 --body 'Not yet.'", 1);
    assert_eq!(iids(&team.json("alice", "review next", 0)["reviews"]), [1], "it can still be approved");
    team.with(|world| world.add_pipeline(1, &world.mr(1).sha.clone().unwrap(), "failed"));
    assert_eq!(iids(&team.json("alice", "review next", 3)["skipped"]), [1]);
    assert!(team.idle("alice", "board", 0).contains("#1"));
}

#[test]
fn only_a_judges_marker_is_a_rejection() {
    let start = Team::at("review-ready").world();
    let of_head = marker("rework") + &marker(&format!("rework-sha:{}", start.mr(1).sha.as_ref().unwrap()));
    // The last two are what release 0.1.0 and gl.py write.
    for note in [of_head.clone(), marker("rework"), "## ❌ 差し戻し".into()] {
        for (who, counts) in [("alice", true), ("carol", false)] {
            let team = Team::of(start.clone());
            for _ in 0..5 {
                team.with(|world| world.post_note(who, 1, &format!("{note}\n\nNot so.")));
            }
            team.with(|world| world.post_note("bob", 1, &marker("submitted")));
            let review = &team.json("alice", "review next", 0)["reviews"][0];
            let is_shown = review["notes"].to_string().contains("Not so.");
            assert_eq!(review["rework_rounds"], if counts { 5 } else { 0 }, "{who}: {note}");
            assert_eq!((review["can_rework"] == false, is_shown), (counts, counts), "{who}: {note}");
            assert_eq!(review["is_commit_sent_back"], counts && note == of_head, "{who}: {note}");
        }
    }
}

#[test]
fn another_members_approval_marker_hides_no_comment() {
    let team = Team::at("approved");
    team.with(|world| {
        world.post_note("alice", 1, "Wait, it leaks.");
        world.post_note("bob", 1, &marker("requester-approved:bob"));
    });
    assert_eq!(team.json("alice", "board", 0)["issues"][0]["reason"], "comment_after_approval");
}

#[test]
fn advice_is_one_note_on_the_issue_of_another() {
    let team = Team::at("review-ready");
    team.idle("alice", "review advise 1 --body Fine.", 1);
    let before = team.state();
    team.ok("carol", "review advise 1 --body Fine.");
    team.idle("carol", "review advise 1 --body Fine.", 0);
    let note = team.with(|world| world.issue_mut(1).notes.pop()).unwrap();
    assert!(note.body.contains("Fine.") && note.body.contains(&marker("non-requester-reviewed:carol")));
    assert_eq!(team.state(), before);
}
