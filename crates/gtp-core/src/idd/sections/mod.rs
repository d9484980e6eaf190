//! The sections of an issue's description that the rules read.

mod accounts;
mod write;

use std::collections::HashSet;

pub(super) use accounts::is_account;

use super::marker::Marker;
pub use crate::Language;
pub(super) use crate::prose::dependencies::is_none;
use crate::prose::lines::{self, BOLD, Kind, Line};
use crate::prose::{dependencies, stated};
use crate::references::{self, Reference};

/// What a description says about the work.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sections {
    pub acceptance: Vec<String>,
    /// The issues of this project that must be complete first, each once.
    pub dependencies: Vec<u64>,
    /// References to issues of other projects, as they were typed.
    pub foreign_dependencies: Vec<String>,
    /// The branch that the work merges into, unless that is the project's default.
    pub target_branch: Option<String>,
    /// The accounts that may do all that the requester may, without `@`.
    pub reviewers: Vec<String>,
    /// The paths that a run's agent may change, if they are limited. One that is no path allows nothing.
    pub scope: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Acceptance,
    Dependencies,
    Target,
    Reviewers,
    Scope,
}

impl Section {
    const ALL: [Self; 5] = [Self::Acceptance, Self::Dependencies, Self::Target, Self::Reviewers, Self::Scope];

    fn heading(self, language: Language) -> &'static str {
        match (self, language) {
            (Self::Acceptance, Language::Ja) => "受け入れ条件",
            (Self::Acceptance, Language::En) => "Acceptance criteria",
            (Self::Dependencies, Language::Ja) => "依存イシュー",
            (Self::Dependencies, Language::En) => "Dependencies",
            (Self::Target, Language::Ja) => "ターゲットブランチ",
            (Self::Target, Language::En) => "Target branch",
            (Self::Reviewers, Language::Ja) => "レビュアー",
            (Self::Reviewers, Language::En) => "Reviewers",
            // "Scope" heads prose in many issues.
            (Self::Scope, Language::Ja) => "変更できるパス",
            (Self::Scope, Language::En) => "Allowed paths",
        }
    }

    /// The section that a heading opens, and the value on its line. `Dependencies of the build` opens none.
    fn opened_by(line: &Line) -> Option<(Self, Line)> {
        let names = Self::ALL.map(|it| [(it, it.heading(Language::Ja)), (it, it.heading(Language::En))]);
        let spellings =
            ["Reviewer", "レビュワー", "レビューア", "レビューアー"].map(|name| (Self::Reviewers, name));
        names.into_iter().flatten().chain(spellings).find_map(|(section, name)| {
            let value = line.after(name)?;
            let rest = value.plain.trim();
            let is_apart = !value.plain.starts_with(|c: char| c.is_alphanumeric() || "-'’".contains(c));
            let is_value = match section {
                _ if !rest.starts_with(char::is_alphanumeric) => true,
                Self::Acceptance | Self::Reviewers => false,
                Self::Scope => rest.contains(['/', '.']),
                Self::Dependencies => is_none(rest) || !references::all_in(rest, "").is_empty(),
                Self::Target => !rest.contains(char::is_whitespace),
            };
            let is_remark = section != Self::Dependencies
                && (rest.starts_with(['(', '（']) || !rest.contains(char::is_alphanumeric));
            let value = if is_remark { Line { code: value.code, ..Line::default() } } else { value };
            (is_apart && is_value).then_some((section, value))
        })
    }
}

impl Sections {
    /// Reads a description of the project whose page is `project_url`.
    pub fn read(description: &str, project_url: &str) -> Self {
        let lines = in_sections(description);
        let of = |section| lines.iter().filter(move |(it, _)| *it == section).map(|(_, line)| line);
        let mut sections = Self {
            acceptance: criteria(&Vec::from_iter(of(Section::Acceptance))),
            target_branch: of(Section::Target).find_map(branch).filter(|name| !is_none(name)),
            scope: of(Section::Scope).flat_map(paths).collect(),
            ..Self::default()
        };
        let mut seen = HashSet::new();
        let reviewers = of(Section::Reviewers).flat_map(|line| accounts::all_in(&line.plain));
        sections.reviewers.extend(reviewers.filter(|name| seen.insert(name.to_ascii_lowercase())));
        let references = dependencies::all_in(of(Section::Dependencies), project_url);
        let mut stated = stated::all_in(description, project_url);
        // Nothing could ever meet one of another project, and prose often names such an issue.
        stated.retain(|it| matches!(it, Reference::Own(_)));
        // A section of issues lists all that the task depends on, and so does a plan.
        let is_planned = || Marker::all_in(description).iter().any(|it| matches!(it, Marker::PlanTask(_)));
        let is_listed = || {
            !references.is_empty()
                || of(Section::Dependencies).any(|it| !it.plain.trim().is_empty() && is_none(&it.plain))
        };
        if !stated.is_empty() && (is_listed() || is_planned()) {
            stated.clear();
        }
        for reference in indexmap::IndexSet::<Reference>::from_iter([references, stated].concat()) {
            match reference {
                Reference::Own(iid) => sections.dependencies.push(iid),
                Reference::Foreign(typed) => sections.foreign_dependencies.push(typed),
            }
        }
        sections
    }
}

