//! The GitHub that a repository is on.

use std::fmt;
use std::str::FromStr;

use super::url::Hosted;
use crate::InvalidValue;

const PUBLIC: &str = "github.com";

/// A host name in lower case, with its port if it has one. The default is github.com.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Host(Option<Box<str>>);

impl Host {
    /// The host of an http or https URL.
    pub fn of_url(url: &str) -> Option<Self> {
        let (scheme, rest) = url.trim().split_once("://")?;
        let is_http = ["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it));
        rest.split('/').next().filter(|_| is_http)?.parse().ok()
    }

    /// Whether it is github.com.
    pub fn is_public(&self) -> bool {
        self.0.is_none()
    }

    /// Whether GitHub runs it, as it does github.com and `*.ghe.com`. Any other is an Enterprise Server.
    pub fn is_cloud(&self) -> bool {
        self.0.as_ref().is_none_or(|name| name.ends_with(".ghe.com"))
    }

    /// Where it serves its REST API.
    pub fn api_root(&self) -> String {
        if self.is_cloud() { format!("https://api.{self}") } else { format!("https://{self}/api/v3") }
    }

    /// Reads a URL that must be on this host, as `parse` reads one on github.com.
    pub(crate) fn parse_url<T: Hosted>(&self, url: &str) -> Result<T, InvalidValue> {
        if self.is_public() {
            return url.parse();
        }
        let path = url.strip_prefix(&format!("https://{self}/")).unwrap_or_default();
        format!("https://{PUBLIC}/{path}").parse().map(|url: T| url.on_host(self))
    }

    /// Reads a URL that this program has stored, whatever its host.
    pub(crate) fn parse_stored<T: Hosted>(url: &str) -> Result<T, InvalidValue> {
        Self::of_url(url).unwrap_or_default().parse_url(url)
    }
}

impl FromStr for Host {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        let (name, port) = text.split_once(':').unwrap_or((&text, "443"));
        let text = if port == "443" { name } else { &text };
        let is_label =
            |it: &str| !it.is_empty() && it.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        let is_port = port.parse::<u16>().is_ok_and(|number| number.to_string() == port);
        match text {
            PUBLIC | "www.github.com" => Ok(Self::default()),
            _ if name.split('.').all(is_label) && is_port => Ok(Self(Some(text.into()))),
            _ => Err(InvalidValue::new("a host such as `github.example.com`")),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.as_deref().unwrap_or(PUBLIC))
    }
}
