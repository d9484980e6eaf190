#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gtp_core::Language;
use gtp_core::idd::{Markdown, Marker};
use gtp_core::run::github::{self, Handed, Place, Said, Talk};
use gtp_core::run::{Brief, Failure, Job, Message, Saved};
use gtp_core::task::{MARKER, Mark, Snapshot, Verdict};
use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::Regex;

static VERDICT: LazyLock<Verdict> = LazyLock::new(|| {
    let saved = include_str!("../../acceptance/examples/await-merge.json");
    Snapshot::from_json(saved).unwrap().facts.verdict().unwrap()
});
/// What a forge or a bot acts on: a mention, an HTML comment, a command, and a closing pattern.
static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let verb = "clos(e[sd]?|ing)|fix(e[sd]|ing)?|resolv(e[sd]?|ing)|implement(s|ed|ing)?";
    let issue = r"([\w./-]*#|(?-i:G[HL]-)|https://[\w./-]+(?-i:/issues/))\d";
    Regex::new(&format!(r"(?im)\B@\w|<!--|^\s*(/\w|bors)|\b({verb}):? +(issues? +)?{issue}")).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    check_written(text);
    check_read(text);
    check_gitlab_markers(text);
});

/// The text as an Issue's title, and as an agent's words.
fn check_written(text: &str) {
    let message =
        Saved::new(1, 0, &Brief::new(Job::Work, [""; 3], "a", "b"), "", None).commit_message(text, 7, true);
    let message = &message[..message.rfind("\nGtp-Work: ").unwrap()];
    let subject = message.strip_suffix("\n\nRefs #7\n").unwrap();
    assert!(!subject.contains(char::is_control) && !ACTIVE.is_match(subject), "{subject:?}");

    let revision = gtp_core::run::Revision { text, ..Default::default() };
    let gtp_core::run::PullText { title, body } =
        revision.of(&Default::default(), (7, text), true, Language::En);
    assert!(title.chars().count() <= 256 && !ACTIVE.is_match(&title), "{title:?}");
    let own = body.lines().filter(|line| !line.starts_with("<!-- gtp-pr:") && *line != "Closes #7");
    let quoted = Vec::from_iter(own).join("\n");
    let quoted = quoted.trim_matches('\n');
    assert!(!ACTIVE.is_match(quoted), "{quoted:?}");
    assert!(Marker::all_in(quoted).is_empty());
    assert_eq!(Markdown::new(quoted).unwrap().as_str(), quoted, "it holds a quick action");
    assert!(quoted.lines().all(|line| line.starts_with('>')), "{quoted:?}");
    let acts =
        |it: Event| matches!(it, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }));
    assert!(!Parser::new_ext(quoted, pulldown_cmark::Options::ENABLE_TABLES).any(acts), "{quoted:?}");

    let failure = Message::Failure { failure: Failure::GaveUp(text.into()), launches: 2 };
    let failed = github::signed(&github::comment(&failure, None, None, Language::En).unwrap(), 1);
    let evidence = BTreeMap::from_iter(text.parse().map(|name| ("tests".parse().unwrap(), name)));
    let handed = Handed {
        text,
        evidence: &evidence,
        commit: None,
        measured: None,
        not_added: &[],
        launches: 3,
        seen: &[],
    };
    let finished = handed.comment(Language::En);
    for (comment, mark, counts) in [(failed, Mark::Failure, (2, 1)), (finished, Mark::Launch, (3, 0))] {
        let tally = talk(&[&comment]).tally();
        assert_eq!((Mark::of(&comment), (tally.launches, tally.failures)), (Some(mark), counts));
        assert_eq!((comment.matches("<!--").count(), comment.lines().nth(2)), (2, Some("")), "{comment:?}");
    }
}

/// The text as a comment that follows a failed launch.
fn check_read(text: &str) {
    let talk = talk(&["<!-- gtp-worker:failure -->\n<!-- gtp-run launches=2 -->\n", text]);
    let (tally, is_record) = (talk.tally(), text.lines().any(|line| line == MARKER));
    match Mark::of(text) {
        _ if is_record => assert_eq!((tally.launches, tally.failures), (2, 1)),
        Some(Mark::Failure) => assert!(tally.launches >= 2 && tally.failures == 2),
        Some(Mark::Reply | Mark::Launch) => assert!(tally.launches >= 2 && tally.failures == 0),
        _ => assert_eq!((tally.launches, tally.failures), (0, 0)),
    }
    let brief = github::brief(Job::Work, &VERDICT, "main", &talk, &[], Vec::new());
    let is_from_person = brief.feedback.iter().any(|it| it.author.is_some());
    assert_eq!(is_from_person, !is_record && Mark::of(text).is_none());
    if let Ok(done) = github::done(&VERDICT, &talk) {
        assert_eq!(done.head_sha, VERDICT.work_pull.as_ref().unwrap().head.sha);
    }
}

/// Each marker that is read can be written, and then reads the same.
fn check_gitlab_markers(text: &str) {
    for marker in Marker::all_in(text) {
        if !matches!(marker, Marker::Other(_)) {
            assert_eq!(Marker::all_in(&marker.to_string()), [marker]);
        }
    }
}

fn talk(comments: &[&str]) -> Talk {
    let said = |(id, text): (u64, &&str)| {
        let mut said = Said::new(Place::Issue, id, "2026-08-01T09:00:00Z".parse().unwrap(), text);
        (said.author, said.association) = (Some("maya".into()), Some("OWNER".into()));
        said
    };
    Talk::new(["", ""], said((0, &"")), (1..).zip(comments).map(said).collect(), None)
}
