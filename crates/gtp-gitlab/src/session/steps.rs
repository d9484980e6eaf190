//! Carrying out steps, several at once, each under its issue's lock if it needs that.

use std::collections::BTreeMap;

use gtp_core::idd::Refusal;
use gtp_core::idd::workflow::{Facts, Step, Stop, Write, lock};
use gtp_http::{fan_out, join};

use super::apply::Written;
use super::{Session, stopped};
use crate::locking::HeldLock;
use crate::{Error, GitLab};

/// So few locks are held at once that a slow server cannot let one run out.
const BATCH: usize = 32;

/// Something to do to one issue.
pub(super) enum Errand {
    /// Carry out this step.
    Ready(Box<Step>),
    /// Take the lock of this issue, read it again, and carry out what the rule gives then.
    Locked(u64),
}

impl From<Step> for Errand {
    fn from(step: Step) -> Self {
        if step.needs_lock { Self::Locked(step.iid) } else { Self::Ready(step.into()) }
    }
}

/// A step that is ready to be sent, with its lock if it needs one.
struct PreparedStep {
    step: Result<Step, Error>,
    iid: u64,
    held: Option<HeldLock>,
}

/// What became of each issue's errand.
pub(super) type Outcomes = BTreeMap<u64, Result<Step, Error>>;

