//! The record of what a server was asked, and the figures drawn from it.

use std::collections::HashSet;
use std::fmt;
use std::time::Instant;

use crate::Request;

/// One request and its outcome.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Request,
    /// The connection that carried it, numbered in order of acceptance.
    pub connection: usize,
    /// `None` if the connection was dropped with no reply.
    pub status: Option<u16>,
    /// When the request had been read.
    pub start: Instant,
    /// When the reply was released, just before its first byte was written.
    pub end: Instant,
}

/// Exchanges in the order in which they were handled.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub exchanges: Vec<Exchange>,
}

impl Log {
    pub fn request_count(&self) -> usize {
        self.exchanges.len()
    }

    /// The requests that count against GitHub's hourly quota: all but those with a token that got a 304.
    pub fn counted_requests(&self) -> usize {
        self.exchanges.iter().filter(|exchange| exchange.request.costs_quota(exchange.status)).count()
    }

    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.exchanges.iter().map(|exchange| &exchange.request)
    }

    /// The connections that carried a request.
    pub fn connection_count(&self) -> usize {
        self.exchanges.iter().map(|exchange| exchange.connection).collect::<HashSet<_>>().len()
    }

    /// The most requests unanswered at one moment. Requests overlap reliably only under latency.
    pub fn peak_in_flight(&self) -> usize {
        let mut events: Vec<_> = self.exchanges.iter().flat_map(|e| [(e.start, 1), (e.end, -1)]).collect();
        events.sort_unstable();
        let (mut now, mut peak) = (0_isize, 0);
        for (_, step) in events {
            now += step;
            peak = peak.max(now);
        }
        peak.unsigned_abs()
    }

    /// The longest chain of requests, each begun after the one before had ended. It means something
    /// only under a latency well above the client's own jitter.
    pub fn round_trips(&self) -> usize {
        let mut spans: Vec<_> = self.exchanges.iter().map(|e| (e.end, e.start)).collect();
        spans.sort_unstable();
        // Always taking the span that ends first gives a longest chain.
        let (mut length, mut free_at) = (0, None);
        for (end, start) in spans {
            if free_at.is_none_or(|free_at| start >= free_at) {
                (length, free_at) = (length + 1, Some(end));
            }
        }
        length
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(origin) = self.exchanges.iter().map(|exchange| exchange.start).min() else { return Ok(()) };
        for (index, Exchange { request, status, start, .. }) in self.exchanges.iter().enumerate() {
            let (status, ms) =
                (status.map_or("dropped".into(), |status| status.to_string()), (*start - origin).as_millis());
            writeln!(f, "{index:>3} {ms:>5} ms {} {} -> {status}", request.method, request.target)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn figures_of_overlapping_requests() {
        let origin = Instant::now();
        let at = |ms| origin + Duration::from_millis(ms);
        let spans = [(0, 0, 100), (1, 1, 10), (2, 2, 12), (1, 11, 20), (1, 21, 30), (0, 101, 110)];
        let exchanges = spans.map(|(connection, start, end)| Exchange {
            request: Request::get("/"),
            connection,
            status: Some(200),
            start: at(start),
            end: at(end),
        });
        let log = Log { exchanges: exchanges.into() };
        assert_eq!((log.round_trips(), log.peak_in_flight(), log.connection_count()), (4, 3, 3));
    }
}
