//! The final MR of an integration branch, and its feedback.

use std::cell::Cell;

use forge_sim::gitlab::{State, World};
use forge_sim::{Fault, When};
use serde_json::json;

use super::site::{REVIEWER, Site, gist};
use crate::support::{Story, check_all};

const BRANCH: &str = "feature/x";
/// It is !2, after the MR of the one task.
const READY: &str = "; #2 awaiting_final_merge";
const MENDED: &str = "#2 finished; #2 awaiting_review";

/// With this many tasks of alice's merged into the branch and done.
fn done(tasks: u64, script: &str) -> Site {
    let site = Site::new(0, script);
    site.git(&["branch", BRANCH, "main"]);
    let labels = ["assignee:any", "status:open", "api"];
    site.with(|world| {
        (0..tasks).for_each(|_| _ = world.task(&format!("## Target branch\n\n{BRANCH}"), &labels))
    });
    site.pass("bob", "", 0);
    (1..=tasks).for_each(|issue| finish(&site, issue));
    site
}

fn opened(script: &str) -> Site {
    let site = done(1, script);
    assert_eq!(site.pass("bob", "", 0), READY);
    site
}

/// A person merges the issue's MR, and its requester sweeps.
fn finish(site: &Site, issue: u64) {
    site.with(|world| world.merge_mr("alice", world.mr_of(issue).unwrap()));
    site.ok("alice", "review sweep");
    assert_eq!(site.status(issue), "done");
}

fn counts(site: &Site) -> (usize, usize) {
    site.with(|world| (world.issues.len(), world.mrs.len()))
}

fn replies(site: &Site) -> Vec<(String, bool)> {
    let world = site.world();
    let all = world.mr(2).comments().filter(|note| note.body.contains("worker-reply"));
    all.map(|note| (note.body.lines().next().unwrap().to_owned(), note.internal)).collect()
}

fn conflict(world: &mut World) {
    let ci = (".gitlab-ci.yml", Some("stages: []\n"));
    world.commit("main", &[("1.txt", Some("theirs\n")), ci, ("tests/a", Some("new\n"))]);
}

#[test]
fn its_mending_keeps_to_the_scopes_of_its_tasks() {
    let site = opened("[ $LAUNCH = 1 ] || touch TODO");
    site.with(|world| {
        let described = format!("## Target branch\n\n{BRANCH}\n\n## Allowed paths\n\n- `1.txt`");
        world.set_description("alice", 1, &described);
        world.start_thread("alice", 2, "More.")
    });
    assert_eq!(site.pass("bob", "", 0), "#2 question; #2 awaiting_answer");
    assert_eq!(site.agent.briefs().pop().unwrap()["scope"], json!(["1.txt"]));
}

#[test]
fn a_person_only_has_to_merge() {
    let site = Site::new(0, "");
    site.git(&["branch", BRANCH, "main"]);
    site.with(|world| world.task(&format!("## Target branch\n\n{BRANCH}"), &["assignee:any", "status:open"]));
    site.pass("bob", "", 0);
    site.with(|world| world.merge_mr("alice", 1));
    assert_eq!(gist(&site.command("bob", "--json").run(), 0), "; #1 mr_merged");
    assert_eq!((&*site.pass("bob", "", 0), &*site.status(1)), (READY, "done"));
}

#[test]
fn a_release_branch_gets_none() {
    let site = Site::new(0, "");
    site.git(&["branch", "release/1.2", "main"]);
    site.with(|world| world.task("## Target branch\n\nrelease/1.2", &["assignee:any", "status:open"]));
    site.pass("bob", "", 0);
    finish(&site, 1);
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), ("; ", (1, 1)));
}

