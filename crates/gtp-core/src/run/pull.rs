//! The title and the text of a PR or an MR, which the tool shares with people.
//!
//! The tool's parts stand between hidden lines, which are a stored format. The last holds a digest, and a part that
//! no longer matches it is a person's.

use std::ops::Range;

use super::measures::{Measures, Usage};
use super::message::paragraphs;
use super::ruling::Delivery;
use super::saved::Saved;
use super::text::{JOINER, digest, quoted, subject, with_fences_closed};
use crate::Language;

const HIDDEN: &str = "<!-- gtp-pr:";
const BLOCK: &str = "block";
const DESCRIPTION: &str = "description";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PullText {
    pub title: String,
    pub body: String,
}

/// What a job has for its PR.
#[derive(Debug, Clone, Copy, Default)]
pub struct Revision<'a> {
    pub title: Option<&'a str>,
    /// The description, if this is the first.
    pub text: &'a str,
    /// Takes the place of the one that is there.
    pub description: Option<&'a str>,
    /// Where the branch is.
    pub head: &'a str,
    /// Of `head`.
    pub measures: Option<(&'a Measures, &'a Usage)>,
}

impl<'a> Revision<'a> {
    /// For work whose job has pushed `commit`, if any.
    pub fn new(delivery: &'a Delivery, commit: Option<&'a str>, saved: &'a Saved) -> Self {
        let Delivery::Work { text, title, description, .. } = delivery else { return Self::default() };
        let measures = saved.measures.as_ref().map(|it| (it, &saved.usage));
        let head = commit.or(measures.map(|_| &*saved.head)).unwrap_or_default();
        let (title, description) = (title.as_deref(), description.as_deref());
        Self { title, text, description, head, measures }
    }

    pub fn measured(&self) -> Option<super::Measured> {
        self.measures.map(|(measures, _)| measures.into())
    }

    /// What `now` becomes. It `is_first` until work has been handed in with it.
    pub fn of(
        &self,
        now: &PullText,
        (issue, issue_title): (u64, &str),
        is_first: bool,
        language: Language,
    ) -> PullText {
        let (mut body, mut title) = (now.body.clone(), now.title.clone());
        let mut own_title = take_title(&mut body);
        let is_own = match &own_title {
            Some(own) => *own == seal(&title),
            // It was opened under the issue's title, or is not open yet.
            None => title.is_empty() || seal(&subject(&title)) == seal(&subject(issue_title)),
        };
        if is_own && let Some(new) = self.title.or(title.is_empty().then_some(issue_title)) {
            title = subject(new);
            own_title = Some(seal(&title));
        }

        let old = find(&body, BLOCK).map(|place| String::from_iter(body.drain(place)));
        let head = self.head;
        let block = match (self.measures, old) {
            (Some((measures, usage)), _) => part(BLOCK, &measures.markdown(head, usage, language)),
            (None, Some(old)) if !old.contains(head) => part(
                BLOCK,
                &language
                    .pick(format!("Nothing was measured at {head}."), format!("{head} は測定していません。")),
            ),
            (None, old) => old.unwrap_or_default(),
        };

        let first = (is_first && !body.contains(&opening(DESCRIPTION))).then_some(self.text);
        let description = quoted(self.description.or(first).unwrap_or_default());
        let body = described(&body, is_first.then_some(issue), &description);
        let own_title = own_title.map(|seal| format!("{HIDDEN}title {seal} -->")).unwrap_or_default();
        PullText { title, body: paragraphs([block, own_title, body]) }
    }
}

/// `body` with this in place of the worker's last description, unless it is blank, and with a line that `closes` an issue.
pub(crate) fn described(body: &str, closes: Option<u64>, description: &str) -> String {
    let mut body = body.trim().to_owned();
    let closes = closes.map(|issue| format!("Closes #{issue}"));
    if let Some(closes) = closes.filter(|it| !body.lines().any(|line| line.trim() == it)) {
        body = paragraphs([closes, body]);
    }
    if description.trim().is_empty() {
        return body;
    }
    let new = part(DESCRIPTION, &with_fences_closed(description.trim_end()));
    match find(&body, DESCRIPTION) {
        Some(place) => [&body[..place.start], &new, &body[place.end..]].concat(),
        None => paragraphs([with_fences_closed(&body), new]),
    }
}

