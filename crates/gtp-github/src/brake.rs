//! When a command stops reading: at a rate limit, which more requests can prolong, and in an outage.

use std::sync::{Mutex, MutexGuard, PoisonError};

use gtp_core::task::survey::is_outage;
use gtp_core::task::{FailureKind, ReadFailure};

/// This many reads that fail with no success between them are an outage, whatever else answers. It is more
/// than can be in flight, so that one broken endpoint among sound ones does not count.
const FAILURES_IN_A_ROW: usize = crate::IN_FLIGHT + 4;

#[derive(Default)]
pub(crate) struct Brake(Mutex<State>);

#[derive(Default)]
struct State {
    cause: Option<ReadFailure>,
    failures_in_a_row: usize,
}

impl Brake {
    /// Why nothing more is asked.
    pub(crate) fn cause(&self) -> Option<ReadFailure> {
        self.lock().cause.clone()
    }

    /// Takes note of how a read ended. `probe` makes a read that is known to have worked, which tells an
    /// outage from one broken resource. Other reads wait for it. With none, only a rate limit stops the job.
    pub(crate) fn note(
        &self,
        failure: Option<&ReadFailure>,
        probe: Option<impl FnOnce() -> Option<ReadFailure>>,
    ) {
        let is_limit = |failure: &ReadFailure| failure.kind == FailureKind::RateLimited;
        let mut state = self.lock();
        match (failure, probe) {
            _ if state.cause.is_some() => {}
            (Some(failure), _) if is_limit(failure) => state.cause = Some(failure.clone()),
            (Some(failure), Some(probe)) if is_outage(failure) => {
                state.failures_in_a_row += 1;
                state.cause = match state.failures_in_a_row {
                    1 => probe().filter(|it| is_outage(it) || is_limit(it)),
                    FAILURES_IN_A_ROW => Some(failure.clone()),
                    _ => None,
                };
            }
            _ => state.failures_in_a_row = 0,
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
