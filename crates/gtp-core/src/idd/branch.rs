//! The names of work branches.

use unicode_normalization::UnicodeNormalization;

use super::forge::Issue;

const MAX_SLUG: usize = 40;

/// `feature/issue-N-SLUG`
pub fn work_branch(issue: &Issue) -> String {
    format!("{}{}", prefix(issue.iid), slug(&issue.title, "issue"))
}

/// `feature/issue-N-HOSTNAME-SLUG`, for when the plain name is taken.
pub(super) fn host_branch(issue: &Issue, host: &str) -> String {
    format!("{}{}-{}", prefix(issue.iid), slug(host, "host"), slug(&issue.title, "issue"))
}

/// `feature/issue-N-SLUG-after-M`, for another try in place of the MR M.
pub(super) fn retry_branch(issue: &Issue, closed: u64) -> String {
    format!("{}-after-{closed}", work_branch(issue))
}

/// The number of the issue that a work branch is for.
pub(super) fn issue_of_branch(branch: &str) -> Option<u64> {
    branch.split('-').nth(1)?.parse().ok().filter(|iid| is_work_branch_of(branch, *iid))
}

pub(super) fn is_work_branch_of(branch: &str, iid: u64) -> bool {
    branch.starts_with(&prefix(iid))
}

/// Whether a branch starts with a prefix, where `feature/issue-4` is no prefix of `feature/issue-42`.
pub fn has_branch_prefix(branch: &str, prefix: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    branch
        .strip_prefix(prefix)
        .is_some_and(|rest| !(prefix.ends_with(is_digit) && rest.starts_with(is_digit)))
}

/// `a` and `a/b`, for `a/b/c`. git keeps a branch as a file, so none can be named as another's folder.
pub fn folders_of_branch(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(at, _)| &name[..at])
}

fn prefix(iid: u64) -> String {
    format!("feature/issue-{iid}-")
}

fn slug(text: &str, if_empty: &str) -> String {
    let text = String::from_iter(text.nfkc()).to_lowercase();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-");
    slug.truncate(MAX_SLUG);
    if slug.is_empty() { if_empty } else { slug.trim_end_matches('-') }.to_owned()
}