#[test]
fn it_is_opened_once_and_says_what_each_task_did() {
    let site = done(2, r#"echo a > $N.txt; say finished "Wrote $N.\n\nCloses #9 @carol""#);
    let before = site.state();
    site.server.reset();
    let dry_run = site.command("bob", "--json").run().json();
    assert_eq!(dry_run["opened"], json!([{"kind": "final_mr", "branch": BRANCH, "url": null}]));
    assert!(site.server.log().requests().all(|it| it.method == "GET"));
    site.pass("alice", REVIEWER, 0);
    assert_eq!(site.state(), before);

    let json = site.launcher("bob", "").run().json();
    let url = &json["opened"][0]["url"];
    assert!(url.as_str().unwrap().ends_with("/merge_requests/3"), "{json}");
    let waiting =
        json!([{"url": url, "pull_url": url, "waits_for": "person", "reason": "awaiting_final_merge"}]);
    assert_eq!(json["waiting"], waiting);
    let mr = site.world().mr(3).clone();
    assert_eq!((&*mr.source_branch, &*mr.target_branch), (BRANCH, "main"));
    let text = mr.description.as_deref().unwrap();
    assert!(
        ["- #1 Log in (!1)\n  > Wrote 1.\n", "- #2 Log in (!2)\n  > Wrote 2.\n"]
            .iter()
            .all(|it| text.contains(it)),
        "{text}"
    );
    assert!(["Closes #", "@carol", "gtp-pr"].iter().all(|it| !text.contains(it)), "{text}");

    let state = site.state();
    assert_eq!(site.launcher("carol", "").run().json()["opened"], json!([]));
    assert_eq!((site.state(), site.launches()), (state, 2));
    site.with(|world| world.merge_mr("alice", 3));
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), ("; ", (2, 3)));
}

#[test]
fn the_summary_in_both_languages() {
    let shown = ["en", "ja"].map(|lang| {
        let site = done(1, "");
        let run = |options| site.command("bob", options).env("GTP_LANG", lang).run().stdout;
        let first = [run(""), run("--yes")].concat();
        site.with(|world| world.start_thread("alice", 2, "Why?"));
        let second = run("--yes 1");
        let world = site.world();
        let issue = [&world.issue(2).title, world.issue(2).description.as_ref().unwrap()];
        format!("{first}{second}{}\n{}", issue[0], issue[1])
    });
    insta::with_settings!({ filters => vec![(r"127.0.0.1:\d+", "HOST"), (r"note_\d+", "note_N")] }, { insta::assert_snapshot!(shown.join("\n\n")) });
}

#[test]
fn it_waits_for_every_task_and_for_a_pass_that_selects_one() {
    let site = done(1, "");
    let other = site.with(|world| world.task("", &["status:blocked", "web"]));
    for options in ["--label web", &other.to_string(), "--base feature/x"] {
        site.pass("bob", options, 0);
    }
    let late = site.with(|world| world.task(&format!("## Target branch\n\n{BRANCH}"), &["status:blocked"]));
    site.pass("bob", "", 0);
    assert_eq!(counts(&site).1, 1);

    site.with(|world| world.close_issue("alice", late));
    assert!(site.pass("bob", "1", 0).ends_with("#2 awaiting_final_merge"));
    site.with(|world| world.start_thread("alice", 2, "Why?"));
    assert_eq!((site.pass("bob", "--label web", 0), counts(&site)), ("; #2 no_dependencies".into(), (3, 2)));
    assert_eq!(site.pass("bob", "--label API", 0), "#4 finished; #4 awaiting_review");
}

#[test]
fn a_branch_that_was_left_long_ago_is_not_brought_up_by_another() {
    let site = done(1, "");
    site.git(&["branch", "feature/y", "main"]);
    let task = site.with(|world| {
        world.advance(1);
        for _ in 0..100 {
            let other = world.task("", &["status:done"]);
            world.close_issue("alice", other);
        }
        world.task("## Target branch\n\nfeature/y", crate::support::OPEN)
    });
    site.pass("bob", "", 0);
    finish(&site, task);
    assert_eq!(site.pass("bob", "", 0), "; #3 awaiting_final_merge");
    assert_eq!((&*site.world().mr(3).source_branch, counts(&site).1), ("feature/y", 3));
}

#[test]
fn one_whose_threads_cannot_be_read_is_not_called_ready() {
    let site = opened("");
    site.with(|world| world.start_thread("alice", 2, "Why?"));
    site.server.fault(When::target_contains("/2/discussions"), Fault::status(500));
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), ("; #2 unreadable", (1, 2)));
}

#[test]
fn one_that_a_person_closed_stays_closed() {
    let site = opened("");
    site.with(|world| {
        world.start_thread("alice", 2, "Not like this.");
        world.close_mr("alice", 2);
    });
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), ("; #2 final_mr_closed", (1, 2)));
}

