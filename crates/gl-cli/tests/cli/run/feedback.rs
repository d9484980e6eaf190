//! What happens to an MR after it was handed in comes back to an agent.

use forge_sim::When;
use serde_json::json;

use super::site::{REVIEWER, Site};

const AGAIN: &str = "#1 finished; #1 awaiting_review";

fn replies(site: &Site) -> usize {
    site.with(|world| world.mr(1).comments().filter(|note| note.body.contains("worker-reply")).count())
}

#[test]
fn a_thread_is_taken_back_by_any_machine_of_the_account_and_answered() {
    let site = Site::handed_in("");
    site.pass("alice", REVIEWER, 0);
    site.with(|world| {
        world.start_line_thread("alice", 1, "1.txt", 1, "Say more.");
        world.start_thread("guest", 1, "Add my key.");
    });
    assert_eq!(site.pass("bob/other", "", 0), AGAIN);
    let [thread] = &site.told("thread")[..] else { panic!("not one thread") };
    assert_eq!((&thread["path"], &thread["text"]), (&json!("1.txt"), &json!("@alice: Say more.")));
    assert_eq!(replies(&site), 1);
    assert!(site.world().mr(1).has_open_threads(), "a person resolves it");
}

#[test]
fn a_reply_with_no_change_pushes_nothing() {
    let site = Site::handed_in("if has thread; then say finished 'It is meant.'; fi");
    let head = site.git(&["rev-parse", &site.branch(1)]);
    site.with(|world| world.start_thread("alice", 1, "Why?"));
    assert_eq!(site.pass("bob", "", 0), AGAIN);
    assert_eq!((replies(&site), site.git(&["rev-parse", &site.branch(1)])), (1, head));
}

#[test]
fn a_thread_that_arrives_during_a_launch_gets_a_launch_of_its_own() {
    let site = Site::new(1, "has thread || pause");
    let pass =
        site.pass_around("bob", "", 0, || _ = site.with(|world| world.start_thread("alice", 1, "Why?")));
    assert_eq!(pass, "#1 finished, #1 finished; #1 awaiting_review");
    assert_eq!((site.told("thread").len(), replies(&site), site.notes_with(1, "launch-failed")), (1, 1, 0));
}

#[test]
fn a_red_pipeline_comes_back_with_its_log() {
    let site = Site::handed_in("");
    site.with(|world| {
        world.fail_pipeline(1, &[("tests", "expected 2, got 3")]);
        world.play_ci(Some("success"));
    });
    assert_eq!(site.pass("bob", "", 0), AGAIN);
    assert!(site.told("check")[0]["text"].to_string().contains("expected 2, got 3"));
}

#[test]
fn a_conflict_is_resolved_in_a_merge_commit() {
    let site = Site::handed_in("if has conflict; then grep -q '^<<<<<<<' 1.txt; echo theirs > 1.txt; fi");
    let (branch, main) = (site.branch(1), site.with(|it| it.commit("main", &[("1.txt", Some("theirs\n"))])));
    let head = site.git(&["rev-parse", &branch]);
    assert_eq!(site.pass("bob", "", 0), AGAIN);
    assert_eq!(site.git(&["log", "-1", "--format=%P", &branch]), format!("{head} {main}"));
    assert_eq!(site.git(&["show", &format!("{branch}:1.txt")]), "theirs\nwork");
    assert!(!site.world().mr(1).has_conflicts);
}

#[test]
fn a_run_that_may_wait_stays_for_the_pipeline() {
    let site = Site::new(1, "");
    site.with(|world| world.play_ci(Some("running")));
    assert_eq!(site.pass("bob", "", 0), "#1 finished; #1 pipeline_running");
    assert_eq!(site.pass("alice", REVIEWER, 0), "; #1 pipeline_running");
    let mut looks = 0;
    site.server.before(When::target_contains("/pipelines"), move |world| {
        looks += 1;
        if looks == 2 {
            world.mr_mut(1).pipelines.last_mut().unwrap().status = "success".into();
        }
    });
    assert_eq!(site.pass("alice", "--role reviewer --wait 1m", 0), "#1 approve; #1 awaiting_merge");
}
