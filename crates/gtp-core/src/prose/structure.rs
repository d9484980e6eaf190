//! Which parts of a Markdown text are the writer's own words, and which are code or a quotation.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The parser takes some 300 bytes for each level that is open.
const MAX_LEVELS_A_LINE: usize = 100;

/// `text` at the same length, with the first mark of a list or quote past a line's limit made plain text.
pub(crate) fn shallow(text: &str) -> Cow<'_, str> {
    let (mut shallow, mut start) = (Cow::from(text), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let lead = line.bytes().take_while(|byte| b" \t>-+*.)".contains(byte) || byte.is_ascii_digit());
        let opens_level = |(at, byte): &(usize, u8)| {
            *byte == b'>' || b"-+*.)".contains(byte) && line[at + 1..].starts_with([' ', '\t'])
        };
        let is_rule = |mark| line.trim().chars().all(|c| c == mark || c == ' ');
        if let Some((at, _)) = lead.enumerate().filter(opens_level).nth(MAX_LEVELS_A_LINE)
            && !is_rule('-')
            && !is_rule('*')
        {
            shallow.to_mut().replace_range(start + at..=start + at, ",");
        }
        start += line.len();
    }
    shallow
}

/// The events of a [`shallow`] text that stand outside code blocks and quotes, with their places.
pub(crate) fn own_words(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let (mut blocks, mut block_tags, mut inline_tags, mut is_in_long_quote) = (0_usize, 0, 0, false);
    Parser::new_ext(text, Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH)
        .into_offset_iter()
        .filter(move |(event, place)| {
            match event {
                Event::Start(tag @ (Tag::BlockQuote(_) | Tag::CodeBlock(_))) => {
                    // GitLab quotes everything between two lines of `>>>`.
                    let is_fence =
                        || text[place.clone()].lines().next().is_some_and(|line| line.trim() == ">>>");
                    is_in_long_quote ^= blocks == 0 && matches!(tag, Tag::BlockQuote(_)) && is_fence();
                    blocks += 1;
                }
                Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock) => blocks -= 1,
                _ if blocks > 0 || is_in_long_quote => {}
                Event::Html(html) => return !is_enclosed(html, &mut block_tags),
                Event::InlineHtml(html) => return !is_enclosed(html, &mut inline_tags) && block_tags == 0,
                // Prose that mentions a `<code>` tag does not turn the rest of the text into code.
                Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_))
                | Event::Start(Tag::HtmlBlock) => {
                    inline_tags = 0;
                    return block_tags == 0;
                }
                _ => return block_tags + inline_tags == 0,
            }
            false
        })
}

/// Whether a piece of HTML is in, or holds, a tag for code or a quote. `open` counts the unclosed ones.
fn is_enclosed(html: &str, open: &mut usize) -> bool {
    let html = html.to_ascii_lowercase();
    let count = |start: &str| {
        let tags = html.split(start).skip(1).filter_map(|rest| rest.split(['>', ' ']).next());
        tags.filter(|tag| matches!(*tag, "pre" | "code" | "blockquote")).count()
    };
    let depth = *open + count("<");
    *open = depth.saturating_sub(count("</"));
    depth > 0
}
