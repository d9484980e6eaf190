//! Bidding for the locks of issues.

use std::time::Instant;

use gtp_core::idd::Refusal;
use gtp_core::idd::workflow::Lock;
use gtp_core::idd::workflow::lock::{self, Bid, Outcome};
use gtp_http::fan_out;

use super::Session;
use crate::writes::LOCK_COLOR;
use crate::{Error, GitLab, shapes};

const BIDS: usize = 4;

pub(super) struct HeldLock {
    pub(super) label: u64,
    since: Instant,
}

impl HeldLock {
    pub(super) fn is_running_out(&self) -> bool {
        self.since.elapsed() > lock::WRITE_WITHIN
    }
}

impl Session<'_> {
    /// Each issue's lock, or the reason for not having it. A locked issue is read again.
    pub(super) fn lock(&mut self, iids: &[u64]) -> Vec<Result<HeldLock, Error>> {
        let (gitlab, lost) = (self.gitlab, |wait| Err(Refusal::NotCandidate(wait).into()));
        let mut results = Vec::from_iter(iids.iter().map(|iid| lost(lock::contended(*iid))));
        // Those that nobody holds, each with the stale label that stands in its way.
        let mut unheld = Vec::from_iter((0..iids.len()).map(|index| (index, None)));
        for _ in 0..BIDS {
            let bid = |(index, stale)| (index, Bid::new(&self.facts, iids[index], self.nonce), stale);
            let (bids, since) = (Vec::from_iter(unheld.drain(..).map(bid)), Instant::now());
            let standing = fan_out(&bids, |(_, bid, stale)| gitlab.bid(bid, *stale));
            for ((index, bid, _), standing) in bids.into_iter().zip(standing) {
                match standing.map(|lock| lock.map(|lock| (bid.outcome(&lock, &self.facts), lock.id))) {
                    Ok(Some((Outcome::Won, label))) => {
                        results[index] = Ok(HeldLock { label, since });
                        self.facts.read_again(iids[index]);
                    }
                    Ok(Some((Outcome::Lost(wait), _))) => results[index] = lost(wait),
                    Ok(stale) => unheld.push((index, stale.map(|(_, label)| label))),
                    Err(error) => results[index] = Err(error),
                }
            }
        }
        results
    }
}

impl GitLab {
    /// Removes a stale lock, bids, and gives the lock that stands then.
    fn bid(&self, bid: &Bid, stale: Option<u64>) -> Result<Option<Lock>, Error> {
        stale.map(|label| self.delete_label(label)).transpose()?;
        Ok(self.post_label(&bid.name, LOCK_COLOR, &bid.description)?.as_ref().and_then(shapes::lock))
    }
}
