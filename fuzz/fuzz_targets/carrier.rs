#![no_main]

use gtp_core::task::{Carrier, Flaw, MARKER, Record, read_carrier, write_carrier};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|body: &str| {
    let carrier = read_carrier(body);
    assert_eq!(body.lines().any(|line| line == MARKER), !matches!(carrier, Carrier::Ordinary(_)));
    match carrier {
        Carrier::Ordinary(miss) => assert!(miss.is_none_or(|miss| body.get(miss.span).is_some())),
        Carrier::Invalid(flaws) => check_flaws(body, &flaws),
        Carrier::Valid(record) => check_record(body, record),
    }
});

fn check_flaws(body: &str, flaws: &[Flaw]) {
    assert!(!flaws.is_empty());
    assert!(flaws.iter().all(|flaw| body.get(flaw.span.clone()).is_some()));
    for (flaw, text) in flaws.iter().filter_map(|flaw| Some((flaw, flaw.suggestion.as_ref()?))).take(4) {
        let mut mended = body.to_owned();
        mended.replace_range(flaw.span.clone(), text);
        if let Carrier::Invalid(left) = read_carrier(&mended) {
            let is_same = |it: &Flaw| it.rule == flaw.rule && it.span.start == flaw.span.start;
            assert!(!left.iter().any(is_same), "the suggestion does not mend {flaw:?}");
        }
    }
}

fn check_record(body: &str, record: Box<Record>) {
    let fenced = body.lines().skip_while(|line| *line != "```json").skip(1).take_while(|line| *line != "```");
    let json: Value = serde_json::from_str(&String::from_iter(fenced)).unwrap();
    assert_eq!(serde_json::to_value(&record).unwrap(), json);

    let summary = body.lines().skip_while(|line| *line != MARKER).nth(1).unwrap();
    let written = write_carrier(&summary.parse().unwrap(), &record);
    let expected = Carrier::Valid(record);
    assert_eq!(read_carrier(&written), expected);
    assert_eq!(read_carrier(&written.replace('\n', "\r\n")), expected);
}
