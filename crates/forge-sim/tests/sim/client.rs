//! A client of the GitHub simulator, over a real socket.

use forge_sim::Server;
use forge_sim::github::World;
use serde_json::Value;

#[derive(Debug)]
pub(crate) struct Answer {
    /// 0 if the connection closed with no reply.
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: Value,
}

/// A `line` is such as `GET pulls/2`. A path with no leading slash is under the repository `acme/app`.
pub(crate) fn call(server: &Server<World>, token: Option<&str>, line: &str, body: &Value) -> Answer {
    let (method, path) = line.split_once(' ').unwrap();
    let root = if path.starts_with('/') { "" } else { "/repos/acme/app/" };
    let token = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let headers = format!("User-Agent: test\r\nConnection: close\r\n{token}Content-Length: {}", body.len());
    let reply =
        crate::talk(server.port(), &format!("{method} {root}{path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"));
    let (head, body) = reply.split_once("\r\n\r\n").unwrap_or(("HTTP/1.1 000", "null"));
    Answer {
        status: head[9..12].parse().unwrap(),
        head: head.into(),
        body: serde_json::from_str(body).unwrap(),
    }
}

pub(crate) fn read(server: &Server<World>, path: &str) -> Answer {
    call(server, None, &format!("GET {path}"), &Value::Null)
}

pub(crate) fn post(server: &Server<World>, path: &str, body: Value) -> Answer {
    call(server, Some("any"), &format!("POST {path}"), &body)
}

/// The value holds these keys, and perhaps more.
#[track_caller]
pub(crate) fn holds(actual: &Value, expected: Value) {
    assert_eq!(forge_sim::cases::differences(&expected, actual), [""; 0]);
}

#[track_caller]
pub(crate) fn serves(server: &Server<World>, path: &str, expected: Value) {
    holds(&read(server, path).body, expected);
}
