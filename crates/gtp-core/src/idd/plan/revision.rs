//! How an issue differs from its task, and whether the plan may still change it.

use std::collections::BTreeSet;

use super::planting::{Difference, Planting};
use super::text::{self, Parts, Written};
use super::{Dependency, Task};
use crate::idd::status::OFFERED;
use crate::idd::{Issue, IssueChange, Priority, Refusal, Sections, Status};
use crate::macros::coded_enum;

coded_enum! {
    /// Why an issue that differs is left as it is.
    Kept {
        /// Somebody has taken it or asked about it, or it has ended.
        Begun = "begun",
        /// It is not as a plan wrote it, or nothing says what a plan wrote.
        Edited = "edited",
        /// It is another account's request.
        NotRequester = "not_requester",
    }
}

/// What stands between a task and its issue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revision {
    /// At least one.
    pub differences: Vec<Difference>,
    /// Why they are not applied, if they are not.
    pub kept: Option<Kept>,
    /// The write that applies them, once every task that this one depends on has its issue.
    pub change: IssueChange,
}

impl<'a> Planting<'a> {
    /// How the issue of a task differs from it, if it has one that does.
    pub fn revision(&self, task: &Task) -> Result<Option<Revision>, Refusal> {
        let Some(issue) = self.issue_of(task).map(|it| &it.issue) else { return Ok(None) };
        let (has, parts) = (Sections::read(&issue.description, ""), Parts::of(&issue.description));
        let mut sections = self.sections(task);
        // A plan that is cut down to one task, or has ended, does not move that task off its branch.
        let own_branch = self.plan.has_feature.then(|| format!("feature/{}", self.name));
        if sections.target_branch.is_none() && (has.target_branch == own_branch || issue.is_complete()) {
            sections.target_branch.clone_from(&has.target_branch);
        }
        let description = text::description(task, self.plan.derived_from, &sections, parts.language, &[])?;
        let (meant, meant_parts) =
            (Sections::read(description.as_str(), ""), Parts::of(description.as_str()));

        let written = Written::of(issue);
        let is_plans = |label: &&String| {
            task.labels.contains(label) || written.has_label(label) && **label != issue.priority().label()
        };
        let labels = Vec::from_iter(issue.labels.iter().filter(is_plans).cloned());
        // A claim assigns the issue too.
        let is_reassigned = match &task.assignee {
            Some(user) => !written.has_assignee(user) && !issue.is_assigned_to(user),
            None => issue.assignees.iter().any(|user| written.has_assignee(user)),
        };
        let assignees = issue.assignees.iter().map(|user| user.username.clone());
        let assignee = task.assignee.iter().map(|user| user.username.clone());
        let numbers = |iids: &[u64]| Vec::from_iter(iids.iter().map(|iid| format!("#{iid}")));
        let unplanted = task.dependencies.iter().filter_map(|dependency| match dependency {
            Dependency::Task(id) if !self.planted.contains_key(&**id) => Some(id.clone()),
            _ => None,
        });
        let one_line = |title: &str| vec![Vec::from_iter(title.split_whitespace()).join(" ")];
        let pairs = [
            ("title", one_line(&issue.title), one_line(&task.title)),
            ("body", parts.body, meant_parts.body),
            ("acceptance", has.acceptance, meant.acceptance),
            ("scope", has.scope, meant.scope),
            (
                "depends_on",
                numbers(&has.dependencies),
                [numbers(&meant.dependencies), unplanted.collect()].concat(),
            ),
            ("target_branch", Vec::from_iter(has.target_branch), Vec::from_iter(meant.target_branch)),
            ("reviewers", has.reviewers, meant.reviewers),
            ("size", Vec::from_iter(parts.size.clone()), Vec::from_iter(parts.size.and(meant_parts.size))),
            ("priority", vec![issue.priority().to_string()], vec![task.priority.to_string()]),
            ("labels", labels.clone(), Vec::from_iter(BTreeSet::from_iter(task.labels.clone()))),
        ];
        let pairs = pairs
            .into_iter()
            .chain(is_reassigned.then(|| ("assignee", assignees.collect(), assignee.collect())));
        let differences = pairs.map(|(key, issue, plan)| Difference { key, issue, plan });
        let differences = Vec::from_iter(differences.filter(|it| it.issue != it.plan));
        if differences.is_empty() {
            return Ok(None);
        }

        // Whether a complete dependency has delivered is for a sweep or a claim to say.
        let is_blocked = match issue.status() {
            Some(Status::Blocked) => !task.dependencies.is_empty(),
            _ => has.dependencies != meant.dependencies && self.has_to_wait(task),
        };
        let wanted = Planting::labels(task, is_blocked);
        let owned = [Status::Open.label(), Status::Blocked.label(), OFFERED.into()].into_iter();
        let owned = owned.chain(Priority::ALL.map(Priority::label)).chain(labels);
        // Whoever took the offer off an issue has their reasons.
        let is_withheld = issue.status() == Some(Status::Open) && !is_reassigned;
        let is_missing =
            |label: &&String| !(issue.labels.contains(*label) || is_withheld && *label == OFFERED);
        let change = IssueChange {
            title: Some(task.title.clone()).filter(|title| *title != issue.title),
            description: Some(description),
            remove_labels: owned
                .filter(|label| issue.labels.contains(label) && !wanted.contains(label))
                .collect(),
            add_labels: wanted.iter().filter(is_missing).cloned().collect(),
            assignee: is_reassigned.then(|| task.assignee.clone()),
            ..IssueChange::default()
        };
        Ok(Some(Revision { differences, kept: self.kept(issue, &written), change }))
    }

