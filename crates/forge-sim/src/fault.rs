//! What can go wrong with a request, and which requests it happens to.

use std::time::Duration;

use serde_json::json;

use crate::{Request, Response};

/// What happens in place of an ordinary exchange.
#[derive(Clone, Debug)]
pub enum Fault {
    /// This reply is sent, and the handler does not run.
    Reply(Response),
    /// The handler runs, so a write takes effect, but this reply is sent.
    ReplyAfter(Response),
    /// The connection closes, and the handler does not run.
    DropBefore,
    /// The handler runs, and the connection closes with no reply.
    DropAfter,
    /// Half the body is sent under a matching `Content-Length`: sound HTTP, broken JSON.
    ShortBody,
    /// The connection closes halfway through the body.
    CutBody,
    /// The true reply comes this much later.
    Delay(Duration),
}

impl Fault {
    /// An error reply with this status, such as 500 or 404.
    pub fn status(status: u16) -> Self {
        Self::Reply(error(status))
    }

    /// An error reply with a `Retry-After` header.
    pub fn retry_after(status: u16, seconds: u64) -> Self {
        Self::Reply(error(status).with_header("Retry-After", seconds))
    }
}

fn error(status: u16) -> Response {
    let message = match status {
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "Not Found",
        429 => "Too Many Requests",
        500.. => "Server Error",
        _ => "Error",
    };
    Response::json(status, &json!({ "message": message }))
}

/// SplitMix64.
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

type Test = Box<dyn Fn(usize, &Request) -> bool + Send>;

/// Chooses requests.
pub struct When {
    test: Test,
    /// How many more requests it may choose; `None` is without end.
    left: Option<usize>,
}

impl When {
    /// The request at this place in the log, counted from 0.
    pub fn nth(index: usize) -> Self {
        Self { test: Box::new(move |at, _| at == index), left: None }
    }

    /// The request at this place in the log, and every later one.
    pub fn from_nth(index: usize) -> Self {
        Self { test: Box::new(move |at, _| at >= index), left: None }
    }

    /// Every request.
    pub fn always() -> Self {
        Self::from_nth(0)
    }

    /// About `percent` in a hundred of all requests. The seed and the place in the log decide, so give each
    /// fault its own seed.
    pub fn share(percent: u64, seed: u64) -> Self {
        let test = move |at, _: &Request| mix(mix(seed).wrapping_add(at as u64)) % 100 < percent;
        Self { test: Box::new(test), left: None }
    }

    /// Every request that passes the test.
    pub fn matching(test: impl Fn(&Request) -> bool + Send + 'static) -> Self {
        Self { test: Box::new(move |_, request| test(request)), left: None }
    }

    /// Every request whose target holds this text.
    pub fn target_contains(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::matching(move |request| request.target.contains(&text))
    }

    /// Only the first of the requests chosen.
    pub fn once(self) -> Self {
        self.times(1)
    }

    /// Only the first `count` of the requests chosen.
    pub fn times(self, count: usize) -> Self {
        Self { left: Some(count), ..self }
    }

    pub(crate) fn fires(&mut self, index: usize, request: &Request) -> bool {
        let fires = self.left != Some(0) && (self.test)(index, request);
        if fires && let Some(left) = &mut self.left {
            *left -= 1;
        }
        fires
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_follows_its_seed() {
        let picks = |seed| {
            let mut when = When::share(5, seed);
            (0..10_000).filter(|&at| when.fires(at, &Request::get("/"))).collect::<Vec<_>>()
        };
        assert!((400..600).contains(&picks(1).len()));
        assert!(picks(1) == picks(1) && picks(1) != picks(2));
    }
}
