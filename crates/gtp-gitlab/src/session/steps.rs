//! Carrying out steps, several at once, each under its issue's lock if it needs that.

use gtp_core::idd::Refusal;
use gtp_core::idd::workflow::{Facts, Step, Stop, Write};
use gtp_http::{fan_out, join};

use super::apply::Left;
use super::locking::Held;
use super::{Session, stopped};
use crate::{Error, GitLab};

/// So few locks are held at once that a slow server cannot let one run out.
const BATCH: usize = 32;

/// A step on its way.
struct Job {
    step: Result<Step, Error>,
    iid: u64,
    held: Option<Held>,
}

impl Session<'_> {
    /// Carries out steps on different issues. For one that needs its lock, `again` gives the step from
    /// what is read under the lock.
    pub(super) fn carry_out(
        &mut self,
        steps: &[Step],
        again: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Vec<Result<Step, Error>> {
        steps.chunks(BATCH).flat_map(|batch| self.carry_out_batch(batch, &again)).collect()
    }

    /// Makes writes that belong to no step, together.
    pub(super) fn write_all(&mut self, writes: Vec<Write>) -> Result<(), Error> {
        if !self.is_dry_run {
            let gitlab = self.gitlab;
            for left in fan_out(&writes, |write| gitlab.apply(write)) {
                self.learn(left?);
            }
        }
        self.written.extend(writes);
        Ok(())
    }

    fn carry_out_batch(
        &mut self,
        steps: &[Step],
        again: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Vec<Result<Step, Error>> {
        let mut jobs = Vec::from_iter(steps.iter().map(|step| Job {
            step: Ok(step.clone()),
            iid: step.iid,
            held: None,
        }));
        let needs_lock = |job: &&mut Job| job.step.as_ref().is_ok_and(|step| step.needs_lock);
        if !self.is_dry_run {
            let bidders = Vec::from_iter(jobs.iter_mut().filter(needs_lock));
            let locks = self.lock(&Vec::from_iter(bidders.iter().map(|job| job.iid)));
            for (job, lock) in bidders.into_iter().zip(locks) {
                match lock {
                    Ok(held) => job.held = Some(held),
                    Err(error) => job.step = Err(error),
                }
            }
        }
        let mut locked = Vec::from_iter(jobs.iter_mut().filter(needs_lock));
        let fresh = self.decide(|facts| Ok(Vec::from_iter(locked.iter().map(|job| again(facts, job.iid)))));
        for (index, job) in locked.iter_mut().enumerate() {
            job.step =
                fresh.as_ref().map_err(Error::clone).and_then(|steps| steps[index].clone().map_err(stopped));
        }

        let gitlab = self.gitlab;
        let results = if self.is_dry_run { Vec::new() } else { fan_out(&jobs, |job| gitlab.run(job)) };
        for (job, result) in jobs.iter_mut().zip(results) {
            match result {
                Ok(left) => left.into_iter().for_each(|left| self.learn(left)),
                Err(error) => job.step = Err(error),
            }
        }
        let done = jobs.iter().flat_map(|job| &job.step);
        self.written.extend(
            done.flat_map(|step| step.rounds().into_iter().flatten().chain(step.follow_up())).cloned(),
        );
        jobs.into_iter().map(|job| job.step).collect()
    }

    fn learn(&mut self, left: Left) {
        match left {
            Left::Issue(issue) => self.facts.record_issue(*issue),
            Left::Mr(mr) => self.facts.record_mr(&mr),
            Left::Nothing => {}
        }
    }
}

impl GitLab {
    fn run(&self, job: &Job) -> Result<Vec<Left>, Error> {
        let unlock = || job.held.as_ref().map_or(Ok(()), |held| self.delete_label(held.label));
        match job.step.as_ref().map_err(Error::clone).and_then(|step| Ok((step, self.commit(job, step)?))) {
            Ok((step, mut left)) => {
                let follow_up =
                    || step.follow_up().iter().map(|write| self.apply(write)).collect::<Result<Vec<_>, _>>();
                let (unlocked, more) = join(unlock, follow_up);
                left.extend(more?);
                unlocked.map(|()| left)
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

    fn commit(&self, job: &Job, step: &Step) -> Result<Vec<Left>, Error> {
        let mut left = Vec::new();
        for round in step.rounds() {
            if job.held.as_ref().is_some_and(Held::is_running_out) {
                return Err(Refusal::LockRanOut { iid: job.iid }.into());
            }
            let mut results = fan_out(&round, |write| self.apply(write));
            // No other failure may hide that a write can still land.
            results.sort_by_key(|result| !matches!(result, Err(Error::OutcomeUnknown { .. })));
            left.extend(results.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        Ok(left)
    }
}