#[test]
fn a_thread_reaches_a_worker_and_is_answered_where_it_is() {
    let site = opened("");
    let head = site.git(&["rev-parse", BRANCH]);
    site.with(|world| {
        world.start_thread("guest", 2, "Add my key.");
        world.start_thread("stranger", 2, "And mine.");
    });
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), (READY, (1, 2)));
    site.with(|world| {
        world.start_line_thread("alice", 2, "1.txt", 1, "Say more.");
        let hidden = world.start_thread("alice", 2, "The secret is swordfish.");
        world.note_mut(hidden).internal = true;
    });
    let before = site.state();
    assert_eq!(site.command("bob", "--json").run().json()["opened"][0]["kind"], "issue");
    assert_eq!(site.state(), before);

    assert_eq!(site.pass("bob", "", 0), MENDED);
    let [line, hidden] = &site.told("thread")[..] else { panic!("not two threads") };
    assert_eq!(
        (&line["text"], &line["code"], &hidden["internal"]),
        (&json!("@alice: Say more."), &json!("work"), &json!(true))
    );
    assert!(!site.agent.briefs().pop().unwrap().to_string().contains("my key"));
    assert_eq!(replies(&site), [false, true].map(|it| ("> Added the page.".to_owned(), it)));
    assert_eq!(site.state().matches("swordfish").count(), 1);
    assert_eq!((&*site.world().mr(3).target_branch, site.git(&["rev-parse", BRANCH])), (BRANCH, head));

    // A later thread goes to the issue that is open.
    site.with(|world| world.start_thread("alice", 2, "And a test."));
    assert_eq!((&*site.pass("bob", "", 0), counts(&site), replies(&site).len()), (MENDED, (2, 3), 3));

    // The account that posted the issue has asked for nothing, and only advises.
    assert_eq!(site.pass("bob/other", REVIEWER, 0), "#2 approve; #2 already_reviewed_this_cycle");
    assert_eq!(site.pass("alice", REVIEWER, 0), "#2 approve; #2 awaiting_merge");
    assert_eq!(site.told("thread").len(), 3);
    finish(&site, 2);
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), (READY, (2, 3)));
    let world = site.world();
    assert_eq!(
        (world.merges.len(), world.mr(2).state, world.mr(2).has_open_threads()),
        (2, State::Opened, true)
    );
}

#[test]
fn a_reply_may_be_all_that_a_thread_needs() {
    let site = opened("if has thread && [ $JOB = work ]; then say finished 'It is meant.'; fi");
    site.with(|world| world.start_thread("alice", 2, "Why?"));
    assert_eq!(site.pass("bob", "", 0), MENDED);
    assert_eq!(replies(&site), [("> It is meant.".to_owned(), false)]);
    assert_eq!(site.pass("alice", REVIEWER, 0), "#2 approve; #2 awaiting_close");
    site.with(|world| world.close_issue("alice", 2));
    assert_eq!(site.pass("bob", "", 0), READY);
}

#[test]
fn a_question_about_a_thread_is_shown_on_the_final_mr() {
    let site = opened("if has thread; then say question 'To what?'; fi");
    site.with(|world| world.start_thread("alice", 2, "Rename it."));
    assert_eq!(site.pass("bob", "", 0), "#2 question; #2 awaiting_answer");
    assert!(site.world().mr(2).comments().last().unwrap().body.contains("> To what?"));
    site.with(|world| world.close_issue("alice", 2));
    assert_eq!((&*site.pass("bob", "", 0), counts(&site).0), ("; #2 final_mr_feedback", 2));
}

#[test]
fn a_person_can_be_its_worker() {
    let site = opened("");
    site.with(|world| world.start_thread("alice", 2, "Why?"));
    site.pass("bob", "1", 0);
    let claim = site.json("carol", "work claim 2", 0);
    let id = claim["issue"]["feedback"][0]["id"].as_str().unwrap_or_else(|| panic!("{claim}"));
    site.ok("carol", &format!("work reply 2 {id} --body Because."));
    assert_eq!(replies(&site), [("Because.".to_owned(), false)]);
}

