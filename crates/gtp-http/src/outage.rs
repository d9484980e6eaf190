//! When to stop asking: at a rate limit, and while the server only fails or hangs.

use std::time::{Duration, Instant};

use url::Url;

use crate::Error;

/// More than all the reads in flight with all their attempts, so that one broken endpoint is no outage.
const MAX_STRIKES: u32 = 60;
/// A failure that took this long counts as a hang. It is the shortest timeout, less a margin.
const SLOW: Duration = Duration::from_secs(9);
/// Four hangs end the waiting, so the three attempts at one slow resource do not.
const STRIKES_OF_A_HANG: u32 = MAX_STRIKES / 4;
const PAUSE: Duration = Duration::from_secs(30);
/// How long GitHub asks a client to stay away after a limit that names no end.
const UNSTATED_LIMIT: Duration = Duration::from_secs(60);

/// Why requests are held back, and the failures since the server last answered.
#[derive(Debug, Default)]
pub(crate) struct Outage {
    strikes: u32,
    pause: Option<Pause>,
    /// The rate limit that refused a read, and until when no other is sent: more requests can prolong it.
    limit: Option<(Instant, Error)>,
    /// Set during [`Getter::watch`](crate::Getter::watch).
    probe: Option<Url>,
    /// Whether the probe was read since any other answer came.
    is_probed: bool,
    /// What ended the watched job.
    stop: Option<Error>,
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
        if self.pause.take_if(|pause| now >= pause.until).is_some() {
            self.strikes = 0;
        }
        let limit = self.limit.as_ref().filter(|(until, _)| now < *until).map(|(_, error)| error);
        let pause = self.pause.as_ref().filter(|it| it.is_hanging || !is_write).map(|it| &it.error);
        self.stop.as_ref().or(limit).filter(|_| !is_write).or(pause).cloned().map_or(Ok(()), Err)
    }

    /// Takes how one request ended.
    pub(crate) fn note(&mut self, error: Option<&Error>, elapsed: Duration, now: Instant) {
        let Some(error) = error.filter(|error| is_strike(error)) else {
            (self.strikes, self.pause, self.is_probed) = (0, None, false);
            return;
        };
        let is_hanging = elapsed >= SLOW;
        self.strikes += if is_hanging { STRIKES_OF_A_HANG } else { 1 };
        if self.strikes >= MAX_STRIKES {
            self.pause = Some(Pause { until: now + PAUSE, error: error.clone(), is_hanging });
            self.stop_job(error);
        }
    }

    pub(crate) fn note_limit(&mut self, error: &Error, now: Instant) {
        if is_limit(error) {
            self.limit = Some((now + error.wait().unwrap_or(UNSTATED_LIMIT), error.clone()));
        }
    }

    pub(crate) fn begin_watch(&mut self, probe: Option<Url>) {
        (self.probe, self.is_probed) = (probe, false);
    }

    pub(crate) fn end_watch(&mut self) -> Option<Error> {
        self.probe = None;
        self.stop.take()
    }

    /// Takes a read that has used up its attempts. Gives the probe, if that should be read now.
    /// Counting alone would take a few broken resources for an outage, since slow failures end together.
    pub(crate) fn read_failed(&mut self, error: &Error) -> Option<Url> {
        if is_limit(error) {
            self.stop_job(error);
        }
        self.probe.clone().filter(|_| is_strike(error) && !self.is_probed && self.stop.is_none())
    }

    pub(crate) fn probed(&mut self, failure: Option<Error>) {
        self.is_probed = true;
        failure.filter(|it| is_strike(it) || is_limit(it)).inspect(|it| self.stop_job(it));
    }

    fn stop_job(&mut self, cause: &Error) {
        if self.probe.is_some() {
            self.stop.get_or_insert_with(|| cause.clone());
        }
    }
}

fn is_strike(error: &Error) -> bool {
    matches!(error, Error::Network(_) | Error::Status { status: 408 | 500.., .. })
}

fn is_limit(error: &Error) -> bool {
    matches!(error, Error::RateLimited { .. })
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
    fn a_failed_probe_stops_the_reads_of_the_watched_job_and_no_later_one() {
        let (mut outage, now, error) = (Outage::default(), Instant::now(), Error::Network("failed".into()));
        assert_eq!(outage.read_failed(&error), None);
        outage.begin_watch("http://localhost/probe".parse().ok());
        assert!(outage.read_failed(&error).is_some());
        outage.probed(None);
        assert!(outage.read_failed(&error).is_none() && outage.admit(false, now).is_ok());
        outage.note(None, Duration::ZERO, now);
        assert!(outage.read_failed(&error).is_some());
        outage.probed(Some(error.clone()));
        assert!(outage.admit(false, now + PAUSE).is_err() && outage.admit(true, now).is_ok());
        assert_eq!(outage.end_watch(), Some(error));
        assert!(outage.admit(false, now).is_ok());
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
