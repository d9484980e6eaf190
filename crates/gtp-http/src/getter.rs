//! GET, with redirects, retries and limits.

use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use serde::de::DeserializeOwned;
use ureq::http::{HeaderMap, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::Url;

use crate::cache::{Cache, Entry, Place};
use crate::exchange::{History, Target};
use crate::parallel::{Slots, WIDEST};
use crate::proxy::proxy_for;
use crate::{Error, Exchange, Root, Token};

const MAX_ERROR_BODY: u64 = 64 * 1024;
const MAX_MESSAGE_CHARS: usize = 300;
const MAX_REDIRECTS: usize = 5;
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
const MAX_RETRY_AFTER: Duration = Duration::from_secs(10);
/// How long GitHub asks a client to stay away after a limit that names no end.
const UNSTATED_LIMIT: Duration = Duration::from_secs(60);

/// A client that can only GET. Its token goes to one origin.
#[derive(Debug)]
pub struct Getter {
    pub(crate) agent: Agent,
    pub(crate) root: Root,
    pub(crate) token: Option<Token>,
    pub(crate) observer: Option<fn(&Exchange)>,
    pub(crate) history: Mutex<History>,
    cache: Option<Cache>,
    pub(crate) slots: Slots,
    /// How long to wait at a rate limit that does not say. GitHub asks for a minute, which is too long.
    pub(crate) unstated_wait: Option<Duration>,
    /// The rate limit that refused a read, and until when no other is sent.
    limit: Mutex<Option<(Instant, Error)>>,
}

/// A successful reply.
#[derive(Debug)]
pub struct Reply<T> {
    /// The decoded JSON.
    pub body: T,
    /// Its length in bytes.
    pub length: usize,
    pub(crate) headers: HeaderMap,
}

impl<T> Reply<T> {
    /// The same reply, with what `convert` makes of its body.
    pub fn try_map<U, E>(self, convert: impl FnOnce(T) -> Result<U, E>) -> Result<Reply<U>, E> {
        Ok(Reply { body: convert(self.body)?, length: self.length, headers: self.headers })
    }

    /// A header's value.
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }
}

/// What one request of a read led to.
pub(crate) enum Hop<T> {
    Arrived(T),
    /// To this `Location`.
    Moved(String),
}

/// A failed attempt, and whether another is worth making.
pub(crate) struct FailedAttempt {
    pub(crate) error: Error,
    /// The least wait before another attempt.
    pub(crate) retry_after: Option<Duration>,
}

impl From<Error> for FailedAttempt {
    fn from(error: Error) -> Self {
        let may_pass = error.leaves_outcome_unknown() && !matches!(error, Error::TooLarge(_));
        Self { retry_after: may_pass.then_some(Duration::ZERO), error }
    }
}

