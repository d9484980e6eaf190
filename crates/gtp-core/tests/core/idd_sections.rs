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
        ("## Acceptance criteria\nnone", &[]),
    ] {
        assert_eq!(read(text).acceptance, expected, "{text}");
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
        ("## Target branch (optional)\ndev", Some("dev")),
        ("## Target branch\nNone (so `main`)", None),
        ("## ターゲットブランチ\nなし。", None),
        ("## Target branch\n\n## Notes\ndev", None),
        ("## Target branch naming rules\ndev", None),
    ] {
        assert_eq!(read(text).target_branch.as_deref(), expected, "{text}");
    }
}
