#![no_main]

use gtp_core::task::{Snapshot, State};

libfuzzer_sys::fuzz_target!(|json: &str| {
    let Ok(snapshot) = Snapshot::from_json(json) else { return };
    let verdict = snapshot.facts.verdict();
    let stored = snapshot.to_json();
    let replay = Snapshot::from_json(&stored).unwrap();
    assert_eq!(replay.facts.verdict(), verdict);
    assert_eq!(replay.to_json(), stored);

    let Ok(verdict) = verdict else { return };
    assert_eq!(verdict.halt_reason().is_some(), verdict.state == State::Halt);
    assert!(verdict.primary_url().starts_with("https://github.com/"));
    match verdict.state {
        State::Ready => assert!(verdict.contract.is_some() && verdict.start.is_none()),
        State::InProgress => assert!(verdict.contract.is_some() && verdict.start.is_some()),
        State::Stopped => assert!(verdict.stop.is_some()),
        State::Done => {
            let (done, pull) = (verdict.done.unwrap(), verdict.pull.unwrap());
            assert!(pull.merged_at.is_some() && verdict.diagnostics.is_empty());
            assert_eq!(pull.head.sha, done.content.head_sha);
        }
        State::Unmanaged | State::Halt => {}
    }
});
