//! A description as the lines of the writer's own words, without the marks of headings and lists.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::structure::{own_words, shallow};
use crate::references;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Heading {
        level: usize,
        is_underlined: bool,
    },
    /// What follows the name on a heading's line.
    #[default]
    Value,
    Item,
    RestOfItem,
    Prose,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Line {
    pub(crate) kind: Kind,
    pub(crate) has_checkbox: bool,
    /// Whether it starts at the margin. Right below a list, Markdown still counts it to the last item.
    pub(crate) is_flush_text: bool,
    /// The Markdown, without comments.
    pub(crate) typed: String,
    /// The words, with a link to an issue as its address, and without what is struck out.
    pub(crate) plain: String,
    /// The same without code, but for a span that is only a reference.
    pub(crate) prose: String,
    /// The first code span, or the one word that is fenced right below a heading.
    pub(crate) code: Option<String>,
}

/// The level of a bold line, which is below every heading.
pub(crate) const BOLD: usize = 7;

impl Line {
    /// `##見出し` is no heading in Markdown, but is meant as one. An item to tick is not.
    pub(crate) fn heading_level(&self) -> Option<usize> {
        match self.kind {
            Kind::Heading { level, .. } => Some(level),
            _ if self.has_checkbox => None,
            _ if self.is_bold() => Some(BOLD),
            _ => {
                Some(self.typed.chars().take_while(|c| "#＃".contains(*c)).count()).filter(|level| *level > 0)
            }
        }
    }

    /// Whether it is no item, and bold but for an emoji before it or a colon after it.
    pub(crate) fn is_bold(&self) -> bool {
        let typed =
            self.typed.trim_start_matches(|c: char| c == ' ' || !c.is_ascii() && !c.is_alphanumeric());
        let typed = typed.trim_end_matches([':', '：']);
        let is_within = |mark| {
            typed.strip_prefix(mark).and_then(|it| it.strip_suffix(mark)).is_some_and(|it| !it.contains(mark))
        };
        self.is_flush_text && ["**", "__"].into_iter().any(is_within)
    }

    /// The rest of a line that starts with `name`, in any case and after any emoji or number.
    pub(crate) fn after(&self, name: &str) -> Option<Self> {
        let split = |text: &str| {
            let start = text.to_ascii_lowercase().find(&name.to_ascii_lowercase())?;
            Some((text[..start].contains(char::is_alphabetic), text[start + name.len()..].to_owned()))
        };
        let ((has_words_before, plain), (_, typed)) = (split(&self.plain)?, split(&self.typed)?);
        let typed = typed.trim_start_matches(['*', '_']).trim_start().trim_start_matches([':', '：']);
        let typed = typed.strip_prefix("** ").unwrap_or(typed).trim().to_owned();
        let typed = if typed.chars().all(|c| "*_".contains(c)) { String::new() } else { typed };
        (!has_words_before).then(|| Self { typed, plain, code: self.code.clone(), ..Self::default() })
    }
}

pub(crate) fn of(description: &str) -> Vec<Line> {
    let text = description.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = shallow(&text);
    let mut reader = Reader { text: &text, ..Reader::default() };
    own_words(&text).for_each(|(event, place)| reader.take_in(event, place));
    reader.end_line();
    reader.lines
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    lines: Vec<Line>,
    line: Line,
    /// How far the line has been copied, once it has begun.
    copied: Option<usize>,
    open_items: usize,
    /// The words before this place are not for `plain`.
    hidden_until: usize,
    is_in_del_tag: bool,
}

