//! What an agent is told, and what follows from what it returns.

use gtp_core::run::{
    Brief, Changes, Delivery, End, Failure, Feedback, FeedbackKind, Job, Question, Reporting, Returned,
    Ruling, Saved, Unusable,
};
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::seeded;

fn brief(job: Job) -> Brief {
    let issue =
        ["https://github.com/acme/app/issues/7", "Export as CSV", "Users want their orders as a file."];
    let mut brief = Brief::new(job, issue, "gtp/issue-7", "main");
    if job != Job::Contract {
        brief.criteria = vec!["tests: The export has a test".into()];
    }
    if job != Job::Review {
        brief.checks = vec!["unit tests".into()];
    }
    brief.needs_evidence = true;
    brief.scope = (job == Job::Work).then(|| vec!["src/".into(), "CHANGELOG.md".into()]);
    brief
}

fn edits(paths: &[&str]) -> Changes {
    let mut changes = Changes::default();
    changes.edited = paths.iter().map(ToString::to_string).collect();
    changes.whole = changes.edited.clone();
    changes
}

fn rule(brief: &Brief, result: Option<Value>, changes: &Changes) -> Ruling {
    Ruling::of(brief, &returned(End::Exited(Some(0)), result.map(|json| Ok(json.to_string()))), changes)
}

fn is_handed_in(ruling: &Ruling) -> bool {
    matches!(ruling, Ruling::Deliver(Delivery::Work { .. }))
}

#[track_caller]
fn flaw(job: Job, result: &str) -> String {
    match Ruling::of(
        &brief(job),
        &returned(End::Exited(Some(0)), Some(Ok(result.into()))),
        &edits(&["src/a"]),
    ) {
        Ruling::Fail(Failure::BadResult(flaw)) => flaw,
        other => panic!("{result} gave {other:?}"),
    }
}

fn headings(markdown: &str) -> usize {
    Parser::new(markdown).filter(|event| matches!(event, Event::Start(Tag::Heading { .. }))).count()
}

#[test]
fn the_prompts() {
    let mut work = brief(Job::Work);
    let mut thread = Feedback::new(FeedbackKind::Thread, "Quote the commas:\n```\n\"a,b\"\n```");
    (thread.author, thread.path, thread.line) = (Some("maya".into()), Some("src/csv.rs".into()), Some(12));
    thread.id = Some("discussion_r9".into());
    work.feedback = vec![thread, Feedback::of_check("unit tests", "assertion failed: rows == 2")];
    insta::assert_snapshot!("work", work.render("/runs/1/result.json", Reporting::ByFile).1);
    insta::assert_snapshot!("contract", brief(Job::Contract).render("", Reporting::ByMessage).1);
    insta::assert_snapshot!("review", brief(Job::Review).render("", Reporting::ByMessage).1);
}

#[test]
fn a_brief_is_bounded_and_keeps_the_newest_feedback_and_the_end_of_a_log() {
    let (mut huge, long) = (brief(Job::Work), "é".repeat(50_000));
    (huge.issue.description, huge.criteria) = (long.clone(), vec![long.clone(); 200]);
    huge.feedback =
        Vec::from_iter((0..300).map(|at| Feedback::of_check(&long, format!("{long} error {at}."))));
    let (json, prompt) = huge.render("r", Reporting::ByFile);
    assert!(prompt.len() < 128 << 10 && json.len() < 256 << 10, "{} and {}", prompt.len(), json.len());
    assert!(prompt.contains("error 299.") && prompt.contains("200 entries are left out"));
}

#[test]
fn a_word_is_listed_only_if_the_agent_is_given_it_whole() {
    for (count, bytes, fitting) in [(150, 10, 80), (10, 10_000, 4), (2, 60_000, 1)] {
        let mut brief = brief(Job::Work);
        for at in 0..count {
            let mut word = Feedback::new(FeedbackKind::Comment, "w".repeat(bytes));
            word.id = Some(format!("note_{at}"));
            brief.feedback.extend([word, Feedback::of_check("tests", "x".repeat(5000))]);
        }
        assert_eq!(brief.seen(), Vec::from_iter((0..fitting).map(|at| format!("note_{at}"))));
        let json: serde_json::Value = serde_json::from_str(&brief.render("r", Reporting::ByFile).0).unwrap();
        let given =
            Vec::from_iter(json["feedback"].as_array().unwrap().iter().filter(|it| it["id"].is_string()));
        assert_eq!(given.len(), fitting);
        assert!(fitting == 1 || given.iter().all(|it| it["text"].as_str().unwrap().len() == bytes));
    }
}

