#![no_main]

use gtp_core::run::{Brief, Changes, Delivery, End, Failure, Job, Question, Returned, Ruling};
use gtp_core::task::{Carrier, Content, Contract, Record, read_carrier, write_carrier};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|result: &str| {
    let json: Value = serde_json::from_str(result.trim_start_matches('\u{feff}')).unwrap_or_default();
    for job in [Job::Contract, Job::Work, Job::Review] {
        let ruling = rule(job, result, "src/a");
        if json.is_object() {
            check_outcome(job, &json, &ruling);
        }
        if let Ruling::Deliver(Delivery::Contract(contract)) = ruling {
            check_contract(*contract);
        }
    }
    for path in ["docs/a", ".github/workflows/ci.yml"] {
        let ruling = rule(Job::Work, result, path);
        assert!(!matches!(ruling, Ruling::Deliver(_) | Ruling::Ask { pushes: true, .. }), "{ruling:?}");
    }
});

/// The ruling on an agent that may change `src/`, and has changed `path`.
fn rule(job: Job, result: &str, path: &str) -> Ruling {
    let mut brief = Brief::new(job, ["https://github.com/acme/app/issues/7", "T", ""], "work", "main");
    (brief.scope, brief.checks) = (Some(vec!["src/".into()]), vec!["tests".into()]);
    brief.needs_evidence = true;
    let mut changes = Changes::default();
    (changes.edited, changes.whole) = (vec![path.into()], vec![path.into()]);
    Ruling::of(&brief, &Returned { result: Some(Ok(result.into())), ..End::Exited(Some(0)).into() }, &changes)
}

fn check_outcome(job: Job, json: &Value, ruling: &Ruling) {
    let said = json["text"].as_str().unwrap_or_default();
    let (outcome, text) = match (job, ruling) {
        (_, Ruling::Fail(Failure::BadResult(flaw))) => return assert!(!flaw.is_empty()),
        (_, Ruling::Fail(Failure::GaveUp(text))) => ("gave_up", &**text),
        (_, Ruling::Ask { question: Question::OfAgent(text, _), .. }) => ("question", &**text),
        (_, Ruling::Ask { question: Question::NoChange(text), .. }) => ("no_change", &**text),
        (Job::Contract, Ruling::Deliver(Delivery::Contract(_))) => ("finished", said),
        (Job::Work, Ruling::Deliver(Delivery::Work { text, .. })) => ("finished", &**text),
        (Job::Review, Ruling::Deliver(Delivery::Verdict { approves: true, text })) => ("approve", &**text),
        (Job::Review, Ruling::Deliver(Delivery::Verdict { text, .. })) => ("rework", &**text),
        _ => panic!("a {job} job gave {ruling:?}"),
    };
    assert_eq!((json["outcome"].as_str(), said), (Some(outcome), text));
    assert!(!matches!(outcome, "question" | "rework") || !text.trim().is_empty());
}

fn check_contract(contract: Contract) {
    for entry in contract.scope().iter().map(ToString::to_string) {
        assert!(entry != "." && !entry.to_lowercase().starts_with(".github/"), "{entry}");
    }
    let id = "00000000-0000-4000-8000-000000000001".parse().unwrap();
    let record = Record::new(id, Content::Contract(contract));
    let comment = write_carrier(&"Contract".parse().unwrap(), &record);
    assert!(comment.len() < 65_536, "GitHub would refuse it");
    assert_eq!(read_carrier(&comment), Carrier::Valid(Box::new(record)));
}
