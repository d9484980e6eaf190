//! `gl init`

use std::fs;
use std::path::PathBuf;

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

/// When this fails after a text has changed, `RELEASED` lacks that release's version of it.
#[test]
fn every_released_text_is_current_or_is_updated_unless_it_was_edited() {
    let (lab, current) = (Lab::new(), Checkout::new());
    lab.gl(["init", "--skills"]).checkout(&current).text();
    let crlf = |file: PathBuf| fs::read_to_string(file).unwrap().replace('\n', "\r\n");
    for release in fs::read_dir(test_kit::root().join("acceptance/released")).unwrap() {
        let copies = release.unwrap().path().join("gl-init");
        for (copy, path) in [
            ("connections.yaml.example.txt", "connections.yaml.example"),
            ("gitlab-idd.md.txt", ".claude/skills/gitlab-idd/SKILL.md"),
        ] {
            let checkout = Checkout::new();
            let update = |old: &str, more: &[&str]| {
                checkout.write(path, old);
                let json = lab.gl(["init", "--update", "--json"]).args(more).checkout(&checkout).value();
                let file =
                    json["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
                (file["outcome"].clone(), fs::read_to_string(checkout.path().join(path)).unwrap())
            };
            let (old, new) = (crlf(copies.join(copy)), crlf(current.path().join(path)));
            let (outcome, edited) =
                (if old == new { "unchanged" } else { "updated" }, format!("# Mine\r\n{old}"));
            assert_eq!(update(&old, &["--dry-run"]), (json!(outcome), old.clone()));
            assert_eq!(update(&old, &[]), (json!(outcome), new));
            assert_eq!(update(&edited, &[]), (json!("kept"), edited));
            assert!(!checkout.path().join(".agents").exists());
        }
    }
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
