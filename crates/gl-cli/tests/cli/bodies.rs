//! Text on its way from an argument, a file or stdin to GitLab.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::lab::{Lab, Outcome};

/// Each command that takes text, and the name of its option and of GitLab's field.
const WRITERS: [(&[&str], &str, &str); 6] = [
    (&["add-comment", "1"], "--body", "body"),
    (&["add-mr-comment", "1"], "--body", "body"),
    (&["create-issue", "--title", "New"], "--body", "description"),
    (&["update-issue", "1"], "--body", "description"),
    (&["create-mr", "--title", "New", "--source-branch", "spare"], "--description", "description"),
    (&["update-mr", "1"], "--description", "description"),
];

fn without_marker(stored: &serde_json::Value) -> &str {
    stored.as_str().unwrap().trim_end_matches("\n\n<!-- gitlab-idd:creator-node-id:node-a -->")
}

#[test]
fn a_file_or_stdin_may_be_saved_as_editors_save_it() {
    let (text, windows) =
        ("## 受け入れ条件\n\n- [ ] 🙂 works", "\u{feff}## 受け入れ条件\r\n\r\n- [ ] 🙂 works\r\n");
    let encodings: [Vec<u8>; 6] = [
        text.replace('\n', "\r").into(),
        text.replace('\n', "\r\r\n").into(),
        text.into(),
        windows.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = TempDir::new().unwrap();
    for bytes in encodings {
        fs::write(folder.path().join("本文 1.md"), &bytes).unwrap();
        for (command, option, field) in WRITERS {
            for (source, stdin) in [("本文 1.md", &[][..]), ("-", &bytes)] {
                let lab = Lab::with_work();
                let write = lab.gl(command).args([&format!("{option}-file"), source]);
                let stored = write.cwd(folder.path()).stdin(stdin).value();
                assert_eq!(without_marker(&stored[field]), text, "{command:?} {source}");
            }
        }
    }
}

#[test]
fn text_that_cannot_be_read_is_not_sent() {
    let lab = Lab::with_work();
    lab.gl(["add-comment", "1", "--body-file", "absent.md"]).fails("absent.md");
    let shift_jis = b"\x93\xfa\x96\x7b\x8c\xea";
    lab.gl(["add-comment", "1", "--body-file", "-"]).stdin(shift_jis).fails("UTF-8");
    for (command, option, _) in WRITERS {
        for (bytes, line) in [(&b"a\0b\0"[..], 1), (b"\xff\xfe\0\0a\0\0\0", 1), (b"a\r\nb\rc\0\0", 3)] {
            let write = lab.gl(command).args([&format!("{option}-file"), "-"]).env("GTP_LANG", "en");
            write.stdin(bytes).fails(&format!("NUL at line {line}"));
        }
    }
    assert_eq!(lab.writes(), 0);
}

#[test]
fn a_quick_action_stays_text() {
    let texts = [
        ("/close", " /close"),
        ("Done.\r\n/CLOSE\r\n/label ~oops\n/usr/bin stays", "Done.\n /CLOSE\n /label ~oops\n/usr/bin stays"),
        ("Done.\r/close\r/cl\rose", "Done.\n /close\n /cl\nose"),
    ];
    for (command, option, field) in WRITERS {
        for (text, expected) in texts {
            let lab = Lab::with_work();
            let stored = lab.gl(command).args([option, text]).value();
            assert_eq!(without_marker(&stored[field]), expected, "{command:?}");
            for list in ["issues", "merge_requests"] {
                for item in lab.get(list).as_array().unwrap() {
                    assert_eq!(json!([item["state"], item["labels"]]), json!(["opened", []]), "{command:?}");
                }
            }
        }
    }
}

#[test]
fn text_may_begin_with_a_list_item() {
    for (command, option, field) in WRITERS {
        let lab = Lab::with_work();
        let stored = lab.gl(command).args([option, "- [ ] works"]).value();
        assert_eq!(without_marker(&stored[field]), "- [ ] works");
    }
}
