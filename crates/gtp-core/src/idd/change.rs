//! What a write asks of GitLab, and how to tell from the result whether it happened.
//!
//! No type here can ask for a merge.

use std::collections::BTreeSet;

use super::forge::{Issue, MergeRequest, User};
use super::markdown::Markdown;
use super::mr_state::MrState;
use super::refusal::Refusal;
use super::sections::Sections;
use crate::macros::coded_enum;

const DRAFT_PREFIXES: [&str; 3] = ["draft:", "[draft]", "(draft)"];

coded_enum! {
    StateEvent {
        Close = "close",
        Reopen = "reopen",
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewIssue {
    pub title: String,
    pub description: Markdown,
    pub labels: Vec<String>,
    pub assignee: Option<User>,
}

impl NewIssue {
    /// Whether `issue` is what posting this gives.
    pub fn is_posted_as(&self, issue: &Issue) -> bool {
        issue.title == self.title.trim() && self.description.is_stored_as(&issue.description)
    }

    /// As [`IssueChange::dropped`].
    pub fn dropped(&self, result: &Issue) -> Vec<Omission> {
        let (add_labels, assignee) = (self.labels.clone(), self.assignee.clone().map(Some));
        IssueChange { add_labels, assignee, ..IssueChange::default() }.dropped(result)
    }
}

/// A change to an issue. Labels are added and removed, never replaced, so that changes can overlap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct IssueChange {
    pub title: Option<String>,
    pub description: Option<Markdown>,
    pub add_labels: Vec<String>,
    /// Labels to remove. This wins over adding.
    pub remove_labels: Vec<String>,
    /// A new assignee, or `Some(None)` for nobody.
    pub assignee: Option<Option<User>>,
    pub state: Option<StateEvent>,
}

impl IssueChange {
    /// Only the requester closes an issue, or says who else may act as the requester.
    pub fn allow(&self, issue: &Issue, me: &User) -> Result<(), Refusal> {
        let sections = Sections::read(&issue.description, "");
        let names_others = |new: &Markdown| Sections::read(new.as_str(), "").reviewers != sections.reviewers;
        if self.state == Some(StateEvent::Close) || self.description.as_ref().is_some_and(names_others) {
            issue.require_requester(me, &sections)?;
        }
        Ok(())
    }

    /// Whether the issue shows all of it.
    pub fn is_applied(&self, issue: &Issue) -> bool {
        self.dropped(issue).is_empty()
            && self.title.as_ref().is_none_or(|title| title.trim() == issue.title)
            && self.description.as_ref().is_none_or(|text| text.is_stored_as(&issue.description))
    }

    /// What GitLab left out of `result`. It answers 200 all the same when the role is too low.
    pub fn dropped(&self, result: &Issue) -> Vec<Omission> {
        let has = |label: &&String| result.labels.contains(*label);
        let not_added =
            self.add_labels.iter().filter(|label| !has(label) && !self.remove_labels.contains(label));
        let mut omissions = Vec::from_iter(not_added.cloned().map(Omission::AddLabel));
        omissions.extend(self.remove_labels.iter().filter(has).cloned().map(Omission::RemoveLabel));
        omissions.extend(match &self.assignee {
            Some(Some(user)) if !result.is_assigned_to(user) => Some(Omission::Assign(user.username.clone())),
            Some(None) if !result.assignees.is_empty() => Some(Omission::Unassign),
            _ => None,
        });
        let unmet = self.state.filter(|event| (*event == StateEvent::Reopen) != result.is_open);
        omissions.extend(unmet.map(Omission::State));
        omissions
    }
}

/// A part of a change that GitLab left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Omission {
    AddLabel(String),
    RemoveLabel(String),
    Assign(String),
    Unassign,
    /// The issue was not closed, or not reopened.
    State(StateEvent),
}

/// What an issue looked like when a change to it was decided on.
///
/// GitLab cannot make a change on a condition. If the reply to one is lost and the issue does not show it,
/// it may still have landed and been overtaken, so it is sent again only while its premise holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Premise {
    labels: BTreeSet<String>,
    assignees: Vec<User>,
    is_open: bool,
    /// Each way back to the same status leaves a note.
    note_count: Option<u64>,
}

