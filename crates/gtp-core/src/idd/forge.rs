//! What GitLab shows, reduced to what the rules consult. Start from `default` and set the fields.

use std::collections::BTreeSet;

use super::mr_state::MrState;
use super::refusal::Refusal;
use crate::Time;

/// A project.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Project {
    /// The id, which survives a rename.
    pub id: u64,
    /// Its page.
    pub url: String,
    /// An empty repository has none.
    pub default_branch: Option<String>,
    /// Where git clones it over HTTP.
    pub clone_url: String,
}

impl Project {
    /// The default branch, which every step that touches the repository needs.
    pub fn require_default_branch(&self) -> Result<&str, Refusal> {
        self.default_branch.as_deref().ok_or(Refusal::EmptyRepository)
    }
}

/// An account.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct User {
    /// The id.
    pub id: u64,
    /// The name after `@`.
    pub username: String,
}

/// An issue, without its notes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Issue {
    /// Its number in the project.
    pub iid: u64,
    /// Its page.
    pub url: String,
    /// The title.
    pub title: String,
    /// Empty if it has none.
    pub description: String,
    /// False once it is closed.
    pub is_open: bool,
    /// A moved issue is closed here, and goes on elsewhere.
    pub is_moved: bool,
    /// The names of its labels.
    pub labels: BTreeSet<String>,
    /// Who opened it.
    pub author: User,
    /// To whom it is assigned.
    pub assignees: Vec<User>,
    /// How many notes people wrote on it, if GitLab said.
    pub note_count: Option<u64>,
    /// When it was opened.
    pub created_at: Time,
    /// When it or a note on it last changed.
    pub updated_at: Time,
}

impl Issue {
    /// Whether `user` is among its assignees.
    pub(super) fn is_assigned_to(&self, user: &User) -> bool {
        self.assignees.iter().any(|assignee| assignee.id == user.id)
    }

    /// Refuses anyone but the requester, who is the issue's author.
    pub(super) fn require_requester(&self, me: &User) -> Result<(), Refusal> {
        if self.author.id == me.id {
            return Ok(());
        }
        Err(Refusal::NotRequester { iid: self.iid, author: self.author.username.clone() })
    }
}

/// A note that a person or a node wrote. GitLab's own system notes are not among them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The id. Notes are in the order of their ids.
    pub id: u64,
    /// Who wrote it.
    pub author: User,
    /// The Markdown.
    pub body: String,
    /// When it was posted.
    pub created_at: Time,
}

/// A merge request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeRequest {
    /// Its number in the project.
    pub iid: u64,
    /// Its page.
    pub url: String,
    /// The title, which also says whether it is a draft.
    pub title: String,
    /// Empty if it has none.
    pub description: String,
    /// Whether it has ended.
    pub state: MrState,
    /// The branch with the work.
    pub source_branch: String,
    /// The branch that it would merge into.
    pub target_branch: String,
    /// Whether the source branch is another project's.
    pub is_from_fork: bool,
    /// The head commit, which GitLab may not know yet.
    pub sha: Option<String>,
    /// Whether GitLab will merge it as soon as nothing stands in the way.
    pub is_auto_merge_armed: bool,
    /// When it was merged or closed. While it is open, when it last changed.
    pub ended_at: Time,
}

impl MergeRequest {
    /// What `pipelines`, all of this MR's, say about its head.
    pub fn head_pipeline<'a>(&self, pipelines: &'a [Pipeline]) -> HeadPipeline<'a> {
        let is_of_head =
            |pipeline: &&Pipeline| self.sha.as_ref().is_some_and(|sha| pipeline.commits.contains(sha));
        match pipelines.iter().filter(is_of_head).max_by_key(|pipeline| pipeline.id) {
            Some(pipeline) => HeadPipeline::Ran(pipeline),
            None if pipelines.is_empty() => HeadPipeline::NeverHadOne,
            None => HeadPipeline::NotStarted,
        }
    }

    /// Refuses to resolve the thread `id` if that would set off an auto-merge.
    pub fn allow_resolving<'a>(
        &self,
        id: &str,
        unresolved: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), Refusal> {
        if unresolved.into_iter().eq([id]) { self.require_unarmed() } else { Ok(()) }
    }

    pub(super) fn require_unarmed(&self) -> Result<(), Refusal> {
        if self.is_auto_merge_armed { Err(Refusal::AutoMergeArmed { url: self.url.clone() }) } else { Ok(()) }
    }
}

/// A pipeline of a merge request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pipeline {
    /// The id. A later pipeline has a higher one.
    pub id: u64,
    /// Its page.
    pub url: Option<String>,
    /// Such as `running` or `success`. New values may appear.
    pub status: String,
    /// The commit that it ran on and, if that is a trial merge, its parents.
    pub commits: Vec<String>,
}

/// The pipeline that speaks for an MR's head.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeadPipeline<'a> {
    /// The MR has had no pipeline at all.
    NeverHadOne,
    /// Only earlier commits have one, and their results say nothing about the head.
    NotStarted,
    /// The newest pipeline of the head.
    Ran(&'a Pipeline),
}

impl HeadPipeline<'_> {
    /// GitLab's status, `none`, or `pending` for one that has not started.
    pub fn status(&self) -> &str {
        match self {
            Self::NeverHadOne => "none",
            Self::NotStarted => "pending",
            Self::Ran(pipeline) => &pipeline.status,
        }
    }
}
