//! A plan of writes for one issue.

use crate::idd::{Issue, IssueChange, Markdown, MrChange, NewIssue, NewMr, Premise, Status};

/// One write. None can merge, close an MR or delete an issue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Write {
    /// Posts a note on an issue whose newest note is `after`.
    Note {
        iid: u64,
        text: Markdown,
        after: u64,
    },
    /// Changes an issue, which leaves it at `status`.
    Issue {
        iid: u64,
        change: IssueChange,
        status: Status,
    },
    Branch {
        name: String,
        from: String,
    },
    OpenMr(NewMr),
    /// Posts an issue in a project whose newest is `after`.
    OpenIssue {
        new: NewIssue,
        after: u64,
    },
    Mr {
        iid: u64,
        change: MrChange,
    },
    /// Posts a note on an MR whose newest note is `after`.
    MrNote {
        iid: u64,
        text: Markdown,
        after: u64,
    },
    /// Removes the label `id`, a lock on an issue that its holder left behind.
    Unlock {
        iid: u64,
        id: u64,
    },
    /// Posts a note in the thread `thread` of the MR `iid`, whose newest note is `after`.
    Reply {
        iid: u64,
        thread: String,
        text: Markdown,
        after: u64,
    },
}

/// What is left to do to one issue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub iid: u64,
    pub url: String,
    /// Its status afterwards.
    pub status: Status,
    /// Whether a claim could cross it. Then take the issue's [lock](crate::idd::lock), call
    /// [`Facts::read_again`](super::Facts::read_again), and carry out what the rule gives after that.
    pub needs_lock: bool,
    /// The writes up to the change of the issue, which commits the step, in their order.
    pub(super) writes: Vec<Write>,
    /// Need not wait for the change of the issue, only for the writes before it.
    pub(super) alongside: Option<Write>,
    pub(super) follow_up: Vec<Write>,
    found: Premise,
}

impl Step {
    /// The writes to make first, under the lock if there is one. Those of a round may go out together, once
    /// every write of the round before has succeeded. The last round commits the step.
    pub fn rounds(&self) -> Vec<Vec<&Write>> {
        let mut rounds = Vec::from_iter(self.writes.iter().map(|write| vec![write]));
        match rounds.last_mut() {
            Some(last) if matches!(last[..], [Write::Issue { .. }]) => last.extend(&self.alongside),
            _ => rounds.extend(self.alongside.as_ref().map(|write| vec![write])),
        }
        rounds
    }

    /// The writes to make after those, in their order. They need no lock.
    pub fn follow_up(&self) -> &[Write] {
        &self.follow_up
    }

    /// What the issue must still show for its change to be sent a second time.
    pub fn premise(&self) -> Premise {
        let before = self.writes.iter().take_while(|write| !matches!(write, Write::Issue { .. }));
        self.found.after_own_notes(before.filter(|write| matches!(write, Write::Note { .. })).count())
    }

    /// Whether everything has been done already.
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.alongside.is_none() && self.follow_up.is_empty()
    }

    pub(super) fn keeping(issue: &Issue, status: Status) -> Self {
        let (iid, url) = (issue.iid, issue.url.clone());
        Self {
            iid,
            url,
            status,
            needs_lock: false,
            writes: Vec::new(),
            alongside: None,
            follow_up: Vec::new(),
            found: Premise::of(issue),
        }
    }

    pub(super) fn changing(issue: &Issue, status: Status, change: IssueChange) -> Self {
        let write =
            (change != IssueChange::default()).then_some(Write::Issue { iid: issue.iid, change, status });
        Self { writes: Vec::from_iter(write), ..Self::keeping(issue, status) }
    }

    /// Puts a write first. The change of the issue stays last, so a crash leaves the step to be run again.
    pub(super) fn preceded_by(mut self, write: Option<Write>) -> Self {
        self.writes.splice(..0, write);
        self
    }

    pub(super) fn under_lock(self, needs_lock: bool) -> Self {
        Self { needs_lock, ..self }
    }
}
