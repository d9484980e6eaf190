//! The sections of a description, as people type them.

use gtp_core::idd::Sections;

fn read(description: &str) -> Sections {
    let sections = Sections::read(description, "https://git.test/acme/app");
    let saved_on_windows = format!("\u{feff}{}", description.replace('\n', "\r\n"));
    assert_eq!(Sections::read(&saved_on_windows, "https://git.test/acme/app/"), sections);
    sections
}

#[test]
fn an_item_to_tick_is_never_a_heading() {
    let sections = Sections::read("## Acceptance criteria\n- [ ] ＃１７ Dependencies\n- [ ] b", "");
    assert_eq!(sections.acceptance, ["＃１７ Dependencies", "b"]);
}

#[test]
fn dependencies_are_read_however_they_are_typed() {
    for (text, expected) in [
        ("## 依存イシュー\n\n- #12\n- #3 schema\n- #12", &[12, 3][..]),
        ("# DEPENDENCIES:\n#12\n#13, #14 and ＃１５、#16の後", &[12, 13, 14, 15, 16]),
        ("### 依存イシュー：#12 `#13`", &[12, 13]),
        ("## 🔗 **Dependencies** #12", &[12]),
        ("##　依存イシュー\n#12", &[12]),
        ("Dependencies\n---\n#12\n\nNotes\n---\n#13", &[12]),
        ("## Dependencies\n#12\n---\n#13", &[12]),
        ("## Dependencies\n### Backend\n- #1\n### UI\n- #2\n## Notes\n#3", &[1, 2]),
        (
            "## Dependencies\nhttps://git.test/acme/app/-/issues/4#note_9, <http://git.test/Acme/app/-/work_items/5>",
            &[4, 5],
        ),
        ("## Dependencies\n- [step #1](https://git.test/acme/app/-/issues/6)\n- acme/app#7", &[6, 7]),
        ("## Dependencies\n<!-- such as #1 -->\n#2 <!-- #3 -->\n\n<!-- gitlab-idd:plan-task:a/#4 -->", &[2]),
        ("## Dependencies\nなし\n\n## Notes\n#1", &[]),
        ("## Dependencies\n!4, #1a2b3c, https://docs.test/page#5", &[]),
        ("## Dependencies of the build\n#1", &[]),
        ("```\n## Dependencies\n```\n#1\n\n> ## Dependencies\n\n#2", &[]),
        ("## Dependencies\nNone. #2 builds on this", &[]),
        ("## Dependencies: none (see #2)\n#3 depends on this.", &[]),
        ("## Dependencies\nNone, except #2", &[2]),
        (
            "## 依存イシュー\nなし（#2 が後で使う）\n- 後続：#3、#4\n- #5 をブロック\n- #6 にブロックされている",
            &[6],
        ),
        (
            "## Dependencies\n- Blocks: #2 (the API), lib/x#3\n- #4 blocks this\n- #5 Fix code blocks, #6",
            &[4, 5, 6],
        ),
        ("## Dependencies\nBlocked by #1, blocks #2 and #3. Needs #4", &[1, 4]),
        ("## Dependencies\nBlocks:\n- #2\n- the UI, #3\nBlocked by:\n- #4\n### Blocks\n#5", &[4]),
        ("## Dependencies\nBlocks: none\n- #2", &[2]),
        (
            "## Dependencies\n~~#2~~ #3 <del>#4</del> ~~[a](https://git.test/acme/app/-/issues/5)~~ #6",
            &[3, 6],
        ),
        ("**Dependencies**\n- #1\n\n**#2**\n\n**Notes**\n#3", &[1, 2]),
        ("**Acceptance criteria:**\n- a\n🔗 __依存イシュー__：\n- #1\n#### Notes\n#2", &[1]),
        ("## Dependencies\n**Backend**\n#1", &[1]),
        ("**Dependencies** are **few**\n#1\n- **Dependencies**\n- #2", &[]),
        (">>>\n## Dependencies\n>>>\n#1", &[]),
    ] {
        let sections = read(text);
        assert_eq!(
            (&sections.dependencies[..], sections.foreign_dependencies.len()),
            (expected, 0),
            "{text}"
        );
    }
}

