//! The dependencies that a description states anywhere, as in `Depends on #2 and #3`.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::dependencies::{self, has_predicate, is_among, is_entry, is_label};
use super::lines::{self, Kind, Line};
use crate::references::{self, Reference};

const PHRASES: &str = "depends on|depends upon|depends-on|depend on|dependent on|blocked by|blocked-by|blocked on|\
    dependencies:|dependency:|depends:|依存:|依存先:";
/// What follows its references.
const POSTFIX: &str = "に依存";
/// What speaks for the lines below it, as a phrase does that ends its line.
const HEADINGS: &str = "dependencies|依存|依存先|依存イシュー";
const FILLERS: &str = "issue|issues|task|tasks|pr|prs|pull|request|requests|both|also|on|the|イシュー";
const JOINTS: &str = "and|or|plus|と|や|および|及び";
const NEGATIONS: &str = "not|no|never|nothing|none|cannot|doesn|don|isn|won|didn|shouldn|なし|無し";

/// In order, and perhaps more than once.
pub(crate) fn all_in(description: &str, project_url: &str) -> Vec<Reference> {
    let lower = description.to_ascii_lowercase();
    if !["depend", "blocked", "依存"].iter().any(|stem| lower.contains(stem)) {
        return Vec::new();
    }
    let lines = lines::of(description);
    let (mut found, mut rest) = (Vec::new(), &lines[..]);
    while let [line, below @ ..] = rest {
        let text = String::from_iter(line.prose.nfkc());
        let mut goes_on = !is_entry(line) && is_among(HEADINGS, &Vec::from_iter(words(&text)).join(" "));
        for sentence in [". ", "! ", "? "].iter().fold(text, |text, end| text.replace(end, "。")).split('。')
        {
            found.extend(before_postfix(sentence, project_url));
            for (list, is_first) in after_phrases(sentence) {
                found.extend(listed(list, is_first, project_url));
                let last = words(list).last();
                goes_on = list.trim_end().ends_with(',') || last.is_none_or(|it| is_among(JOINTS, &it));
            }
        }
        let list = if goes_on { list_in(below, line) } else { &[] };
        found.extend(dependencies::all_in(list.iter(), project_url));
        rest = &below[list.len()..];
    }
    found
}

/// The first lines below `head` that are items or begin with a reference. A head that is an item itself has only the latter,
/// since the others may be its neighbours.
fn list_in<'a>(below: &'a [Line], head: &Line) -> &'a [Line] {
    let belongs = |line: &&Line| {
        is_entry(line) && !is_entry(head)
            || !matches!(line.kind, Kind::Heading { .. }) && begins_with_reference(&line.prose)
    };
    &below[..below.iter().take_while(belongs).count()]
}

/// What follows each phrase that is said of this issue, and whether that phrase begins its clause.
fn after_phrases(sentence: &str) -> Vec<(&str, bool)> {
    let lower = sentence.to_ascii_lowercase();
    let places = PHRASES.split('|').flat_map(|it| lower.match_indices(it)).map(|(at, it)| at..at + it.len());
    let is_whole = |place: &Range<usize>| {
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        !lower[..place.start].ends_with(is_letter)
            && (lower[..place.end].ends_with(':') || !lower[place.end..].starts_with(is_letter))
    };
    let mut places = Vec::from_iter(places.filter(is_whole));
    places.sort_by_key(|place| place.start);
    // Where the reference is that a phrase follows as its verb, as in `#3 depends on`.
    let subject_of = |place: &Range<usize>, start: usize| {
        let (before, rest) = (&sentence[start..place.start], &sentence[place.start..]);
        let is_verb = rest.starts_with(char::is_lowercase)
            && !rest[..place.len()].ends_with(':')
            && !rest[place.len()..].starts_with(':');
        let (last, _) = references::placed(before, "").pop()?;
        (is_verb && before[last.end..].trim().is_empty()).then_some(start + last.start)
    };
    let lists = places.iter().enumerate().filter_map(|(at, place)| {
        let start = at.checked_sub(1).map_or(0, |last| places[last].start);
        let end = places
            .get(at + 1)
            .map_or(sentence.len(), |next| subject_of(next, place.start).unwrap_or(next.start));
        let subject = sentence[start..place.start].rsplit([',', ';', '、']).next()?;
        let before = Vec::from_iter(words(subject));
        let is_of_another = begins_with_reference(subject)
            || subject_of(place, start).is_some()
            || before.last().is_some_and(|word| word == "which");
        let is_denied = before.iter().rev().take(3).any(|word| is_among(NEGATIONS, word));
        let is_cited = subject.ends_with(['"', '\'', '“', '‘', '「']);
        (!is_of_another && !is_denied && !is_cited)
            .then_some((sentence.get(place.end..end)?, before.is_empty()))
    });
    lists.collect()
}

/// The references that a text lists, up to the first that it only mentions. Where the phrase `is_first` in its clause,
/// words may stand before the first, as in `Depends on the schema (#2)`.
fn listed(text: &str, is_first: bool, project_url: &str) -> Vec<Reference> {
    let (mut found, mut end, mut depth) = (Vec::new(), 0, 0_usize);
    let all = references::placed(text, project_url);
    for (at, (place, reference)) in all.iter().enumerate() {
        let gap = text.get(end..place.start).unwrap_or_default();
        end = place.end;
        let counts = if found.is_empty() {
            let is_apart = gap.contains([',', ';', '、']) || words(gap).any(|it| is_among(NEGATIONS, &it));
            is_filler(gap) || is_first && !is_apart && !is_label(gap)
        } else {
            let outside = gap.replace(
                |c| {
                    let was_inside = depth > 0;
                    depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
                    was_inside || depth > 0
                },
                " ",
            );
            if depth > 0 {
                continue;
            }
            let clause = Vec::from_iter(words(outside.rsplit([',', ';', '、']).next().unwrap_or_default()));
            clause.iter().rev().take_while(|it| !is_among(JOINTS, it)).all(|it| is_among(FILLERS, it))
        };
        let next = all.get(at + 1).map_or(text.len(), |(next, _)| next.start.max(end));
        if !counts || has_predicate(&text[end..next]) {
            break;
        }
        found.push(reference.clone());
    }
    found
}

/// Those of `#2 と #3 に依存します`.
fn before_postfix(sentence: &str, project_url: &str) -> Vec<Reference> {
    let Some((list, after)) = sentence.split_once(POSTFIX) else { return Vec::new() };
    let verb = String::from_iter(after.chars().take(7));
    let (mut found, mut start) = (Vec::new(), list.len());
    if ["ない", "ません", "せず"].iter().any(|no| verb.contains(no)) {
        return found;
    }
    for (place, reference) in references::placed(list, project_url).into_iter().rev() {
        let gap = list.get(place.end..start).unwrap_or_default();
        if matches!(gap.trim(), "は" | "が" | "は、") {
            // That issue is the one that depends.
            return Vec::new();
        } else if !words(gap).all(|it| is_among(JOINTS, &it)) {
            break;
        }
        found.push(reference);
        start = place.start;
    }
    found.reverse();
    found
}

fn begins_with_reference(text: &str) -> bool {
    let text = String::from_iter(text.nfkc());
    references::placed(&text, "").first().is_some_and(|(place, _)| is_filler(&text[..place.start]))
}

fn is_filler(text: &str) -> bool {
    words(text).all(|word| is_among(FILLERS, &word))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}
