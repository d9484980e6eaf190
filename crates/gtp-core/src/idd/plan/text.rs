//! What a plan writes in an issue beside the sections, and how that is read back. This is a stored format.

use super::{Task, digest};
use crate::idd::{Issue, Language, Markdown, Marker, Refusal, Sections, User};

const ORIGINS: [&str; 2] = ["Derived from #", "派生元: #"];
const SIZES: [&str; 2] = ["## Size\n\n", "## 規模\n\n"];

/// A task's description, with a marker of what the plan wrote, followed by `markers`.
pub(super) fn description(
    task: &Task,
    derived_from: Option<u64>,
    sections: &Sections,
    language: Language,
    markers: &[Marker],
) -> Result<Markdown, Refusal> {
    let (origin, size) = match language {
        Language::En => (derived_from.map(|iid| format!("{}{iid}.\n\n", ORIGINS[0])), SIZES[0]),
        Language::Ja => (derived_from.map(|iid| format!("{}{iid}\n\n", ORIGINS[1])), SIZES[1]),
    };
    let text = sections.write(&(origin.unwrap_or_default() + &task.body), language);
    let (files, lines) = task.estimate;
    let text = Markdown::new(&format!("{text}\n\n{size}{} (files: {files}, lines: {lines})", task.size))?;
    let parts = [words(&task.title, text.as_str()), task.priority.label()].into_iter();
    let parts = parts.chain(task.labels.iter().cloned()).chain(task.assignee.iter().map(account));
    let written = Marker::PlanWrote(Vec::from_iter(parts.map(|part| short(&part))).join("."));
    Markdown::marked(text.as_str(), &[markers, &[written]].concat())
}

/// The digests of what a plan last wrote in an issue: its words, each label and the assignee.
pub(super) struct Written(Vec<String>);

impl Written {
    /// Empty for an issue from before this marker, or whose description was replaced.
    pub(super) fn of(issue: &Issue) -> Self {
        let digests = Marker::all_in(&issue.description).into_iter().find_map(|marker| match marker {
            Marker::PlanWrote(digests) => Some(digests.split('.').map(str::to_owned).collect()),
            _ => None,
        });
        Self(digests.unwrap_or_default())
    }

    pub(super) fn has_label(&self, name: &str) -> bool {
        self.0.contains(&short(name))
    }

    pub(super) fn has_assignee(&self, user: &User) -> bool {
        self.0.contains(&short(&account(user)))
    }

    /// Whether the issue still shows all of it. Further labels are nobody's edit, but a priority is.
    pub(super) fn is_unchanged_in(&self, issue: &Issue) -> bool {
        let shown = [words(&issue.title, &issue.description)].into_iter().chain(issue.labels.iter().cloned());
        let shown = Vec::from_iter(shown.chain(issue.assignees.iter().map(account)).map(|it| short(&it)));
        self.has_label(&issue.priority().label())
            && self.0.iter().all(|digest| shown.contains(digest))
            && issue.assignees.iter().all(|user| self.has_assignee(user))
    }
}

fn short(text: &str) -> String {
    format!("{:08x}", digest(text) >> 32 ^ digest(text) & 0xffff_ffff)
}

/// No label has a comma.
fn account(user: &User) -> String {
    format!(",{}", user.id)
}

fn words(title: &str, description: &str) -> String {
    Vec::from_iter(format!("{title} , {}", Marker::removed_from(description)).split_whitespace()).join(" ")
}

/// The parts of a description that [`Sections`] does not hold.
pub(super) struct Parts {
    pub(super) language: Language,
    pub(super) derived_from: Option<u64>,
    /// Its lines that are not empty, without the one that names the origin.
    pub(super) body: Vec<String>,
    pub(super) size: Option<String>,
}

impl Parts {
    pub(super) fn of(description: &str) -> Self {
        let text = Marker::removed_from(description);
        let (body, language) = Sections::body_of(&text);
        let mut body =
            Vec::from_iter(body.lines().map(str::trim_end).filter(|it| !it.is_empty()).map(str::to_owned));
        // A body that was set apart starts with a fence or the mark of a quote.
        let origin = body.iter().take(2).enumerate().find_map(|(at, line)| {
            let number = ORIGINS.iter().find_map(|it| line.trim_start_matches("> ").strip_prefix(it))?;
            Some((at, number.trim_end_matches('.').parse().ok()?))
        });
        let derived_from = origin.map(|(at, iid)| (body.remove(at), iid).1);
        let size = text.rsplit_once(SIZES[usize::from(language == Language::Ja)]);
        let size = size.and_then(|(_, rest)| rest.lines().next()).filter(|line| line.contains("(files: "));
        Self { language, derived_from, body, size: size.map(str::to_owned) }
    }
}
