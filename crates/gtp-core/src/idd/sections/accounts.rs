//! Account names as people type them. A name here gives rights, so the words of a sentence are none.

use unicode_normalization::UnicodeNormalization;

use super::is_none;

/// Words that show a sentence, or stand where a name would.
const NO_NAMES: &str = "a all an any anybody anyone ask be by for from in is me no nobody not of one please \
    someone tba tbd team the to todo will yet";

pub(super) fn all_in(line: &str) -> Vec<String> {
    let line = String::from_iter(line.nfkc()).replace("さん", " ");
    let line = [" and ", " or ", " & ", " / "].iter().fold(line, |line, joint| line.replace(joint, ","));
    if line.split(['.', ',', '(', '。', '、']).next().is_some_and(|it| !it.trim().is_empty() && is_none(it))
    {
        return Vec::new();
    }
    // What stands in brackets is a remark, unless it is a mention.
    let parts = line.split_inclusive(['(', ')']).filter(|part| !part.ends_with(')') || part.starts_with('@'));
    let line = String::from_iter(parts.map(|part| part.replace(['(', ')'], " ")));
    line.split([',', ';', '、', '・', 'と']).flat_map(names_in_part).map(str::to_owned).collect()
}

fn names_in_part(part: &str) -> Vec<&str> {
    let words = part.split(|c: char| !c.is_ascii_alphanumeric() && !"@_-./".contains(c));
    let words = Vec::from_iter(words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()));
    if part.contains('@') {
        let mentions = words.into_iter().filter_map(|word| word.strip_prefix('@'));
        return mentions.filter(|name| is_account(name) && *name != "all").collect();
    }
    let is_name = |word: &&str| {
        let is_plain = words.len() == 1 || !word.contains(char::is_uppercase);
        is_account(word) && is_plain && !NO_NAMES.split(' ').any(|it| word.eq_ignore_ascii_case(it))
    };
    let has_other_script = part.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
    if has_other_script || is_none(part) || !words.iter().all(is_name) { Vec::new() } else { words }
}

/// Whether GitLab could have an account of this name.
pub(in crate::idd) fn is_account(name: &str) -> bool {
    (1..=255).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        && !name.starts_with('-')
        && !name.ends_with('.')
}
