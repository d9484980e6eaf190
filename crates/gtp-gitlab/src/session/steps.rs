//! Carrying out steps, several at once, each under its issue's lock if it needs that.

use std::time::Instant;

use gtp_core::idd::workflow::lock::{self, Bid, Outcome};
use gtp_core::idd::workflow::{Facts, Lock, Step, Stop, Write};
use gtp_core::idd::{Issue, MergeRequest, Refusal};
use gtp_http::{fan_out, join};

use super::{Session, stopped};
use crate::{Error, GitLab, Noteable, shapes};

const BIDS: usize = 4;
const LOCK_COLOR: &str = "#808080";
/// So few locks are held at once that a slow server cannot let one run out.
const BATCH: usize = 32;

/// A step on its way.
struct Job {
    step: Result<Step, Error>,
    iid: u64,
    held: Option<Held>,
}

struct Held {
    label: u64,
    since: Instant,
}

/// What a write left.
enum Left {
    Issue(Box<Issue>),
    Mr(Box<MergeRequest>),
    Nothing,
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
            self.lock(jobs.iter_mut().filter(needs_lock).collect());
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
            done.flat_map(|step| step.writes.iter().chain(&step.alongside).chain(&step.follow_up)).cloned(),
        );
        jobs.into_iter().map(|job| job.step).collect()
    }

    /// Gives each job its lock, or its reason for failing.
    fn lock(&mut self, mut waiting: Vec<&mut Job>) {
        let gitlab = self.gitlab;
        let mut stale: Vec<Option<u64>> = vec![None; waiting.len()];
        for _ in 0..BIDS {
            let bids = waiting
                .iter()
                .zip(stale.drain(..))
                .map(|(job, stale)| (Bid::new(&self.facts, job.iid, self.nonce), stale));
            let (bids, since) = (Vec::from_iter(bids), Instant::now());
            let standing = fan_out(&bids, |(bid, stale)| gitlab.bid(bid, *stale));
            for ((job, (bid, _)), standing) in
                std::mem::take(&mut waiting).into_iter().zip(bids).zip(standing)
            {
                match standing.map(|lock| lock.map(|lock| (bid.outcome(&lock, &self.facts), lock.id))) {
                    Ok(Some((Outcome::Won, label))) => {
                        job.held = Some(Held { label, since });
                        self.facts.read_again(job.iid);
                    }
                    Ok(Some((Outcome::Lost(wait), _))) => job.step = Err(Refusal::NotCandidate(wait).into()),
                    Ok(unheld) => {
                        waiting.push(job);
                        stale.push(unheld.map(|(_, label)| label));
                    }
                    Err(error) => job.step = Err(error),
                }
            }
        }
        for job in waiting {
            job.step = Err(Refusal::NotCandidate(lock::contended(job.iid)).into());
        }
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
    /// Removes a stale lock, bids, and gives the lock that stands then.
    fn bid(&self, bid: &Bid, stale: Option<u64>) -> Result<Option<Lock>, Error> {
        stale.map(|label| self.delete_label(label)).transpose()?;
        Ok(self.post_label(&bid.name, LOCK_COLOR, &bid.description)?.as_ref().and_then(shapes::lock))
    }

    fn run(&self, job: &Job) -> Result<Vec<Left>, Error> {
        let unlock = || job.held.as_ref().map_or(Ok(()), |held| self.delete_label(held.label));
        match job.step.as_ref().map_err(Error::clone).and_then(|step| Ok((step, self.commit(job, step)?))) {
            Ok((step, (mut left, alongside))) => {
                let follow_up = || {
                    alongside.and_then(|()| {
                        step.follow_up.iter().map(|write| self.apply(write)).collect::<Result<Vec<_>, _>>()
                    })
                };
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

    /// Makes a step's writes up to the change of its issue. Whether the write alongside failed is told
    /// apart, since the step is committed either way.
    fn commit(&self, job: &Job, step: &Step) -> Result<(Vec<Left>, Result<(), Error>), Error> {
        let in_time = |writes: &[Write]| {
            let each = writes.iter().map(|write| match &job.held {
                Some(held) if held.since.elapsed() > lock::WRITE_WITHIN => {
                    Err(Refusal::LockRanOut { iid: job.iid }.into())
                }
                _ => self.apply(write),
            });
            each.collect::<Result<Vec<_>, _>>()
        };
        let change = step.writes.iter().position(|write| matches!(write, Write::Issue { .. }));
        let (earlier, change) = step.writes.split_at(change.unwrap_or(step.writes.len()));
        let mut left = in_time(earlier)?;
        let (alongside, changed) = join(|| in_time(step.alongside.as_slice()).map(drop), || in_time(change));
        left.extend(changed?);
        Ok((left, alongside))
    }

    fn apply(&self, write: &Write) -> Result<Left, Error> {
        let mr = |json| Ok(Left::Mr(shapes::mr(&json)?.into()));
        match write {
            Write::Note { iid, text, after } => {
                self.post_note(Noteable::Issue(*iid), text, *after).map(|_| Left::Nothing)
            }
            Write::Issue { iid, change, .. } => {
                Ok(Left::Issue(shapes::issue(&self.put_issue(*iid, change)?)?.into()))
            }
            Write::Branch { name, from } => self.post_branch(name, from).map(|()| Left::Nothing),
            Write::OpenMr(new) => mr(match self.post_mr(new) {
                Err(error) if error.status() == Some(409) => self.find_open_mr(new)?.ok_or(error)?,
                opened => opened?,
            }),
            Write::Mr { iid, change } => mr(self.put_mr(*iid, change)?),
            Write::Unlock { id, .. } => self.delete_label(*id).map(|()| Left::Nothing),
            _ => Err(Error::malformed("POST", "this version of gtp-gitlab cannot make that write")),
        }
    }
}