/// What a body says of the change: the worker's description, even if a person has edited it, or else all of its prose.
#[cfg(feature = "idd")]
pub(crate) fn description(body: &str) -> String {
    let mut body = body.replace('\r', "");
    body.replace_range(find(&body, BLOCK).unwrap_or_default(), "");
    take_title(&mut body);
    let own = body.split_once(&opening(DESCRIPTION)).and_then(|(_, rest)| rest.split(HIDDEN).next());
    let lines = own.unwrap_or(&body).lines().filter(|line| !line.starts_with("Closes #"));
    let text = Vec::from_iter(lines).join("\n");
    let text = text.trim();
    if text.lines().all(|line| line.starts_with('>')) { super::text::unquoted(text) } else { text.to_owned() }
}

/// A forge's editor changes line ends and the space around a text.
fn seal(text: &str) -> String {
    digest([String::from_iter(text.split_whitespace())])
}

fn opening(name: &str) -> String {
    format!("{HIDDEN}{name} -->")
}

fn closing(text: &str) -> String {
    format!("{HIDDEN}end {} -->", seal(text))
}

fn part(name: &str, text: &str) -> String {
    let text = text.replace(HIDDEN, &HIDDEN.replace('!', &format!("!{JOINER}")));
    format!("{}\n\n{text}\n\n{}", opening(name), closing(&text))
}

/// The part of this name that is as the tool wrote it.
fn find(body: &str, name: &str) -> Option<Range<usize>> {
    body.match_indices(&opening(name)).find_map(|(start, opening)| {
        let rest = &body[start + opening.len()..];
        let (text, rest) = rest.split_at(rest.find(HIDDEN)?);
        Some(start..body.len() - rest.strip_prefix(&closing(text))?.len())
    })
}

/// Removes the line with the digest of the tool's last title, and gives that.
fn take_title(body: &mut String) -> Option<String> {
    let (before, rest) = body.split_once(&format!("{HIDDEN}title "))?;
    let (seal, after) =
        rest.split_once(" -->").filter(|(it, _)| it.chars().all(|c| c.is_ascii_hexdigit()))?;
    let seal = seal.to_owned();
    *body = [before, after.trim_start_matches(['\r', '\n'])].concat();
    Some(seal)
}

/// What a PR says of the labels and the reviewers that the forge has not taken.
pub fn not_added(names: &[String], language: Language) -> String {
    if names.is_empty() {
        return String::new();
    }
    let names = super::measures::listed(names);
    language.pick(
        format!("These labels or reviewers could not be added: {names}"),
        format!("次のラベルまたはレビュアーは追加できませんでした: {names}"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn revised(now: &PullText, revision: Revision) -> PullText {
        revision.of(now, (1, "Greet"), now.title.is_empty(), Language::En)
    }

    #[test]
    fn only_the_tools_own_words_are_replaced() {
        let measured = (&Measures::default(), &Usage::default());
        let first = Revision {
            title: Some("feat: a"),
            text: "One",
            head: "c1",
            measures: Some(measured),
            description: None,
        };
        let opened = revised(&PullText::default(), first);
        assert_eq!(revised(&opened, Revision { text: "A reply", ..first }), opened);
        let second = Revision { title: Some("feat: b"), description: Some("Two"), head: "c2", ..first };

        let added = PullText {
            body: format!("Above\n{}\nBelow", opened.body).replace('\n', "\r\n"),
            ..opened.clone()
        };
        let PullText { title, body } = revised(&added, second);
        let has = |body: &str, all: [&str; 5]| all.map(|it| body.contains(it));
        assert_eq!(
            has(&body, ["Above", "Below", "> Two", "> One", "at c1"]),
            [true, true, true, false, false]
        );
        assert!(title == "feat: b" && body.starts_with(&opening(BLOCK)), "{body}");

        let edited = PullText { title: "Mine".into(), body: opened.body.replace("One", "One, truly") };
        let PullText { title, body } = revised(&revised(&edited, second), second);
        assert!(
            title == "Mine" && body.contains("One, truly") && body.matches("> Two").count() == 1,
            "{body}"
        );

        let body = revised(&opened, Revision { head: "c3", ..Revision::default() }).body;
        assert!(body.contains("Nothing was measured at c3") && !body.contains("at c1"), "{body}");

        let released = PullText { title: "Greet".into(), body: "Closes #1\n\n```text\nOld\n```".into() };
        let PullText { title, body } = revised(&released, first);
        assert!(title == "feat: a" && body.ends_with(&released.body) && body.contains("at c1"), "{body}");
    }
}