    /// The issue of a task, if the plan is to change it.
    pub fn outdated(&self, task: &Task) -> Option<&Issue> {
        let revision = self.revision(task).ok()??;
        self.issue_of(task).map(|it| &it.issue).filter(|_| revision.kept.is_none())
    }

    /// Whether any issue is to be created or changed.
    pub fn has_writes(&self) -> bool {
        self.next_task().is_some() || self.plan.tasks.iter().any(|task| self.outdated(task).is_some())
    }

    /// The integration branch, if it has to be made. `has_target` says whether the plan's target exists.
    ///
    /// A finished plan's branch is not brought back, and neither is an inherited one.
    pub fn branch_to_make(&self, has_target: bool) -> Result<Option<&'a str>, Refusal> {
        match self.target_branch().filter(|_| !has_target && self.has_writes()) {
            Some(name) if self.plan.derived_from.is_some() => {
                Err(Refusal::NoBranch { name: name.to_owned() })
            }
            name => Ok(name),
        }
    }

    fn kept(&self, issue: &Issue, written: &Written) -> Option<Kept> {
        let is_waiting = issue.is_open && matches!(issue.status(), Some(Status::Open | Status::Blocked));
        if !is_waiting || self.begun.contains(&issue.iid) {
            Some(Kept::Begun)
        } else if !written.is_unchanged_in(issue) {
            Some(Kept::Edited)
        } else {
            self.me
                .as_ref()
                .and_then(|me| issue.require_requester(me, &Sections::read(&issue.description, "")).err())
                .map(|_| Kept::NotRequester)
        }
    }
}

/// What applying a plan does about one task, or has done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    /// Leaves its issue as it is. There is a reason if the issue differs from the task.
    Keep(Option<Kept>),
}

impl Planting<'_> {
    /// What becomes of a task, and how its issue differs or differed from it.
    pub fn action(&self, task: &Task) -> Result<(Action, Vec<Difference>), Refusal> {
        Ok(match (self.issue_of(task).filter(|it| !it.is_new), self.revision(task)?) {
            (None, _) => (Action::Create, Vec::new()),
            (Some(planted), _) if !planted.applied.is_empty() => (Action::Update, planted.applied.clone()),
            (_, Some(it)) if it.kept.is_none() => (Action::Update, it.differences),
            (_, Some(it)) => (Action::Keep(it.kept), it.differences),
            (_, None) => (Action::Keep(None), Vec::new()),
        })
    }
}
