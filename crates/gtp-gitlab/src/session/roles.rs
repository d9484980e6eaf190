//! Each command of a role as a sequence of rules. A rule whose result is dropped only has its reads
//! join an earlier round.

use gtp_core::idd::workflow::candidates::{self, Pick};
use gtp_core::idd::workflow::claim::{self, Brief};
use gtp_core::idd::workflow::integration::{self, Integration};
use gtp_core::idd::workflow::review::{self, Queue};
use gtp_core::idd::workflow::sweep::Cause;
use gtp_core::idd::workflow::{Facts, Step, Stop, lock, sweep, work};
use gtp_core::idd::{Refusal, Status, Wait};

use super::Session;
use crate::Error;

/// The issues that a sweep moved, each with its new status and the cause.
pub type Swept = Vec<(u64, Status, Cause)>;

impl Session<'_> {
    /// The issue that [`claim`](Self::claim) would take.
    pub fn next(&mut self, host: &str) -> Result<(Pick, Option<Brief>), Error> {
        self.decide(|facts| {
            let pick = candidates::pick(facts)?;
            let brief = pick.iid.map(|iid| claim::brief(facts, iid, host)).transpose()?;
            Ok((pick, brief))
        })
    }

    /// Takes the first candidate, or the issue `only`, going on to the next after a lost race.
    pub fn claim(&mut self, only: Option<u64>, host: &str) -> Result<(Pick, Option<Brief>), Error> {
        let (mut lost, mut told): (Vec<Wait>, Vec<u64>) = Default::default();
        loop {
            let (pick, mut steps) = self.decide(|facts| claim::plan(facts, only, &lost))?;
            steps.retain(|step| step.needs_lock || !told.contains(&step.iid));
            told.extend(steps.iter().map(|step| step.iid));
            let mut results =
                self.carry_out(&steps, |facts, iid| claim::step(facts, iid, &pick, host)).into_iter();
            // A notice that could not be posted is posted by the next claim, and must not cost this one.
            let brief = match pick.iid.zip(results.next()) {
                Some((_, Err(Error::Refused(Refusal::NotCandidate(wait))))) => {
                    lost.push(wait);
                    continue;
                }
                Some((iid, result)) => {
                    Some(result.and_then(|_| self.decide(|facts| claim::brief(facts, iid, host)))?)
                }
                None => None,
            };
            return Ok((pick, brief));
        }
    }

    /// Carries out the step that a rule gives for one issue.
    pub fn step(
        &mut self,
        iid: u64,
        rule: impl Fn(&Facts, u64) -> Result<Step, Stop>,
    ) -> Result<Step, Error> {
        let (leftovers, step) = self.decide(|facts| {
            let (leftovers, step) = (lock::leftovers(facts, Some(iid)), rule(facts, iid));
            Ok((leftovers?, step?))
        })?;
        self.write_all(leftovers)?;
        self.carry_out(&[step], rule).remove(0)
    }

    /// Hands the work in and unblocks what can be. It also says whether a retrospective is due.
    pub fn submit(&mut self, iid: u64, body: &str) -> Result<(Step, Swept, bool), Error> {
        let step = self.step(iid, |facts, iid| {
            let _ = (sweep::unblockable(facts), work::is_retrospective_due(facts));
            work::submit(facts, iid, body)
        })?;
        Ok((step, self.unblock()?, self.decide(work::is_retrospective_due)?))
    }

    /// Makes every transition that follows from facts alone, and removes the locks that nobody holds.
    pub fn sweep(&mut self) -> Result<Swept, Error> {
        self.sweep_before(|_| ())
    }

    /// Sweeps, then gives the next reviews.
    pub fn review_queue(&mut self) -> Result<(Swept, Queue), Error> {
        Ok((self.sweep_before(|facts| drop(review::queue(facts)))?, self.decide(review::queue)?))
    }

    /// Opens the final MR of an integration branch.
    pub fn integrate(&mut self, branch: &str) -> Result<Integration, Error> {
        let planned = self.decide(|facts| integration::integrate(facts, branch))?;
        self.write_all(planned.writes)?;
        self.decide(|facts| integration::integrate(facts, branch))
    }

    fn sweep_before(&mut self, next: impl Fn(&Facts)) -> Result<Swept, Error> {
        let settled = self.decide(|facts| {
            let _ = (lock::leftovers(facts, None), sweep::unblockable(facts), next(facts));
            sweep::settle(facts)
        })?;
        let (steps, causes): (Vec<_>, Vec<_>) = settled.into_iter().unzip();
        let mut swept = moved(self.carry_out(&steps, sweep::unblock), causes)?;
        swept.extend(self.unblock()?);
        Ok(swept)
    }

    fn unblock(&mut self) -> Result<Swept, Error> {
        let (leftovers, steps) =
            self.decide(|facts| Ok((lock::leftovers(facts, None)?, sweep::unblockable(facts)?)))?;
        self.write_all(leftovers)?;
        moved(self.carry_out(&steps, sweep::unblock), std::iter::repeat(Cause::Unblocked))
    }
}

/// An issue that another node has got to first is that node's business.
fn moved(results: Vec<Result<Step, Error>>, causes: impl IntoIterator<Item = Cause>) -> Result<Swept, Error> {
    let mut swept = Swept::new();
    for (result, cause) in results.into_iter().zip(causes) {
        match result {
            Ok(step) if !step.is_empty() => swept.push((step.iid, step.status, cause)),
            Ok(_) | Err(Error::Refused(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(swept)
}
