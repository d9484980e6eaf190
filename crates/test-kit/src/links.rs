//! Follows the links of the manual.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};

use crate::check_all;
use crate::manual::pages;

/// Fails if a page links to a file or a heading of this repository that is not there.
pub fn check_links() {
    let mut links = Vec::new();
    for page in pages() {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                links.push((page.clone(), dest_url.to_string()));
            }
        }
    }
    let page = &links[0].0;
    assert!(!leads_somewhere(page, "#no-such-heading") && !leads_somewhere(page, "no-such-page.md"));
    check_all(&links, |(page, link)| {
        if leads_somewhere(page, link) { Ok(()) } else { Err(format!("{}: {link}", page.display())) }
    });
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_heading =
        |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
    if heading.is_empty() { target.exists() } else { fs::read_to_string(target).is_ok_and(has_heading) }
}

/// The anchor that GitHub and GitLab give a heading.
fn anchor(heading: &str) -> String {
    let text = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    text.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
}
