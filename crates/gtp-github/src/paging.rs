//! Every page of a list: together where their number is known, else link by link.

use gtp_http::{Error, Limit, Reply, fan_out};
use serde::de::DeserializeOwned;

use crate::GitHub;

pub(crate) const PER_PAGE: u64 = 100;
const MAX_PAGES: u64 = 500;
/// With the smallest, the 3,000 files of a PR still fit in [`MAX_PAGES`].
const SMALLER_PAGES: [u64; 2] = [30, 10];

impl GitHub {
    /// `expected` only says which pages to ask for first. The list ends where GitHub links no next page.
    pub(crate) fn all<Shape, T>(&self, path: &str, expected: Option<u64>) -> Result<Vec<T>, Error>
    where
        Shape: DeserializeOwned + Into<T> + Send,
    {
        read(path, expected, |target| self.get::<Vec<Shape>>(target))
    }
}

/// As [`GitHub::all`], with the caller's own way to get one page.
pub(crate) fn read<Page: IntoIterator<Item: Into<T>> + Send, T>(
    path: &str,
    expected: Option<u64>,
    get: impl Fn(&str) -> Result<Reply<Page>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    read_by(PER_PAGE, path, expected, &get)
}

/// As [`read`], for a list whose pages GitHub refuses with 422 when they take too long to make.
pub(crate) fn read_shrinking<Page: IntoIterator<Item: Into<T>> + Send, T>(
    path: &str,
    expected: Option<u64>,
    get: impl Fn(&str) -> Result<Reply<Page>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    SMALLER_PAGES.into_iter().fold(read_by(PER_PAGE, path, expected, &get), |outcome, size| match outcome {
        // The first page goes alone, in case this size is refused too.
        Err(Error::Status { status: 422, .. }) => read_by(size, path, None, &get),
        outcome => outcome,
    })
}

/// The number of a list's last page, if the reply for `page` tells.
pub(crate) fn last_page<T>(reply: &Reply<T>, page: u64) -> Option<u64> {
    match Links::of(reply) {
        Links { next: None, .. } => Some(page),
        Links { last_page, .. } => last_page.filter(|last| *last > page),
    }
}

fn read_by<Page: IntoIterator<Item: Into<T>> + Send, T>(
    size: u64,
    path: &str,
    expected: Option<u64>,
    get: &(impl Fn(&str) -> Result<Reply<Page>, Error> + Sync),
) -> Result<Vec<T>, Error> {
    let first = format!("{path}{}per_page={size}", if path.contains('?') { '&' } else { '?' });
    let numbered = |page| if page == 1 { first.clone() } else { format!("{first}&page={page}") };
    let too_many = || Error::TooLarge(Limit::Pages(MAX_PAGES as usize));
    let pages = |from: u64, to: u64| {
        (to <= MAX_PAGES).then(|| Vec::from_iter((from..=to).map(numbered))).ok_or_else(too_many)
    };

    let mut wave = pages(1, expected.unwrap_or(0).div_ceil(size).max(1))?;
    let (mut items, mut read) = (Vec::new(), 0);
    loop {
        let mut links = Links::default();
        for reply in fan_out(&wave, |target| get(target)) {
            let reply = reply?;
            links = Links::of(&reply);
            items.extend(reply.body.into_iter().map(Into::into));
            read += 1;
        }
        wave = match links {
            Links { next: None, .. } => return Ok(items),
            Links { last_page: Some(last), .. } if last > read => pages(read + 1, last)?,
            _ if read >= MAX_PAGES => return Err(too_many()),
            Links { next: Some(next), .. } => vec![next],
        };
    }
}

#[derive(Default)]
struct Links {
    next: Option<String>,
    /// Unknown for a list that pages by cursor, where a hand-made `page=N` is refused.
    last_page: Option<u64>,
}

impl Links {
    fn of<T>(reply: &Reply<T>) -> Self {
        let link = |relation: &str| {
            let mut entries = reply.header("link")?.split('<').filter_map(|entry| entry.split_once('>'));
            entries
                .find(|(_, parameters)| parameters.contains(&format!("rel=\"{relation}\"")))
                .map(|(url, _)| url)
        };
        let parameter = |url: &str, name: &str| {
            url.split(['?', '&']).find_map(|pair| pair.strip_prefix(name)).map(str::to_owned)
        };
        let next = link("next");
        let last = link("last").filter(|_| next.is_some_and(|next| parameter(next, "after=").is_none()));
        Self {
            next: next.map(str::to_owned),
            last_page: last.and_then(|url| parameter(url, "page=")?.parse().ok()),
        }
    }
}
