//! How a final MR's feedback reaches the issue that a run has posted for it.
//!
//! The open threads are that issue's own until they are answered. A failed pipeline or a conflict lasts until the
//! issue's MR is merged, so it is only shown, and only until work is handed in.

use super::facts::{Facts, Stop};
use super::feedback::Condition;
use crate::idd::mending::Mending;
use crate::idd::{Feedback, Issue, Marker, MergeRequest, MrState, Role, Sections, Thread};
use crate::turn::Turn;

/// The open final MR that an issue is for.
pub(super) struct FinalMr<'a> {
    facts: &'a Facts,
    pub(super) mr: &'a MergeRequest,
    pub(super) mending: Mending,
}

/// An issue's marker, if its author's markers count.
pub(super) fn trusted(facts: &Facts, issue: &Issue) -> Result<Option<Mending>, Stop> {
    let Some(mending) = issue.mending() else { return Ok(None) };
    Ok((facts.role_on(&issue.author, Some(issue))? >= Role::PLANNER).then_some(mending))
}

impl<'a> FinalMr<'a> {
    pub(super) fn of(facts: &'a Facts, issue: &Issue, sections: &Sections) -> Result<Option<Self>, Stop> {
        let Some(mending) = trusted(facts, issue)? else { return Ok(None) };
        let mr = facts.rechecked(mending.mr)?.filter(|mr| {
            mr.state == MrState::Open
                && !mr.is_from_fork
                && sections.target_branch.as_ref() == Some(&mr.source_branch)
        });
        Ok(mr.map(|mr| Self { facts, mr, mending }))
    }

    pub(super) fn add_threads(&self, own: &mut Condition) -> Result<(), Stop> {
        let said = Condition::said(self.facts, self.mr, None)?;
        if !said.feedback.is_empty() && own.turn != Turn::Conflict {
            own.turn = Turn::Words;
        }
        own.feedback.splice(..0, said.feedback);
        own.answered.extend(said.answered);
        Ok(())
    }

    /// Those that the issue was posted for, and that are still there.
    pub(super) fn faults(&self, thread: &Thread) -> Result<Condition<'a>, Stop> {
        if thread.newest(&Marker::Submitted).is_some() {
            return Ok(Condition::default());
        }
        let mut condition = Condition::of(self.facts, self.mr, None)?;
        condition.feedback.retain(|it| match it {
            Feedback::Pipeline { .. } => self.mending.has_pipeline(),
            Feedback::Conflict { .. } => self.mending.has_conflict(),
            Feedback::Thread(_) | Feedback::Comment(_) => false,
        });
        Ok(condition)
    }
}
