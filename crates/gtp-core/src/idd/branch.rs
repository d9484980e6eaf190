//! The names of work branches.

use unicode_normalization::UnicodeNormalization;

use super::forge::Issue;

const MAX_SLUG: usize = 40;

/// `feature/issue-N-SLUG`
pub fn work_branch(issue: &Issue) -> String {
    format!("feature/issue-{}-{}", issue.iid, slug(&issue.title).unwrap_or_else(|| "issue".to_owned()))
}

/// Whether a branch starts with a prefix, where `feature/issue-4` is no prefix of `feature/issue-42`.
pub fn has_branch_prefix(branch: &str, prefix: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    branch
        .strip_prefix(prefix)
        .is_some_and(|rest| !(prefix.ends_with(is_digit) && rest.starts_with(is_digit)))
}

fn slug(text: &str) -> Option<String> {
    let text = String::from_iter(text.nfkc()).to_lowercase();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-");
    slug.truncate(MAX_SLUG);
    Some(slug.trim_end_matches('-').to_owned()).filter(|slug| !slug.is_empty())
}
