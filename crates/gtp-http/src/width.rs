//! A client's own bound on its requests in flight.

use crate::Getter;
use crate::parallel::{WIDEST, on_threads};

impl Getter {
    /// Has up to `most` requests going at once, in place of [`MAX_IN_FLIGHT`](crate::MAX_IN_FLIGHT). It is held between 1 and 32.
    pub fn with_in_flight(mut self, most: usize) -> Self {
        self.slots.most = most.clamp(1, WIDEST);
        self
    }

    /// As [`fan_out`](crate::fan_out), on as many threads as this client may have requests going.
    pub fn fan_out<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        on_threads(self.slots.most, items, work)
    }
}