#[test]
fn a_dependency_may_be_stated_anywhere() {
    for (text, expected) in [
        ("Depends on #2", &[2][..]),
        ("Export it.\n\ndepends on: #2, #3 and #4. See #9.", &[2, 3, 4]),
        ("- [ ] **Depends on:** https://git.test/acme/app/-/issues/2 & acme/app#3\n- #9", &[2, 3]),
        ("This depends on [the API](https://git.test/acme/app/-/issues/2), and on issue ＃３.", &[2, 3]),
        ("Depends on #2 (the API, see #9) and `#3`, but see #8 and #7", &[2, 3]),
        ("Depends on #2 for the API and PR #3 for the page", &[2, 3]),
        ("Depends on: #2 Blocked by: #3", &[2, 3]),
        ("Depends on #9\n\n## Dependencies\n- #2\n\n<!-- gitlab-idd:plan-task:a/b -->", &[2]),
        ("Depends on the schema (#2)", &[2]),
        ("Part of #9, blocked by #2; depends on #3", &[2, 3]),
        ("Depends on #2.\n\n## Dependencies\n\n- serde 1.0", &[2]),
        ("The real fix is blocked by #2.\n\n## Dependencies\n\nNone", &[]),
        ("It no longer depends on #9, but depends on #2", &[2]),
        ("Depends on #2,\n#3 and\n#4\n\nSee #9", &[2, 3, 4]),
        ("### Depends on\n\n- #2\n- the page (#3)\n\n### Notes\n- #9", &[2, 3]),
        ("- Depends on:\n  - #2\n- Like #9", &[2]),
        ("| Depends on | #2 |\n|-|-|\n| Blocks | #9 |", &[2]),
        ("Depends on ~~#9~~ #2, and #8 depends on this", &[2]),
        ("この作業は #2 と#3に依存します。依存：#4、#5", &[2, 3, 4, 5]),
        ("#9 は #8 に依存する。#7 には依存しない。#6 に依存しません", &[]),
        ("`Depends on #9`\n\n```\nDepends on #9\n```\n\n    Depends on #9", &[]),
        ("> Depends on #9\n\n<!-- Depends on #9 -->\n\nA <!-- depends on #9 --> \"Depends on #9\"", &[]),
        ("It doesn't depend on #9. Not blocked by #9. Unblocked by #9. ~~Depends on #9~~", &[]),
        ("- #8 depends on #9\n- [ ] #7 (depends on #9)\n\nSee #6, which depends on #9", &[]),
        ("The speed depends on the disk as in #9. Depends on the OS, see #9", &[]),
        ("Depends on: none (see #9)\n- #9\n\n## Dependencies: blocks #9", &[]),
    ] {
        let sections = read(text);
        assert_eq!(
            (&sections.dependencies[..], sections.foreign_dependencies.len()),
            (expected, 0),
            "{text}"
        );
    }
}

#[test]
fn issues_of_other_projects_are_kept_apart() {
    let sections =
        read("## Dependencies\ngroup/other#3, lib#4 #5 [#6](https://git.test/acme/app2/-/issues/6).");
    assert_eq!(sections.dependencies, [5]);
    assert_eq!(
        sections.foreign_dependencies,
        ["group/other#3", "lib#4", "https://git.test/acme/app2/-/issues/6"]
    );
}

