//! What of a plan is still to be created, as a difference from what the project shows.

use std::collections::{BTreeMap, BTreeSet};

use super::identity::{self, Marked};
use super::{Dependency, Plan, Task, digest, text};
use crate::Time;
use crate::idd::lock::Bid;
use crate::idd::status::OFFERED;
use crate::idd::{
    Issue, Language, Marker, MergeRequest, MrState, NewIssue, NodeId, Refusal, Role, Sections, Status,
    Thread, User,
};

/// The issue that a task has become.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Planted {
    pub issue: Issue,
    /// Whether this run made it.
    pub is_new: bool,
    /// Whether its title or criteria are not the task's. [`Planting::revision`] has every difference.
    pub differs: bool,
    /// What this run changed in it.
    pub applied: Vec<Difference>,
}

/// One thing in which an issue is not as its task says.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    /// The plan's key, or `size` or `target_branch`.
    pub key: &'static str,
    /// The values or lines that the issue has.
    pub issue: Vec<String>,
    /// Those that the plan has.
    pub plan: Vec<String>,
}

/// The work of turning a [`Plan`] into issues, which is called planting it.
///
/// It matches the plan's tasks with the issues that exist, and says which issue is to be created or changed
/// next. So a plan can be applied again, after an edit or a crash, and no issue is posted twice.
#[derive(Debug, Clone)]
pub struct Planting<'a> {
    pub(super) plan: &'a Plan,
    cited: &'a BTreeMap<u64, Option<Issue>>,
    pub(super) name: String,
    pub(super) me: Option<User>,
    marked: BTreeMap<u64, Marked>,
    pub(super) planted: BTreeMap<&'a str, Planted>,
    /// The issues whose notes show that work has begun.
    pub(super) begun: BTreeSet<u64>,
    is_target_merged: bool,
}

impl<'a> Planting<'a> {
    /// `cited` is what the plan was checked against.
    pub fn new(plan: &'a Plan, cited: &'a BTreeMap<u64, Option<Issue>>) -> Self {
        let (marked, planted, begun) = Default::default();
        Self {
            plan,
            cited,
            name: plan.name.clone(),
            me: None,
            marked,
            planted,
            begun,
            is_target_merged: false,
        }
    }

    /// The bid for the plan's lock, which keeps two runs from both creating its issues. `nonce` is random.
    pub fn bid(&self, node: &NodeId, nonce: u64, now: Time) -> Bid {
        Bid::of_plan(digest(&self.name), node, nonce, now)
    }

    /// Whether an issue says that it is a task of some plan. No other is worth keeping for [`Planting::see`].
    pub fn is_marked(issue: &Issue) -> bool {
        Marker::all_in(&issue.description).iter().any(|marker| matches!(marker, Marker::PlanTask(_)))
    }

    /// Takes in issues by any account, also newer readings of those that it knows. The marker of an author
    /// other than `me` counts if their notes would.
    pub fn see(&mut self, issues: Vec<Issue>, me: &User, role_of: impl Fn(&User) -> Role) {
        self.me = Some(me.clone());
        for planted in self.planted.values_mut() {
            if let Some(newer) = issues.iter().find(|issue| issue.iid == planted.issue.iid) {
                planted.issue = newer.clone();
            }
        }
        self.take_in(issues.into_iter().filter_map(|issue| {
            let is_trusted = issue.author.id == me.id || role_of(&issue.author) >= Role::PLANNER;
            Marked::of(issue, is_trusted)
        }));
    }

    /// From when on to read the issues again, to miss nothing since a reading that has just been made.
    pub fn recently(now: Time) -> Time {
        now.plus_minutes(-10.0)
    }

    /// Takes in an issue's notes. One that was taken and given back is open again, but has been begun.
    pub fn see_notes(&mut self, iid: u64, thread: &Thread) {
        let mut markers = thread.entries().iter().flat_map(|entry| &entry.markers);
        if markers.any(|marker| matches!(marker, Marker::Worker(_) | Marker::Question | Marker::Proposal)) {
            self.begun.insert(iid);
        }
    }

    /// Takes in the MRs from an inherited target that no longer exists. If one was merged into the default
    /// branch, the tasks target that.
    pub fn see_final_mrs(&mut self, mrs: &[MergeRequest], default_branch: &str) {
        let inherited = self.plan.derived_from.and(self.plan.target_branch());
        self.is_target_merged = mrs.iter().any(|mr| {
            let branches = (Some(&*mr.source_branch), &*mr.target_branch);
            mr.state == MrState::Merged && !mr.is_from_fork && branches == (inherited, default_branch)
        });
    }