#[test]
fn a_short_review_leaves_its_room_to_a_long_one() {
    let (mut brief, long) = (brief(Job::Work), "word ".repeat(8000));
    brief.feedback = vec![Feedback::new(FeedbackKind::Review, "Rename it."); 20];
    brief.feedback.push(Feedback::new(FeedbackKind::Review, &long));
    assert!(brief.render("r", Reporting::ByFile).1.contains(long.trim_end()));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_text_from_the_forge_leaves_its_block(text in "(`{1,6}|~~~|\n|\r| |# a|\\{result_file\\}|<!-- work -->){0,12}") {
        let with = |text: &str| {
            let (mut brief, mut feedback) = (brief(Job::Work), Feedback::of_check(text, text));
            (feedback.author, feedback.path) = (Some(text.into()), Some(text.into()));
            (brief.issue.title, brief.issue.description) = (text.into(), text.into());
            (brief.criteria, brief.feedback) = (vec![text.into()], vec![feedback]);
            headings(&brief.render("r", Reporting::ByFile).1)
        };
        prop_assert_eq!(with(&text), with("plain"));
    }
}

#[test]
fn work_is_handed_in_for_a_change_or_for_a_reply() {
    let (fresh, mut reviewed, mut earlier) = (brief(Job::Work), brief(Job::Work), edits(&["src/a"]));
    reviewed.feedback = vec![Feedback::new(FeedbackKind::Review, "Why this?")];
    earlier.edited.clear();
    let reply = || Some(json!({ "outcome": "finished", "text": "Because." }));

    assert!(is_handed_in(&rule(&fresh, None, &edits(&["src/a"]))));
    assert!(is_handed_in(&rule(&reviewed, reply(), &earlier)));
    assert!(is_handed_in(&rule(&fresh, None, &earlier)), "a run was cut after its push");
    assert_eq!(rule(&reviewed, None, &earlier), Ruling::Fail(Failure::NothingDone(String::new())));
    assert_eq!(rule(&fresh, reply(), &edits(&[])), Ruling::Fail(Failure::NothingDone("Because.".into())));
}

#[test]
fn a_conflict_needs_its_markers_gone_and_a_binary_one_a_word() {
    let (mut brief, mut changes) = (brief(Job::Work), edits(&["src/a"]));
    brief.feedback = vec![Feedback::new(FeedbackKind::Conflict, "src/a")];
    (changes.is_merge, changes.conflicts) = (true, std::mem::take(&mut changes.edited));
    let finished = || Some(json!({ "outcome": "finished" }));
    assert!(
        !is_handed_in(&rule(&brief, None, &changes)) && is_handed_in(&rule(&brief, finished(), &changes))
    );
    changes.unresolved = changes.conflicts.clone();
    assert_eq!(rule(&brief, finished(), &changes), Ruling::Fail(Failure::Unresolved(vec!["src/a".into()])));
}

#[test]
fn a_question_pushes_only_what_could_be_handed_in() {
    for (path, pushes) in [("src/a", true), ("docs/a", false), ("src/Jenkinsfile", false)] {
        let ruling =
            rule(&brief(Job::Work), Some(json!({ "outcome": "question", "text": "Tabs?" })), &edits(&[path]));
        assert_eq!(
            ruling,
            Ruling::Ask { question: Question::OfAgent("Tabs?".into(), Vec::new()), pushes },
            "{path}"
        );
    }
}

