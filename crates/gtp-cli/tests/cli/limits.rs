//! Files and replies at their limits and past them, and files that must not be replaced.

use std::fs;
use std::path::Path;

use forge_sim::github::Comment;
use forge_sim::{Fault, Request, Response, Server, When};
use gtp_core::task::MARKER;
use tempfile::TempDir;

use crate::support::{Checkout, Gtp, ISSUE, gtp, world};

const MIB: usize = 1 << 20;

#[track_caller]
fn says(command: Gtp, status: i32, words: &[&str]) {
    let run = command.env("GTP_LANG", "en").run();
    let text = Vec::from_iter(run.to_string().split_whitespace()).join(" ");
    assert!(
        run.status == Some(status) && words.iter().all(|it| text.contains(it)),
        "{words:?}\n{text:.3000}"
    );
}

fn with_plan() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("plan.md"), "A plan").unwrap();
    folder
}

fn build_in(folder: &Path) -> Gtp {
    gtp(["loop", "doc=plan.md", "out-dir=."]).cwd(folder)
}

/// A task of this many comments, each an invalid Carrier of 64 KiB that JSON makes three times as long.
fn with_carriers(count: u64) -> Server<forge_sim::github::World> {
    let mut world = world("contract");
    let comments = &mut world.issues[0].comments;
    let (at, body) = (comments[0].created_at, format!("{MARKER}\n{}", "\u{1}".repeat(26_000)));
    *comments = Vec::from_iter((1..=count).map(|id| Comment::new(id, at, format!("{body:x<65535}x"))));
    Server::start(world)
}

#[test]
fn the_loop_replaces_no_file_but_its_own() {
    let long = vec![b'x'; 20 * MIB];
    for name in ["report.md", "controller-result.json"] {
        for theirs in [&b"# gtp loop notes\n"[..], b"\xff\xfe#\0", b"{\"schema\": \"other\"}", &long] {
            let folder = with_plan();
            fs::write(folder.path().join(name), theirs).unwrap();
            says(build_in(folder.path()), 2, &[name, "was not written by gtp loop"]);
            assert!(fs::read(folder.path().join(name)).unwrap() == theirs);
        }
    }
    let folder = with_plan();
    for _ in 0..2 {
        says(build_in(folder.path()), 0, &["would_run"]);
    }
}

/// A folder cannot be read as a file even by root.
#[test]
fn the_loop_keeps_a_report_that_it_cannot_read() {
    let folder = with_plan();
    let report = folder.path().join("report.md");
    fs::create_dir(&report).unwrap();
    says(build_in(folder.path()), 2, &["report.md could not be read"]);
    assert!(report.is_dir());
}

#[test]
fn the_loop_keeps_a_report_that_its_runner_wrote() {
    let folder = with_plan();
    // The shell takes the skill's name for its script.
    fs::write(folder.path().join("implement-from-plan"), "echo Findings > report.md").unwrap();
    says(
        build_in(folder.path()).args(["runner=/bin/sh", "yes"]),
        2,
        &[": ran", "was not written by gtp loop"],
    );
    assert_eq!(fs::read_to_string(folder.path().join("report.md")).unwrap(), "Findings\n");
}

#[test]
fn a_file_past_its_limit_is_refused_by_its_size() {
    let folder = TempDir::new().unwrap();
    for (command, mib) in
        [(&["check", "f"][..], 1), (&["loop", "state=f"], 2), (&["status", "--from", "f"], 16)]
    {
        fs::write(folder.path().join("f"), " ".repeat(mib * MIB + 1)).unwrap();
        says(gtp(command).cwd(folder.path()), 2, &[&format!("larger than the limit of {mib} MiB")]);
    }
}

#[test]
fn init_does_not_grow_a_file_past_what_it_reads() {
    let (checkout, text) = (Checkout::new(), "x".repeat(16 * MIB));
    checkout.write("AGENTS.md", &text);
    says(gtp(["init"]).checkout(&checkout), 2, &["AGENTS.md was not written", "16 MiB"]);
    assert!(fs::read_to_string(checkout.path().join("AGENTS.md")).unwrap() == text);
}

#[test]
fn check_says_when_it_lists_only_the_first_errors() {
    let json = format!(r#"{{"type": "contract", "scope": [{}0]}}"#, "0,\n".repeat(200));
    let body = format!(
        "{MARKER}\ns\n\n<details><summary>記録(JSON)</summary>\n\n```json\n{json}\n```\n\n</details>"
    );
    let check = gtp(["check", "-"]).stdin(body);
    assert_eq!(check.clone().run().json()["errors"].as_array().unwrap().len(), 100);
    says(check, 1, &["the first 100 errors"]);
}

#[test]
fn an_issue_holds_8_mib_of_carriers() {
    says(gtp(["status", ISSUE]).server(&with_carriers(128)), 0, &["State: halt"]);
    says(gtp(["status", ISSUE]).server(&with_carriers(129)), 2, &["8 MiB of Carriers", "will not help"]);
}

#[test]
fn a_snapshot_that_could_not_be_read_back_is_not_saved() {
    let (folder, server) = (TempDir::new().unwrap(), with_carriers(90));
    says(gtp(["status", ISSUE, "--save", "f"]).server(&server).cwd(folder.path()), 2, &["f was not written"]);
    assert!(!folder.path().join("f").exists());
}

#[test]
fn a_limit_of_the_api_is_named_with_advice_that_can_help() {
    let mut large = world("done claimed, awaiting merge");
    large.pulls[0].changed_files = Some(3001);
    says(gtp(["status", ISSUE]).server(&Server::start(large)), 2, &["past GitHub's limit of 3,000"]);

    let circling =
        Server::start(|request: &Request| Response::new(302, "").with_header("Location", &request.target));
    says(gtp(["status", ISSUE]).server(&circling), 2, &["5 redirects", "Check GTP_API_URL"]);

    let server = Server::start(world("contract"));
    let links = format!("<{0}/?page=2>; rel=\"next\", <{0}/?page=501>; rel=\"last\"", server.url());
    server.fault(
        When::target_contains("/issues?"),
        Fault::Reply(Response::new(200, "[]").with_header("Link", links)),
    );
    says(gtp(["list", "acme/app"]).server(&server), 2, &["500 pages", "will not help"]);
}
