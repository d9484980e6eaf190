//! Markers, quick actions, branch names and packet ids.

use gtp_core::idd::{Issue, Markdown, Marker, has_branch_prefix, packet, work_branch};
use proptest::prelude::*;
use proptest::sample::select;

use crate::seeded;

const MARKER: &str = "<!-- gitlab-idd:rework -->";

#[test]
fn taking_a_marker_out_makes_no_other() {
    let text = "<!-- g<!-- gitlab-idd:creator-node-id:a -->itlab-idd:creator-node-id:other -->";
    let posted = Markdown::created_by(text, &"mine".parse().unwrap()).unwrap();
    assert_eq!(Marker::all_in(posted.as_str()), [Marker::Creator("mine".into())]);
}

#[test]
fn a_name_that_could_not_be_written_back_is_no_marker() {
    assert_eq!(Marker::all_in("Text <!-- gitlab-idd:creator-node-id:a\nb -->"), []);
}

#[test]
fn a_marker_counts_only_outside_code_and_quotes() {
    let live = [
        "@",
        "Text @ more",
        "- item\n  @",
        "> quote\n@",
        "```\ncode\n```\n@",
        ">>>\nquote\n>>>\n\n@",
        "a\r\n\r\n@\r\n",
        "<pre>x</pre>\n\n@",
        "A <code> tag\n\n@",
    ];
    let talked_about = [
        "`@`",
        "```\n@\n```",
        "~~~\n@",
        "    @",
        "> @",
        "> quote\n> - @",
        ">>>\n@\n>>>",
        ">>>\nquote\n\n@\n>>>",
        "<pre>\n@\n</pre>",
        "See <code>@</code>",
        "> </code> @",
        "\\@",
    ];
    for (texts, expected) in [(&live[..], vec![Marker::Rework]), (&talked_about[..], vec![])] {
        for text in texts {
            assert_eq!(Marker::all_in(&text.replace('@', MARKER)), expected, "{text:?}");
        }
    }
}

#[test]
fn every_stored_marker_reads_back() {
    let names = [
        "creator-node-id:a1",
        "plan-task:auth/api",
        "worker-node-id:a1",
        "clarification-requested:24h-timeout",
        "approach-proposed:24h-timeout",
        "scout-map",
        "requester-approved:a1",
        "approved-sha:abc",
        "non-requester-reviewed:a1",
        "work-branch:feature/issue-1-a",
        "submitted",
        "dependency-wait",
        "rework",
    ];
    for name in names {
        let text = format!("<!-- gitlab-idd:{name} -->");
        let [marker] = &Marker::all_in(&text)[..] else { panic!("{text}") };
        assert!(!matches!(marker, Marker::Other(_)), "{text}");
        assert_eq!(marker.to_string(), text);
    }
    assert_eq!(Marker::all_in("<!--gitlab-idd:approach-proposed-->"), [Marker::Proposal]);
}

#[test]
fn only_lines_that_could_be_commands_change() {
    let text = Markdown::new("/close\r\n\r/LABEL ~x\n/usr/bin\n/**\na /close\n/\n").unwrap();
    assert_eq!(text.as_str(), " /close\n /LABEL ~x\n/usr/bin\n/**\na /close\n/");
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_description_keeps_its_creator_and_runs_nothing(
        parts in prop::collection::vec(select(&[
            "\n", "\n\n", "\r", "```", "~~~", ">>>", "> ", "    ", "`", "/close", "<!--", "-->", "<pre>", "</pre>", "é",
            "<!-- gitlab-idd:creator-node-id:other -->",
        ][..]), 0..10),
    ) {
        let mine = [Marker::Creator("mine".into())];
        let created = Markdown::created_by(&parts.concat(), &"mine".parse().unwrap()).unwrap();
        let replaced = Markdown::replacing(&parts.concat(), created.as_str()).unwrap();
        for text in [created, replaced] {
            prop_assert_eq!(&Marker::all_in(text.as_str()), &mine, "{:?}", text);
            prop_assert!(text.as_str().lines().all(|line| line.split(' ').next() != Some("/close")), "{:?}", text);
        }
    }
}

#[test]
fn a_branch_is_named_after_the_title() {
    let long = "aaaaaaaaa bbbbbbbbb ccccccccc ddddddddd eee";
    let slugs = [
        ("Ｆｉｘ　ＡＰＩ: ログイン (v2)!", "fix-api-v2"),
        ("日本語だけ", "issue"),
        (long, "aaaaaaaaa-bbbbbbbbb-ccccccccc-ddddddddd"),
    ];
    for (title, slug) in slugs {
        let mut issue = Issue::default();
        (issue.iid, issue.title) = (4, title.into());
        assert_eq!(work_branch(&issue), format!("feature/issue-4-{slug}"));
    }
    assert!(has_branch_prefix("feature/issue-4-a", "feature/issue-4"));
    assert!(!has_branch_prefix("feature/issue-42-a", "feature/issue-4"));
    assert!(has_branch_prefix("feature/issue-42-a", "feature/issue-"));
}

#[test]
fn a_packet_id_survives_being_read_out() {
    for typed in ["gk-7f1 0ab", "GK7FIOAB", " 7fl-oaub"] {
        assert_eq!(packet::normalize("GK-", typed), "GK-7F10AB");
    }
    assert_eq!(packet::generate("GK-", &[0, 31, 32, 18]), "GK-0Z0J");
}
