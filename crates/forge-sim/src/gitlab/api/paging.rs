//! Offset pages and their headers.

use serde_json::Value;
use url::form_urlencoded::Serializer;

use super::{Reply, View};
use crate::Response;

const MOST_COUNTED: usize = 10_000;

impl View<'_> {
    /// Only the rows of the page asked for are rendered. One that renders as `None` leaves the page short.
    pub(super) fn page<T, V: Into<Option<Value>>>(
        &self,
        rows: impl IntoIterator<Item = T>,
        render: impl Fn(&T) -> V,
    ) -> Reply {
        let number = |name| self.call.parsed::<usize>(name).map(|number| number.filter(|&n| n > 0));
        let (size, page) = (number("per_page")?.unwrap_or(20).min(100), number("page")?.unwrap_or(1));
        let rows: Vec<T> = rows.into_iter().collect();
        let last = rows.len().div_ceil(size).max(1);
        let shown = rows.chunks(size).nth(page - 1).unwrap_or_default();
        let body = shown.iter().filter_map(|row| render(row).into()).collect();

        let counted = !self.world.quirks.no_totals && rows.len() <= MOST_COUNTED;
        let (prev, next) = ((page > 1 && page <= last).then(|| page - 1), (page < last).then(|| page + 1));
        let relations =
            [("prev", prev), ("next", next), ("first", Some(1)), ("last", counted.then_some(last))];
        let links: Vec<_> =
            relations.iter().filter_map(|&(rel, to)| Some(self.link(rel, to?, size))).collect();
        let or_empty = |page: Option<usize>| page.map(|page| page.to_string()).unwrap_or_default();
        let response = Response::json(200, &body)
            .with_header("Link", links.join(", "))
            .with_header("X-Page", page)
            .with_header("X-Per-Page", size)
            .with_header("X-Prev-Page", or_empty(prev))
            .with_header("X-Next-Page", or_empty(next));
        if counted {
            return Ok(response.with_header("X-Total", rows.len()).with_header("X-Total-Pages", last));
        }
        Ok(response)
    }

    fn link(&self, rel: &str, page: usize, size: usize) -> String {
        let request = self.call.request;
        let mut query = Serializer::new(String::new());
        query.extend_pairs(request.params().filter(|(name, _)| name != "page" && name != "per_page"));
        query.append_pair("page", &page.to_string()).append_pair("per_page", &size.to_string());
        let wrong = self.world.quirks.link_port.map(|port| format!("http://127.0.0.1:{port}"));
        let origin = wrong.unwrap_or_else(|| self.origin());
        format!("<{origin}{}?{}>; rel=\"{rel}\"", request.path(), query.finish())
    }
}
