//! GitLab's error replies, in each of their shapes.

use serde_json::{Value, json};

use crate::{Fault, Response};

/// The general limiter's 429, which is plain text.
pub fn rate_limit(retry_after: Option<u64>) -> Fault {
    let response = Response::new(429, "Retry later\n").with_header("Content-Type", "text/plain");
    Fault::Reply(match retry_after {
        Some(seconds) => response.with_header("Retry-After", seconds),
        None => response,
    })
}

/// The 429 for creating too many notes or issues, which is JSON and has no `Retry-After`.
pub fn action_rate_limit() -> Fault {
    let error = "This endpoint has been requested too many times. Try again later.";
    Fault::Reply(message(429, json!({ "error": error })))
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
