//! Giving up for a while on a server that only fails or hangs.

use std::time::{Duration, Instant};

use crate::Error;

/// More than all the reads in flight with all their attempts, so that one broken endpoint is no outage.
const MAX_STRIKES: u32 = 60;
/// A failure that took this long counts as a hang. It is the shortest timeout, less a margin.
const SLOW: Duration = Duration::from_secs(9);
/// Four hangs end the waiting, so the three attempts at one slow resource do not.
const STRIKES_OF_A_HANG: u32 = MAX_STRIKES / 4;
const PAUSE: Duration = Duration::from_secs(30);

/// The failures since the server last answered.
#[derive(Debug, Default)]
pub(crate) struct Outage {
    strikes: u32,
    pause: Option<Pause>,
}

#[derive(Debug)]
struct Pause {
    until: Instant,
    error: Error,
    is_hanging: bool,
}

impl Outage {
    /// Fails as the last request did, if this one is not to be sent. A write may be undoing something or
    /// releasing a lock, so it is held back only from a server that hangs.
    pub(crate) fn admit(&mut self, is_write: bool, now: Instant) -> Result<(), Error> {
        match &self.pause {
            Some(pause) if now >= pause.until => *self = Self::default(),
            Some(pause) if pause.is_hanging || !is_write => return Err(pause.error.clone()),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn note(&mut self, error: Option<&Error>, elapsed: Duration, now: Instant) {
        let Some(error @ (Error::Network(_) | Error::Status { status: 500.., .. })) = error else {
            *self = Self::default();
            return;
        };
        let is_hanging = elapsed >= SLOW;
        self.strikes += if is_hanging { STRIKES_OF_A_HANG } else { 1 };
        if self.strikes >= MAX_STRIKES {
            self.pause = Some(Pause { until: now + PAUSE, error: error.clone(), is_hanging });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fail(outage: &mut Outage, times: u32, seconds: u64, now: Instant) {
        for _ in 0..times {
            outage.note(Some(&Error::Network("failed".into())), Duration::from_secs(seconds), now);
        }
    }

    #[test]
    fn four_hangs_stop_every_request_for_a_while() {
        let (mut outage, now) = (Outage::default(), Instant::now());
        fail(&mut outage, 3, 20, now);
        assert!(outage.admit(false, now).is_ok());
        fail(&mut outage, 1, 20, now);
        assert!(outage.admit(false, now).is_err() && outage.admit(true, now).is_err());
        assert!(outage.admit(false, now + PAUSE).is_ok());
        fail(&mut outage, 1, 20, now + PAUSE);
        assert!(outage.admit(false, now + PAUSE).is_ok(), "the count begins again");
    }

    #[test]
    fn quick_failures_stop_only_reads_and_any_answer_clears_them() {
        let (mut outage, now) = (Outage::default(), Instant::now());
        for answer in [None, Some(Error::Status { status: 404, message: String::new() })] {
            fail(&mut outage, MAX_STRIKES - 1, 0, now);
            assert!(outage.admit(false, now).is_ok());
            fail(&mut outage, 1, 0, now);
            assert!(outage.admit(false, now).is_err() && outage.admit(true, now).is_ok());
            outage.note(answer.as_ref(), SLOW, now);
            assert!(outage.admit(false, now).is_ok());
        }
    }
}
