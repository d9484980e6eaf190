//! Which parts of a Markdown text are the writer's own words, and which are code or a quotation.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The events of `text` that stand outside code blocks and quotes, with their places.
pub(super) fn own_words(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let (mut depth, mut is_in_long_quote) = (0_usize, false);
    Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter().filter(move |(event, place)| {
        match event {
            // GitLab quotes everything between two lines of `>>>`.
            Event::Start(Tag::BlockQuote(_)) if depth == 0 => {
                is_in_long_quote ^=
                    text[place.clone()].lines().next().is_some_and(|line| line.trim() == ">>>");
                depth += 1;
            }
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_)) => depth += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock) => depth = depth.saturating_sub(1),
            Event::Html(html) | Event::InlineHtml(html) if html.contains('<') => {
                let html = html.to_ascii_lowercase();
                let count = |open: &str| {
                    let tags = html.split(open).skip(1).filter_map(|rest| rest.split(['>', ' ']).next());
                    tags.filter(|tag| matches!(*tag, "pre" | "code" | "blockquote")).count()
                };
                let was_outside = depth == 0 && count("<") == 0;
                depth = (depth + count("<")).saturating_sub(count("</"));
                return was_outside && !is_in_long_quote;
            }
            _ => return depth == 0 && !is_in_long_quote,
        }
        false
    })
}
