//! What an issue's labels say, and how an event changes them.

use super::change::{IssueChange, StateEvent};
use super::forge::{Issue, User};
use super::status::{Event, OFFERED, Priority, STATUS, Status};

impl Event {
    /// What the event changes in an issue, as a difference from what that shows. `to` is from the table.
    pub(super) fn change(self, issue: &Issue, to: Status, me: &User) -> IssueChange {
        use Event::*;
        let (offers, assignee, state) = match self {
            Unblock => (true, None, None),
            // An issue that stayed assigned would stay that account's.
            Clarify | Release | Free => (true, Some(None), None),
            Retry => (true, Some(None), (!issue.is_open).then_some(StateEvent::Reopen)),
            Claim | TakeBack | Ask => (false, Some(Some(me.clone())), None),
            Propose | Submit | Approve | Withdraw => (false, None, None),
            Rework => (false, None, (!issue.is_open).then_some(StateEvent::Reopen)),
            Finish => (false, None, issue.is_open.then_some(StateEvent::Close)),
        };
        let mut change =
            IssueChange { add_labels: vec![to.label()], assignee, state, ..IssueChange::default() };
        // Every other status goes, so that of two changes that cross, the later leaves one label.
        change.remove_labels =
            Status::ALL.into_iter().filter(|other| *other != to).map(Status::label).collect();
        if offers {
            change.add_labels.push(OFFERED.into());
        } else if to != Status::Open {
            change.remove_labels.push(OFFERED.into());
        }
        if change.is_applied(issue) { IssueChange::default() } else { change }
    }
}

/// What the `status:` labels of an issue add up to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// It has none, so it is not ours to touch.
    Unmanaged,
    Is(Status),
    /// It has several.
    Conflict,
}

impl Issue {
    /// Its status, if it has exactly one.
    pub fn status(&self) -> Option<Status> {
        if let Standing::Is(status) = self.standing() { Some(status) } else { None }
    }

    /// Its highest priority.
    pub fn priority(&self) -> Priority {
        Priority::ALL.into_iter().find(|it| self.labels.contains(&it.label())).unwrap_or(Priority::Normal)
    }

    /// Whether the issues that depend on it need wait no longer.
    pub fn is_complete(&self) -> bool {
        !self.is_open || self.status() == Some(Status::Done)
    }

    pub(super) fn standing(&self) -> Standing {
        let codes = Vec::from_iter(self.labels.iter().filter_map(|label| label.strip_prefix(STATUS)));
        match codes[..] {
            [code] => code.parse().map_or(Standing::Unmanaged, Standing::Is),
            _ if codes.iter().any(|code| code.parse::<Status>().is_ok()) => Standing::Conflict,
            _ => Standing::Unmanaged,
        }
    }
}
