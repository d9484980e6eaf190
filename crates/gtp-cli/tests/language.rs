//! The line that tells a terminal how to get English. It needs a pseudo-terminal, and so Unix.
#![cfg(unix)]

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};

const HINT: &str = "For English, set GTP_LANG=en or add --lang en. GTP_LANG=ja hides this line.\r\n";

/// `gtp status` on a saved task, with only these variables set.
fn status(variables: &[(&str, &str)], args: &[&str]) -> Command {
    let mut gtp = Command::new(env!("CARGO_BIN_EXE_gtp"));
    gtp.env_clear().envs(variables.iter().copied()).current_dir(test_kit::root());
    gtp.args(["status", "--from", "acceptance/examples/await-merge.json", "--brief"]).args(args);
    gtp
}

/// What the command shows on a terminal that is its stderr.
fn on_a_terminal(mut gtp: Command) -> String {
    let terminal = nix::pty::openpty(None, None).unwrap();
    let mut child = gtp.stdout(Stdio::null()).stderr(terminal.slave).spawn().unwrap();
    // The reading ends when nothing holds the other side open. Linux reports that as an error.
    drop(gtp);
    let mut shown = Vec::new();
    let _ = File::from(terminal.master).read_to_end(&mut shown);
    assert!(child.wait().unwrap().success());
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_terminal_is_told_once_when_nothing_names_a_language() {
    for variables in [&[][..], &[("LANG", "C.UTF-8")], &[("LC_ALL", "POSIX"), ("LANG", "en_US.UTF-8")]] {
        assert_eq!(on_a_terminal(status(variables, &[])), HINT, "{variables:?}");
    }
}

#[test]
fn nothing_is_said_when_the_language_was_chosen() {
    for variable in [("GTP_LANG", "ja"), ("GTP_LANG", "C"), ("LANG", "ja_JP.UTF-8"), ("LANG", "en_US")] {
        assert_eq!(on_a_terminal(status(&[variable], &[])), "", "{variable:?}");
    }
    for lang in ["ja", "en"] {
        assert_eq!(on_a_terminal(status(&[], &["--lang", lang])), "", "--lang {lang}");
    }
}

#[test]
fn a_script_gets_japanese_and_no_extra_line() {
    let output = status(&[], &[]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(String::from_utf8_lossy(&output.stdout).contains("マージ"));
}
