//! The URL of a git remote, in any of the forms that git takes.

use std::str::FromStr;

use crate::InvalidValue;

/// Where a repository is hosted. Credentials in the URL are dropped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    web_origin: String,
    host: String,
    path: String,
}

impl Remote {
    /// The host in lower case, without a port.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Scheme, host and port of the forge's web pages. An SSH remote's port says nothing about those,
    /// so it gives `https://HOST`.
    pub fn web_origin(&self) -> &str {
        &self.web_origin
    }

    /// The repository's path, such as `group/sub/app`: no `.git`, and nothing from GitLab's `/-/` on.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it is on github.com.
    pub fn is_github(&self) -> bool {
        self.host == "github.com" || self.host.ends_with(".github.com")
    }
}

impl FromStr for Remote {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text.trim()).ok_or(InvalidValue::new("the URL of a hosted repository"))
    }
}

fn parse(text: &str) -> Option<Remote> {
    let (scheme, authority, path) = match text.split_once("://") {
        Some((scheme, rest)) => {
            let (authority, path) = rest.split_once('/')?;
            (scheme.to_ascii_lowercase(), authority, path)
        }
        None => {
            let colon = text.find("]:").map(|bracket| bracket + 1).or(text.find(':'))?;
            ("ssh".to_owned(), &text[..colon], &text[colon + 1..])
        }
    };
    let (host, port) = host_and_port(authority)?;
    let web_origin = match (&*scheme, port) {
        ("http", None | Some(80)) | ("https", None | Some(443)) => format!("{scheme}://{host}"),
        ("http" | "https", Some(port)) => format!("{scheme}://{host}:{port}"),
        ("ssh" | "git" | "git+ssh" | "ssh+git", _) => format!("https://{host}"),
        _ => return None,
    };
    let path = path.split(['?', '#']).next()?;
    let segments = Vec::from_iter(
        path.split('/').filter(|segment| !segment.is_empty()).take_while(|segment| *segment != "-"),
    );
    let path = segments.join("/");
    let path = path.strip_suffix(".git").unwrap_or(&path);
    let is_sound = |segment: &str| {
        !matches!(segment, "" | "." | "..") && !segment.contains(|c: char| c == '\\' || c.is_control())
    };
    path.split('/').all(is_sound).then(|| Remote { web_origin, host, path: path.to_owned() })
}

fn host_and_port(authority: &str) -> Option<(String, Option<u16>)> {
    let address = authority.rsplit('@').next()?.to_ascii_lowercase();
    // An IPv6 address stands in brackets, which in the scp-like form may enclose the user too.
    let (host, port) = match address.split_once(']') {
        Some((inner, port)) => {
            let inner = inner.trim_start_matches('[');
            inner.parse::<std::net::Ipv6Addr>().ok()?;
            (format!("[{inner}]"), port)
        }
        None => {
            let (host, port) = address.split_at(address.find(':').unwrap_or(address.len()));
            let is_name = !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c));
            (is_name.then(|| host.to_owned())?, port)
        }
    };
    Some((host, if port.is_empty() { None } else { Some(port.strip_prefix(':')?.parse().ok()?) }))
}
