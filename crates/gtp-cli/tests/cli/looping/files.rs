//! The state as people save it, and the report as Markdown.

use serde_json::json;

use super::desk::{Desk, RUNNER, STATE, each, reasons, state, workflow};
use crate::support::{ISSUE, gtp};

#[test]
fn a_broken_state_is_pointed_at_and_never_overwritten() {
    let good = format!("{:#}", state([workflow("a"), workflow("b")]));
    let slips = [
        (good.replacen("\"low\"", "\"lwo\"", 1), "workflows[0].risk"),
        (good.replacen("false", "\"no\"", 1), "workflows[0].requires_confirmation"),
        (good.replacen("\"skill\"", "\"skil\"", 1), "`skill`"),
        (good.replace("\"id\": \"b\"", "\"id\": \"a\""), "workflows[1].id"),
        (good.replace("loop-state.v1", "loop-state.v2"), "loop-state.v2"),
        (good.replacen("\"low\"", "\"high\", \"risk\": \"low\"", 1), "`risk`"),
        (good.replacen(',', "", 1), "line"),
        (good.replace("\n}", ",\n}"), "loop-state.v1: trailing comma"),
        (String::new(), "loop-state.json"),
    ];
    let desk = Desk::with(&json!(null));
    for (text, field) in slips {
        desk.write(STATE, &text);
        let (exit, result) = desk.result(&[&format!("issue={ISSUE}"), "target=1", RUNNER, "yes"]);
        assert_eq!((exit, reasons(&result)), (2, vec!["state_unreadable"]), "{text}");
        assert!(result.to_string().contains(field), "{field}: {result:#}");
        let run = desk.on_state(&[]).run();
        assert!(run.to_string().contains(field), "{field}: {run}");
        desk.paste(&result["next_command"]);
        assert_eq!((desk.read(STATE), desk.launches().len()), (text, 0));
    }
}

#[test]
fn a_state_is_never_overwritten_by_the_files_beside_it() {
    let (desk, text) = (Desk::with(&json!(null)), state([workflow("a")]).to_string());
    for name in ["controller-result.json", "report.md"] {
        desk.write(name, &text);
        assert_eq!(desk.gtp_loop(&[&format!("state={name}")]).run().status, Some(2));
        assert_eq!(desk.read(name), text);
    }
}

#[test]
fn no_file_of_the_loop_is_written_through_a_link() {
    for name in ["controller-result.json", "report.md", "loop-state.json.bak", "loop-state.json.lock"] {
        let checkout = test_kit::Checkout::new();
        let (folder, victim) = (checkout.path().join("tmp/loop/doc-README"), checkout.path().join("victim"));
        checkout.write("victim", "");
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::os::unix::fs::symlink(&victim, folder.join(name)))
            .unwrap();
        let run = gtp(["loop", "doc=README.md", "--lang=en"]).cwd(checkout.path()).run();
        assert!(run.status == Some(2) && run.to_string().contains("symbolic link"), "{run}");
        assert_eq!(std::fs::read(&victim).unwrap(), b"");
    }
}

#[test]
fn a_state_reads_the_same_however_it_was_saved() {
    let mut state = state([workflow("課題")]);
    let desk = Desk::with(&state);
    let clean = desk.result(&[RUNNER]);
    assert_eq!((clean.0, each(&clean.1, "id")), (0, json!(["課題"])));
    (state["note"], state["workflows"][0]["owner"]) = (json!("Unknown keys are ignored"), json!({}));
    let text = format!("\u{feff}{state:#}\n").replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        desk.write(STATE, bytes);
        assert_eq!(desk.result(&[RUNNER]), clean);
    }
    assert_eq!(desk.server.log().request_count(), 0);
}

#[test]
fn an_id_stays_text_in_the_report_and_the_terminal() {
    let id = "a`b``` <img src=x> [link](https://example.com) | *x*\n```\n# Forged\n\u{1b}[2J";
    let mut stopped = workflow(&format!("{id}!"));
    stopped["next_invocation"]["skill"] = json!(id);
    stopped["requested_operations"] = json!([id]);
    let desk = Desk::with(&state([workflow(id), stopped]));
    for words in [&["target=all", "runner=claude"][..], &[], &[&format!("target={id}?")]] {
        let text = desk.on_state(words).run().to_string();
        let report = desk.beside("report.md");
        for page in [&text, &report] {
            assert!(!page.contains('\u{1b}') && !page.contains("\n# Forged"), "{page}");
        }
        let mut shown = String::new();
        for event in pulldown_cmark::Parser::new_ext(&report, pulldown_cmark::Options::all()) {
            use pulldown_cmark::Event::{Code, Html, InlineHtml, Start, Text};
            use pulldown_cmark::Tag::{Emphasis, Link};
            match event {
                Html(_) | InlineHtml(_) | Start(Link { .. } | Emphasis) => panic!("{event:?} in:\n{report}"),
                Text(text) | Code(text) => shown.push_str(&text),
                _ => (),
            }
        }
        assert!(shown.contains(id.lines().next().unwrap()), "{report}");
    }
}

/// Otherwise the runner's `gtp scope` would find them outside the Contract, or it might commit them.
#[test]
fn the_default_folder_is_ignored_by_git() {
    let checkout = test_kit::Checkout::new();
    std::fs::write(checkout.path().join("plan.md"), "A plan").unwrap();
    let run = gtp(["loop", "doc=plan.md"]).cwd(checkout.path()).run();
    assert!(checkout.path().join("tmp/loop/doc-plan/report.md").exists(), "{run}");
    assert_eq!(checkout.git(&["status", "--porcelain"]).trim(), "?? plan.md");
}