impl Premise {
    pub fn of(issue: &Issue) -> Self {
        let Issue { is_open, note_count, .. } = *issue;
        Self { labels: issue.labels.clone(), assignees: issue.assignees.clone(), is_open, note_count }
    }

    /// Whether nobody has touched the issue since.
    pub fn holds(&self, now: &Issue) -> bool {
        *self == Self::of(now)
    }

    pub(super) fn after_own_notes(&self, count: usize) -> Self {
        Self { note_count: self.note_count.map(|before| before + count as u64), ..self.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewMr {
    pub title: String,
    pub description: Markdown,
    pub source_branch: String,
    pub target_branch: String,
    pub remove_source_branch: bool,
    /// Turns squashing off, where the project allows that.
    pub keeps_commits: bool,
}

impl NewMr {
    /// Makes it a draft, which is a matter of its title.
    pub fn make_draft(&mut self) {
        self.title = format!("Draft: {}", without_draft(&self.title));
    }

    /// Whether it may be opened, given the branches that exist and the URL of any MR that [is open as](Self::is_open_as)
    /// it. Many servers would accept one whose branches do not exist.
    pub fn allow(&self, existing: &[&str], open: Option<String>) -> Result<(), Refusal> {
        let branches = [&self.source_branch, &self.target_branch];
        if let Some(name) = branches.into_iter().find(|name| !existing.contains(&name.as_str())) {
            return Err(Refusal::NoBranch { name: name.clone() });
        }
        open.map_or(Ok(()), |url| Err(Refusal::MrExists { url }))
    }

    /// Whether `mr` is this project's open MR between the same branches.
    pub fn is_open_as(&self, mr: &MergeRequest) -> bool {
        let branches = (&self.source_branch, &self.target_branch);
        mr.state == MrState::Open && !mr.is_from_fork && (&mr.source_branch, &mr.target_branch) == branches
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MrChange {
    pub description: Option<Markdown>,
    pub state: Option<StateEvent>,
    title: Option<String>,
}

impl MrChange {
    pub fn new(description: Option<Markdown>, state: Option<StateEvent>) -> Self {
        Self { description, state, title: None }
    }

    /// Also marks `mr` as ready, unless that could set off an auto-merge.
    pub fn lift_draft(&mut self, mr: &MergeRequest) -> Result<(), Refusal> {
        let title = without_draft(&mr.title);
        if title != mr.title.trim() {
            mr.require_unarmed()?;
            self.title = Some(title.to_owned());
        }
        Ok(())
    }

    /// Marks `mr` as ready under this title.
    pub(crate) fn retitle(&mut self, mr: &MergeRequest, title: &str) -> Result<(), Refusal> {
        self.lift_draft(mr)?;
        let title = without_draft(title);
        if !title.is_empty() && title != without_draft(&mr.title) {
            self.title = Some(title.to_owned());
        }
        Ok(())
    }

    /// The new title, if it changes.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// Whether the MR shows all of it.
    pub fn is_applied(&self, mr: &MergeRequest) -> bool {
        self.title.as_ref().is_none_or(|title| *title == mr.title)
            && self.description.as_ref().is_none_or(|text| text.is_stored_as(&mr.description))
            && self.state.is_none_or(|event| (event == StateEvent::Reopen) == (mr.state == MrState::Open))
    }
}

impl MergeRequest {
    pub(crate) fn text(&self) -> crate::run::PullText {
        crate::run::PullText { title: without_draft(&self.title).to_owned(), body: self.description.clone() }
    }

    pub(crate) fn has_draft_title(&self) -> bool {
        without_draft(&self.title) != self.title.trim()
    }
}

fn without_draft(title: &str) -> &str {
    let mut title = title.trim();
    while let Some(prefix) = DRAFT_PREFIXES
        .into_iter()
        .find(|prefix| title.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
    {
        title = title[prefix.len()..].trim_start_matches(|c: char| c == ':' || c.is_whitespace());
    }
    title
}
