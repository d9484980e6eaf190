//! One project on one GitLab: its paths and its clock.

use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering};

use gtp_core::Time;
use gtp_core::idd::{Project, User};
use gtp_http::{Reply, Sender, encode};
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, shapes};

/// GitLab's REST API, for one project.
#[derive(Debug)]
pub struct GitLab {
    pub(crate) http: Sender,
    path: String,
    project: OnceLock<Project>,
    me: OnceLock<User>,
    /// The latest `Date` header, in seconds after 1970.
    clock: AtomicI64,
}

impl GitLab {
    /// `http` has the root that ends in `/api/v4`, and `project` is a path such as `group/app`.
    pub fn new(http: Sender, project: &str) -> Self {
        let path = format!("/projects/{}", encode(project));
        Self { http, path, project: OnceLock::new(), me: OnceLock::new(), clock: AtomicI64::new(0) }
    }

    /// The project. It is read once.
    pub fn project(&self) -> Result<&Project, Error> {
        cached(&self.project, || shapes::project(&self.get(&self.path)?))
    }

    /// The token's owner. It is read once.
    pub fn me(&self) -> Result<&User, Error> {
        cached(&self.me, || shapes::user(&self.current_user()?))
    }

    /// The server's time at its latest reply.
    pub fn now(&self) -> Result<Time, Error> {
        Time::from_unix(self.clock.load(Ordering::Relaxed)).filter(|now| *now != Time::default()).ok_or_else(
            || Error::malformed("GET", "no reply had a Date header, so the server's time is unknown"),
        )
    }

    /// The path to read `rest` at. Until the id is known, a renamed project redirects.
    pub(crate) fn at(&self, rest: impl Display) -> String {
        match self.project.get() {
            Some(project) => format!("/projects/{}/{rest}", project.id),
            None => format!("{}/{rest}", self.path),
        }
    }

    pub(crate) fn get(&self, target: &str) -> Result<Value, Error> {
        Ok(self.reply(target)?.body)
    }

    pub(crate) fn reply<T: DeserializeOwned>(&self, target: &str) -> Result<Reply<T>, Error> {
        let reply = self.http.getter().get(target, &[]);
        let reply = reply.map_err(|cause| Error::Request { request: format!("GET {target}"), cause })?;
        if let Some(Ok(date)) = reply.header("date").map(|date| DateTimeParser::new().parse_timestamp(date)) {
            self.clock.fetch_max(date.as_second(), Ordering::Relaxed);
        }
        Ok(reply)
    }
}

fn cached<T>(cell: &OnceLock<T>, read: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(known) => Ok(known),
        None => read().map(|value| cell.get_or_init(|| value)),
    }
}

/// A name as one segment of a path. A URL has no way to say `.` or `..`: they would lead elsewhere.
pub(crate) fn segment(name: &str) -> Result<impl Display, Error> {
    if matches!(name, "" | "." | "..") { Err(Error::BadName(name.to_owned())) } else { Ok(encode(name)) }
}

/// `path?name=value&…`, without the parameters that have no value.
pub(crate) fn with_query(path: &str, parameters: &[(&str, Option<&str>)]) -> String {
    let set = parameters.iter().filter_map(|(name, value)| Some((name, value.filter(|it| !it.is_empty())?)));
    let query = Vec::from_iter(set.map(|(name, value)| format!("{}={}", encode(name), encode(value))));
    if query.is_empty() { path.to_owned() } else { format!("{path}?{}", query.join("&")) }
}
