//! Sends what the guards and the checks have found back to the agent.

use gtp_core::run::{Commit, Feedback, Finding, MAX_REPAIRS, Question, Ruling};

use super::Forge;
use super::job::{Begun, Step};

impl<F: Forge> Begun<'_, '_, F> {
    /// Goes through the guards and the checks, and sends what they find back to the agent while the limits allow.
    pub(super) fn mend(&mut self, mut ruling: Ruling) -> Step<Ruling, F> {
        loop {
            // The result of work that may go on as it is.
            let mut standing = None;
            let (feedback, is_counted) = if let Some(feedback) = ruling.repair() {
                if std::mem::replace(&mut self.has_broken_a_guard, true) {
                    return Ok(ruling);
                } else if !self.tally.allows_another(self.saved.launches) || !self.take_ticket() {
                    return Ok(ruling.with_no_launch_left());
                }
                (feedback, true)
            } else if matches!(ruling, Ruling::Deliver(_)) && self.is_unmeasured()? {
                match self.measure()? {
                    Finding::Flaw(feedback, failure) if self.may_repair() => {
                        standing = failure.is_none().then(|| self.saved.result.clone());
                        self.repairs += 1;
                        (*feedback, false)
                    }
                    Finding::Flaw(_, Some(ruling)) | Finding::Cut(ruling) => return Ok(ruling),
                    Finding::Flaw(_, None) | Finding::Nothing => return Ok(ruling),
                }
            } else {
                return Ok(ruling);
            };
            if self.entry.launches == 0 {
                self.describe_clone()?;
                self.saved.seen = self.brief.seen();
            }
            self.brief.feedback.truncate(self.given);
            self.brief.feedback.extend(self.saved.result.as_deref().map(Feedback::of_earlier_result));
            self.tell_agent(feedback);
            self.tree.lay_out(&self.brief.branch, &[])?;
            ruling = self.launch(is_counted)?;
            if let (Some(result), Ruling::Ask { question: Question::NoChange(_), .. }) = (standing, &ruling) {
                // The agent stands by its work, which is handed in with what was found.
                (self.saved.result, self.repairs) = (result, MAX_REPAIRS);
                if let Some(returned) = self.saved.returned(&self.brief, &self.secrets) {
                    ruling = Ruling::of(&self.brief, &returned, &self.changes);
                }
            }
        }
    }

    fn is_unmeasured(&self) -> Step<bool, F> {
        let is_left = |it: &Commit| it.id == self.tree.footing.head && it.is_unfinished();
        let may_be_left = self.brief.job.edits() && !self.changes.is_pushed;
        Ok(self.changes.is_new() || may_be_left && self.tree.commits()?.iter().any(is_left))
    }

    fn take_ticket(&mut self) -> bool {
        self.ticket = self.ticket.take().or_else(|| self.crew.ticket());
        self.ticket.is_some()
    }

    pub(super) fn may_repair(&mut self) -> bool {
        self.repairs < MAX_REPAIRS && self.take_ticket()
    }
}
