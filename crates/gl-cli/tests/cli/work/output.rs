//! What the role commands say, in both languages.

use crate::support::{DAY, OPEN, Story, Team};

/// Tells the story once in each language. `say` runs a command and records it.
fn told(story: impl Fn(&Team, &mut dyn FnMut(&str, &str))) -> String {
    let mut said = String::new();
    for lang in ["en", "ja"] {
        let team = Team::new();
        story(&team, &mut |who, line| {
            let run = team.gl(who, line).env("GTP_LANG", lang).run().to_string();
            said += &format!("=== {who}: gl {line}\n{}\n\n", run.replace(&team.server.url(), "URL"));
        });
    }
    said
}

#[test]
fn a_whole_task() {
    let said = told(|team, say| {
        team.with(|world| (world.task("", OPEN), world.task("## Dependencies\n#1", &["status:blocked"])));
        say("bob", "work next");
        say("bob", "work ask 1 --body 'Which database? I would use SQLite.'");
        say("alice", "review next");
        say("alice", "request clarify 1 --body 'SQLite is fine.'");
        say("bob", "work claim --dry-run");
        say("bob", "work claim");
        team.with(|world| world.push_to(1));
        say("bob", "work submit 1 --body 'Added the page.'");
        say("carol", "review advise 1 --body 'I see no test.'");
        say("alice", "review next");
        say("alice", "review rework 1 --body 'Add a test.'");
        team.bring(1, "review-ready");
        say("alice", "review approve 1");
        say("alice", "review approve 1");
        team.with(|world| world.merge_mr("alice", 1));
        say("alice", "review sweep");
    });
    insta::assert_snapshot!(said);
}

#[test]
fn the_board() {
    let said = told(|team, say| {
        say("alice", "board");
        team.with(|world| (world.taken("carol", "in-progress"), world.advance(DAY + 1)));
        for status in
            ["open", "in-progress", "needs-clarification", "review-ready", "approved", "needs-rework"]
        {
            team.bring(team.with(|world| world.task("", OPEN)), status);
        }
        team.with(|world| {
            world.task("## Dependencies\n#2, #3", &["status:blocked"]);
            world.task("", &["status:open", "status:done"]);
            let moved = world.task("", OPEN);
            world.move_issue("alice", moved);
            world.task(&format!("## Dependencies\n#{moved}"), &["status:blocked"]);
            world.task("", &[]);
        });
        say("alice", "board");
    });
    insta::assert_snapshot!(said);
}

#[test]
fn a_claim_with_every_kind_of_feedback() {
    let said = told(|team, say| {
        team.bring(team.with(|world| world.task("", OPEN)), "review-ready");
        team.with(|world| {
            world.start_line_thread("rita", 1, "src/login.rs", 7, "Blocker: this logs the password.");
            world.post_internal_mr_note("alice", 1, "The customer is Initech.");
            world.fail_pipeline(1, &[("test", "login::works ... FAILED")]);
            world.set_conflict(1, true);
        });
        say("alice", "review approve 1");
        say("alice", "review sweep");
        say("bob", "work claim");
        say("bob", "work submit 1 --body Done.");
    });
    insta::assert_snapshot!(said);
}

#[test]
fn a_busy_board() {
    let said = told(|team, say| {
        for status in ["approved", "approved", "review-ready", "review-ready", "in-progress"] {
            team.bring(team.with(|world| world.task("", OPEN)), status);
        }
        let thread = team.with(|world| {
            world.advance(90);
            world.set_conflict(1, true);
            world.fail_pipeline(1, &[("test", "boom")]);
            world.post_mr_note("rita", 2, "Wait for the release.");
            world.set_description("alice", 4, "Filed in the browser.");
            let note = world.start_thread("rita", 3, "Why?");
            world.note_mut(note).discussion_id()
        });
        team.ok("bob", &format!("work reply 3 {thread} --body Because."));
        team.ok("bob", "work submit 5 --no-changes --body 'It works already.'");
        team.ok("alice", "review approve 5");
        let hard = team.with(|world| world.task("", OPEN));
        for _ in 0..3 {
            team.bring(hard, "in-progress");
            team.ok("bob", &format!("work release {hard}"));
        }
        team.with(|world| {
            world.task("## Dependencies\n#8", &["status:blocked"]);
            world.task("## Dependencies\n#7", &["status:blocked"]);
            let hers = world.task("", OPEN);
            world.set_assignee("alice", hers, Some("carol"));
        });
        say("carol", "board");
    });
    insta::assert_snapshot!(said);
}

#[test]
fn an_integration_branch() {
    let said = told(|team, say| {
        team.with(|world| world.push("feature/auth"));
        for _ in 0..2 {
            team.bring(team.with(|world| world.task("## Target branch\nfeature/auth", OPEN)), "review-ready");
        }
        team.with(|world| (world.merge_mr("alice", 1), world.close_mr("alice", 2)));
        say("carol", "board");
        say("alice", "review next");
        say("carol", "board");
        say("alice", "request integrate feature/auth");
        say("carol", "board");
    });
    insta::assert_snapshot!(said);
}

#[test]
fn refusals() {
    let said = told(|team, say| {
        say("bob", "work claim");
        team.with(|world| {
            world.task("", OPEN);
            world.task_by("carol", "", OPEN);
            world.task("## Target branch\nfeature/auth", OPEN);
            world.task("", &[]);
        });
        team.bring(1, "in-progress");
        say("carol", "work claim");
        say("carol", "work claim 1");
        say("carol", "work release 1");
        say("carol", "work ask 4 --body Why?");
        say("bob", "work submit 1 --body Done.");
        say("alice", "review approve 1");
        team.with(|world| (world.push_to(1), world.advance(DAY + 1)));
        say("bob", "work submit 1 --body Done.");
        team.bring(1, "review-ready");
        say("carol", "work claim 1");
        say("carol", "review approve 1");
        say("alice/bob", "review approve 1");
        say("alice", &format!("review approve 1 --sha {}", "c".repeat(40)));
        team.with(|world| world.add_pipeline(1, &world.mr(1).sha.clone().unwrap(), "failed"));
        say("alice", "review approve 1");
        team.with(|world| world.push("feature/auth"));
        say("alice", "request integrate feature/auth");
    });
    insta::assert_snapshot!(said);
}
