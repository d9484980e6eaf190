//! Threads, answers and the logs of failed jobs, on their way between GitLab and a worker.

use forge_sim::{Fault, Response, When};
use serde_json::{Value, json};

use crate::lab::column;
use crate::support::{Story, Team, check_all};

#[test]
fn a_workers_own_comment_does_not_answer_its_question_and_a_persons_does() {
    let team = Team::at("needs-clarification");
    team.gl("bob", "add-comment 1 --body 'I found a third option.'").run();
    assert_eq!(team.world().notes_with(1, "third option"), 1);
    assert_eq!(team.json("bob", "work claim", 3)["skipped"][0]["reason"], "awaiting_answer");
    team.with(|world| world.post_note("bob", 1, "SQLite."));
    assert_eq!(team.json("bob", "work claim", 0)["issue"]["iid"], 1);
}

#[test]
fn a_reply_is_posted_once_whatever_is_lost() {
    let faults = [Fault::DropBefore, Fault::DropAfter, Fault::ReplyAfter(Response::new(502, "Bad Gateway"))];
    check_all(&faults, |fault| {
        let team = Team::at("in-progress");
        let first = team.with(|world| world.start_line_thread("rita", 1, "a.rs", 7, "Why?"));
        let thread = team.json("bob", "work next", 0)["issue"]["feedback"][0].take();
        assert_eq!(json!([thread["author"], thread["path"], thread["line"]]), json!(["rita", "a.rs", 7]));
        let reply = format!("work reply 1 {} --body 'Fixed.\n/close'", thread["id"]);
        team.ok("bob", &reply);
        // The same words again, so that the earlier reply could be taken for this one.
        team.with(|world| world.reply("rita", 1, first, "It is not."));
        team.server.fault(When::matching(|request| request.method == "POST").once(), fault.clone());
        team.ok("bob", &reply);
        team.ok("bob", &reply);
        let world = team.world();
        let authors = Vec::from_iter(world.mr(1).comments().map(|note| &note.author));
        let is_once = authors == ["rita", "bob", "rita", "bob"] && world.quick_actions.is_empty();
        if is_once { Ok(()) } else { Err(format!("{fault:?}: {authors:?}")) }
    });
}

fn jobs(team: &Team) -> Value {
    team.json("bob", "work claim 1", 0)["issue"]["feedback"][0]["jobs"].take()
}

#[test]
fn a_log_is_its_end_as_gitlab_shows_it() {
    let team = Team::at("review-ready");
    let log = "ビルド中です\n".repeat(100_000)
        + "10%\r100%\n\x1b[31merror\x1b[0m: boom\x07\r\n\x1b]0;title\x07\tat a.rs";
    team.with(|world| {
        let pipeline = world.fail_pipeline(1, &[("test", &log)]);
        world.add_job(pipeline, "build", "success", "");
        world.add_job(pipeline, "flaky", "failed", "").allow_failure = true;
    });
    let jobs = jobs(&team);
    assert_eq!(column(&jobs, "name"), json!(["test"]));
    let log = jobs[0]["log"].as_str().unwrap();
    assert!(log.len() <= 4096 && log.starts_with("ビルド中です\n"), "{log:?}");
    assert!(log.contains("\n100%\nerror: boom\n\tat a.rs\n") && !log.contains("section_"), "{log:?}");
    assert!(!log.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "{log:?}");
}

#[test]
fn every_failed_job_is_named_though_few_logs_are_read_and_one_is_gone() {
    let team = Team::at("review-ready");
    team.with(|world| world.fail_pipeline(1, &[("test", "boom"); 30]));
    team.server.fault(When::target_contains("/trace").once(), Fault::status(404));
    let jobs = team.json("bob", "work claim 1 --dry-run", 0)["issue"]["feedback"][0]["jobs"].take();
    let jobs = jobs.as_array().unwrap();
    assert_eq!((jobs.len(), jobs.iter().filter(|job| job["log"].is_string()).count()), (30, 7));
}
