//! Replies kept on disk with their ETags. One is used only after the server has answered 304 for it.
//!
//! Nothing here can fail a request: whatever goes wrong, the reply is simply not kept or not used.

mod entry;
mod sweep;

use std::fmt;
use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use ureq::http::HeaderMap;
use url::Url;

pub(crate) use self::entry::{Draft, Entry};
use self::sweep::Sweeper;
use crate::Token;

/// The number changes with the form of an entry.
const SUBFOLDER: &str = "replies-1";
const DEFAULT_PAGE: usize = 30;
const LARGEST_PAGE: usize = 100;

type Seal = Hmac<Sha256>;

pub(crate) struct Cache {
    folder: PathBuf,
    /// Keyed with the token. It gives both the names of the entries and their seals.
    key: Seal,
    sweeper: Sweeper,
}

/// Where the reply to one request is kept.
pub(crate) struct Place<'a> {
    cache: &'a Cache,
    path: PathBuf,
    /// It covers the name, so an entry is worthless under any other.
    seal: Seal,
    page_size: usize,
}

impl Cache {
    pub(crate) fn new(folder: &Path, token: &Token) -> Option<Self> {
        let key = Seal::new_from_slice(token.expose().as_bytes()).ok()?;
        Some(Self { folder: folder.join(SUBFOLDER), key, sweeper: Sweeper::default() })
    }

    pub(crate) fn place(&self, url: &Url, headers: &[(&str, &str)]) -> Place<'_> {
        let mut name = self.key.clone().chain_update(format!("name {url}"));
        for (header, value) in headers.iter().filter(|it| !it.0.eq_ignore_ascii_case("cache-control")) {
            name.update(format!("\n{header}: {value}").as_bytes());
        }
        let name = String::from_iter(name.finalize().into_bytes().iter().map(|byte| format!("{byte:02x}")));
        let asked = url.query_pairs().find(|(key, _)| key == "per_page").and_then(|it| it.1.parse().ok());
        Place {
            cache: self,
            path: self.folder.join(&name),
            seal: self.key.clone().chain_update(format!("entry {name}")),
            page_size: asked.unwrap_or(DEFAULT_PAGE).min(LARGEST_PAGE),
        }
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl Place<'_> {
    pub(crate) fn open(&self) -> Option<Entry> {
        Entry::open(&self.path, self.seal.clone())
    }

    /// Begins an entry for a reply with these headers, if it can be revalidated and may be stored.
    pub(crate) fn draft(&self, headers: &HeaderMap) -> Option<Draft> {
        if !headers.contains_key("etag") || holds(headers, "cache-control", "no-store") {
            return None;
        }
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.cache.folder).ok()?;
        Draft::begin(&self.cache.folder, self.seal.clone(), headers).ok()
    }

    /// Keeps a whole reply, whose body is an array of `rows` items or, with 0, anything else.
    ///
    /// An ETag covers the body and not `Link`. A full last page therefore stays "not modified" when a page
    /// appears after it, and its stored `Link` would hide that page. Such a reply is not kept.
    pub(crate) fn keep(&self, draft: Draft, headers: &HeaderMap, rows: usize) {
        if rows >= self.page_size && !holds(headers, "link", "rel=\"next\"") {
            return;
        }
        if let Ok(length) = draft.finish(&self.path) {
            self.cache.sweeper.after_writing(&self.cache.folder, length);
        }
    }
}

fn holds(headers: &HeaderMap, name: &str, text: &str) -> bool {
    headers.get_all(name).iter().any(|value| value.to_str().is_ok_and(|value| value.contains(text)))
}
