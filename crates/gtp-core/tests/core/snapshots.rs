//! Facts that are stored and judged again.

use gtp_core::task::{Snapshot, SnapshotError};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::histories::any_task;
use crate::seeded;
use crate::story::{Task, standing, time};

fn stored(task: &Task) -> String {
    Snapshot::new(task.facts(), time(0)).to_json()
}

#[test]
fn another_schema_is_named() {
    let newer = stored(&Task::after(&[])).replace("snapshot.v1", "snapshot.v2");
    assert_eq!(Snapshot::from_json(&newer), Err(SnapshotError::OtherSchema(Some("gtp-snapshot.v2".into()))));
}

#[test]
fn ordinary_prose_is_not_stored() {
    assert!(!stored(&Task::after(&[]).post("a private remark".into())).contains("private"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_replay_gives_the_same_verdict(task in any_task()) {
        prop_assert_eq!(Snapshot::from_json(&stored(&task)).unwrap().facts.verdict(), task.facts().verdict());
    }

    #[test]
    fn a_snapshot_that_lacks_a_read_gives_the_truth_or_no_state(task in any_task(), lost: Index) {
        let mut json: serde_json::Value = serde_json::from_str(&stored(&task)).unwrap();
        let reads = json["reads"].as_array_mut().unwrap();
        reads.remove(lost.index(reads.len()));
        let verdict = Snapshot::from_json(&json.to_string()).unwrap().facts.verdict();
        prop_assert!([task.standing(), "no state"].contains(&standing(&verdict)));
    }
}
