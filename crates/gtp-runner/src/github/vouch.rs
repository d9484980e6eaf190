//! Reading a task's prose, and whether a member has seen what an outsider wrote.

use std::collections::BTreeMap;

use gtp_core::Time;
use gtp_core::run::Named;
use gtp_core::run::github::{self as rules, Due, Hold, Talk};
use gtp_core::task::Verdict;

use super::{Error, GitHubForge};
use crate::pass::locked;

/// What a pass remembers of outsiders' Issues.
#[derive(Default)]
pub(super) struct Outsiders {
    named: Named,
    /// By number and `updated_at`, so that none is asked about again until it changes.
    held: BTreeMap<(u64, Time), Hold>,
}

impl GitHubForge<'_> {
    /// What is due, with an outsider's Issue held as it would be at its launch.
    pub(super) fn due(&self, verdict: &Verdict) -> Result<Result<Due, Hold>, Error> {
        let (due, number) = (self.next(verdict)?, verdict.issue.url.number);
        if !rules::may_be_outsiders(verdict) {
            return Ok(due);
        }
        if self.options.selection.numbers.contains(&number) && !locked(&self.outsiders).named.has(number) {
            let talk = self.source.github.talk(verdict).map_err(Error::Read)?;
            locked(&self.outsiders).named.note(number, talk.text());
            return Ok(due);
        }
        let held = locked(&self.outsiders).held.get(&(number, verdict.issue.updated_at)).copied();
        Ok(match (due, held) {
            (Ok(_), Some(hold)) => Err(hold),
            (Ok(Due::Launch(_) | Due::Start | Due::Accept), None) => self.talk(verdict)?.and(due),
            _ => due,
        })
    }

    /// The prose for a brief.
    pub(super) fn talk(&self, verdict: &Verdict) -> Result<Result<Talk, Hold>, Error> {
        let (github, selection, issue) = (self.source.github, &self.options.selection, &verdict.issue);
        let talk = github.talk(verdict).map_err(Error::Read)?;
        if talk.is_by_member()
            || locked(&self.outsiders).named.covers(selection, issue.url.number, talk.text())
        {
            return Ok(Ok(talk));
        }
        let talk = talk
            .vouched(github.history(verdict, issue.url.number).ok(), verdict, selection)
            .map_err(Hold::Unvouched);
        if let Err(hold) = talk {
            locked(&self.outsiders).held.insert((issue.url.number, issue.updated_at), hold);
        }
        Ok(talk)
    }
}
