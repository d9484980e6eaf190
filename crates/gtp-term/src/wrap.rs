//! Where a line may break. Unicode's own rules would also break inside URLs and commands.

use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};

const NEVER_FIRST: &str = "、。，．・：；？！）」』】〕…ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ";
const NEVER_LAST: &str = "（「『【〔";
/// Japanese is not broken this near its end, so that no row holds a lone syllable.
const TAIL: usize = 4;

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
    let tail = line.char_indices().rev().take(TAIL).last().map_or(0, |(at, _)| at);
    let (last_quote, mut is_quoted) = (line.rfind('`').unwrap_or(0), false);
    let pairs = line.chars().zip(line.char_indices().skip(1));
    let ends = pairs.filter_map(move |(before, (at, after))| {
        is_quoted ^= before == '`';
        let is_free = !(is_quoted && at <= last_quote) && (before == ' ' || at <= tail);
        (is_free && may_break(before, after)).then_some(at)
    });
    let starts_and_ends =
        ends.chain([line.len()]).scan(0, |start, end| Some(std::mem::replace(start, end)..end));
    Box::new(starts_and_ends.map(|word| Word::from(&line[word])))
}

fn may_break(before: char, after: char) -> bool {
    let is_katakana = |c: char| matches!(c, 'ァ'..='ヺ' | 'ー');
    let ends_japanese = before >= '\u{3000}' && !(is_katakana(before) && is_katakana(after));
    (before == ' ' || ends_japanese)
        && after != ' '
        && !NEVER_FIRST.contains(after)
        && !NEVER_LAST.contains(before)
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
    fn japanese_keeps_its_punctuation_small_kana_and_katakana_words() {
        assert_eq!(rows("", "あいうえ、おかきくけこ", 8), ["あいう", "え、おか", "きくけこ"]);
        assert_eq!(rows("", "あいうしょかきくけこ", 8), ["あいう", "しょか", "きくけこ"]);
        assert_eq!(rows("", "そのブランチを「あいうえお」", 8), ["その", "ブランチ", "を「あい", "うえお」"]);
    }

    #[test]
    fn the_last_row_of_japanese_is_no_lone_syllable() {
        assert_eq!(rows("", "読んでください。", 12), ["読んでく", "ださい。"]);
    }

    #[test]
    fn a_long_lead_does_not_squeeze_the_text() {
        assert_eq!(
            rows("  a long label: ", "one two three four", 24),
            ["  a long label: one two", "    three four"]
        );
    }
}
