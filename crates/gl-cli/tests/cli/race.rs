//! A claim has one winner. `cargo xtask race` runs the same races at full size.

use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::lab::{Lab, Outcome};
use crate::support::{Gl, Node};

const RACERS: usize = 8;
const USERS: [&str; 3] = ["alice", "bob", "carol"];

fn queue(issues: u64) -> Lab {
    let lab = Lab::new();
    for _ in 0..issues {
        let description = "## Acceptance criteria\n\n- [ ] It works.\n";
        lab.with(|world| world.open_issue("rita", "Log in", description, &["status:open", "assignee:any"]));
    }
    // Wide enough for the racers to overlap.
    lab.server.set_latency(Duration::from_millis(30));
    lab
}

fn together<T: Send>(act: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let act = &act;
        let threads = Vec::from_iter((0..RACERS).map(|racer| scope.spawn(move || act(racer))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// The issue that it won. A loser exits 3.
fn claim(gl: Gl) -> Option<Value> {
    let run = gl.args(["work", "claim", "--json"]).run();
    let issue = serde_json::from_str::<Value>(&run.stdout).unwrap_or_default()["issue"].take();
    assert_eq!(run.status, Some(if issue.is_null() { 3 } else { 0 }), "{run}");
    Some(issue).filter(|issue| !issue.is_null())
}

fn node(lab: &Lab, racer: usize, accounts: usize) -> Gl {
    lab.gl([""; 0]).user(USERS[racer % accounts]).node(&format!("node-{racer}"))
}

/// Each issue has this status, one claim, one branch and one MR, and no lock is left.
#[track_caller]
fn assert_taken_once(lab: &Lab, status: &str) {
    let world = lab.with(|world| world.clone());
    for issue in &world.issues {
        assert_eq!(issue.labels, [status]);
        assert_eq!(issue.comments().filter(|note| note.body.contains("worker-node-id:")).count(), 1);
    }
    assert_eq!((world.mrs.len(), world.branches.len() - 1), (world.issues.len(), world.issues.len()));
    assert!(!world.labels.iter().any(|label| label.name.starts_with("gl-lock-")), "{:?}", world.labels);
}

#[test]
fn assigning_and_then_checking_gives_several_winners() {
    let lab = queue(1);
    let assignee = |racer| node(&lab, racer, 1).args(["get-issue", "1"]).value()["assignees"][0].clone();
    let saw_it_free = together(|racer| assignee(racer).is_null());
    let won = together(|racer| {
        node(&lab, racer, 1).args(["update-issue", "1", "--assignee", "alice"]).text();
        saw_it_free[racer] && assignee(racer)["username"] == "alice"
    });
    assert_eq!(won, [true; RACERS]);
}

#[test]
fn nodes_have_one_winner_on_one_account_and_on_several() {
    for accounts in [1, USERS.len()] {
        let lab = queue(1);
        let claims = together(|racer| claim(node(&lab, racer, accounts)));
        let winners = Vec::from_iter((0..RACERS).filter(|&racer| claims[racer].is_some()));
        let [winner] = winners[..] else { panic!("{winners:?} won\n{}", lab.server.log()) };
        assert_taken_once(&lab, "status:in-progress");
        let issue = lab.with(|world| world.issue(1).clone());
        assert_eq!(issue.assignee.as_deref(), Some(USERS[winner % accounts]));
        assert!(issue.comments().any(|note| note.body.contains(&format!("worker-node-id:node-{winner} "))));
    }
}

#[test]
fn terminals_that_share_a_saved_node_id_have_one_winner() {
    let (lab, home) = (queue(1), TempDir::new().unwrap());
    let terminal = || lab.gl([""; 0]).unset("GITLAB_NODE_ID").home(home.path());
    assert_eq!(together(|_| claim(terminal())).iter().flatten().count(), 1, "{}", lab.server.log());
    assert_eq!(claim(terminal()), None, "a latecomer does not resume the winner's work");
    assert_taken_once(&lab, "status:in-progress");
}

#[test]
fn nodes_drain_a_queue_and_take_each_issue_once() {
    let lab = queue(12);
    let shares = together(|racer| {
        let (gl, mut taken) = (node(&lab, racer, USERS.len()), Vec::new());
        while let Some(issue) = claim(gl.clone()) {
            let iid = issue["iid"].as_u64().unwrap();
            assert!(!taken.contains(&iid), "#{iid} came back");
            taken.push(iid);
            lab.with(|world| world.push(issue["branch"].as_str().unwrap()));
            gl.clone().args(["work", "submit", &iid.to_string(), "--body", "Done."]).text();
        }
        taken
    });
    let mut taken = shares.concat();
    taken.sort_unstable();
    assert_eq!(taken, Vec::from_iter(1..=12));
    assert_taken_once(&lab, "status:review-ready");
}
