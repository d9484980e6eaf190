//! The URL of a git remote, in any of the forms that git takes, and of the forge that serves it.

use std::str::FromStr;

use crate::InvalidValue;

/// Where a repository is hosted. Credentials in the URL are dropped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    web_origin: String,
    host: String,
    path: String,
    is_http: bool,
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

    /// Whether the URL is http or https, and so says where the web pages are.
    pub fn is_http(&self) -> bool {
        self.is_http
    }

    /// The root of the forge, as far as this URL can tell: a sub-path looks like a group.
    pub fn web_root(&self) -> WebRoot {
        WebRoot { origin: self.web_origin.clone(), host: self.host.clone(), prefix: String::new() }
    }

    /// The repository's path on a forge at `root`. Only an http(s) URL includes the forge's sub-path.
    pub fn path_below(&self, root: &WebRoot) -> &str {
        self.path.strip_prefix(&root.prefix).filter(|_| self.is_http).unwrap_or(&self.path)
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

/// Where a forge's web pages start: scheme, host, port and sub-path. Credentials in the URL are dropped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WebRoot {
    origin: String,
    host: String,
    /// Empty, or ends in `/`.
    prefix: String,
}

impl WebRoot {
    /// The host in lower case, without a port.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Scheme, host and port.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The URL of a path below it.
    pub fn join(&self, path: &str) -> String {
        format!("{}/{}{path}", self.origin, self.prefix)
    }
}

impl FromStr for WebRoot {
    type Err = InvalidValue;

    /// The URL of GitLab's API is taken for that of its root.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let root = text.trim().trim_end_matches('/').trim_end_matches("/api/v4");
        let read = |api: Remote| {
            Some(Self { prefix: api.path.strip_suffix("api/v4")?.to_owned(), ..api.web_root() })
        };
        let api = parse(&format!("{root}/api/v4")).filter(Remote::is_http);
        api.and_then(read).ok_or(InvalidValue::new("an http or https URL"))
    }
}

fn parse(text: &str) -> Option<Remote> {
    let (scheme, authority, path) = match text.split_once("://") {
        Some((scheme, rest)) => {
            let (authority, path) = rest.split_once('/')?;
            (scheme.to_ascii_lowercase(), authority, path)
        }
        None => {
            // One letter before the colon is a Windows drive.
            let colon = text.find("]:").map(|bracket| bracket + 1).or(text.find(':')).filter(|at| *at > 1)?;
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
    // An `@` after the host is the end of credentials that were mistaken for it.
    let path = path.split(['?', '#']).next().filter(|_| !path.contains('@'))?;
    let segments = Vec::from_iter(
        path.split('/').filter(|segment| !segment.is_empty()).take_while(|segment| *segment != "-"),
    );
    let path = segments.join("/");
    let path = path.strip_suffix(".git").unwrap_or(&path);
    let is_sound = |segment: &str| {
        !matches!(segment, "" | "." | "..") && !segment.contains(|c: char| c == '\\' || c.is_control())
    };
    let is_http = scheme.starts_with("http");
    path.split('/').all(is_sound).then(|| Remote { web_origin, host, path: path.to_owned(), is_http })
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