impl Reader<'_> {
    fn take_in(&mut self, event: Event<'_>, place: Range<usize>) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                self.end_line();
                let is_underlined = self.text[place].trim_end().contains('\n');
                self.line.kind = Kind::Heading { level: level as usize, is_underlined };
            }
            Event::End(TagEnd::Heading(_)) => {
                self.line.code = self.line.code.take().or_else(|| fenced_word(&self.text[place.end..]));
                self.end_line();
            }
            Event::Start(Tag::Item) => {
                self.open_items += 1;
                self.end_line();
                self.line.kind = Kind::Item;
            }
            Event::End(TagEnd::Item) => {
                self.open_items = self.open_items.saturating_sub(1);
                self.end_line();
            }
            Event::Start(Tag::Paragraph) if self.line.kind == Kind::Item && self.copied.is_none() => {}
            Event::SoftBreak | Event::HardBreak | Event::Start(Tag::Paragraph) => self.end_line(),
            Event::TaskListMarker(_) => self.line.has_checkbox = true,
            Event::InlineHtml(html) if html.starts_with("<!--") => self.copied = Some(place.end),
            Event::InlineHtml(html) => {
                let tag = html.to_ascii_lowercase();
                if matches!(tag.trim_matches(['<', '/', '>']), "del" | "s" | "strike") {
                    self.is_in_del_tag = !tag.starts_with("</");
                }
                self.line.plain.push(' ');
                self.line.prose.push(' ');
                self.copy(place);
            }
            Event::Text(words) => self.add(&words, place),
            Event::Code(code) => {
                let before = self.line.prose.len();
                self.add(&format!(" {code} "), place);
                if code.contains(' ') || references::all_in(&code, "").is_empty() {
                    self.line.prose.replace_range(before.., " code ");
                }
                self.line.code.get_or_insert_with(|| code.into_string());
            }
            Event::Start(Tag::Link { dest_url, .. }) if references::is_issue_url(&dest_url) => {
                self.add(&format!(" {dest_url} "), place.start..place.start);
                self.hidden_until = self.hidden_until.max(place.end);
            }
            Event::Start(Tag::Strikethrough) => {
                self.add(" ", place.start..place.start);
                self.hidden_until = self.hidden_until.max(place.end);
            }
            // The underscores of `@_name_` are part of the name.
            Event::Start(Tag::Emphasis | Tag::Strong) if self.line.plain.ends_with('@') => {
                self.add(&self.text[place.clone()], place.start..place.start);
                self.hidden_until = self.hidden_until.max(place.end);
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                self.copy(place.start..place.start);
            }
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image,
            ) => {
                self.copy(place.end..place.end);
            }
            _ => {}
        }
    }

    fn add(&mut self, words: &str, place: Range<usize>) {
        let is_hidden = self.is_in_del_tag || place.start < self.hidden_until;
        if !is_hidden {
            self.line.plain.push_str(words);
            self.line.prose.push_str(words);
        }
        self.copy(place);
    }

    fn copy(&mut self, place: Range<usize>) {
        // The backslash of an escape belongs to no event.
        let from = self.copied.unwrap_or(place.start - usize::from(self.text[..place.start].ends_with('\\')));
        if self.copied.is_none() {
            self.line.is_flush_text = from == 0 || self.text[..from].ends_with('\n');
        }
        self.line.typed.push_str(self.text.get(from..place.end).unwrap_or_default());
        self.copied = Some(place.end.max(from));
    }

    fn end_line(&mut self) {
        let mut line = take(&mut self.line);
        self.is_in_del_tag = false;
        line.typed = line.typed.trim().replace('\n', " ");
        if self.copied.take().is_some() {
            self.lines.push(line);
        }
        self.line.kind = if self.open_items > 0 { Kind::RestOfItem } else { Kind::Prose };
    }
}

fn fenced_word(below: &str) -> Option<String> {
    let block = String::from_iter(below.split_inclusive('\n').skip_while(|it| it.trim().is_empty()).take(3));
    match &Vec::from_iter(Parser::new(&block))[..] {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), Event::Text(word), _] => {
            Some(word.trim().to_owned())
                .filter(|word| !word.is_empty() && !word.contains(char::is_whitespace))
        }
        _ => None,
    }
}
