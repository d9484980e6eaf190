#![no_main]

use std::collections::HashSet;

use gtp_core::idd::{Markdown, Marker, Sections};

const PROJECT: &str = "https://git.test/acme/app";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sections = Sections::read(text, PROJECT);
    assert_eq!(HashSet::<&u64>::from_iter(&sections.dependencies).len(), sections.dependencies.len());
    assert!(!sections.dependencies.contains(&0));
    assert!(sections.acceptance.iter().all(|criterion| !criterion.is_empty() && !criterion.contains('\n')));

    let Ok(safe) = Markdown::new(text) else { return };
    assert!(safe.as_str().split_whitespace().eq(text.replace('\r', "").split_whitespace()));
    check_safe(&safe);

    let node = "mine".parse().unwrap();
    let Ok(created) = Markdown::created_by(text, &node) else { return };
    let again = Markdown::created_by(created.as_str(), &node).unwrap();
    let edited = Markdown::replacing(text, created.as_str()).unwrap();
    for description in [&created, &again, &edited] {
        assert_eq!(creators(description.as_str()), [Marker::Creator("mine".into())], "{description:?}");
        check_safe(description);
    }

    // The text as the old description, which a person may have edited.
    let Ok(replaced) = Markdown::replacing("New text", text) else { return };
    assert_eq!(creators(replaced.as_str()), creators(text), "{replaced:?}");
    check_safe(&replaced);
});

fn creators(text: &str) -> Vec<Marker> {
    Vec::from_iter(Marker::all_in(text).into_iter().filter(|marker| matches!(marker, Marker::Creator(_))))
}

fn check_safe(markdown: &Markdown) {
    let text = markdown.as_str();
    assert_eq!(Markdown::new(text).as_ref(), Ok(markdown));
    // GitLab deletes every `\r`, and then looks for `/name` or `/name ARGUMENTS` at the start of a line.
    for line in text.replace('\r', "").lines() {
        let name = line.strip_prefix('/').and_then(|rest| rest.trim_end().split(' ').next()).unwrap_or("");
        assert!(name.is_empty() || name.contains(|c: char| !c.is_ascii_alphabetic() && c != '_'), "{text:?}");
    }
}
