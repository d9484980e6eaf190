//! Other people's text on its way into a prompt, a comment or a commit.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use uuid::Uuid;

/// It shows as nothing, and keeps what stands around it from being read as one word.
pub(super) const JOINER: char = '\u{2060}';
/// A line that begins so is a command to GitLab or to a bot that merges.
const COMMAND_STARTS: [&str; 2] = ["/", "bors"];
/// What begins HTML, an image, an alert, a footnote, a hidden definition, or an entity, which can spell a mention.
const MARKUP: [&str; 6] = ["<", "![", "[!", "[^", "]:", "&"];
/// What GitLab's 255 characters leave after `Draft: `.
const SUBJECT_CHARS: usize = 248;
/// How much of an agent's text is posted.
const POSTED_BYTES: usize = 16 << 10;

/// At most `bytes` of a text: its start and its end, where a log says what went wrong.
pub(crate) fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let boundary = |at: usize| (0..=at).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0);
    let (head, tail) = (boundary(bytes / 2), boundary(text.len() - bytes / 2));
    format!("{} [… {} bytes left out …] {}", &text[..head], tail - head, &text[tail..])
}

/// A short name for these texts.
pub fn digest(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let id = texts.into_iter().fold(Uuid::nil(), |id, text| Uuid::new_v5(&id, text.as_ref().as_bytes()));
    format!("{:016x}", id.as_u64_pair().1)
}

/// A code block that nothing in the text can end.
pub(super) fn fence(info: &str, text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{info}\n{}\n{fence}", text.trim_end().trim_start_matches('\n'))
}

/// Paths or a command's output as they are posted, or nothing if they are blank.
pub(super) fn verbatim(text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { fence("text", &inert(&cut(text, POSTED_BYTES))) }
}

/// An agent's prose as it is posted, or nothing if it is blank: Markdown in a quote, so that it cannot pass for the tool's.
pub(crate) fn quoted(text: &str) -> String {
    let text = with_fences_closed(inert(&cut(text, POSTED_BYTES)).trim_end().trim_start_matches('\n'));
    let lines = text.lines().map(|line| if line.is_empty() { ">".into() } else { format!("> {line}") });
    without_markup(&Vec::from_iter(lines).join("\n"))
}

/// Code stays as it is, unless escaping the rest has made it something else.
pub(crate) fn without_markup(text: &str) -> String {
    let parse = |text| Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter();
    let escaped = |code: &[std::ops::Range<usize>]| {
        let is_markup = |at: usize| {
            MARKUP.iter().any(|it| text[at..].starts_with(it))
                && !text[at + 1..].starts_with(' ')
                && !code.iter().any(|code| code.contains(&at))
        };
        String::from_iter(
            text.char_indices().flat_map(|(at, c)| [Some(c), is_markup(at).then_some(JOINER)]).flatten(),
        )
    };
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code_of = |text| Vec::from_iter(parse(text).filter(|(it, _)| is_code(it)).map(|(_, place)| place));
    let code = code_of(text);
    let safe = escaped(&code);
    let is_same = code_of(&safe).into_iter().map(|it| &safe[it]).eq(code.into_iter().map(|it| &text[it]));
    if is_same { safe.clone() } else { escaped(&[]) }
}

pub(super) fn with_fences_closed(text: &str) -> String {
    let followed = format!("{text}\n\n.");
    let open = Parser::new(&followed).into_offset_iter().find(|(event, place)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))) && place.end == followed.len()
    });
    let Some((_, place)) = open else { return text.to_owned() };
    let opening = followed[place].trim_start();
    format!("{text}\n{}", String::from_iter(opening.chars().take_while(|c| opening.starts_with(*c))))
}

/// The text in a comment that [`quoted`] has made a part of, or that an earlier release has fenced.
pub(super) fn unquoted(comment: &str) -> String {
    let mut lines =
        comment.lines().skip_while(|line| !line.starts_with('>') && !line.starts_with("```")).peekable();
    let lines = match lines.next_if(|line| line.starts_with("```")) {
        Some(fence) => Vec::from_iter(lines.take_while(|line| Some(*line) != fence.strip_suffix("text"))),
        None => lines.map_while(|line| line.strip_prefix("> ").or(line.strip_prefix('>'))).collect(),
    };
    lines.join("\n").replace(JOINER, "")
}

/// A commit's subject or a PR's title.
pub(crate) fn subject(text: &str) -> String {
    let line = inert(&Vec::from_iter(text.replace(JOINER, "").split_whitespace()).join(" "));
    String::from_iter(line.chars().take(SUBJECT_CHARS)).trim_end().to_owned()
}

