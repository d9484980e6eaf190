//! What holds for every text: the help's examples are real, and the Japanese keeps to one style.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::gtp;

#[test]
fn each_command_has_examples_that_parse_and_fit_a_terminal() {
    let drafts = ["draft", "draft contract", "draft start", "draft done", "draft stop"];
    let commands = ["", "status", "check", "scope", "gate", "list", "loop", "init"].into_iter().chain(drafts);
    let pages = commands.map(|command| {
        let help = gtp(command.split_whitespace()).args(["--help"]).run().stdout;
        let examples = help.split_once("Examples:\n").expect(command).1.split("\n\n").next().unwrap();
        assert!(examples.starts_with(&format!("  gtp {command}")), "{examples}");
        assert!(examples.lines().all(|line| line.len() <= 80), "{examples}");
        format!("```sh\n{examples}\n```")
    });
    test_kit::check_command_lines("gtp", &gtp([""; 0]), pages);
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn the_japanese_has_one_word_for_each_thing_and_a_space_around_latin_text() {
    let terms = [
        ("既定ブランチ", "デフォルトブランチ"),
        ("閉じ", "クローズ"),
        ("PR を開", "PR を作成"),
        ("後継", "引き継ぎ先"),
        ("申告", "報告"),
        ("先頭コミット", "最新コミット"),
        ("もう一度実行", "再実行"),
    ];
    let is_japanese = |c: char| matches!(c, 'ぁ'..='ヺ' | 'ー' | '一'..='龥');
    let touch = |a: char, b: char| is_japanese(a) && (b.is_ascii_alphanumeric() || b == '`');
    for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        // The protocol fixes this label.
        for line in fs::read_to_string(&file).unwrap().replace("最初のURL", "").lines() {
            for (other, ours) in terms {
                assert!(!line.contains(other), "write {ours}: {line}");
            }
            let mut pairs = line.chars().zip(line.chars().skip(1));
            assert!(!pairs.any(|(a, b)| touch(a, b) || touch(b, a)), "a space is missing: {line}");
        }
    }
}
