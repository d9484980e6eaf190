//! Issues and merge requests, and what hangs on them.

use std::ops::{Deref, DerefMut};

use jiff::Timestamp;

use crate::files::File;

/// An issue or an MR, by iid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum On {
    Issue(u64),
    Mr(u64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Opened,
    Closed,
    Merged,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Opened => "opened",
            Self::Closed => "closed",
            Self::Merged => "merged",
        }
    }
}

/// What issues and MRs have in common. Both dereference to it.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub id: u64,
    pub iid: u64,
    pub author: String,
    pub title: String,
    pub description: Option<String>,
    pub state: State,
    /// Sorted by name. Push a name twice to get what a race leaves on a real server.
    pub labels: Vec<String>,
    pub assignee: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub closed_by: Option<String>,
    /// Oldest first, system notes included.
    pub notes: Vec<Note>,
    pub label_events: Vec<LabelEvent>,
    pub state_events: Vec<StateEvent>,
}

impl Item {
    pub fn has_label(&self, name: &str) -> bool {
        self.labels.iter().any(|label| label == name)
    }

    /// The notes that people wrote.
    pub fn comments(&self) -> impl DoubleEndedIterator<Item = &Note> {
        self.notes.iter().filter(|note| !note.system)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Issue {
    pub item: Item,
    pub issue_type: String,
    pub confidential: bool,
    pub moved_to_id: Option<u64>,
    /// The iid of the issue that this one was closed as a duplicate of.
    pub duplicate_of: Option<u64>,
    /// The iids of the issues that block it.
    pub blocked_by: Vec<u64>,
    /// The state of `acme/lib#1`, if that blocks it.
    pub blocked_from_elsewhere: Option<State>,
    /// The labels that each of the next updates takes for the current ones.
    pub(super) stale_labels: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct MergeRequest {
    pub item: Item,
    pub source_branch: String,
    pub target_branch: String,
    /// Another id makes it an MR from a fork, and `None` one from a deleted fork.
    pub source_project_id: Option<u64>,
    /// `None` while the source branch does not exist.
    pub sha: Option<String>,
    pub diffs: Vec<Diff>,
    /// Oldest first.
    pub pipelines: Vec<Pipeline>,
    pub reviewer: Option<String>,
    pub remove_source_branch: bool,
    pub squash: bool,
    pub has_conflicts: bool,
    /// The `detailed_merge_status` of one that is otherwise mergeable, such as `not_approved` or `need_rebase`.
    pub obstacle: Option<&'static str>,
    /// How many more rechecks it takes until the merge status is known.
    pub(super) rechecks_left: u32,
    /// How many more reads it takes until a push shows.
    pub(super) stale_reads: u32,
    pub(super) compared: Compared,
    /// Who armed auto-merge.
    pub auto_merge_by: Option<String>,
    pub merged_by: Option<String>,
    pub merged_at: Option<Timestamp>,
    pub merge_commit_sha: Option<String>,
}

impl MergeRequest {
    pub fn is_draft(&self) -> bool {
        self.ready_title().len() != self.title.len()
    }

    pub fn has_open_threads(&self) -> bool {
        self.comments().filter_map(|note| note.thread).any(|thread| !thread.resolved)
    }

    pub(super) fn ready_title(&self) -> &str {
        let mut title = self.title.as_str();
        while let Some(prefix) = ["draft:", "[draft]", "(draft)"]
            .into_iter()
            .find(|prefix| title.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
        {
            title = title[prefix.len()..].trim_start();
        }
        title
    }
}

macro_rules! deref_to_item {
    ($($kind:ty),*) => {$(
        impl Deref for $kind {
            type Target = Item;
            fn deref(&self) -> &Item {
                &self.item
            }
        }

        impl DerefMut for $kind {
            fn deref_mut(&mut self) -> &mut Item {
                &mut self.item
            }
        }
    )*};
}
deref_to_item!(Issue, MergeRequest);

#[derive(Clone, Debug, Default)]
pub struct Note {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub system: bool,
    pub internal: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// `None` for a note that stands alone and cannot be resolved.
    pub thread: Option<Thread>,
    pub position: Option<Position>,
}

/// A line on the new side of an MR's diff.
#[derive(Clone, Debug)]
pub struct Position {
    pub path: String,
    pub line: u64,
    pub start_line: u64,
    /// The MR's head when the thread began.
    pub head_sha: Option<String>,
}

impl Note {
    /// The API's `type`.
    pub(super) fn kind(&self) -> Option<&'static str> {
        self.thread.map(|_| if self.position.is_some() { "DiffNote" } else { "DiscussionNote" })
    }

    /// The id under which the API lists this note's discussion.
    pub fn discussion_id(&self) -> String {
        format!("{:040x}", self.thread.map_or(self.id, |thread| thread.id))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Thread {
    /// The id of its first note.
    pub id: u64,
    pub resolved: bool,
}

#[derive(Clone, Debug)]
pub struct LabelEvent {
    pub id: u64,
    pub by: String,
    pub at: Timestamp,
    pub label_id: u64,
    pub added: bool,
}

#[derive(Clone, Debug)]
pub struct StateEvent {
    pub id: u64,
    pub by: String,
    pub at: Timestamp,
    /// `closed`, `reopened` or `merged`.
    pub state: &'static str,
}

/// A new file or, with a git repository, any change to one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    pub path: String,
    pub diff: String,
    /// The API sends an empty `diff` for it.
    pub too_large: bool,
}

/// What git last said of an MR.
#[derive(Clone, Debug, Default)]
pub(super) struct Compared {
    pub(super) base: String,
    pub(super) head: String,
    pub(super) fork: Option<String>,
    pub(super) files: Vec<File>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A branch pipeline.
    Push,
    MergeRequest,
    /// A child pipeline.
    Parent,
}

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub id: u64,
    pub sha: String,
    pub status: String,
    pub source: Source,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub jobs: Vec<Job>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: u64,
    pub name: String,
    pub status: String,
    pub allow_failure: bool,
    /// The pipeline that it triggered. Such a job is listed only under `/bridges`, and has no log.
    pub child: Option<u64>,
    /// What the script printed. The API puts the runner's own lines around it.
    pub log: String,
}
