//! What of a plan is still to be created, as a difference from what the project shows.

use std::collections::BTreeMap;

use super::{Dependency, Plan, Task};
use crate::idd::{Issue, Language, Markdown, Marker, NewIssue, NodeId, Refusal, Sections, Status};

/// The issue that a task has become.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Planted {
    /// The issue.
    pub issue: Issue,
    /// Whether this run made it.
    pub is_new: bool,
    /// Whether its title or criteria are no longer the task's. It is left as it is.
    pub differs: bool,
}

/// A plan on its way into a project.
#[derive(Debug, Clone)]
pub struct Planting<'a> {
    plan: &'a Plan,
    cited: &'a BTreeMap<u64, Option<Issue>>,
    planted: BTreeMap<&'a str, Planted>,
}

impl<'a> Planting<'a> {
    /// `cited` is what the plan was checked against, and `mine` this account's issues in every state.
    pub fn new(plan: &'a Plan, cited: &'a BTreeMap<u64, Option<Issue>>, mine: &[Issue]) -> Self {
        let mut marked = Vec::from_iter(mine.iter().map(|issue| (issue, Marker::all_in(&issue.description))));
        // A clone of an issue has its markers too.
        marked.sort_by_key(|(issue, _)| issue.iid);
        let planted = plan.tasks.iter().filter_map(|task| {
            let marker = marker(plan, task);
            let (issue, _) = marked.iter().find(|(_, markers)| markers.contains(&marker))?;
            let meant = Sections { acceptance: task.acceptance.clone(), ..Sections::default() };
            let criteria = |description: &str| Sections::read(description, "").acceptance;
            let differs = !issue.title.split_whitespace().eq(task.title.split_whitespace())
                || criteria(&issue.description) != criteria(&meant.write("", Language::En));
            Some((&*task.id, Planted { issue: (*issue).clone(), is_new: false, differs }))
        });
        Self { plan, cited, planted: planted.collect() }
    }

    /// The issue of a task, if it has one yet.
    pub fn issue_of(&self, task: &Task) -> Option<&Planted> {
        self.planted.get(&*task.id)
    }

    /// The integration branch, if it has to be made. `has_target` says whether the plan's target exists.
    ///
    /// A finished plan's branch is not brought back, and neither is an inherited one.
    pub fn branch_to_make(&self, has_target: bool) -> Result<Option<&'a str>, Refusal> {
        match self.plan.target_branch().filter(|_| !has_target && self.next_task().is_some()) {
            Some(name) if self.plan.derived_from.is_some() => {
                Err(Refusal::NoBranch { name: name.to_owned() })
            }
            name => Ok(name),
        }
    }

    /// The next issue to post. Give what GitLab makes of it to [`Planting::record`].
    pub fn next_issue(&self, node: &NodeId, language: Language) -> Result<Option<NewIssue>, Refusal> {
        let Some(task) = self.next_task() else { return Ok(None) };
        let waits_for = Vec::from_iter(task.dependencies.iter().filter_map(|dependency| {
            Some(match dependency {
                Dependency::Task(id) => self.planted.get(&**id).map(|it| (it.issue.iid, Some(&it.issue)))?,
                Dependency::Issue(iid) => (*iid, self.cited.get(iid).and_then(Option::as_ref)),
            })
        }));
        let sections = Sections {
            acceptance: task.acceptance.clone(),
            dependencies: waits_for.iter().map(|(iid, _)| *iid).collect(),
            target_branch: self.plan.target_branch.clone(),
            ..Sections::default()
        };
        let origin = match (self.plan.derived_from, language) {
            (Some(iid), Language::Ja) => format!("派生元: #{iid}\n\n"),
            (Some(iid), Language::En) => format!("Derived from #{iid}.\n\n"),
            (None, _) => String::new(),
        };
        let markers = [Marker::Creator(node.to_string()), marker(self.plan, task)];
        let description = Markdown::marked(&sections.write(&(origin + &task.body), language), &markers)?;
        let is_blocked = waits_for.iter().any(|(_, issue)| !issue.is_some_and(Issue::is_complete));
        let mut labels = Status::labels_at_posting(is_blocked);
        labels.push(task.priority.label());
        Ok(Some(NewIssue { title: task.title.clone(), description, labels, assignee: None }))
    }

    /// Notes the issue that [`Planting::next_issue`] asked for.
    pub fn record(&mut self, issue: Issue) {
        if let Some(task) = self.next_task() {
            self.planted.insert(&task.id, Planted { issue, is_new: true, differs: false });
        }
    }

    fn next_task(&self) -> Option<&'a Task> {
        self.plan.tasks.iter().find(|task| self.issue_of(task).is_none())
    }
}

fn marker(plan: &Plan, task: &Task) -> Marker {
    Marker::PlanTask(format!("{}/{}", plan.name, task.id))
}