/// Whether a text begins with one of the phrases that keep CI from running on a commit.
fn skips_ci(text: &str) -> bool {
    let start = String::from_iter(text.chars().take(24)).to_ascii_lowercase().replace(['_', '-'], " ");
    let bracketed = start.strip_prefix('[').and_then(|it| it.split_once(']'));
    bracketed.is_some_and(|(words, _)| words.contains("skip") || words == "no ci")
        || ["skip checks:", "*no ci*"].iter().any(|it| start.starts_with(it))
}

/// A quote is not enough: bots read the raw text, and a squash merge makes a commit message of it.
pub(crate) fn inert(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    let text = without_closing_patterns(&text).replace("<!--", &format!("<!{JOINER}--"));
    let (mut safe, mut last, mut is_line_blank) = (String::new(), ' ', true);
    for (at, c) in text.char_indices() {
        safe.push(c);
        let begins =
            |word: &&str| text.get(at..at + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        if c == '@' && !last.is_ascii_alphanumeric()
            || "[sS*".contains(c) && skips_ci(&text[at..])
            || is_line_blank && COMMAND_STARTS.iter().any(begins)
        {
            safe.push(JOINER);
        }
        (last, is_line_blank) = (c, c == '\n' || is_line_blank && c.is_whitespace());
    }
    safe
}

/// A text in which "fixes #7" closes nothing. A forge wants a plain space after the verb, so a
/// no-break one reads the same and does not match.
pub(crate) fn without_closing_patterns(text: &str) -> String {
    const VERBS: [&str; 4] = ["clos", "fix", "resolv", "implement"];
    const ENDINGS: [&str; 6] = ["", "e", "s", "es", "ed", "ing"];
    let is_verb = |word: &str| {
        let word = word.trim_end_matches([':', '*', '_']).rsplit(|c: char| !c.is_ascii_alphanumeric()).next();
        let word = word.unwrap_or_default().to_ascii_lowercase();
        VERBS.iter().filter_map(|verb| word.strip_prefix(verb)).any(|ending| ENDINGS.contains(&ending))
    };
    let is_reference = |rest: &str| {
        let is_filler = |word: &&str| ["", "issue", "issues"].iter().any(|it| word.eq_ignore_ascii_case(it));
        let word = rest.split(' ').find(|word| !is_filler(word)).and_then(|word| word.lines().next());
        let is_numbered = |sign| {
            word.unwrap_or_default()
                .split(sign)
                .skip(1)
                .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        // `-` is for `GH-7`, `GL-7` and a tracker's `KEY-7`.
        ["#", "-", "/issues/", "/pull/", "/work_items/"].into_iter().any(is_numbered)
    };
    let (mut safe, mut rest) = (String::new(), text);
    while let Some((word, after)) = rest.split_once(' ') {
        safe.extend([word, if is_verb(word) && is_reference(after) { "\u{a0}" } else { " " }]);
        rest = after;
    }
    safe + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_stays_markdown_in_its_quote_and_does_nothing() {
        let plain = "## Why\n\n- `Vec<u8>` & **more**\n\n```rust\nlet a = &b[..];\n```";
        assert_eq!(unquoted(&quoted(plain)), plain);
        assert!(!quoted(plain).contains(JOINER) && quoted(" \n").is_empty());
        assert_eq!(quoted("~~~~ sh\nls"), "> ~~~~ sh\n> ls\n> ~~~~");
        assert_eq!(unquoted("Done.\n\n```text\n> Old\n```"), "> Old");
        for acts in [
            "<img",
            "![a]",
            "&#64;",
            "@bob",
            "[!NOTE]",
            "[skip ci]",
            "[CI_SKIP]",
            "[no ci]",
            "skip-checks: true",
            "<!--",
            "Fixes #7",
            "/close",
        ] {
            for text in [format!("a\r\n{acts}"), format!("<a b='`'>\n{acts} `"), format!("<p>\n`\n\n{acts}`")]
            {
                let posted = quoted(&text);
                assert!(!posted.contains(acts) && posted.lines().all(|it| it.starts_with('>')), "{posted}");
            }
        }
        assert_eq!(subject("fix:\n a [skip\nci]"), "fix: a [\u{2060}skip ci]");
    }

    #[test]
    fn only_a_closing_pattern_changes() {
        for text in ["let prefix #1", "./fix #comment", "fix the issue", "fixes\n#7"] {
            assert_eq!(without_closing_patterns(text), text);
        }
        for text in [
            "Fixes_#7",
            "Closes_gh-7",
            "Fixes_PROJ-7",
            "fix_https://x/a/b/pull/7",
            "(closing:_issue acme/app#7)",
            "a\nimplemented_https://x/a/-/issues/7",
        ] {
            assert_eq!(without_closing_patterns(&text.replace('_', " ")), text.replace('_', "\u{a0}"));
        }
    }
}
