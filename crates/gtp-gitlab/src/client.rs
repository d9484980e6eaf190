//! One project on one GitLab: its paths, its pages and its clock.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering};

use gtp_core::Time;
use gtp_core::idd::{Project, User};
use gtp_http::{Reply, Sender, encode, fan_out};
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, shapes};

pub(crate) const PER_PAGE: usize = 100;
/// GitLab itself serves no row past the 50,000th of some lists.
const MAX_PAGES: u64 = 500;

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

    /// Every row of a list. If its length changed between pages, a row may have slipped between two of
    /// them, so it is read once more and both readings are kept.
    pub(crate) fn all(&self, target: &str) -> Result<Vec<Value>, Error> {
        let (mut rows, has_shifted) = self.pages(target)?;
        if has_shifted {
            rows.splice(..0, self.pages(target)?.0);
        }
        let mut seen = HashSet::new();
        rows.retain(|row| row.get("id").is_none_or(|id| seen.insert(id.to_string())));
        Ok(rows)
    }

    /// The pages after the first go together when GitLab gives their number. A short page is not the
    /// last, and `Link` may name another host, so only the page numbers count.
    fn pages(&self, target: &str) -> Result<(Vec<Value>, bool), Error> {
        let joint = if target.contains('?') { '&' } else { '?' };
        let (mut rows, mut lengths, mut wave) = (Vec::new(), HashSet::new(), 1..=1);
        loop {
            let (read, mut is_last, mut total) = (*wave.end(), true, 0);
            let page = |page: &u64| {
                self.reply::<Vec<Value>>(&format!("{target}{joint}per_page={PER_PAGE}&page={page}"))
            };
            for reply in fan_out(&Vec::from_iter(wave), page) {
                let reply = reply?;
                is_last = match reply.header("x-next-page") {
                    Some(next) => next.trim().is_empty(),
                    None => !reply.header("link").is_some_and(|links| links.contains("rel=\"next\"")),
                };
                total = reply.header("x-total-pages").and_then(|pages| pages.parse().ok()).unwrap_or(0);
                lengths.insert(reply.header("x-total").map(str::to_owned));
                rows.extend(reply.body);
            }
            wave = read + 1..=total.max(read + 1);
            if is_last {
                return Ok((rows, lengths.len() > 1));
            } else if *wave.end() > MAX_PAGES {
                let cause = gtp_http::Error::TooLarge(format!("{MAX_PAGES} pages"));
                return Err(Error::Request { request: format!("GET {target}"), cause });
            }
        }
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