#[test]
fn ci_configuration_is_never_pushed_even_with_no_scope() {
    let mut brief = brief(Job::Work);
    assert_eq!(rule(&brief, None, &edits(&["src/a", "srcs"])), Ruling::OutsideScope(vec!["srcs".into()]));
    brief.scope = None;
    for path in [
        ".github/workflows/ci.yml",
        ".GitHub/Actions/x/action.yml",
        ".github",
        ".gitlab-ci.yml",
        "ci/a.gitlab-ci.yml",
    ] {
        let question = Question::CiConfiguration(vec![path.into()]);
        assert_eq!(rule(&brief, None, &edits(&[path])), Ruling::Ask { question, pushes: false });
    }
    for path in [".github/ISSUE_TEMPLATE/bug.md", ".github/workflows.md", "docs/.circleci.md"] {
        assert!(is_handed_in(&rule(&brief, None, &edits(&[path]))), "{path}");
    }
}

#[test]
fn how_the_process_ended_goes_before_what_it_returned() {
    let finished = Ok(r#"{"outcome": "finished"}"#.to_owned());
    let of = |end, result: &Result<_, _>| {
        Ruling::of(&brief(Job::Work), &returned(end, Some(result.clone())), &edits(&["src/a"]))
    };
    assert_eq!(of(End::Exited(Some(3)), &finished), Ruling::Fail(Failure::Crashed(Some(3))));
    assert_eq!(of(End::TimedOut, &finished), Ruling::Fail(Failure::TimedOut));
    assert_eq!(of(End::Interrupted, &finished), Ruling::GiveBack);
    let too_large = Failure::BadResult("it is past the limit of 65536 bytes".into());
    assert_eq!(of(End::Exited(Some(0)), &Err(Unusable::TooLarge)), Ruling::Fail(too_large));
}

#[test]
fn a_broken_result_names_its_flaw() {
    assert!(flaw(Job::Work, "Done!").contains("line 1 column 1"));
    assert!(flaw(Job::Work, "{}").contains("missing field `outcome`"));
    for outcome in ["approve", "merge", "timeout"] {
        let flaw = flaw(Job::Work, &json!({ "outcome": outcome }).to_string());
        assert_eq!(flaw, "the `outcome` of a work job is one of: finished, no_change, question, gave_up");
    }
    assert_eq!(flaw(Job::Review, r#"{"outcome": "rework", "text": " "}"#), "`rework` needs a `text`");
    assert_eq!(
        flaw(Job::Contract, "\u{feff}{\"outcome\": \"finished\"}\r\n"),
        "`finished` needs a `contract`"
    );
}

#[test]
fn a_contract_is_checked_before_it_is_posted() {
    let result = |scope: &str, kind: &str, name: &str| {
        let conditions =
            json!({ "tests": { "text": "It is tested", "evidence_kind": kind, "evidence_name": name } });
        json!({ "outcome": "finished", "contract": { "goal": "Export", "scope": [scope], "done_conditions": conditions } })
    };
    let Ruling::Deliver(Delivery::Contract(contract)) =
        rule(&brief(Job::Contract), Some(result("src/", "check", "unit tests")), &edits(&[]))
    else {
        panic!("a sound Contract was refused");
    };
    assert_eq!(contract.evidence_name(&"tests".parse().unwrap()).unwrap().as_str(), "unit tests");
    for (scope, kind, name, reason) in [
        (".", "check", "unit tests", "too risky"),
        (".github/", "check", "unit tests", "too risky"),
        ("src/*.rs", "check", "unit tests", "without wildcards"),
        ("src/", "check", "lint", "runs no check `lint`"),
        ("src/", "artifact", "docs/", "not the path of a file"),
        ("src/", "review", "a", "`check` `artifact`"),
    ] {
        let flaw = flaw(Job::Contract, &result(scope, kind, name).to_string());
        assert!(flaw.contains(reason), "{flaw}");
    }
}

#[test]
fn a_commit_message_closes_and_mentions_nothing() {
    let message = Saved::new(1, 0, &brief(Job::Work), "", None).commit_message(
        "Fixes #3 for @maya,\n  a@b.example",
        7,
        true,
    );
    let message = &message[..message.find("\nGtp-Work: finished issue=7 reports=0 ").unwrap()];
    assert_eq!(message, "Fixes\u{a0}#3 for @\u{2060}maya, a@b.example\n\nRefs #7\n");
}

fn returned(end: End, result: Option<Result<String, Unusable>>) -> Returned {
    Returned { result, ..end.into() }
}
