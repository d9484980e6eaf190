//! What a task waits for. This is the one rule behind `status`, `list`, `gate` and `loop`.

use super::repair::is_for_the_worker;
use super::task::Task;
use super::work::Work;
use crate::task::diagnostic::Cause;
use crate::task::forge::Comment;
use crate::task::ledger::Ledger;
use crate::task::lookup::Lookup;
use crate::task::next::{Hindrance, Next, NextStep};
use crate::task::verdict::{NextAction, State, Verdict};
use crate::task::wire::mark::Mark;
use crate::turn::{Turn, Why};

/// Everything that the choice of a task's next step looks at.
pub(super) struct Scene<'s> {
    pub(super) lookup: &'s Lookup<'s>,
    pub(super) ledger: &'s Ledger<'s>,
    /// Every comment of the Issue.
    pub(super) said: &'s [&'s Comment],
    pub(super) work: Option<(&'s Task, &'s Work<'s>)>,
    pub(super) verdict: &'s Verdict,
}

impl Scene<'_> {
    /// Whose Records count is settled first, since any other step may be an outsider's doing.
    pub(super) fn next(&self) -> Next {
        let (verdict, next) = (self.verdict, self.by_the_records());
        let left_out =
            verdict.ignored.iter().filter(|it| !it.is_by_outsider && verdict.state == State::Unmanaged);
        let doubt = match (verdict.in_doubt(), Vec::from_iter(left_out.map(|it| &it.url))) {
            // Any other step could be the outsider's doing.
            (Some(_), _) => Next::inspect(Hindrance::Outsider, verdict.unvouched()),
            (None, urls) if !urls.is_empty() => Next::inspect(Hindrance::AuthorsLeftOut, urls),
            (None, _) => return next,
        };
        Next { once_vouched: next.step, ..doubt }
    }

    fn by_the_records(&self) -> Next {
        let Self { verdict, ledger, .. } = *self;
        let faults = &verdict.diagnostics;
        let of_faults = || faults.iter().flat_map(|fault| fault.urls());
        if matches!(verdict.state, State::Done | State::Stopped) {
            return Next::new(NextStep::None, None::<&str>);
        }
        let is_mendable = verdict.repair.is_some() && faults.iter().all(|it| is_for_the_worker(ledger, it));
        if verdict.state == State::Halt && !is_mendable {
            return Next::inspect(Hindrance::Halt, of_faults());
        }
        if let Some((_, work)) = self.work.filter(|(_, work)| work.pull.is_abandoned()) {
            return Next::new(NextStep::ReopenOrStop, [&work.url]);
        }
        let is = |it: &Comment, mark| it.mark() == mark && self.lookup.trusts_author_of(it);
        let asked = self.said.iter().rposition(|it| is(it, Some(Mark::Question)));
        if let Some([question, since @ ..]) = asked.map(|at| &self.said[at..])
            && !since.iter().any(|it| !it.is_by_bot && is(it, None))
        {
            return Next::new(NextStep::Answer, [verdict.issue.url.comment(question.id)]);
        }
        // No Record of the worker's would pass while the PR is outside the scope.
        let is_in_scope = self.work.is_none_or(|(_, work)| work.outside_scope.is_empty());
        if is_in_scope && faults.iter().any(|fault| matches!(fault.cause(), Cause::InvalidCarrier { .. })) {
            return Next::new(NextStep::MendRecord, of_faults());
        }
        match (self.work, verdict.state) {
            (Some((task, work)), _) => self.by_the_pull(task, work),
            (None, State::Unmanaged) => Next::new(NextStep::PostContract, [&verdict.issue.url]),
            (None, State::Ready) => Next::new(NextStep::PostStart, [verdict.primary_url()]),
            (None, _) => Next::new(NextStep::Work, [verdict.primary_url()]),
        }
    }

    fn by_the_pull(&self, task: &Task, work: &Work) -> Next {
        let (verdict, pull, page) = (self.verdict, work.pull, [&work.url]);
        if !work.outside_scope.is_empty() {
            return Next::new(NextStep::Work, page);
        }
        if let Some(next) = self.by_what_is_left(work) {
            return next;
        }
        match verdict.next_action() {
            NextAction::RetryAcquisition => Next::new(NextStep::WaitForChecks, verdict.pending_checks()),
            NextAction::AwaitMerge if verdict.is_contract_changed_by_worker => {
                Next::inspect(Hindrance::ContractChangedByWorker, [&task.contract.url])
            }
            NextAction::AwaitMerge if pull.activity.is_draft => Next::inspect(Hindrance::DraftPr, page),
            NextAction::AwaitMerge => Next::new(NextStep::Merge, page),
            _ => Next::new(NextStep::PostDone, page),
        }
    }

    fn by_what_is_left(&self, work: &Work) -> Option<Next> {
        let (pull, head, page) = (work.pull, &work.head, format!("{}/checks", work.url));
        // Where no check was read, the step rests on the Records, and on a conflict that is known.
        let is_mergeable = pull.activity.is_mergeable.or(head.checks.is_none().then_some(true));
        let turn =
            Turn::of(&head.ci, if pull.is_open { is_mergeable } else { Some(true) }, work.feedback.len());
        let no_check =
            || head.unmet.first().map(|name| Next::inspect(Hindrance::NoCheck(name.clone()), [&page]));
        let is_evidence_absent =
            head.ci.stuck.iter().all(|it| it.why == Why::Absent && head.unmet.contains(&it.name));
        Some(match turn {
            Turn::Conflict => Next::new(NextStep::ResolveConflict, [&work.url]),
            Turn::Words => Next::new(NextStep::AddressReview, &work.feedback),
            Turn::Failed => Next::new(NextStep::FixChecks, head.ci.failed.iter().map(|it| &it.url)),
            Turn::Unsettled | Turn::MergeUnknown if head.ci.pending.is_empty() => {
                Next::new(NextStep::WaitForChecks, [&page])
            }
            Turn::Unsettled | Turn::MergeUnknown => {
                Next::new(NextStep::WaitForChecks, head.ci.pending.iter().map(|it| &it.url))
            }
            Turn::Stuck if !is_evidence_absent => {
                Next::inspect(Hindrance::StuckChecks, head.ci.stuck.iter().map(|it| &it.url))
            }
            Turn::Stuck | Turn::Ready if head.checks.is_some() => no_check()?,
            Turn::Stuck | Turn::Ready => {
                // The verdict knows this much without them.
                let mut faults = self.verdict.diagnostics.iter();
                let failed = faults.find(|it| matches!(it.cause(), Cause::CheckNotSuccessful { .. }))?;
                match pull.is_open {
                    true => Next::new(NextStep::FixChecks, failed.urls().skip(1)),
                    false => Next::inspect(Hindrance::Halt, failed.urls()),
                }
            }
        })
    }
}
