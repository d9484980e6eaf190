//! Where a line may break. Unicode's own rules would also break inside URLs and commands.

use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};

const CLOSERS: &str = "、。，．・：；？！）」』】〕…";
const OPENERS: &str = "（「『【〔";

/// The rows of `text` after `lead`. Later rows stand under the first, unless that leaves little room.
pub(crate) fn rows(lead: &str, text: &str, width: usize) -> Vec<String> {
    let indent = Some(display_width(lead)).filter(|indent| *indent <= width / 3);
    let hanging = " ".repeat(indent.unwrap_or(lead.len() - lead.trim_start().len() + 2));
    let options = Options::new(width)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation)
        .word_separator(WordSeparator::Custom(words))
        .initial_indent(lead)
        .subsequent_indent(&hanging);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// What stands between two backquotes is one word, so that it can be copied.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let (last_quote, mut is_quoted) = (line.rfind('`').unwrap_or(0), false);
    let pairs = line.chars().zip(line.char_indices().skip(1));
    let ends = pairs.filter_map(move |(before, (at, after))| {
        is_quoted ^= before == '`';
        let is_free = !(is_quoted && at <= last_quote);
        (is_free && may_break(before, after)).then_some(at)
    });
    let starts_and_ends =
        ends.chain([line.len()]).scan(0, |start, end| Some(std::mem::replace(start, end)..end));
    Box::new(starts_and_ends.map(|word| Word::from(&line[word])))
}

/// A Japanese phrase ends in punctuation, or in hiragana that other writing follows.
fn may_break(before: char, after: char) -> bool {
    let is_hiragana = |c: char| matches!(c, 'ぁ'..='ゖ');
    let ends_word = is_hiragana(before) && !is_hiragana(after) && after != 'ー';
    (before == ' ' || CLOSERS.contains(before) || ends_word || OPENERS.contains(after))
        && after != ' '
        && !CLOSERS.contains(after)
        && !OPENERS.contains(before)
}

#[cfg(test)]
mod tests {
    use super::rows;

    #[test]
    fn a_url_and_a_quoted_command_stay_whole() {
        let text = "See https://github.com/acme/my-app and run `gtp status 42` now";
        assert_eq!(
            rows("- ", text, 12),
            ["- See", "  https://github.com/acme/my-app", "  and run", "  `gtp status 42`", "  now"]
        );
        assert_eq!(rows("", "a stray `quote does not count", 12), ["a stray", "`quote does", "not count"]);
    }

    #[test]
    fn japanese_breaks_between_phrases() {
        let text = "そのブランチは不要です。「確認」を押し、読んでください。";
        let phrases = ["その", "ブランチは", "不要です。", "「確認」", "を", "押し、", "読んでください。"];
        assert_eq!(rows("", text, 1), phrases);
        assert_eq!(rows("", text, 26), ["そのブランチは不要です。", "「確認」を押し、", "読んでください。"]);
    }

    #[test]
    fn a_long_lead_does_not_squeeze_the_text() {
        assert_eq!(
            rows("  a long label: ", "one two three four", 24),
            ["  a long label: one two", "    three four"]
        );
    }
}
