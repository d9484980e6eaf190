#![no_main]

use gtp_core::task::{
    AnyCarrier, AnyRecord, Carrier, Comment, Flaw, MARKER, Text, Version, read_carrier, write_carrier,
};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|body: &str| {
    let carrier = AnyCarrier::read(body);
    assert_eq!(body.lines().any(|line| line == MARKER), !matches!(carrier, AnyCarrier::Ordinary(_)));
    match &carrier {
        AnyCarrier::Ordinary(miss) => {
            assert!(miss.as_ref().is_none_or(|it| body.get(it.span.clone()).is_some()))
        }
        AnyCarrier::Invalid(flaws) => check_flaws(body, flaws),
        AnyCarrier::Valid(record) => check_record(body, record),
    }
    check_old_reader(body, &carrier);
    check_comment(body, &carrier);
});

fn check_flaws(body: &str, flaws: &[Flaw]) {
    assert!(!flaws.is_empty());
    assert!(flaws.iter().all(|flaw| body.get(flaw.span.clone()).is_some()));
    for (flaw, text) in flaws.iter().filter_map(|flaw| Some((flaw, flaw.suggestion.as_ref()?))).take(4) {
        let mut mended = body.to_owned();
        mended.replace_range(flaw.span.clone(), text);
        if let AnyCarrier::Invalid(left) = AnyCarrier::read(&mended) {
            let is_same = |it: &Flaw| it.rule == flaw.rule && it.span.start == flaw.span.start;
            assert!(!left.iter().any(is_same), "the suggestion does not mend {flaw:?}");
        }
    }
}

fn check_record(body: &str, record: &AnyRecord) {
    let fenced = body.lines().skip_while(|line| *line != "```json").skip(1).take_while(|line| *line != "```");
    let json: Value = serde_json::from_str(&String::from_iter(fenced)).unwrap();
    assert_eq!(serde_json::to_value(record).unwrap(), json);

    let written = AnyCarrier::write(&summary(body), record);
    let expected = AnyCarrier::Valid(Box::new(record.clone()));
    assert_eq!(AnyCarrier::read(&written), expected);
    assert_eq!(AnyCarrier::read(&written.replace('\n', "\r\n")), expected);
}

/// A reader of 1.0 takes exactly the 1.0 Records, and writes them alike.
fn check_old_reader(body: &str, carrier: &AnyCarrier) {
    match (read_carrier(body), carrier) {
        (Carrier::Ordinary(old), AnyCarrier::Ordinary(new)) => assert_eq!(old, *new),
        (Carrier::Valid(old), AnyCarrier::Valid(new)) => {
            assert_eq!(new.version(), Version::V1_0);
            assert_eq!(write_carrier(&summary(body), &old), AnyCarrier::write(&summary(body), new));
            assert_eq!(AnyRecord::from(*old), **new);
        }
        (Carrier::Invalid(flaws), AnyCarrier::Valid(new)) => {
            assert_eq!(new.version(), Version::V1_2);
            assert!(!flaws.is_empty());
        }
        (Carrier::Invalid(flaws), AnyCarrier::Invalid(_)) => {
            assert!(!flaws.is_empty() && flaws.iter().all(|flaw| body.get(flaw.span.clone()).is_some()));
        }
        (old, new) => panic!("the readers disagree: {old:?} and {new:?}"),
    }
}

/// A comment keeps a Carrier whole, and a snapshot gives the same comment back.
fn check_comment(body: &str, carrier: &AnyCarrier) {
    let comment = Comment::new(1, "2026-08-01T09:00:00Z".parse().unwrap(), body);
    assert!(matches!(carrier, AnyCarrier::Ordinary(_)) || comment.kept_bytes() == body.len());
    let saved = serde_json::to_string(&comment).unwrap();
    assert_eq!(serde_json::from_str::<Comment>(&saved).unwrap(), comment);
}

fn summary(body: &str) -> Text {
    body.lines().skip_while(|line| *line != MARKER).nth(1).unwrap().parse().unwrap()
}
