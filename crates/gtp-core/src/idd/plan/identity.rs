//! Which of the issues that carry a plan's marker belong to this plan.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::text::Parts;
use super::{Plan, Task};
use crate::idd::{Issue, Language, Markdown, Marker, Sections};

/// An issue that says which task it is.
#[derive(Debug, Clone)]
pub(super) struct Marked {
    pub(super) issue: Issue,
    pub(super) plan: String,
    pub(super) id: String,
    /// Whether its author's notes would count. Anyone who can open an issue can type a marker.
    pub(super) is_trusted: bool,
}

impl Marked {
    pub(super) fn of(issue: Issue, is_trusted: bool) -> Option<Self> {
        let (plan, id) = Marker::all_in(&issue.description).into_iter().find_map(|marker| match marker {
            Marker::PlanTask(task) => task.split_once('/').map(|(plan, id)| (plan.to_owned(), id.to_owned())),
            _ => None,
        })?;
        Some(Self { issue, plan, id, is_trusted })
    }

    pub(super) fn has_title_of(&self, task: &Task) -> bool {
        self.id == task.id && has_title(&self.issue, task)
    }

    fn resembles(&self, task: &Task) -> bool {
        let has_text = || {
            let body = Sections::default().write(&task.body, Language::En);
            let body = Markdown::new(&body).map(|it| Parts::of(it.as_str()).body);
            has_criteria(&self.issue, task) && body == Ok(Parts::of(&self.issue.description).body)
        };
        self.id == task.id && (has_title(&self.issue, task) || !self.issue.is_complete() && has_text())
    }
}

pub(super) fn has_title(issue: &Issue, task: &Task) -> bool {
    issue.title.split_whitespace().eq(task.title.split_whitespace())
}

pub(super) fn has_criteria(issue: &Issue, task: &Task) -> bool {
    let meant = Sections { acceptance: task.acceptance.clone(), ..Sections::default() };
    let criteria = |description: &str| Sections::read(description, "").acceptance;
    criteria(&issue.description) == criteria(&meant.write("", Language::En))
}

/// The name that the plan has in the project. One without a feature is named by its ids and titles, so once
/// edited it takes the name of the earlier plan that shares most of its tasks. An id alone is too common.
pub(super) fn name<'a>(plan: &'a Plan, marked: impl Iterator<Item = &'a Marked>) -> &'a str {
    let mut earlier: BTreeMap<&str, Vec<&Marked>> = BTreeMap::new();
    let is_fingerprint = |name: &str| name.len() == 16 && name.bytes().all(|it| it.is_ascii_hexdigit());
    for it in marked.filter(|it| it.is_trusted && is_fingerprint(&it.plan)) {
        earlier.entry(&it.plan).or_default().push(it);
    }
    if plan.has_feature || earlier.contains_key(&*plan.name) {
        return &plan.name;
    }
    let fitting = earlier.into_iter().filter_map(|(name, issues)| {
        let is_alike = |it: &&Marked, task| {
            it.resembles(task) && Parts::of(&it.issue.description).derived_from == plan.derived_from
        };
        let shared = plan.tasks.iter().filter(|task| issues.iter().any(|it| is_alike(it, task))).count();
        let count = BTreeSet::from_iter(issues.iter().map(|it| &it.id)).len();
        let rank = (shared, Reverse(count), issues[0].issue.iid);
        (2 * shared > count.min(plan.tasks.len())).then_some((rank, name))
    });
    fitting.max().map_or(&plan.name, |(_, name)| name)
}
