//! What GitLab shows, reduced to what the rules consult.

use std::collections::BTreeSet;

use super::marker::Marker;
use super::mr_state::MrState;
use super::refusal::Refusal;
use super::role::Role;
use super::sections::Sections;
use crate::Time;
use crate::turn::Outcome;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Project {
    /// The id, which survives a rename.
    pub id: u64,
    pub url: String,
    /// An empty repository has none.
    pub default_branch: Option<String>,
    /// Where git clones it over HTTP.
    pub clone_url: String,
    /// The role that it gives the caller, who may be missing from its list of members.
    pub own_role: Role,
    /// Whether only its members can see it.
    pub is_private: bool,
    /// Where its CI configuration is, if that is not `.gitlab-ci.yml`.
    pub ci_config_path: Option<String>,
    /// False if pipelines are turned off.
    pub has_ci: bool,
    /// Whether an MR can be merged only once its pipeline has passed.
    pub requires_pipeline: bool,
    /// Whether it is on a tier that has blocking links and push rules.
    pub is_paid: bool,
}

impl Project {
    /// The default branch, which every step that touches the repository needs.
    pub fn require_default_branch(&self) -> Result<&str, Refusal> {
        self.default_branch.as_deref().ok_or(Refusal::EmptyRepository)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct User {
    pub id: u64,
    pub username: String,
}

impl User {
    /// Whether GitLab made it for an access token of a project or a group, as `project_7_bot_…`.
    pub(super) fn is_token_bot(&self) -> bool {
        matches!(
            Vec::from_iter(self.username.split('_'))[..],
            ["project" | "group", id, bot, ..] if id.parse::<u64>().is_ok() && bot.starts_with("bot")
        )
    }
}

/// A native link by which one issue blocks another, as one of the two shows it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BlockingLink {
    /// Whether the other issue is the one that blocks. The rest is about that other issue too.
    pub is_blocker: bool,
    pub project: u64,
    pub iid: u64,
    /// Such as `acme/lib#3`.
    pub reference: String,
    pub is_open: bool,
}

/// An issue, without its notes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Issue {
    pub iid: u64,
    pub url: String,
    pub title: String,
    /// Empty if it has none.
    pub description: String,
    pub is_open: bool,
    /// A moved issue is closed here, and goes on elsewhere.
    pub is_moved: bool,
    pub is_confidential: bool,
    /// Whether it blocks an open issue by a native link. Nothing in an issue says whether it is blocked.
    pub is_blocking: bool,
    pub labels: BTreeSet<String>,
    pub author: User,
    pub assignees: Vec<User>,
    /// How many notes people wrote on it, if GitLab said.
    pub note_count: Option<u64>,
    pub created_at: Time,
    /// When it or a note on it last changed.
    pub updated_at: Time,
}

impl Issue {
    pub(super) fn is_assigned_to(&self, user: &User) -> bool {
        self.assignees.iter().any(|assignee| assignee.id == user.id)
    }

    /// Whether `user` is its author, or is named under Reviewers and so may do all that the author may.
    /// A worker that posts an issue for a final MR does so for those whom it names.
    pub(super) fn is_judged_by(&self, user: &User, sections: &Sections) -> bool {
        self.author.id == user.id && (sections.reviewers.is_empty() || !self.is_for_final_mr())
            || sections.reviewers.iter().any(|name| name.eq_ignore_ascii_case(&user.username))
    }

    /// Whether it says so. Most descriptions need no parsing for that.
    pub(super) fn is_for_final_mr(&self) -> bool {
        self.description.contains("final-mr:")
            && Marker::all_in(&self.description).iter().any(|it| matches!(it, Marker::FinalMr(_)))
    }

    /// Refuses anyone whom it is not [judged by](Self::is_judged_by).
    pub(super) fn require_requester(&self, me: &User, sections: &Sections) -> Result<(), Refusal> {
        if self.is_judged_by(me, sections) {
            return Ok(());
        }
        Err(Refusal::NotRequester { iid: self.iid, author: self.author.username.clone() })
    }

    /// The least role that `changes`, this issue's, show a user to have whom GitLab lists as no member.
    /// A Guest may label an issue while opening it, so its author's first labels show nothing.
    pub fn role_shown(&self, user: &User, changes: &[LabelChange]) -> Role {
        let is_later = |change: &LabelChange| {
            self.author.id != user.id || !change.is_added || change.at.minutes_since(self.created_at) >= 1.0
        };
        let has_changed = changes.iter().any(|change| change.user_id == Some(user.id) && is_later(change));
        if has_changed { Role::PLANNER } else { Role::default() }
    }
}

