//! Keeping other people's text as text: on a terminal, in a CI log, in JSON and in a command.

use std::borrow::Cow;
use std::fmt::Write as _;

use serde::Serialize;

/// Whether a character could end a line, drive a terminal or reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that are not safe to show, as in `\n` or `\u{1b}`.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// Breaks up what the runner of GitHub Actions would obey: `##[` anywhere, and `::` first on a line.
///
/// The mark's last character is spelled as in JSON, so a JSON string keeps its value. This must come after
/// wrapping and joining, either of which can make a mark.
pub(crate) fn inert_in_logs(text: Cow<'_, str>) -> Cow<'_, str> {
    // The runner compares by the rules of a language, which may pass over invisible characters.
    let may_be_unseen = |c: char| !c.is_ascii() && !c.is_alphanumeric();
    let (mut safe, mut from) = (String::new(), 0);
    for (at, last) in text.match_indices(['[', ':']) {
        let mut before = text[..at].chars().rev().filter(|c| !may_be_unseen(*c));
        let is_mark = if last == "[" {
            before.take(2).eq(['#', '#'])
        } else {
            before.next() == Some(':') && before.take_while(|c| !"\r\n".contains(*c)).all(char::is_whitespace)
        };
        if is_mark {
            let _ = write!(safe, "{}\\u{:04x}", &text[from..at], last.as_bytes()[0]);
            from = at + 1;
        }
    }
    if from == 0 { text } else { (safe + &text[from..]).into() }
}

/// One word of a command to paste into a shell.
pub fn quoted(word: &impl ToString) -> String {
    let word = word.to_string();
    shlex::try_quote(&word).map(String::from).unwrap_or(word)
}

/// A JSON document that is safe to show, with its last line break.
pub fn json_text(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("results have only string keys") + "\n";
    // JSON escapes only C0 controls. The others can stand only inside strings, where `\u` means the same.
    let (mut safe, mut from) = (String::with_capacity(json.len()), 0);
    for (at, c) in json.char_indices().filter(|(_, c)| *c >= '\u{7f}' && is_unsafe(*c)) {
        let _ = write!(safe, "{}\\u{:04x}", &json[from..at], u32::from(c));
        from = at + c.len_utf8();
    }
    inert_in_logs((safe + &json[from..]).into()).into_owned()
}
