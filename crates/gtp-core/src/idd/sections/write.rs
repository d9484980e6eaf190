//! Writing a description, in which the user's text cannot change or hide a section.

use super::{Language, Section, Sections, in_sections};
use crate::idd::Markdown;

impl Sections {
    /// `body`, then these sections. A body that would be read as a section, or leaves something open
    /// that would swallow one, is set apart as a quote or as code.
    pub(in crate::idd) fn write(&self, body: &str, language: Language) -> String {
        let headed = |section: Section, lines: Vec<String>| {
            (!lines.is_empty()).then(|| format!("## {}\n\n{}", section.heading(language), lines.join("\n")))
        };
        let own = self.dependencies.iter().map(|iid| format!("- #{iid}"));
        let foreign = self.foreign_dependencies.iter().map(|typed| format!("- {typed}"));
        let sections = [
            headed(Section::Acceptance, self.acceptance.iter().map(|it| checklist_item(it)).collect()),
            headed(Section::Dependencies, own.chain(foreign).collect()),
            headed(Section::Scope, self.scope.iter().map(|path| format!("- {}", code_span(path))).collect()),
            headed(Section::Target, self.target_branch.iter().map(|name| code_span(name)).collect()),
            headed(Section::Reviewers, self.reviewers.iter().map(|name| format!("- @{name}")).collect()),
        ];
        let parts = [Some(contained(body)).filter(|body| !body.is_empty())].into_iter().chain(sections);
        Vec::from_iter(parts.flatten()).join("\n\n")
    }

    /// The body of a description that was written so, and the language of its headings.
    pub(in crate::idd) fn body_of(description: &str) -> (&str, Language) {
        let start = |language| {
            let heading = format!("## {}\n", Section::Acceptance.heading(language));
            let mut starts = description.rmatch_indices(&heading).map(|(at, _)| at);
            starts.find(|at| *at == 0 || description[..*at].ends_with('\n')).map(|at| (at, language))
        };
        let last = [Language::En, Language::Ja].into_iter().filter_map(start).max_by_key(|(at, _)| *at);
        last.map_or((description, Language::En), |(at, language)| (&description[..at], language))
    }
}

fn contained(body: &str) -> String {
    let body = Markdown::inert(body);
    let body = body.trim_start_matches('\u{feff}').trim();
    // Left open, these hide the sections after them in a browser, though a Markdown parser still sees those.
    let lower = body.to_ascii_lowercase();
    let leaves_html_open = [("<details", "</details"), ("<!--", "-->")]
        .iter()
        .any(|(start, end)| lower.matches(start).count() > lower.matches(end).count());
    let quoted = Vec::from_iter(body.lines().map(|line| format!("> {line}"))).join("\n");
    let is_harmless = |text: &String| {
        let probe = format!("{text}\n\n## {}\n", Section::Target.heading(Language::En));
        let stored = Markdown::new(&probe).map_or(probe.clone(), |it| it.as_str().to_owned());
        !leaves_html_open && in_sections(text).is_empty() && in_sections(&stored).len() == 1
    };
    [body.to_owned(), quoted].into_iter().find(is_harmless).unwrap_or_else(|| {
        let fence = fence(body, 3);
        format!("{fence}\n{body}\n{fence}")
    })
}

/// A criterion keeps its inline Markdown if that reads back, and is escaped if not.
fn checklist_item(criterion: &str) -> String {
    let text = Vec::from_iter(criterion.split_whitespace()).join(" ");
    let item = format!("- [ ] {}", Markdown::inert(&text));
    let probe = format!("## {}\n\n{item}\n- [ ] next", Section::Acceptance.heading(Language::En));
    if Sections::read(&probe, "").acceptance == [&*text, "next"] {
        return item;
    }
    let escaped = text.chars().flat_map(|c| [c.is_ascii_punctuation().then_some('\\'), Some(c)]);
    format!("- [ ] {}", String::from_iter(escaped.flatten()))
}

fn code_span(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// More backticks than any run of them in `text`.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}
