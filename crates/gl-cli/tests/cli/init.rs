//! `gl init`

use std::fs;

use forge_sim::{Fault, When};
use serde_json::json;

use crate::lab::{Lab, Outcome, column};
use crate::support::{Checkout, Node, check_all, gl};

#[test]
fn it_creates_what_is_missing_and_a_second_run_changes_nothing() {
    let (lab, checkout) = (Lab::new(), Checkout::new());
    lab.with(|world| world.open_issue("alice", "Log in", "", &["status:open"]));
    let init = |more: &[&str]| lab.gl(["init", "--skills", "--json"]).args(more).checkout(&checkout).value();

    let foreseen = init(&["--dry-run"]);
    assert_eq!((lab.writes(), checkout.git(&["status", "--porcelain"])), (0, String::new()));
    let first = init(&[]);
    assert_eq!(
        (&first["files"], &first["labels_created"]),
        (&foreseen["files"], &foreseen["labels_created"])
    );
    assert_eq!((lab.writes(), lab.with(|world| world.labels.len())), (11, 12));
    assert!(checkout.path().join(".claude/skills/gitlab-idd/SKILL.md").is_file());

    checkout.write("connections.yaml.example", "mine\n");
    let second = init(&[]);
    assert_eq!(column(&second["files"], "outcome"), json!(["kept", "unchanged", "unchanged"]));
    assert_eq!((lab.writes(), &second["labels_created"]), (11, &json!([])));
}

#[test]
fn the_example_is_written_without_a_connection_and_is_a_valid_one() {
    let checkout = Checkout::new();
    let run = gl(["init"]).unset("GL_PROJECT_URL").checkout(&checkout).run();
    assert!(run.status == Some(1) && run.stderr.contains("gl configure"), "{run}");
    assert!(!fs::exists(checkout.path().join(".claude")).unwrap());
    let info = gl(["project-info", "--get", "project"]).unset("GL_PROJECT_URL");
    let example = checkout.path().join("connections.yaml.example");
    assert_eq!(info.env("SKILL_CONNECTIONS_FILE", example).text(), "GROUP/PROJECT\n");
}

#[test]
fn a_label_that_gitlab_refuses_is_a_failure() {
    let lab = Lab::new();
    assert_eq!(lab.gl(["init"]).user("guest").run().status, Some(1));
    lab.server.fault(When::matching(|request| request.method == "POST"), Fault::status(400));
    let run = lab.gl(["init"]).run();
    assert!(run.status == Some(1) && run.stderr.contains("status:open was refused"), "{run}");
}

#[test]
fn a_run_that_is_cut_at_any_request_can_be_repeated() {
    let labels = |lab: &Lab| ["name", "color"].map(|key| column(&lab.get("labels"), key));
    let whole = Lab::new();
    whole.gl(["init"]).text();
    let cuts = (0..whole.server.log().request_count()).flat_map(|at| [(at, false), (at, true)]);
    check_all(&Vec::from_iter(cuts), |&(at, lands)| {
        let lab = Lab::new();
        lab.server.fault(When::nth(at), if lands { Fault::DropAfter } else { Fault::DropBefore });
        // Nothing gets through from then on, and a 401 is not tried again.
        lab.server.fault(When::from_nth(at + 1), Fault::status(401));
        let cut = lab.gl(["init"]).run();
        lab.server.reset();
        let again = lab.gl(["init"]).run();
        let is_whole = again.status == Some(0) && labels(&lab) == labels(&whole);
        is_whole.then_some(()).ok_or(format!("cut at {at}:\n{cut}\n{again}"))
    });
}