#[test]
fn a_failed_pipeline_makes_one_issue_and_one_launch() {
    let site = opened("");
    site.with(|world| {
        world.fail_pipeline(2, &[("tests", "expected 2, got 3")]);
        world.play_ci(Some("success"));
    });
    assert_eq!(site.pass("bob", "", 0), MENDED);
    assert!(site.told("check")[0]["text"].to_string().contains("expected 2, got 3"));
    assert_eq!(site.pass("bob", "", 0), "; #2 awaiting_review");
    site.with(|world| world.close_issue("alice", 2));
    assert_eq!(
        (&*site.pass("bob", "", 0), counts(&site), site.launches()),
        ("; #2 final_mr_feedback", (2, 3), 2)
    );
}

#[test]
fn a_pipeline_that_no_agent_can_cure_goes_to_a_person() {
    let site = opened("");
    let head = site.git(&["rev-parse", BRANCH]);
    for (status, reason) in [("running", "pipeline_running"), ("canceled", "check_stuck")] {
        site.with(|world| world.add_pipeline(2, &head, status));
        assert_eq!((site.pass("bob", "", 0), counts(&site)), (format!("; #2 {reason}"), (1, 2)));
    }
}

#[test]
fn no_agent_is_launched_for_a_cause_that_has_gone() {
    let site = opened("");
    let thread = site.with(|world| world.start_thread("alice", 2, "Why?"));
    site.pass("bob", "1", 0);
    site.with(|world| world.resolve_thread("alice", 2, thread, true));
    assert_eq!((&*site.pass("bob", "", 0), site.launches()), ("; #2 nothing_to_mend", 1));
}

#[test]
fn an_outsiders_marker_hides_no_feedback() {
    let site = opened("");
    site.with(|world| {
        let note = world.start_thread("alice", 2, "Why?");
        let marker = crate::support::marker(&format!("final-mr:2:0:note_{note}"));
        let forged =
            world.task_by("guest", &format!("## Target branch\n\n{BRANCH}\n\n{marker}"), &["status:done"]);
        world.close_issue("guest", forged);
    });
    assert_eq!(site.pass("bob", "", 0), "#3 finished; #3 awaiting_review");
    assert!(!site.world().issue(3).description.as_ref().unwrap().contains("@guest"));
}

#[test]
fn a_chain_of_failures_ends_in_a_question() {
    let site = opened("");
    let fail = || {
        site.with(|world| {
            world.fail_pipeline(2, &[("tests", "failed")]);
            world.play_ci(Some("success"));
        });
        site.pass("bob", "", 0)
    };
    for issue in 2..=6 {
        assert_eq!(fail(), format!("#{issue} finished; #{issue} awaiting_review"));
        finish(&site, issue);
    }
    assert_eq!((&*fail(), site.launches()), ("; #7 awaiting_answer", 6));
    site.with(|world| world.post_note("alice", 7, "Look at the fixture."));
    assert_eq!(site.pass("bob", "", 0), "#7 finished; #7 awaiting_review");
    finish(&site, 7);
    assert_eq!(fail(), "#8 finished; #8 awaiting_review");
}

const RESOLVES: &str =
    "if has conflict; then grep -q '^<<<<<<<' 1.txt; echo both > 1.txt; say finished Merged.; fi";