impl Session<'_> {
    /// Carries out errands on different issues, and at the same time `other_writes`, which belong to no step.
    pub(super) fn carry_out(
        &mut self,
        errands: impl IntoIterator<Item = Errand>,
        under_lock: impl Fn(&Facts, u64) -> Result<Step, Stop>,
        other_writes: Vec<Write>,
    ) -> Result<Outcomes, Error> {
        let (mut errands, mut other_writes, mut outcomes) =
            (errands.into_iter().peekable(), other_writes, Outcomes::new());
        while errands.peek().is_some() || !other_writes.is_empty() {
            let jobs = self.prepare(errands.by_ref().take(BATCH), &under_lock);
            outcomes.extend(self.run(jobs, std::mem::take(&mut other_writes))?);
        }
        Ok(outcomes)
    }

    pub(super) fn carry_out_one(
        &mut self,
        step: Step,
        under_lock: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Result<Step, Error> {
        let outcome = self.carry_out([step.clone().into()], under_lock, Vec::new())?.remove(&step.iid);
        outcome.unwrap_or(Ok(step)).map_err(|error| self.with_cause(error))
    }

    /// Takes an issue's lock, and only then runs the rule. In a new session, all that it goes by is read under the lock.
    pub fn step_under_lock(
        &mut self,
        iid: u64,
        rule: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Result<(), Error> {
        // A bid needs the server's time.
        self.decide(|_| Ok(()))?;
        let outcome = self.carry_out([Errand::Locked(iid)], rule, Vec::new())?.remove(&iid);
        outcome.transpose().map(drop).map_err(|error| self.with_cause(error))
    }

    /// Makes writes that belong to no step, together.
    pub(super) fn write_all(&mut self, writes: Vec<Write>) -> Result<(), Error> {
        self.run(Vec::new(), writes).map(drop)
    }

    fn prepare(
        &mut self,
        errands: impl Iterator<Item = Errand>,
        under_lock: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Vec<PreparedStep> {
        let (mut ready, mut iids) = (Vec::new(), Vec::new());
        for errand in errands {
            match errand {
                Errand::Ready(step) => {
                    ready.push(PreparedStep { iid: step.iid, step: Ok(*step), held: None })
                }
                Errand::Locked(iid) => iids.push(iid),
            }
        }
        let bids = Vec::from_iter(iids.iter().map(|iid| lock::bid(&self.facts, *iid, self.nonce)));
        let (gitlab, is_dry_run) = (self.gitlab, self.is_dry_run);
        let locks = fan_out(&bids, |bid| (!is_dry_run).then(|| gitlab.lock(bid)).transpose());
        let won =
            Vec::from_iter(iids.iter().zip(&locks).filter(|(_, lock)| lock.is_ok()).map(|(iid, _)| *iid));
        won.iter().for_each(|iid| self.facts.look_closely(*iid));
        won.iter().filter(|_| !is_dry_run).for_each(|iid| self.facts.read_again(*iid));
        let fresh = self
            .decide(|facts| Ok(BTreeMap::from_iter(won.iter().map(|iid| (*iid, under_lock(facts, *iid))))));
        let locked = iids.into_iter().zip(locks).map(|(iid, lock)| match lock {
            Ok(held) => {
                let step = fresh
                    .as_ref()
                    .map_err(Error::clone)
                    .and_then(|steps| steps[&iid].clone().map_err(stopped));
                PreparedStep { iid, step, held }
            }
            Err(lost) => PreparedStep { iid, step: Err(lost), held: None },
        });
        locked.chain(ready).collect()
    }

    fn run(&mut self, mut jobs: Vec<PreparedStep>, other_writes: Vec<Write>) -> Result<Outcomes, Error> {
        if !self.is_dry_run {
            let gitlab = self.gitlab;
            let (of_jobs, of_other_writes) = join(
                || fan_out(&jobs, |job| gitlab.run(job)),
                || fan_out(&other_writes, |write| gitlab.apply(write, None)),
            );
            for (job, result) in jobs.iter_mut().zip(of_jobs) {
                match result {
                    Ok(written) => written.into_iter().for_each(|written| self.record(written)),
                    Err(error) => job.step = Err(error),
                }
            }
            for written in of_other_writes {
                self.record(written?);
            }
        }
        let done = jobs.iter().flat_map(|job| &job.step);
        let written = done.flat_map(|step| step.rounds().into_iter().flatten().chain(step.follow_up()));
        self.written.extend(written.cloned().chain(other_writes));
        Ok(jobs.into_iter().map(|job| (job.iid, job.step)).collect())
    }

    fn record(&mut self, written: Written) {
        match written {
            Written::Issue(issue) => self.facts.record_issue(*issue),
            Written::Mr(mr) => self.facts.record_mr(&mr),
            Written::Nothing => {}
        }
    }
}

impl GitLab {
    fn run(&self, job: &PreparedStep) -> Result<Vec<Written>, Error> {
        let unlock = || job.held.as_ref().map_or(Ok(()), |held| self.unlock(held));
        match job.step.as_ref().map_err(Error::clone).and_then(|step| Ok((step, self.commit(job, step)?))) {
            Ok((step, mut written)) => {
                let follow_up = || {
                    step.follow_up()
                        .iter()
                        .map(|write| self.apply(write, None))
                        .collect::<Result<Vec<_>, _>>()
                };
                // The step stands even if its lock stays, which expires. A failure here would have a claim
                // given back, and would keep an approval from looking for a rejection that it crossed.
                let (_unlocked, more) = join(unlock, follow_up);
                written.extend(more?);
                Ok(written)
            }
            // The write may still land, and must not land in another node's claim. The lock will expire.
            Err(error @ Error::OutcomeUnknown { .. }) => Err(error),
            Err(refused @ Error::Refused(_)) => unlock().and(Err(refused)),
            // The first failure is the one to tell of. A lock that stays will expire.
            Err(error) => {
                let _ = unlock();
                Err(error)
            }
        }
    }

    fn commit(&self, job: &PreparedStep, step: &Step) -> Result<Vec<Written>, Error> {
        let (mut written, premise) = (Vec::new(), step.premise());
        for round in step.rounds() {
            if job.held.as_ref().is_some_and(HeldLock::is_running_out) {
                return Err(Refusal::LockRanOut { iid: job.iid }.into());
            }
            let mut results = fan_out(&round, |write| self.apply(write, Some(&premise)));
            // No other failure may hide that a write can still land.
            results.sort_by_key(|result| !matches!(result, Err(Error::OutcomeUnknown { .. })));
            written.extend(results.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        Ok(written)
    }
}