/// A label that was put on an issue or taken off it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LabelChange {
    /// Who did it, unless the account is gone.
    pub user_id: Option<u64>,
    pub username: String,
    /// The label's name. Empty once the label is deleted.
    pub label: String,
    /// False if it was taken off.
    pub is_added: bool,
    pub at: Time,
}

/// A note that a person or a node wrote. GitLab's own system notes are not among them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Note {
    /// The id. Notes are in the order of their ids.
    pub id: u64,
    pub author: User,
    /// The Markdown.
    pub body: String,
    pub created_at: Time,
    /// When it last changed, if GitLab said.
    pub updated_at: Option<Time>,
    /// Whether GitLab hides it from guests.
    pub is_internal: bool,
}

impl Note {
    pub(super) fn is_unedited(&self) -> bool {
        self.updated_at.is_none_or(|at| at == self.created_at)
    }
}

/// A thread of a merge request, or a comment that stands alone.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Discussion {
    pub id: String,
    /// Oldest first.
    pub notes: Vec<Note>,
    /// False for a comment that stands alone.
    pub is_resolvable: bool,
    /// Whether it is a thread that nobody has resolved.
    pub is_unresolved: bool,
    pub path: Option<String>,
    pub line: Option<u64>,
    /// The first line, if it is on several.
    pub start_line: Option<u64>,
    /// Whether those are lines from before the change.
    pub is_on_old_side: bool,
    /// The commit that has them.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MergeRequest {
    pub iid: u64,
    pub url: String,
    /// The title, which also says whether it is a draft.
    pub title: String,
    /// Empty if it has none.
    pub description: String,
    pub state: MrState,
    pub source_branch: String,
    pub target_branch: String,
    /// Whether the source branch is another project's.
    pub is_from_fork: bool,
    /// The head commit, which GitLab may not know yet.
    pub sha: Option<String>,
    /// Whether GitLab will merge it as soon as nothing stands in the way.
    pub is_auto_merge_armed: bool,
    pub created_at: Time,
    /// When it was merged or closed. While it is open, when it last changed.
    pub ended_at: Time,
    /// Who opened it, if GitLab said.
    pub author_id: Option<u64>,
    /// How many notes people wrote on it, if GitLab said.
    pub note_count: Option<u64>,
    /// Whether GitLab has found that it cannot be merged. It says so of an MR with no commits too.
    pub has_conflicts: bool,
    /// Whether GitLab has yet to work that out.
    pub is_unchecked: bool,
    /// Whether it was merged as one new commit.
    pub is_squashed: bool,
    /// GitLab's `detailed_merge_status`, such as `not_approved`. Empty if it did not say.
    pub merge_status: String,
}

impl MergeRequest {
    /// What `pipelines`, all of this MR's, say about its head.
    pub fn head_pipeline<'a>(&self, pipelines: &'a [Pipeline]) -> HeadPipeline<'a> {
        let is_of_head =
            |pipeline: &&Pipeline| self.sha.as_ref().is_some_and(|sha| pipeline.commits.contains(sha));
        match pipelines.iter().filter(is_of_head).max_by_key(|pipeline| (pipeline.is_of_mr, pipeline.id)) {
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
pub struct Pipeline {
    /// The id. A later pipeline has a higher one.
    pub id: u64,
    pub url: Option<String>,
    /// Such as `running` or `success`. New values may appear.
    pub status: String,
    /// The commit that it ran on and, if that is a trial merge, its parents.
    pub commits: Vec<String>,
    /// Whether it ran for the MR. GitLab ranks that above a pipeline of the branch, even a newer one.
    pub is_of_mr: bool,
    /// When its status last changed.
    pub updated_at: Option<Time>,
}

impl Pipeline {
    pub(super) fn outcome(&self) -> Outcome {
        match self.status.as_str() {
            "success" => Outcome::Passed,
            "skipped" => Outcome::Skipped,
            "failed" => Outcome::Failed,
            "canceled" => Outcome::Cancelled,
            "running" | "canceling" | "scheduled" => Outcome::Running,
            "created" | "waiting_for_resource" | "preparing" | "waiting_for_callback" | "pending" => {
                Outcome::Queued(self.updated_at)
            }
            _ => Outcome::NeedsAction,
        }
    }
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