impl Getter {
    /// Uses the system's certificate store, and the proxy variables as curl does, except on loopback.
    pub fn new(root: Root, token: Option<Token>) -> Self {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            // A proxy that cannot be used fails each request before it is sent.
            .proxy(proxy_for(root.url()).ok().flatten())
            .user_agent(concat!("gtp/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // ureq would drop the token on every redirect, and its same-host rule ignores the port.
            .max_redirects(0)
            .max_idle_connections(WIDEST)
            .max_idle_connections_per_host(WIDEST)
            .timeout_resolve(Some(Duration::from_secs(20)))
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_recv_response(Some(Duration::from_secs(20)))
            .timeout_per_read(Some(Duration::from_secs(20)))
            .timeout_global(Some(Duration::from_secs(120)));
        Self {
            agent: config.build().into(),
            root,
            token,
            observer: None,
            history: Mutex::default(),
            cache: None,
            slots: Slots::default(),
            unstated_wait: None,
            limit: Mutex::default(),
        }
    }

    /// Keeps the replies of [`get`](Self::get) below `folder`, and asks for them again with their ETags.
    /// Every read still goes to the server. Without a token nothing is kept, since a 304 then spares no quota.
    #[must_use]
    pub fn with_cache(self, folder: &Path) -> Self {
        Self { cache: self.token.as_ref().and_then(|token| Cache::new(folder, token)), ..self }
    }

    /// Calls `observer` after each request, retries and redirects included, on the thread that made it.
    #[must_use]
    pub fn with_observer(self, observer: fn(&Exchange)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Whether requests carry a token.
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Decodes the JSON at `target`: a path below the root, or a full URL on the root's origin.
    /// The body is decoded as it arrives, so what `T` leaves out is never held.
    pub fn get<T: DeserializeOwned>(
        &self,
        target: &str,
        headers: &[(&str, &str)],
    ) -> Result<Reply<T>, Error> {
        let url = self.root.locate(target)?;
        persist(|| {
            self.attempt(url.clone(), Root::follow, |target| {
                let place = self.cache.as_ref().map(|cache| cache.place(&target.url, headers));
                let mut stored = place.as_ref().and_then(Place::open);
                // If the stored reply proves damaged, the second turn asks without its ETag.
                loop {
                    if let Some(hop) = self.read(target, headers, place.as_ref(), stored.take())? {
                        return Ok(hop);
                    }
                }
            })
        })
    }

    /// One request. `None` if the server confirmed a stored reply that cannot be used.
    fn read<T: DeserializeOwned>(
        &self,
        target: &Target,
        headers: &[(&str, &str)],
        place: Option<&Place>,
        stored: Option<Entry>,
    ) -> Result<Option<Hop<Reply<T>>>, FailedAttempt> {
        let mut request =
            headers.iter().fold(Request::builder(), |it, (name, value)| it.header(*name, *value));
        if let Some(stored) = &stored {
            request = request.header("If-None-Match", stored.etag());
        }
        self.exchange(target, request, (), |response| match stored.filter(|_| response.status() == 304) {
            Some(stored) => Ok(self.replay(stored, response.into_parts().0.headers).map(Hop::Arrived)),
            None => self.hop(response, |response| self.decode(response, place)).map(Some),
        })
    }

    /// Gives a success to `read`, and tells a redirect from a refusal.
    pub(crate) fn hop<T>(
        &self,
        response: Response<Body>,
        read: impl FnOnce(Response<Body>) -> Result<T, Error>,
    ) -> Result<Hop<T>, FailedAttempt> {
        let location = header(response.headers(), "location").filter(|_| response.status().is_redirection());
        match location.map(str::to_owned) {
            Some(location) => {
                // A connection is reused only once its body has been read.
                short_body(response.into_body());
                Ok(Hop::Moved(location))
            }
            None if response.status().is_success() => Ok(Hop::Arrived(read(response)?)),
            None => Err(self.remember_limit(self.refusal(response))),
        }
    }

    /// `follow` says where a redirect leads, or that it is not followed.
    pub(crate) fn attempt<T>(
        &self,
        url: Url,
        follow: fn(&Root, &Url, &str) -> Result<Url, Error>,
        ask: impl Fn(&Target) -> Result<Hop<T>, FailedAttempt>,
    ) -> Result<T, FailedAttempt> {
        let _slot = self.slots.take();
        // More requests can prolong a rate limit, so those that were queued fail without being sent.
        if let Some((until, limit)) = &*self.limit.lock().unwrap_or_else(PoisonError::into_inner)
            && Instant::now() < *until
        {
            return Err(FailedAttempt { error: limit.clone(), retry_after: None });
        }
        let mut target = Target { url, is_from_redirect: false };
        for _ in 0..=MAX_REDIRECTS {
            match ask(&target)? {
                Hop::Arrived(reply) => return Ok(reply),
                Hop::Moved(location) => {
                    target =
                        Target { url: follow(&self.root, &target.url, &location)?, is_from_redirect: true };
                }
            }
        }
        Err(Error::Redirects(MAX_REDIRECTS).into())
    }

    /// Remembers a rate limit that is too long to sit out.
    fn remember_limit(&self, failed: FailedAttempt) -> FailedAttempt {
        let unstated = matches!(failed.error, Error::RateLimited { .. }).then_some(UNSTATED_LIMIT);
        if let Some(wait) = failed.error.wait().or(unstated).filter(|_| failed.retry_after.is_none()) {
            *self.limit.lock().unwrap_or_else(PoisonError::into_inner) =
                Some((Instant::now() + wait, failed.error.clone()));
        }
        failed
    }

    pub(crate) fn refusal(&self, response: Response<Body>) -> FailedAttempt {
        let (head, body) = response.into_parts();
        let status = head.status.as_u16();
        let message = server_message(&short_body(body));
        let message = self.quote(message.as_deref().or(head.status.canonical_reason()).unwrap_or_default());
        let number = |name| header(&head.headers, name).and_then(|value| value.parse::<u32>().ok());
        let asked = number("retry-after").map(|seconds| Duration::from_secs(seconds.into()));
        let is_exhausted = number("x-ratelimit-remaining") == Some(0);
        // GitHub's secondary limit can be a 403 that only its message sets apart.
        let is_limit = status == 429
            || status == 403
                && (asked.is_some() || is_exhausted || message.to_lowercase().contains("rate limit"));

        let error = if is_limit {
            let after_wait =
                asked.and_then(|wait| (SystemTime::now() + wait).duration_since(SystemTime::UNIX_EPOCH).ok());
            let reset = number("x-ratelimit-reset")
                .filter(|_| is_exhausted)
                .or(number("ratelimit-reset"))
                .map(i64::from);
            Error::RateLimited {
                status,
                message,
                until: after_wait.map(|at| at.as_secs().cast_signed()).or(reset),
            }
        } else {
            Error::Status { status, message }
        };
        match asked.or(self.unstated_wait.filter(|_| is_limit)) {
            Some(wait) if is_limit || status >= 500 => {
                FailedAttempt { error, retry_after: (wait <= MAX_RETRY_AFTER).then_some(wait) }
            }
            _ => error.into(),
        }
    }

    /// Someone else's words, made fit for an error: short, and without the token.
    pub(crate) fn quote(&self, text: &str) -> String {
        let text = self.token.as_ref().map_or_else(|| text.to_owned(), |token| token.redact(text));
        text.trim().chars().take(MAX_MESSAGE_CHARS).collect()
    }
}

/// Makes up to three attempts, for as long as another is worth making.
pub(crate) fn persist<T>(attempt: impl Fn() -> Result<T, FailedAttempt>) -> Result<T, Error> {
    let mut pauses = PAUSES.into_iter();
    loop {
        match attempt() {
            Ok(reply) => return Ok(reply),
            Err(FailedAttempt { error, retry_after }) => match retry_after.zip(pauses.next()) {
                Some((asked, own)) => std::thread::sleep(asked.max(own)),
                None => return Err(error),
            },
        }
    }
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// As much of an error's or a redirect's body as arrives. The status has said what matters.
fn short_body(body: Body) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = body.into_reader().take(MAX_ERROR_BODY).read_to_end(&mut bytes);
    bytes
}

fn server_message(body: &[u8]) -> Option<String> {
    let json: serde_json::Value = serde_json::from_slice(body).ok()?;
    let message = ["message", "error_description", "error"].iter().find_map(|key| json.get(key))?;
    Some(message.as_str().map_or_else(|| message.to_string(), str::to_owned))
}
