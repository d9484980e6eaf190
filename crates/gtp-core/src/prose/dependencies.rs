//! Which references under the heading of the dependencies are dependencies, and which are only mentioned.

use unicode_normalization::UnicodeNormalization;

use super::lines::{Kind, Line};
use crate::references::{self, Reference};

/// What stands before issues that this one does not wait for.
const LABELS: &str = "blocks|blocking|unblocks|this blocks|this unblocks|enables|required by|needed by|\
    depended on by|dependents|followed by|follow up|follow ups|related|related to|relates to|see also|\
    ブロック|ブロックする|ブロック先|ブロック対象|後続|後続イシュー|後続タスク|被依存|関連|関連イシュー|参考";
/// What follows them.
const PREDICATES: &str = "builds on this|build on this|depends on this|depend on this|is blocked by this|\
    are blocked by this|をブロック|がこれに依存|はこれに依存|がこのイシューに依存|はこのイシューに依存";
/// What takes back a "none".
const EXCEPTIONS: &str = "except|except for|other than|apart from|but needs|but depends on";

pub(crate) fn all_in<'a>(lines: impl Iterator<Item = &'a Line>, project_url: &str) -> Vec<Reference> {
    let (mut found, mut is_under_label) = (Vec::new(), false);
    for line in lines {
        let text = String::from_iter(line.plain.nfkc());
        let names_issues = !references::all_in(&text, project_url).is_empty();
        // A label on a line of its own speaks for the list below it.
        if !names_issues {
            is_under_label =
                is_label(&text) || is_under_label && is_entry(line) && !text.trim().ends_with(':');
            continue;
        }
        is_under_label &= is_entry(line) || lead(&text).is_empty();
        let (mut is_labelled, mut is_after_none) = (is_under_label, false);
        let text = [". ", " - "].iter().fold(text, |text, end| text.replace(end, ";"));
        for (place, clause) in text.split_inclusive([';', ',', '(', '|', '。', '、', '—', '–']).enumerate()
        {
            let (named, lead) = (references::all_in(clause, project_url), lead(clause));
            if named.is_empty() {
                is_after_none |= place == 0 && !lead.is_empty() && is_none(clause);
            } else if !matches!(&*lead, "" | "and") {
                is_labelled = is_among(LABELS, &lead) || is_under_label && !clause.contains(": ");
                is_after_none &= !is_among(EXCEPTIONS, &lead);
            }
            if !is_labelled && !is_after_none && !has_predicate(clause) {
                found.extend(named);
            }
            is_labelled &= is_under_label || !clause.ends_with([';', '。']);
        }
    }
    found
}

/// Whether it begins with a word for another relation.
pub(super) fn is_label(text: &str) -> bool {
    is_among(LABELS, &lead(text))
}

pub(super) fn is_entry(line: &Line) -> bool {
    matches!(line.kind, Kind::Item | Kind::RestOfItem) && !line.is_flush_text
}

pub(super) fn is_among(phrases: &str, words: &str) -> bool {
    phrases.split('|').any(|phrase| phrase == words)
}

/// The words before the first reference, in lower case.
fn lead(clause: &str) -> String {
    let before = clause.split('#').next().and_then(|it| it.split("http").next()).unwrap_or_default();
    let words = before.split([' ', ':']).filter(|word| !word.contains('/'));
    let words = words.flat_map(|word| word.split(|c: char| !c.is_alphanumeric())).filter(|it| !it.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase().trim_end_matches('は').to_owned()
}

pub(super) fn has_predicate(clause: &str) -> bool {
    let after = clause.rsplit('#').next().unwrap_or_default();
    let after = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').to_lowercase();
    PREDICATES.split('|').any(|predicate| after.starts_with(predicate))
}

pub(crate) fn is_none(value: &str) -> bool {
    let value = value.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    matches!(&*value, "" | "none" | "n/a" | "なし" | "無し" | "特になし")
}
