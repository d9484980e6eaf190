//! The ways in which GitHub says no. The public ones are for use in a [`Fault`](crate::Fault).

use serde_json::{Value, json};

use crate::Response;

/// An `Err` is a reply too, one that ends the request early.
pub(super) type Reply<T = Response> = Result<T, Response>;

pub(super) fn error(status: u16, message: &str) -> Response {
    let docs = "https://docs.github.com/rest";
    Response::json(
        status,
        &json!({"message": message, "documentation_url": docs, "status": status.to_string()}),
    )
}

pub(super) fn not_found() -> Response {
    error(404, "Not Found")
}

pub(super) fn moved(url: &str) -> Response {
    let docs = "https://docs.github.com/rest/guides/best-practices-for-using-the-rest-api#follow-redirects";
    Response::json(301, &json!({"message": "Moved Permanently", "url": url, "documentation_url": docs}))
        .with_header("Location", url)
}

pub(super) fn validation_failed(error: Value) -> Response {
    let docs = "https://docs.github.com/rest";
    let body = json!({"message": "Validation Failed", "errors": [error], "documentation_url": docs, "status": "422"});
    Response::json(422, &body)
}

pub(super) fn requires_authentication() -> Response {
    error(401, "Requires authentication")
}

pub(super) fn not_for_apps() -> Response {
    error(403, "Resource not accessible by integration")
}

pub fn bad_credentials() -> Response {
    error(401, "Bad credentials")
}

/// The hourly quota is spent until `reset`, in seconds since the epoch.
pub fn primary_rate_limit(reset: i64) -> Response {
    error(403, "API rate limit exceeded for 127.0.0.1.")
        .with_header("X-RateLimit-Limit", 60)
        .with_header("X-RateLimit-Remaining", 0)
        .with_header("X-RateLimit-Used", 60)
        .with_header("X-RateLimit-Resource", "core")
        .with_header("X-RateLimit-Reset", reset)
}

/// Without `retry_after`, only the message tells this from a missing permission.
pub fn secondary_rate_limit(retry_after: Option<u64>) -> Response {
    let message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
    let response = error(403, message).with_header("X-RateLimit-Remaining", 4000);
    match retry_after {
        Some(seconds) => response.with_header("Retry-After", seconds),
        None => response,
    }
}

/// The token lacks a permission, such as `checks=read`.
pub fn not_accessible(permission: &str) -> Response {
    error(403, "Resource not accessible by personal access token")
        .with_header("X-Accepted-GitHub-Permissions", permission)
}

pub fn saml_required(organization: &str) -> Response {
    let url = format!("https://github.com/orgs/{organization}/sso?authorization_request=1");
    error(403, "Resource protected by organization SAML enforcement.")
        .with_header("X-GitHub-SSO", format!("required; url={url}"))
}
