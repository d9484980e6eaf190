//! GitLab's error replies, in each of their shapes.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{Fault, Response};

/// The general limiter's 429, which is plain text.
pub fn rate_limit(retry_after: Option<u64>) -> Fault {
    Fault::Reply(match retry_after {
        Some(seconds) => throttled().with_header("Retry-After", seconds),
        None => throttled(),
    })
}

/// The same with its `RateLimit-` headers. The limit lifts `seconds` after `now`.
pub fn rate_limit_until(now: Timestamp, seconds: u32) -> Fault {
    let response = throttled().with_header("Retry-After", seconds).with_header("RateLimit-Limit", 2000);
    let reset = now.as_second() + i64::from(seconds);
    Fault::Reply(response.with_header("RateLimit-Remaining", 0).with_header("RateLimit-Reset", reset))
}

/// The 429 for creating too many notes or issues, which is JSON. Older servers send no `Retry-After`.
pub fn action_rate_limit() -> Fault {
    Fault::Reply(too_often())
}

/// The same from a newer server, whose `Retry-After` is the limit's whole interval: 60 for notes.
pub fn action_rate_limit_for(seconds: u32) -> Fault {
    Fault::Reply(too_often().with_header("Retry-After", seconds))
}

fn throttled() -> Response {
    Response::new(429, "Retry later\n").with_header("Content-Type", "text/plain")
}

fn too_often() -> Response {
    message(429, json!({ "error": "This endpoint has been requested too many times. Try again later." }))
}

pub(super) fn message(status: u16, message: impl Into<Value>) -> Response {
    Response::json(status, &json!({ "message": message.into() }))
}

/// A refusal by the API framework, before GitLab's own code runs.
pub(super) fn error(status: u16, error: &str) -> Response {
    Response::json(status, &json!({ "error": error }))
}

pub(super) fn not_found(what: &str) -> Response {
    message(404, format!("404 {what} Not Found"))
}

pub(super) fn no_route() -> Response {
    error(404, "404 Not Found")
}

pub(super) fn allow(allowed: bool) -> Result<(), Response> {
    if allowed { Ok(()) } else { Err(message(403, "403 Forbidden")) }
}

/// A field that the model does not accept.
pub(super) fn invalid(field: &str, why: &str) -> Response {
    message(400, json!({ field: [why] }))
}

pub(super) fn too_long(field: &str, text: &str, limit: usize) -> Result<(), Response> {
    if text.len() <= limit || text.chars().count() <= limit {
        return Ok(());
    }
    Err(invalid(field, &format!("is too long (maximum is {limit} characters)")))
}

pub(super) fn insufficient_scope() -> Response {
    let description = "The request requires higher privileges than provided by the access token.";
    let body = json!({ "error": "insufficient_scope", "error_description": description, "scope": "api" });
    Response::json(403, &body)
}
