//! The statuses and priorities, and the one table of how an issue moves between statuses.

use crate::macros::coded_enum;

/// The label that offers an open issue to anyone.
pub(super) const OFFERED: &str = "assignee:any";
pub(super) const STATUS: &str = "status:";

coded_enum! {
    /// Where an issue stands. Its label is `status:` and the code.
    Status {
        /// It waits for a worker.
        Open = "open",
        /// It waits for its dependencies.
        Blocked = "blocked",
        InProgress = "in-progress",
        ReviewReady = "review-ready",
        /// It waits for a person to merge.
        Approved = "approved",
        /// It was sent back.
        NeedsRework = "needs-rework",
        /// It waits for an answer.
        NeedsClarification = "needs-clarification",
        Done = "done",
    }
}

coded_enum! {
    /// Which issue goes first. Its label is `priority:` and the code.
    Priority {
        /// First, and free of the waits that a node puts on its own issues and work.
        High = "high",
        /// Also an issue with no such label.
        Normal = "normal",
        Low = "low",
    }
}

coded_enum! {
    /// What can happen to an issue that has a status.
    Event {
        /// Its dependencies are complete.
        Unblock = "unblock",
        Claim = "claim",
        Ask = "ask",
        /// A worker offers a choice.
        Propose = "propose",
        /// The requester answers.
        Clarify = "clarify",
        Release = "release",
        Submit = "submit",
        Approve = "approve",
        Rework = "rework",
        /// The approved commit is no longer the head.
        Withdraw = "withdraw",
        /// Its merge requests have ended.
        Finish = "finish",
        /// The node that built it takes it back, since its MR has feedback.
        TakeBack = "take_back",
        /// The requester takes it from its worker.
        Free = "free",
        /// A person has asked for another try.
        Retry = "retry",
    }
}

impl Status {
    pub const ALL: [Self; 8] = {
        use Status::*;
        [Open, Blocked, InProgress, ReviewReady, Approved, NeedsRework, NeedsClarification, Done]
    };

    pub fn label(self) -> String {
        format!("{STATUS}{self}")
    }

    /// The labels of a new issue, apart from its priority.
    pub(super) fn labels_at_posting(has_incomplete_dependency: bool) -> Vec<String> {
        if has_incomplete_dependency {
            vec![Self::Blocked.label()]
        } else {
            vec![Self::Open.label(), OFFERED.into()]
        }
    }

    /// Where an event leads, if it can happen here.
    pub fn after(self, event: Event) -> Option<Self> {
        use Status::*;
        let (from, to): (&[Self], Self) = match event {
            Event::Unblock => (&[Blocked], Open),
            // Claiming a blocked issue unblocks it in the same write.
            Event::Claim => (&[Open, Blocked, NeedsRework, NeedsClarification, InProgress], InProgress),
            Event::Ask => (&[Open, NeedsRework, InProgress], NeedsClarification),
            Event::Propose => (&[Open, InProgress], Open),
            Event::Clarify => (&[NeedsClarification], Open),
            Event::Release => (&[InProgress], Open),
            Event::Submit => (&[InProgress], ReviewReady),
            Event::Approve => (&[ReviewReady], Approved),
            Event::Rework => (&[ReviewReady, Approved], NeedsRework),
            Event::Withdraw => (&[Approved], ReviewReady),
            Event::TakeBack => (&[ReviewReady, Approved], InProgress),
            Event::Free => (&[Open, InProgress, NeedsRework], Open),
            Event::Retry => (&Self::ALL, Open),
            Event::Finish => (&Self::ALL, Done),
        };
        from.contains(&self).then_some(to)
    }
}

impl Priority {
    pub const ALL: [Self; 3] = [Self::High, Self::Normal, Self::Low];

    pub fn label(self) -> String {
        format!("priority:{self}")
    }
}