    fn take_in(&mut self, issues: impl Iterator<Item = Marked>) {
        self.marked.extend(issues.map(|it| (it.issue.iid, it)));
        if self.planted.is_empty() {
            self.name = identity::name(self.plan, self.marked.values()).to_owned();
        }
        for task in &self.plan.tasks {
            let own =
                self.marked.values().filter(|it| it.is_trusted && it.plan == self.name && it.id == task.id);
            // A clone of an issue has its markers too, and a duplicate is closed without being done.
            let first = own.map(|it| &it.issue).min_by_key(|issue| {
                let is_dropped = !issue.is_open && issue.status() != Some(Status::Done);
                (is_dropped, self.me.as_ref().is_some_and(|me| me.id != issue.author.id), issue.iid)
            });
            if let Some(issue) = first {
                let found =
                    || Planted { issue: issue.clone(), is_new: false, differs: false, applied: Vec::new() };
                let planted = self.planted.entry(&task.id).or_insert_with(found);
                planted.differs = differs(&planted.issue, task);
            }
        }
    }

    pub fn plan(&self) -> &'a Plan {
        self.plan
    }

    /// The `PLAN` of its markers. That of an edited plan without a feature is the name that it first had.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The plan's target, unless that is an inherited branch that has been merged and deleted.
    pub fn target_branch(&self) -> Option<&'a str> {
        self.plan.target_branch().filter(|_| !self.is_target_merged)
    }

    /// The issue of a task, if it has one yet.
    pub fn issue_of(&self, task: &Task) -> Option<&Planted> {
        self.planted.get(&*task.id)
    }

    /// The other open issues that say they are this task, or have its id and title in another plan.
    pub fn duplicates(&self, task: &Task) -> Vec<&Issue> {
        let own = self.issue_of(task).map(|it| it.issue.iid);
        let is_task = |it: &&Marked| it.plan == self.name && it.id == task.id || it.has_title_of(task);
        let issues = self.marked.values().filter(is_task).map(|it| &it.issue);
        issues.filter(|issue| !issue.is_complete() && Some(issue.iid) != own).collect()
    }

    /// The open issues of tasks that the plan no longer has, each with its task's id.
    pub fn removed(&self) -> Vec<(&str, &Issue)> {
        let own = self.marked.values().filter(|it| it.is_trusted && it.plan == self.name);
        let gone =
            own.filter(|it| !it.issue.is_complete() && self.plan.tasks.iter().all(|task| task.id != it.id));
        gone.map(|it| (&*it.id, &it.issue)).collect()
    }

    /// The next issue to post. Give what GitLab makes of it to [`Planting::record`].
    pub fn next_issue(&self, node: &NodeId, language: Language) -> Result<Option<NewIssue>, Refusal> {
        let Some(task) = self.next_task() else { return Ok(None) };
        let markers =
            [Marker::Creator(node.to_string()), Marker::PlanTask(format!("{}/{}", self.name, task.id))];
        Ok(Some(NewIssue {
            title: task.title.clone(),
            description: text::description(
                task,
                self.plan.derived_from,
                &self.sections(task),
                language,
                &markers,
            )?,
            labels: Self::labels(task, self.has_to_wait(task)),
            assignee: task.assignee.clone(),
        }))
    }

    /// Notes the issue that [`Planting::next_issue`] asked for.
    pub fn record(&mut self, issue: Issue) {
        if let Some(task) = self.next_task() {
            self.planted
                .insert(&task.id, Planted { issue, is_new: true, differs: false, applied: Vec::new() });
        }
    }

    /// Notes what a task's issue is now that these differences have been applied.
    pub fn record_change(&mut self, task: &Task, issue: Issue, applied: Vec<Difference>) {
        if let Some(planted) = self.planted.get_mut(&*task.id) {
            *planted = Planted { differs: differs(&issue, task), issue, is_new: false, applied };
        }
    }

    pub(super) fn next_task(&self) -> Option<&'a Task> {
        self.plan.tasks.iter().find(|task| self.issue_of(task).is_none())
    }

    pub(super) fn sections(&self, task: &Task) -> Sections {
        Sections {
            acceptance: task.acceptance.clone(),
            dependencies: self.waits_for(task).map(|(iid, _)| iid).collect(),
            target_branch: self.target_branch().map(str::to_owned),
            reviewers: task.reviewers.clone(),
            scope: task.scope.clone(),
            ..Sections::default()
        }
    }

    pub(super) fn labels(task: &Task, is_blocked: bool) -> Vec<String> {
        let mut labels = Status::labels_at_posting(is_blocked);
        labels.retain(|label| label != OFFERED || task.assignee.is_none());
        [labels, vec![task.priority.label()], task.labels.clone()].concat()
    }

    pub(super) fn has_to_wait(&self, task: &Task) -> bool {
        self.waits_for(task).any(|(_, issue)| !issue.is_some_and(Issue::is_complete))
    }

    fn waits_for(&self, task: &Task) -> impl Iterator<Item = (u64, Option<&Issue>)> {
        task.dependencies.iter().filter_map(|dependency| {
            Some(match dependency {
                Dependency::Task(id) => self.planted.get(&**id).map(|it| (it.issue.iid, Some(&it.issue)))?,
                Dependency::Issue(iid) => (*iid, self.cited.get(iid).and_then(Option::as_ref)),
            })
        })
    }
}

fn differs(issue: &Issue, task: &Task) -> bool {
    !identity::has_title(issue, task) || !identity::has_criteria(issue, task)
}
