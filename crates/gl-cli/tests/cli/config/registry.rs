//! Settings and the node id.

use std::collections::BTreeSet;
use std::thread;

use super::*;

const REGISTRY: &str = ".claude/skill-registry.json";

fn registry(settings: &str) -> String {
    format!("{{\n\"skill_configs\": {{\"gitlab-idd\": {{{settings}}}}}\n}}\n")
}

fn node_id(machine: &Machine) -> Gl {
    machine.gl(&["get-node-id", "--get", "node_id"])
}

fn max_review(machine: &Machine) -> Gl {
    machine.gl(&["get-max-review-per-run", "--get", "max_review_per_run"])
}

#[test]
fn settings_come_from_the_first_registry_however_it_was_typed_or_saved() {
    let machine = Machine::new();
    assert_eq!(printed(max_review(&machine)), "1");
    machine.write(".kiro/skill-registry.json", registry(r#""max_review_per_run": 2.0, "node_id": 1234"#));
    assert_eq!([max_review(&machine), node_id(&machine)].map(printed), ["2", "1234"]);
    for bytes in as_saved(&registry(r#""max_review_per_run": " 3", "node_id": "desk""#)) {
        machine.write(REGISTRY, bytes);
        assert_eq!([max_review(&machine), node_id(&machine)].map(printed), ["3", "desk"]);
    }
}

#[test]
fn a_bad_setting_is_named() {
    let machine = Machine::new();
    for name in ["GITLAB_SELF_DEFER_MINUTES", "GITLAB_ASSIGNED_LOCK_MINUTES"] {
        assert_refused(max_review(&machine).env(name, "1h"), &format!("{name} is not valid"));
    }
    for (key, value) in [
        ("max_review_per_run", "1.5"),
        ("self_review_lock_minutes", "-1"),
        ("assigned_lock_minutes", "true"),
        ("self_defer_minutes", "\"NaN\""),
    ] {
        machine.write(REGISTRY, registry(&format!("\"{key}\": {value}")));
        assert_refused(max_review(&machine), &format!("`{key}` in"));
    }
    assert_eq!(printed(max_review(&machine).env("GITLAB_SELF_DEFER_MINUTES", "0.5")), "1");
}

#[test]
fn a_node_id_from_the_environment_is_not_saved() {
    let machine = Machine::new();
    assert_eq!(printed(node_id(&machine).env("GITLAB_NODE_ID", "terminal-2")), "terminal-2");
    assert_refused(node_id(&machine).env("GITLAB_NODE_ID", "a --> b"), "GITLAB_NODE_ID is not valid");
    assert_eq!(fs::read_dir(machine.home.path()).unwrap().count(), 0);
}

#[test]
fn eight_first_launches_get_one_id() {
    let ids = [Machine::new(), Machine::new(), Machine::new()].map(|machine| {
        let launches = [(); 8].map(|()| node_id(&machine)).map(|gl| thread::spawn(|| printed(gl)));
        let ids = BTreeSet::from(launches.map(|launch| launch.join().unwrap()));
        let id = printed(node_id(&machine));
        assert_eq!(ids, [id.clone()].into());
        assert!(id.len() == 12 && id.bytes().all(|digit| digit.is_ascii_hexdigit()), "{id}");
        id
    });
    assert_eq!(BTreeSet::from(ids).len(), 3);
}

#[test]
fn saving_the_id_keeps_every_other_byte() {
    let machine = Machine::new();
    for (old, new) in [
        ("", "{\n  \"skill_configs\": {\n    \"gitlab-idd\": {\n      \"node_id\": \"ID\"\n    }\n  }\n}\n"),
        (
            "{\r\n  \"skill_configs\": {\r\n    \"名前\": [1.10, 1e3]\r\n  }\r\n}",
            "{\r\n  \"skill_configs\": {\r\n    \"gitlab-idd\": {\r\n      \"node_id\": \"ID\"\r\n    },\r\n    \"名前\": [1.10, 1e3]\r\n  }\r\n}",
        ),
        (&registry(r#""node_id": null, "a": 1"#), &registry(r#""node_id": "ID", "a": 1"#)),
        (&registry(r#""node_id": """#), &registry(r#""node_id": "ID""#)),
    ] {
        machine.write(REGISTRY, old);
        let id = printed(node_id(&machine));
        assert_eq!(machine.read(REGISTRY).replace(&id, "ID"), new);
    }
}

#[test]
fn a_registry_that_does_not_parse_is_left_alone() {
    let machine = Machine::new();
    for (text, reason) in [
        ("{\n\"key\": \"s3cret\",\n}", "skill-registry.json does not parse at line 3"),
        (r#"{"skill_configs": ["s3cret"]}"#, "skill-registry.json is not valid"),
    ] {
        machine.write(REGISTRY, text);
        assert_refused(node_id(&machine), reason);
        assert_eq!(machine.read(REGISTRY), text);
    }
}
