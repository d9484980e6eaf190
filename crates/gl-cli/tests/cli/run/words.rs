//! Every word reaches an agent, and no cause gets a second launch.

use forge_sim::When;
use serde_json::json;

use super::site::{REVIEWER, Site, gist};
use crate::support::{OPEN, Story, marker};

const AGAIN: &str = "#1 finished; #1 awaiting_review";
const IDLE: &str = "; #1 awaiting_review";

#[test]
fn a_word_just_before_the_reply_gets_a_launch() {
    let site = Site::handed_in("");
    let thread = site.with(|world| world.start_thread("alice", 1, "Why?"));
    let replies = When::matching(|it| it.method == "POST" && it.path().contains("/discussions/"));
    site.server.before(replies.times(1), move |world| _ = world.reply("alice", 1, thread, "And in French."));
    assert_eq!(site.pass("bob", "", 0), "#1 finished, #1 finished; #1 awaiting_review");
    assert!(site.told("thread")[0]["text"].to_string().contains("And in French."));
    site.with(|world| world.reply("alice", 1, thread, "LGTM, thanks!"));
    assert_eq!(site.pass("bob", "", 0), IDLE);
}

#[test]
fn a_members_comment_is_feedback_unless_it_is_a_courtesy_or_a_bots() {
    let site = Site::handed_in("");
    site.with(|world| {
        world.user_mut("carol").bot = true;
        (world.post_note("alice", 1, "Thanks!"), world.post_mr_note("carol", 1, "Coverage fell."))
    });
    assert_eq!(site.pass("bob", "", 0), IDLE);
    site.with(|world| world.post_note("alice", 1, "In French."));
    assert_eq!(site.gl("alice", "board --json").run().json()["issues"][0]["feedback"][0]["kind"], "comment");
    assert_eq!(site.pass("bob", "", 0), AGAIN);
    site.with(|world| world.post_mr_note("alice", 1, "Louder."));
    assert_eq!(site.pass("bob", "", 0), AGAIN);
    let open = Vec::from_iter(site.told("comment").into_iter().filter(|it| it["id"].is_string()));
    assert_eq!(Vec::from_iter(open.iter().map(|it| &it["text"])), ["Louder."]);

    site.with(|world| {
        (world.post_note("alice", 1, "Softer."), world.post_note("bob", 1, &marker("submitted")))
    });
    assert_eq!(site.pass("bob", "", 0), IDLE, "a summary with no list answers by time");
}

#[test]
fn a_service_account_neither_resets_a_limit_nor_answers() {
    let site = Site::new(1, "say gave_up 'Too hard.'");
    site.with(|world| world.user_mut("carol").bot = true);
    for pass in ["#1 gave_up; #1 next_run", "#1 gave_up; #1 awaiting_answer"] {
        assert_eq!(site.pass("bob", "--attempts 2", 1), pass);
        site.with(|world| world.post_note("carol", 1, "Go on."));
    }
    assert_eq!(site.pass("bob", "--attempts 2", 0), "; #1 awaiting_answer");
}

#[test]
fn a_thread_comes_with_its_lines_and_code() {
    let site = Site::handed_in("[ $LAUNCH != 1 ] || seq 20 > 1.txt");
    site.with(|world| {
        let thread = world.start_line_thread("alice", 1, "1.txt", 9, "Why?");
        world.note_mut(thread).position.as_mut().unwrap().start_line = 8;
    });
    assert_eq!(site.pass("bob", "", 0), AGAIN);
    let it = &site.told("thread")[0];
    assert_eq!(
        json!([it["start_line"], it["line"], it["side"], it["code"]]),
        json!([8, 9, "new", "5\n6\n7\n8\n9"])
    );
}

#[test]
fn a_failed_pipeline_that_an_agent_left_alone_goes_to_a_person() {
    let site = Site::handed_in("if has check; then say finished 'The runner is down.'; fi");
    site.with(|world| world.fail_pipeline(1, &[("tests", "no route to host")]));
    assert_eq!(site.pass("bob", "", 0), "#1 finished; #1 awaiting_answer");
    assert_eq!(site.notes_with(1, "> tests\n>\n> The runner is down."), 1);
    assert_eq!(site.pass("carol", "", 0), "; #1 awaiting_answer");
}

#[test]
fn no_change_tells_a_person_and_a_closed_mr_launches_nothing() {
    let site = Site::new(1, "say no_change 'Fixed last week.'");
    assert_eq!(site.pass("bob", "", 0), "#1 no_change; #1 awaiting_answer");
    assert_eq!((site.notes_with(1, "Fixed last week."), site.notes_with(1, "launch-failed")), (1, 0));
    site.with(|world| (world.close_mr("alice", 1), world.post_note("alice", 1, "So it is.")));
    assert_eq!(site.pass("bob", "", 0), "; #1 mr_closed");
}

#[test]
fn a_lease_that_claims_too_long_goes_to_a_person() {
    let site = Site::new(0, "");
    let claim = ["worker-node-id:far", "run:1", "lease-seconds:4000000000"].map(marker).join("\n");
    site.with(|world| (world.taken("carol", "in-progress"), world.post_note("carol", 1, &claim)));
    assert_eq!(site.pass("bob", "", 0), "; #1 lock_too_long");
}

#[test]
fn linked_issues_are_shown_as_a_member_saw_them() {
    let site = Site::new(1, "");
    site.with(|world| {
        for author in ["alice", "guest", "alice"] {
            world.task_by(author, "", &[]);
        }
        world.issue_mut(4).confidential = true;
        world.post_note("alice", 1, "See #2, #3, #4, #5 and #99.");
        world.task_by("guest", "Opened after the link.", OPEN);
    });
    site.pass("bob", "1", 0);
    let linked = site.agent.briefs()[0]["linked"].clone();
    let shown = linked
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["url"].as_str().unwrap().chars().last(), it["untrusted"] == true));
    assert_eq!(Vec::from_iter(shown), [(Some('2'), false), (Some('3'), true)]);

    let run = site.command("bob", "2 --role reviewer --lang en").run();
    assert!(run.stdout.contains("not in the queue"), "{run}");
}

#[test]
fn a_reviewers_pass_says_what_it_has_sent_back() {
    let site = Site::handed_in("");
    site.with(|world| world.start_thread("alice", 1, "Why?"));
    let dry = site.command("alice", &format!("{REVIEWER} --lang en")).run().stdout;
    assert!(dry.contains("#1 needs-rework (thread_open)") && !dry.contains("No agent"), "{dry}");
    let run = site.launcher("alice", REVIEWER).run();
    assert_eq!(gist(&run, 0), "; #1 awaiting_worker");
    assert_eq!(run.json()["swept"], json!([{"iid": 1, "status": "needs-rework", "cause": "thread_open"}]));
}
