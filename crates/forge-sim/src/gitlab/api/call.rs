//! One authenticated request, with its query, form and JSON parameters in one table.

use std::collections::HashMap;
use std::str::FromStr;

use serde_json::{Map, Value};

use crate::gitlab::User;
use crate::gitlab::refusals::error;
use crate::{Request, Response};

/// Either side is sent; the error side only ends the work early.
pub(super) type Reply = Result<Response, Response>;

pub(super) struct Call<'a> {
    pub(super) request: &'a Request,
    pub(super) method: &'a str,
    pub(super) user: User,
    params: HashMap<String, Vec<String>>,
}

impl<'a> Call<'a> {
    pub(super) fn new(request: &'a Request, user: User) -> Result<Self, Response> {
        let mut pairs: Vec<_> = request.params().collect();
        let is_json = request.header("content-type").is_some_and(|kind| kind.starts_with("application/json"));
        let mut fields = Map::new();
        if !is_json {
            pairs.extend(url::form_urlencoded::parse(&request.body).into_owned());
        } else if !request.body.is_empty() {
            fields = serde_json::from_slice(&request.body).map_err(|_| error(400, "Invalid JSON format"))?;
        }
        let mut params = HashMap::<_, Vec<_>>::new();
        for (name, value) in pairs {
            // Without `[]`, the last of a repeated name wins.
            match name.strip_suffix("[]") {
                Some(name) => params.entry(name.to_owned()).or_default().push(value),
                None => drop(params.insert(name, vec![value])),
            }
        }
        params.extend(fields.into_iter().map(|(name, value)| (name, texts(value))));
        let method = if request.method == "HEAD" { "GET" } else { &request.method };
        Ok(Self { request, method, user, params })
    }

    pub(super) fn by(&self) -> &str {
        &self.user.username
    }

    /// A null or an empty array reads as empty text.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(|values| values.first().map_or("", String::as_str))
    }

    pub(super) fn required(&self, name: &str) -> Result<&str, Response> {
        self.text(name).ok_or_else(|| error(400, &format!("{name} is missing")))
    }

    /// An array or comma-separated text, each item trimmed.
    pub(super) fn list(&self, name: &str) -> Option<Vec<String>> {
        let items = self.params.get(name)?.iter().flat_map(|value| value.split(',')).map(str::trim);
        Some(items.filter(|item| !item.is_empty()).map(Into::into).collect())
    }

    pub(super) fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Response> {
        self.text(name).map(str::parse).transpose().map_err(|_| error(400, &format!("{name} is invalid")))
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.text(name).map(|text| ["true", "yes", "1"].iter().any(|yes| text.eq_ignore_ascii_case(yes)))
    }

    pub(super) fn one_of(&self, name: &str, values: &[&str]) -> Result<Option<&str>, Response> {
        match self.text(name) {
            Some(text) if !values.contains(&text) => {
                Err(error(400, &format!("{name} does not have a valid value")))
            }
            text => Ok(text),
        }
    }
}

fn texts(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(values) => values.into_iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}
