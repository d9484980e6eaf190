//! Typos that leave `connections.yaml` valid YAML but hide a part of it. Other tools' keys are allowed.
//! A message names the line and quotes nothing, since a token may have run into any key or value.

use std::path::Path;

use gtp_term::{Problem, t};
use unicode_normalization::UnicodeNormalization;

use super::connections::DEFAULT_LABEL;
use super::outline::Node;

const SECTION: &str = "gitlab";
const FIELDS: [&str; 4] = ["label", "url", "base_url", "token"];

/// Whether `written` was meant as `name`. If `name` is there too, a key that is only similar is another tool's.
pub(super) fn is_meant_as(written: &str, name: &str, has_name: bool) -> bool {
    let folded = String::from_iter(written.nfkc()).to_lowercase();
    let word = folded.split([':', '=']).next().unwrap_or_default();
    let word = word.trim_start_matches(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
    let word = String::from_iter(word.chars().filter(|c| c.is_alphanumeric() || c.is_ascii_graphic()));
    let slack = if has_name { 0 } else { (name.len() / 4).clamp(1, 2) };
    word.len() <= 4 * name.len() && strsim::osa_distance(&word, name) <= slack
}

pub(super) fn check(file: &Path, root: &Node) -> Result<(), Problem> {
    let entries = root.get(SECTION).map_or(&[][..], Node::items);
    let typos = sections(root).chain(strays(root, entries)).chain(entries.iter().flat_map(fields));
    let Some((line, name)) = typos.chain(unlabelled(entries)).min() else { return Ok(()) };
    let file = file.display();
    let hint = if name == SECTION {
        t!(
            "Write `gitlab:` once, in lower-case ASCII, at the start of a line.",
            "`gitlab:` は半角の小文字で、行頭に 1 回だけ書いてください。"
        )
    } else {
        t!(
            "Write `{name}: ` in lower-case ASCII with a space after the colon, in line with the other keys of its entry under `gitlab:`. Only an entry's first key has `- `.",
            "`{name}: ` は半角の小文字で書き、コロンの後に半角スペースを入れ、`gitlab:` の下の同じ項目のキーと位置をそろえてください。`- ` は各項目の最初のキーにだけ付けます。"
        )
    };
    Err(Problem::new(t!(
        "In {file}, `{name}` is misspelt, misplaced or missing at line {line}.",
        "{file} の {line} 行目で、`{name}` のつづりか位置が違うか、抜けています。"
    ))
    .hint(hint))
}

/// The line, and the key that it should have.
type Typo = (u64, &'static str);

/// `gitlab:` under another spelling, or inside another section.
fn sections(root: &Node) -> impl Iterator<Item = Typo> {
    let own = root.get(SECTION);
    let has_entries = own.is_some_and(|own| !own.items().is_empty());
    let is_entry = |item: &Node| FIELDS.iter().any(|field| item.get(field).is_some());
    let nested = root.all_pairs().into_iter().skip(root.pairs().len());
    let nested = nested.filter(move |(_, value)| !has_entries && value.items().iter().any(is_entry));
    let keys = root.pairs().iter().filter(|(key, _)| key.text() != SECTION).chain(nested);
    keys.filter(move |(key, _)| is_meant_as(key.text(), SECTION, own.is_some()))
        .map(|(key, _)| (key.line(), SECTION))
}

/// A field that has slid out of the last entry, to the top level.
fn strays<'a>(root: &'a Node, entries: &'a [Node]) -> impl Iterator<Item = Typo> {
    let is_filled = |field| entries.last().is_some_and(|entry| entry.get(field).is_some());
    root.pairs().iter().filter(|(_, value)| value.is_scalar()).filter_map(move |(key, _)| {
        let field = FIELDS.into_iter().find(|field| is_meant_as(key.text(), field, true))?;
        (key.text() != field || !is_filled(field)).then_some((key.line(), field))
    })
}

/// A field under another spelling, or one that has run into the value before it.
fn fields(entry: &Node) -> impl Iterator<Item = Typo> {
    entry.pairs().iter().filter(|(_, value)| value.is_scalar()).filter_map(|(key, value)| {
        let is_meant = |field: &&str| {
            if FIELDS.contains(&key.text()) {
                let mut words = value.text().split_whitespace().skip(1);
                words.any(|word| word.contains([':', '：', '=']) && is_meant_as(word, field, false))
            } else {
                is_meant_as(key.text(), field, entry.get(field).is_some())
            }
        };
        Some((key.line(), FIELDS.into_iter().find(is_meant)?))
    })
}

/// An entry that no label can choose. One `- ` too many makes such an entry.
fn unlabelled(entries: &[Node]) -> Option<Typo> {
    let is_default = |entry: &&Node| {
        entry.get("label").is_none_or(|label| label.text().eq_ignore_ascii_case(DEFAULT_LABEL))
    };
    let mut hidden = entries.iter().filter(|entry| !entry.pairs().is_empty()).filter(is_default).skip(1);
    hidden.find(|entry| entry.get("label").is_none()).map(|entry| (entry.line(), "label"))
}

/// For an entry that names no server, the line where it may have meant to. With a token at stake, any other key counts.
pub(super) fn mistyped_server_line(root: &Node, index: usize) -> Option<u64> {
    let (entry, later) = root.get(SECTION)?.items().get(index..)?.split_first()?;
    let has_token = entry.get("token").is_some();
    let rest = later.first().filter(|next| has_token && next.get("label").is_none());
    let mut pairs = entry.all_pairs().into_iter().chain(rest.into_iter().flat_map(Node::pairs));
    let (key, _) = pairs.find(|(key, value)| {
        !matches!(key.text(), "label" | "token") && (has_token || value.text().contains("://"))
    })?;
    Some(key.line())
}
