//! References to issues: `#12`, `group/app#12` and an issue's address.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    Own(u64),
    /// Another project's issue, as it was typed.
    Foreign(String),
}

pub(crate) fn all_in(text: &str, project_url: &str) -> Vec<Reference> {
    placed(&String::from_iter(text.nfkc()), project_url).into_iter().map(|(_, it)| it).collect()
}

/// Those of a text in NFKC, each with the place of the word that holds it.
pub(crate) fn placed(text: &str, project_url: &str) -> Vec<(Range<usize>, Reference)> {
    let (own, mut references) = (place(project_url), Vec::new());
    for word in text.split(|c: char| !c.is_ascii_graphic() || ",;()<>[]|\"'`*".contains(c)) {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let mut add = |is_own: bool, iid, typed: &str| {
            let reference = if is_own { Reference::Own(iid) } else { Reference::Foreign(typed.to_owned()) };
            references.push((start..start + word.len(), reference));
        };
        let word = word.trim_end_matches(['.', ':']);
        if let Some(url) = word.find("http").map(|start| &word[start..]).filter(|it| it.contains("://")) {
            if let Some((project, iid)) = issue_at(url) {
                add(place(project) == own, iid, url);
            }
            continue;
        }
        let mut parts = word.split('#');
        let before = parts.next().and_then(|it| it.rsplit(':').next()).unwrap_or_default();
        let mut project = before.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        for part in parts {
            if let Some(iid) = leading_number(part) {
                // GitLab reads `app#12` as a project of the same group.
                let name = project.to_ascii_lowercase();
                let is_own = matches!(&*name, "" | "issue" | "pr") || own.ends_with(&format!("/{name}"));
                add(is_own, iid, &format!("{project}#{iid}"));
            }
            project = "";
        }
    }
    references
}

pub(crate) fn is_issue_url(url: &str) -> bool {
    url.contains("://") && issue_at(url).is_some()
}

/// The project's address and the number. Old addresses have no `/-`.
pub(crate) fn issue_at(url: &str) -> Option<(&str, u64)> {
    ["/-/issues/", "/-/work_items/", "/issues/", "/pull/"].iter().find_map(|path| {
        let (project, rest) = url.rsplit_once(path)?;
        Some((project, leading_number(rest)?))
    })
}

/// A project's address, without what can differ between two spellings of it.
fn place(url: &str) -> String {
    url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('/').to_ascii_lowercase()
}

fn leading_number(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).next()?.parse().ok().filter(|iid| *iid > 0)
}