#[test]
fn criteria_keep_their_markdown_and_lose_the_checkbox() {
    for (text, expected) in [
        ("## 受け入れ条件\n- [ ] `a` is **b**\n- [x] [c](d) <!-- e -->", &["`a` is **b**", "[c](d)"][..]),
        (
            "## Acceptance Criteria:\nAll of:\n\n1. one\n   more\n   - inner\n\n2. [ ] \\*two",
            &["one more", "inner", "\\*two"],
        ),
        ("## 受け入れ条件（必須）\n・速い\n・安い", &["速い", "安い"]),
        ("## Acceptance criteria: it _works_", &["it _works_"]),
        ("## Acceptance criteria\n### API\n* a\n### Dependencies\n* #1", &["a"]),
        ("## Acceptance criteria\n- [ ] a\n<!-- gitlab-idd:creator-node-id:n -->", &["a"]),
        ("## Acceptance criteria\n<!-- List them -->\n- [ ]\n- [ ] \n", &[]),
        ("**Acceptance criteria**\n- a ~~b~~\n  **c**\n**Notes**\n- d", &["a ~~b~~ **c**"]),
        ("## Acceptance criteria\nnone", &[]),
    ] {
        assert_eq!(read(text).acceptance, expected, "{text}");
    }
}

#[test]
fn reviewers_are_names_and_never_the_words_of_a_sentence() {
    for (text, expected) in [
        (
            "## Reviewers\n- @alice\n- bob.b (backend)\n- [ ] `Carol`\n- @ALICE",
            &["alice", "bob.b", "Carol"][..],
        ),
        ("## Reviewers: @alice, bob and @_c_.", &["alice", "bob", "_c_"]),
        ("**Reviewer**\nalice review-bot", &["alice", "review-bot"]),
        ("## レビュアー\n＠aliceさん、bob と carol", &["alice", "bob", "carol"]),
        ("## Reviewers\nPlease ask Alice Smith (@alice), not ~~@bob~~", &["alice"]),
        ("## Reviewers\nNone. @alice is away", &[]),
        ("## レビュアー\nなし\nAPI チームの誰か", &[]),
        ("## Reviewers\nanyone from the team\nTBD\nN/A\nAlice Smith\nbob@x.test @acme/team @all", &[]),
        ("## Reviewers' notes\nalice\n## Reviewers guide\nbob", &[]),
    ] {
        assert_eq!(read(text).reviewers, expected, "{text}");
    }
}

#[test]
fn the_target_branch_stays_whole() {
    for (text, expected) in [
        (
            "## ターゲットブランチ\n\nfeature/__init__\n\n<!-- gitlab-idd:scout-map -->",
            Some("feature/__init__"),
        ),
        ("## Target Branch: feature/_a_/b_c", Some("feature/_a_/b_c")),
        ("## ターゲットブランチ `release/1.0`", Some("release/1.0")),
        ("## Target branch\n<!-- main -->\n- Merge into `dev`.", Some("dev")),
        ("## Target branch\n**a\\_b**（統合用）", Some("a_b")),
        ("## Target branch\n[dev](https://git.test/acme/app/-/tree/dev)", Some("dev")),
        ("## Target branch\n```\ndev\n```", Some("dev")),
        ("## Target branch\n**dev**", Some("dev")),
        ("**Target branch**\ndev", Some("dev")),
        ("**Target branch**\n\n**Notes**\ndev", None),
        ("## Target branch (optional)\ndev", Some("dev")),
        ("## Target branch\nNone (so `main`)", None),
        ("## ターゲットブランチ\nなし。", None),
        ("## Target branch\n\n## Notes\ndev", None),
        ("## Target branch naming rules\ndev", None),
    ] {
        assert_eq!(read(text).target_branch.as_deref(), expected, "{text}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn only_an_issue_that_is_named_can_be_a_dependency(
        text in "(Depends on|depends on|depends:|blocked by|依存:|に依存|#2|＃３|#2#3|and|not|İ|は|[ \n,:;.()`>-]){0,24}",
    ) {
        let all = Sections::read(&text, "").dependencies;
        proptest::prop_assert!(all.iter().all(|iid| [2, 3].contains(iid)), "{all:?}");
    }
}
