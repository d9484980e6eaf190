//! A write whose request or reply is lost takes effect exactly once.

use std::sync::atomic::{AtomicBool, Ordering};

use forge_sim::{Fault, Response, When};
use serde_json::{Value, json};

use crate::lab::{BRANCH, Lab, Outcome};
use crate::support::check_all;

fn faults() -> [Fault; 7] {
    [
        Fault::DropBefore,
        Fault::DropAfter,
        Fault::status(502),
        Fault::ReplyAfter(Response::new(502, "<html>Bad Gateway</html>")),
        Fault::CutBody,
        Fault::ShortBody,
        Fault::Reply(Response::new(429, "Retry later\n")),
    ]
}

fn writes() -> When {
    When::matching(|request| request.method != "GET")
}

/// The ids in a list, newest first, without GitLab's own notes.
fn ids(lab: &Lab, list: &str) -> Vec<Value> {
    let items = lab.get(list);
    let items = items.as_array().unwrap().iter().filter(|item| item["system"] != true);
    items.map(|item| item["id"].clone()).collect()
}

const CREATIONS: [(&[&str], &str); 4] = [
    (&["create-issue", "--title", " New ", "--body", "Text\r\n/close\n", "--labels", "a"], "issues"),
    (&["add-comment", "1", "--body", "Text\r\n/close \n"], "issues/1/notes"),
    (&["add-mr-comment", "1", "--body", "Text\r\n/close \n"], "merge_requests/1/notes"),
    (&["create-mr", "--title", "New", "--source-branch", "spare", "--draft"], "merge_requests"),
];

#[test]
fn a_creation_happens_once_even_beside_an_identical_one() {
    let mut cases = Vec::new();
    for creation in CREATIONS {
        cases.extend(
            faults().into_iter().flat_map(|fault| [false, true].map(|twin| (creation, fault.clone(), twin))),
        );
    }
    check_all(&cases, |((command, list), fault, twin)| {
        let lab = Lab::with_work();
        if *twin {
            lab.gl(*command).value();
            if *list == "merge_requests" {
                lab.with(|world| world.close_mr("alice", 2));
            }
        }
        let before = ids(&lab, list).len();
        lab.server.fault(writes().once(), fault.clone());
        let run = lab.gl(*command).run();
        let after = ids(&lab, list);
        if run.status == Some(0) && after.len() == before + 1 && run.json()["id"] == after[0] {
            return Ok(());
        }
        Err(format!(
            "{command:?} {fault:?} twin={twin}: {before} then {after:?}\n{run}\n{}",
            lab.server.log()
        ))
    });
}

#[test]
fn a_creation_that_cannot_be_looked_for_is_not_sent_again() {
    check_all(&CREATIONS, |(command, list)| {
        let lab = Lab::with_work();
        let before = ids(&lab, list).len();
        let written = AtomicBool::new(false);
        let reads_after_it = When::matching(move |request| {
            let read = request.method == "GET";
            written.fetch_or(!read, Ordering::Relaxed) && read
        });
        lab.server.fault(reads_after_it, Fault::status(503));
        lab.server.fault(writes().once(), Fault::DropAfter);
        let run = lab.gl(*command).run();
        let once = run.status == Some(1) && lab.writes() == 1 && ids(&lab, list).len() == before + 1;
        if once { Ok(()) } else { Err(format!("{command:?}\n{run}\n{}", lab.server.log())) }
    });
}

#[test]
fn a_change_succeeds() {
    let changes: [(&[&str], &str, &str, Value); 5] = [
        (&["update-issue", "1", "--add-labels", "a"], "issues/1", "/labels", json!(["a"])),
        (&["update-issue", "1", "--state-event", "close"], "issues/1", "/state", json!("closed")),
        (&["update-mr", "1", "--no-draft"], "merge_requests/1", "/title", json!("Log in")),
        (&["resolve-mr-discussion", "1"], "merge_requests/1/discussions", "/0/notes/0/resolved", json!(true)),
        (&["delete-branch", BRANCH], "merge_requests/1", "/state", json!("closed")),
    ];
    let cases = Vec::from_iter(changes.iter().flat_map(|change| faults().map(|fault| (change, fault))));
    check_all(&cases, |((command, path, pointer, expected), fault)| {
        let lab = Lab::with_work();
        let thread = (command[0] == "resolve-mr-discussion").then(|| lab.thread(1));
        lab.server.fault(writes().once(), fault.clone());
        let run = lab.gl(*command).args(thread).run();
        let done = run.status == Some(0) && lab.get(path).pointer(pointer) == Some(expected);
        if done { Ok(()) } else { Err(format!("{command:?} {fault:?}\n{run}\n{}", lab.server.log())) }
    });
}

#[test]
fn a_read_is_tried_again() {
    check_all(&faults(), |fault| {
        let lab = Lab::with_work();
        lab.server.fault(When::target_contains("/issues").once(), fault.clone());
        let run = lab.gl(["list-issues", "--get", "0.title"]).run();
        if run.stdout == "Log in\n" { Ok(()) } else { Err(format!("{fault:?}\n{run}")) }
    });
}