/// The lines that stand in a section. One runs to the next heading that is no deeper than its own.
fn in_sections(description: &str) -> Vec<(Section, Line)> {
    let (mut found, mut open) = (Vec::new(), None);
    for line in lines::of(description) {
        let level = line.heading_level();
        if let (Some(level), Some((section, value))) = (level, level.and_then(|_| Section::opened_by(&line)))
        {
            open = Some((section, level));
            found.push((section, value));
        } else if let Some((section, own_level)) = open {
            match line.kind {
                Kind::Heading { level, is_underlined } if level <= own_level => {
                    open = None;
                    // A rule right below a value makes a heading of it.
                    if is_underlined && found.last().is_some_and(|(_, last)| last.typed.is_empty()) {
                        found.extend((section != Section::Acceptance).then_some((section, line)));
                    }
                }
                Kind::Heading { .. } if section != Section::Dependencies => {}
                _ if own_level == BOLD && line.is_bold() && !is_bold_value(section, &line, &found) => {
                    open = None
                }
                _ => found.push((section, line)),
            }
        }
    }
    found
}

/// Whether a bold line below a bold heading is what that heading asks for, and not the next heading.
fn is_bold_value(section: Section, line: &Line, found: &[(Section, Line)]) -> bool {
    match section {
        Section::Acceptance | Section::Scope => false,
        Section::Dependencies => !references::all_in(&line.plain, "").is_empty(),
        Section::Target => {
            found.last().is_some_and(|(_, last)| last.typed.is_empty()) && line.plain.contains('/')
        }
        Section::Reviewers => line.plain.contains('@'),
    }
}

/// The items of the list. Where there is no list, each line is one.
fn criteria(lines: &[&Line]) -> Vec<String> {
    let has_list = lines.iter().any(|line| line.kind == Kind::Item && !line.typed.is_empty());
    let mut criteria: Vec<String> = Vec::new();
    for line in lines {
        let unmarked =
            ["・", "[ ]", "[]", "[x]", "[X]", "[　]"].iter().find_map(|it| line.typed.strip_prefix(it));
        match (line.kind, criteria.last_mut()) {
            (Kind::Item, _) if line.has_checkbox => criteria.push(line.typed.clone()),
            (Kind::RestOfItem, Some(last)) => {
                let is_joined = !last.is_empty() && !line.typed.is_empty();
                last.extend([if is_joined { " " } else { "" }, &line.typed]);
            }
            (Kind::Prose, _) if has_list && unmarked.is_none() => {}
            _ if is_none(&line.typed) => {}
            _ => criteria
                .push(unmarked.filter(|it| !it.starts_with('(')).unwrap_or(&line.typed).trim().to_owned()),
        }
    }
    criteria.retain(|criterion| !criterion.is_empty());
    criteria
}

/// It comes from the source, because Markdown takes the underscores of `fix/__init__` for emphasis.
fn branch(line: &Line) -> Option<String> {
    let first_word = |text: &str| {
        let mut words = text.split(|c: char| c.is_whitespace() || "*[]`（、。・".contains(c));
        words
            .find(|word| !word.is_empty())
            .map(|word| word.replace('\\', "").trim_end_matches(['.', ',']).to_owned())
    };
    let typed = first_word(&line.typed).filter(|word| !word.is_empty() && !word.starts_with('('));
    match &line.code {
        Some(code) if !typed.as_deref().is_some_and(is_none) => Some(code.trim().to_owned()),
        _ => typed,
    }
}

/// A line's code spans, or else its words.
fn paths(line: &Line) -> Vec<String> {
    let typed = match line.typed.contains('`') {
        true => Vec::from_iter(line.typed.split('`').skip(1).step_by(2)),
        false => line.typed.split(|c: char| c.is_whitespace() || ",、・".contains(c)).collect(),
    };
    let typed = typed.into_iter().map(str::trim).filter(|it| !it.is_empty());
    typed.map(|it| crate::task::draft::repository_path(&it.replace("\\_", "_"))).collect()
}
