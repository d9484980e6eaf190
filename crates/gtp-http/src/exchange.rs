//! One request and its reply. Every request passes through here, to be routed, paced, counted and shown.

use std::thread;
use std::time::{Duration, Instant};

use ureq::http::request::Builder;
use ureq::http::{Method, Response};
use ureq::{AsSendBody, Body};
use url::Url;

use crate::proxy::proxy_for;
use crate::retry::FailedAttempt;
use crate::{Error, Exchange, Getter, Quota, certificate};

pub(crate) struct Target {
    pub(crate) url: Url,
    pub(crate) is_from_redirect: bool,
}

impl Getter {
    /// Sends a request once, and gives the reply to `read`, whatever its status.
    pub(crate) fn exchange<T>(
        &self,
        target: &Target,
        request: Builder,
        body: impl AsSendBody,
        read: impl FnOnce(Response<Body>) -> Result<T, FailedAttempt>,
    ) -> Result<T, FailedAttempt> {
        let method = request.method_ref().cloned().unwrap_or_default();
        // GraphQL has a quota, limits and outages of its own.
        let is_own = self.root.is_origin_of(&target.url) && target.url != self.root.graphql();
        if is_own {
            thread::sleep(self.turn(method != Method::GET, &target.url)?);
        }
        let start = Instant::now();
        let response = self.call(&target.url, request, body);
        let head = response.as_ref().ok();
        let (status, quota) =
            (head.map(|it| it.status().as_u16()), head.and_then(|it| Quota::of(it.headers())));
        // GitLab has other limits, and Enterprise Server has them off by default.
        let is_paced = head.is_some_and(|it| it.headers().contains_key("x-ratelimit-limit"));
        let outcome = response.map_err(FailedAttempt::from).and_then(read);
        let elapsed = start.elapsed();
        if is_own {
            let mut history = self.history();
            history.outage.note(outcome.as_ref().err().map(|it| &it.error), elapsed, Instant::now());
            history.is_paced |= is_paced;
            history.quota = quota.map(|it| it.after(history.quota)).or(history.quota);
        }
        if let Some(observe) = self.observer {
            observe(&Exchange {
                method: method.to_string(),
                url: self.shown(target),
                status,
                elapsed,
                quota,
            });
        }
        outcome
    }

    /// How long the request has to wait.
    fn turn(&self, is_write: bool, url: &Url) -> Result<Duration, FailedAttempt> {
        let (mut history, now) = (self.history(), Instant::now());
        history.outage.admit(is_write, now).map_err(|error| FailedAttempt { error, retry_after: None })?;
        let wait = history.pace.reserve(is_write, url.path(), now);
        Ok(if history.is_paced { wait } else { Duration::ZERO })
    }

    fn call(&self, url: &Url, request: Builder, body: impl AsSendBody) -> Result<Response<Body>, Error> {
        let proxy = proxy_for(url)?;
        let mut request = request.uri(url.as_str());
        if let Some(token) = self.token.as_ref().filter(|_| self.root.is_origin_of(url)) {
            request = request.header("Authorization", token.bearer());
        }
        let response = request.body(body).map_err(ureq::Error::from).and_then(|request| {
            // With settings of its own, a request may have ureq load the certificate store anew.
            if proxy.as_ref() == self.agent.config().proxy() {
                self.agent.run(request)
            } else {
                self.agent.run(self.agent.configure_request(request).proxy(proxy).build())
            }
        });
        response.map_err(|error| {
            certificate::refusal(&error).unwrap_or_else(|| Error::Network(self.quote(&error.to_string())))
        })
    }

    fn shown(&self, Target { url, is_from_redirect }: &Target) -> String {
        let origin = url.origin().ascii_serialization();
        self.quote(&match url.query().filter(|_| !is_from_redirect) {
            _ if !self.root.is_origin_of(url) => origin,
            Some(query) => format!("{origin}{}?{query}", url.path()),
            None => format!("{origin}{}", url.path()),
        })
    }
}