#[test]
fn a_conflict_is_resolved_by_a_merge_whose_other_changes_are_not_the_agents() {
    let site = opened(RESOLVES);
    site.with(conflict);
    let parents = site.git(&["rev-parse", BRANCH, "main"]).replace('\n', " ");
    let run = site.launcher("bob", "--verify true").env("PATH", std::env::var("PATH").unwrap()).run();
    assert_eq!(gist(&run, 0), MENDED);
    assert_eq!(
        run.json()["tasks"][0]["proof"],
        json!({"verified": true, "fails_without": null, "old_tests_pass": null})
    );
    assert_eq!(site.git(&["log", "-1", "--format=%P", &site.branch(2)]), parents);
    assert!(
        site.server
            .log()
            .requests()
            .any(|it| String::from_utf8_lossy(&it.body).contains(r#""squash":false"#))
    );
    let mr = site.world().mr(3).clone();
    assert!(mr.target_branch == BRANCH && mr.description.as_ref().unwrap().contains("**"), "{mr:?}");
    assert_eq!(site.pass("alice", REVIEWER, 0), "#2 approve; #2 awaiting_merge");
    finish(&site, 2);
    assert_eq!((&*site.pass("bob", "", 0), &*site.git(&["show", "feature/x:1.txt"])), (READY, "both"));
}

#[test]
fn a_merge_that_keeps_every_file_is_handed_in() {
    let site = opened("if has conflict; then echo work > 1.txt; say finished 'Ours is right.'; fi");
    site.with(|world| world.commit("main", &[("1.txt", Some("theirs\n"))]));
    assert_eq!(site.pass("bob", "", 0), MENDED);
    finish(&site, 2);
    assert_eq!(site.pass("bob", "", 0), READY);
}

#[test]
fn a_resolution_that_was_squashed_is_not_paid_for_again() {
    let site = opened(RESOLVES);
    site.with(conflict);
    assert_eq!(site.pass("bob", "", 0), MENDED);
    site.with(|world| world.mr_mut(3).squash = true);
    finish(&site, 2);
    assert_eq!((&*site.pass("bob", "", 0), counts(&site)), ("; #2 final_mr_squashed", (2, 3)));
}

/// A pass opens the final MR, finds that it conflicts, posts an issue and works on it.
fn with_all_to_do() -> Site {
    let site = done(1, RESOLVES);
    site.with(conflict);
    site.server.reset();
    site
}

#[test]
fn several_machines_open_one_mr_and_post_one_issue() {
    let site = with_all_to_do();
    site.server.set_latency(std::time::Duration::from_millis(20));
    let passes = ["bob/a", "bob/b", "carol/c", "carol/d"].map(|who| site.launcher(who, "").spawn());
    let opened = passes.map(|it| it.wait()).map(|run| {
        assert_eq!(run.status, Some(0), "{run}");
        run.json()["opened"].as_array().unwrap().len()
    });
    assert_eq!((opened.iter().sum(), counts(&site), site.launches()), (2usize, (2, 3), 2));
    assert_eq!((&*site.status(2), site.with(|world| world.locks())), ("review-ready", 0));
}

/// Each write in turn loses its reply, and is refused together with all that follows. A cut at a read leaves what
/// a cut at the next write does.
fn survives_any_cut(set: fn() -> Site) {
    let end = |site: &Site| {
        (counts(site), site.status(2), site.notes_with(2, "idd:submitted"), replies(site).len())
    };
    let sound = set();
    assert_eq!(sound.pass("bob", "", 0), MENDED);
    let writes = sound.server.log().requests().filter(|it| it.method != "GET").count();
    let expected = end(&sound);
    check_all(&Vec::from_iter((1..=writes).flat_map(|at| [(at, false), (at, true)])), |&(at, is_cut)| {
        let (site, seen) = (set(), Cell::new(0));
        let from_the_write = When::matching(move |request| {
            seen.set(seen.get() + usize::from(request.method != "GET"));
            seen.get() >= at
        });
        match is_cut {
            true => site.server.fault(from_the_write, Fault::status(401)),
            false => site.server.fault(from_the_write.once(), Fault::DropAfter),
        }
        site.launcher("bob", "").run();
        if is_cut {
            site.server.reset();
            site.with(|world| world.advance(40));
            site.pass("bob/other", "", 0);
        }
        let state = end(&site);
        match (state == expected, site.launches()) {
            (true, 2) => Ok(()),
            (_, launches) => Err(format!("write {at}, cut={is_cut}: {state:?}, {launches} launches")),
        }
    });
}

#[test]
fn a_cut_pass_doubles_no_mr_issue_or_launch() {
    survives_any_cut(with_all_to_do);
}

#[test]
fn a_cut_pass_answers_a_thread_once() {
    survives_any_cut(|| {
        let site = opened("");
        site.with(|world| world.start_thread("alice", 2, "Say more."));
        site.server.reset();
        site
    });
}

#[test]
fn a_refused_final_mr_holds_up_no_task() {
    let site = done(1, "");
    site.with(|world| world.task("", crate::support::OPEN));
    let opening =
        When::matching(|it| String::from_utf8_lossy(&it.body).contains(r#""source_branch":"feature/x""#));
    site.server.fault(opening, Fault::status(422));
    assert_eq!(site.pass("bob", "", 2), MENDED);
}

#[test]
fn an_idle_pass_reads_one_page_each_of_done_issues_and_closed_mrs() {
    let site = Site::handed_in("");
    let cost = |options| {
        site.server.reset();
        site.pass("bob", options, 0);
        let log = site.server.log();
        log.requests().filter(|it| it.target.contains("state=closed")).count()
    };
    assert_eq!([cost(""), cost("1")], [2, 0]);
}
