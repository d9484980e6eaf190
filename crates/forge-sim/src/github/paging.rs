//! Pages and their `Link` headers: numbered for most lists, by cursor for the Issue list.

use serde_json::Value;
use url::form_urlencoded::Serializer;

use crate::{Request, Response};

pub(super) struct Pager<'a> {
    pub(super) request: &'a Request,
    /// The list's URL under `/repositories/ID`, with no query.
    pub(super) url: String,
}

impl Pager<'_> {
    /// Only the items of the page asked for are rendered.
    pub(super) fn numbered<T>(&self, items: &[T], render: impl FnOnce(&[T]) -> Value) -> Response {
        let (size, page) = (self.size(), self.page());
        let last = items.len().div_ceil(size).max(1);
        let body = render(items.chunks(size).nth(page - 1).unwrap_or_default());
        let (earlier, later) = (page > 1, page < last);
        let relations =
            [("prev", page - 1, earlier), ("next", page.saturating_add(1), later), ("last", last, later)];
        let links = relations.into_iter().chain([("first", 1, earlier)]).filter(|link| link.2);
        reply(&body, links.map(|(rel, page, _)| self.link(rel, page, None)).collect())
    }

    /// `items` are in ascending order of `key`. The cursor is the last key served, so it survives
    /// changes to the list. There is no `rel="last"`.
    pub(super) fn by_cursor<T>(
        &self,
        items: &[T],
        key: impl Fn(&T) -> (i64, i64),
        render: impl FnOnce(&[T]) -> Value,
    ) -> Response {
        const DEEPEST_OFFSET: usize = 1000;
        let offset = (self.page() - 1).saturating_mul(self.size());
        let start = match self.request.param("after") {
            Some(cursor) => match cursor.split_once('_').map(|(a, b)| (a.parse(), b.parse())) {
                Some((Ok(a), Ok(b))) => items.partition_point(|item| key(item) <= (a, b)),
                _ => return super::refusals::error(422, "The cursor is not valid."),
            },
            None if offset >= DEEPEST_OFFSET => {
                let message = "Pagination with the page parameter is not supported for large datasets.";
                return super::refusals::error(422, message);
            }
            None => offset.min(items.len()),
        };
        let end = items.len().min(start + self.size());
        let next = (end < items.len()).then(|| {
            let (a, b) = key(&items[end - 1]);
            self.link("next", self.page().saturating_add(1), Some(&format!("{a}_{b}")))
        });
        reply(&render(&items[start..end]), next.into_iter().collect())
    }

    /// Refuses a page that begins past this many items.
    pub(super) fn within(&self, depth: usize) -> super::refusals::Reply<()> {
        let message = "In order to keep the API fast for everyone, pagination is limited for this resource.";
        let is_within = (self.page() - 1).saturating_mul(self.size()) < depth;
        if is_within { Ok(()) } else { Err(super::refusals::error(422, message)) }
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.request.param(name)?.parse().ok().filter(|&number| number > 0)
    }

    fn size(&self) -> usize {
        self.number("per_page").unwrap_or(30).min(100)
    }

    fn page(&self) -> usize {
        self.number("page").unwrap_or(1)
    }

    fn link(&self, rel: &str, page: usize, after: Option<&str>) -> String {
        let mut query = Serializer::new(String::new());
        query.extend_pairs(self.request.params().filter(|(name, _)| name != "page" && name != "after"));
        query.extend_pairs(after.map(|cursor| ("after", cursor))).append_pair("page", &page.to_string());
        format!("<{}?{}>; rel=\"{rel}\"", self.url, query.finish())
    }
}

fn reply(body: &Value, links: Vec<String>) -> Response {
    let response = Response::json(200, body);
    if links.is_empty() { response } else { response.with_header("Link", links.join(", ")) }
}
