//! The proxy variables, read as curl reads them, since people test a proxy with curl.
//!
//! ureq uses one variable for every scheme and skips a malformed one, hyper-util prefers the upper-case names,
//! and system_proxy has no CIDR.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::{Host, Url};

use crate::Error;
use crate::root::is_loopback;

/// curl's port for every proxy but an https one.
const DEFAULT_PORT: u16 = 1080;

/// The proxy that this process's environment gives for `url`.
pub(crate) fn proxy_for(url: &Url) -> Result<Option<Proxy>, Error> {
    choose(url, |name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
}

fn choose(url: &Url, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, Error> {
    let first = |names: &[&'static str]| {
        names.iter().find_map(|&name| Some((name, variable(name).filter(|it| !it.trim().is_empty())?)))
    };
    if is_loopback(url) || first(&["no_proxy", "NO_PROXY"]).is_some_and(|(_, list)| is_exempt(url, &list)) {
        return Ok(None);
    }
    let chosen = match url.scheme() {
        "https" => first(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
        // Under CGI a client can set HTTP_PROXY with a header, so curl does not read it.
        _ => first(&["http_proxy", "all_proxy", "ALL_PROXY"]),
    };
    chosen.map(|(name, value)| parse(value.trim()).ok_or(Error::InvalidProxy(name))).transpose()
}

fn parse(value: &str) -> Option<Proxy> {
    let value = if value.contains("://") { value.to_owned() } else { format!("http://{value}") };
    // ureq takes a port that is no number for an absent one.
    Url::parse(&value).ok().filter(Url::has_host)?;
    let proxy = Proxy::new(&value).ok()?;
    if proxy.protocol() != ProxyProtocol::Http || proxy.uri().port().is_some() {
        return Some(proxy);
    }
    Proxy::new(&format!("http://{}:{DEFAULT_PORT}", proxy.uri().authority()?.as_str().trim_end_matches(':')))
        .ok()
}

fn is_exempt(url: &Url, list: &str) -> bool {
    let mut entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    list == "*"
        || entries.any(|entry| match url.host() {
            Some(Host::Domain(name)) => is_in_domain(name, entry),
            Some(Host::Ipv4(address)) => is_in_network(address.into(), entry),
            Some(Host::Ipv6(address)) => is_in_network(address.into(), entry),
            None => false,
        })
}

fn is_in_domain(name: &str, domain: &str) -> bool {
    let domain = domain.trim_matches('.').to_ascii_lowercase();
    name.trim_end_matches('.')
        .strip_suffix(&domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// `network` is an address, with or without `/BITS`. As in curl, 0 bits stand for all of them.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (base, bits) = network.split_once('/').unwrap_or((network, "0"));
    let shared = match (address, base.parse::<IpAddr>()) {
        (IpAddr::V4(one), Ok(IpAddr::V4(other))) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
        (IpAddr::V6(one), Ok(IpAddr::V6(other))) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
        _ => return false,
    };
    let all = if address.is_ipv4() { 32 } else { 128 };
    bits.parse().is_ok_and(|bits: u32| shared >= if bits == 0 { all } else { bits })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `variables` are `NAME=VALUE`, joined by semicolons.
    fn route(url: &str, variables: &str) -> Result<String, Error> {
        let variable = |name: &str| {
            variables.split(';').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        let proxy = choose(&url.parse().unwrap(), variable)?;
        Ok(proxy.map_or("direct".into(), |proxy| format!("{}:{}", proxy.host(), proxy.port())))
    }

    #[test]
    fn the_scheme_and_the_letter_case_choose_the_variable() {
        for (scheme, variables, expected) in [
            ("https", "http_proxy=a:1", "direct"),
            ("https", "http_proxy=a:1;https_proxy=b:2", "b:2"),
            ("https", "http_proxy=a:1;all_proxy=b:2", "b:2"),
            ("https", "https_proxy=a:1;HTTPS_PROXY=b:2", "a:1"),
            ("https", "https_proxy=;HTTPS_PROXY=b:2", "b:2"),
            ("https", "HTTPS_PROXY=a:1;all_proxy=b:2", "a:1"),
            ("https", "ALL_PROXY=a:1;all_proxy=b:2", "b:2"),
            ("https", "https_proxy=a:1;no_proxy=;NO_PROXY=*", "direct"),
            ("https", "https_proxy=a:1;no_proxy=other;NO_PROXY=*", "a:1"),
            ("http", "http_proxy=a:1;https_proxy=b:2;all_proxy=b:2", "a:1"),
            ("http", "HTTP_PROXY=a:1;https_proxy=b:2", "direct"),
            ("http", "ALL_PROXY=a:1", "a:1"),
            ("https", "https_proxy=http://me:pw@a/", "a:1080"),
            ("https", "https_proxy=HTTP://a:80", "a:80"),
            ("https", "https_proxy=https://a", "a:443"),
            ("https", "all_proxy=socks5h://a", "a:1080"),
        ] {
            assert_eq!(route(&format!("{scheme}://forge.test"), variables).unwrap(), expected, "{variables}");
        }
    }

    #[test]
    fn no_proxy_takes_domains_and_networks() {
        let cases: [(&str, &[&str], &[&str]); 4] = [
            (
                "api.forge.test:8443",
                &["*", "a, forge.test", "a forge.test", ".forge.test", ".api.forge.test", "FORGE.test."],
                &["orge.test", "*.forge.test", "a,*", "api.forge.test:8443", "api", ".", ","],
            ),
            (
                "10.1.2.3",
                &["10.1.2.3", "a, 10.0.0.0/8"],
                &["1.2.3", "10.1.3.0/24", "10.1.2.3/33", "0.0.0.0/0"],
            ),
            ("[fd00::1]", &["fd00::1", "fc00::/7"], &["fd00::2", "10.0.0.0/8"]),
            ("127.0.0.1", &["other"], &[]),
        ];
        for (host, exempting, others) in cases {
            for list in exempting.iter().chain(others) {
                let route = route(&format!("https://{host}"), &format!("https_proxy=a:1;no_proxy={list}"));
                assert_eq!(route.unwrap() == "direct", exempting.contains(list), "{host} in {list}");
            }
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_an_error_where_it_applies() {
        for bad in ["ftp://a:1", "http://", "http://a:port", "a:99999", "a b", "socks5://"] {
            let variables = format!("HTTPS_PROXY={bad};all_proxy=b:2;no_proxy=inside.test");
            assert_eq!(
                route("https://forge.test", &variables),
                Err(Error::InvalidProxy("HTTPS_PROXY")),
                "{bad}"
            );
            assert_eq!(route("https://inside.test", &variables).unwrap(), "direct");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn any_value_is_a_proxy_or_an_error_and_never_a_direct_route(
            value in r"(https?://|socks5h?://)?([a0-9:@/.%#?é\[\]-]|::1|65536|me:pw@){1,8}",
        ) {
            match route("https://forge.test", &format!("https_proxy={value}")) {
                Ok(route) => {
                    let (host, _) = route.rsplit_once(':').expect("it has a port");
                    prop_assert!(!host.is_empty() && value.contains(host), "{route}");
                }
                Err(error) => prop_assert_eq!(error, Error::InvalidProxy("https_proxy")),
            }
        }

        #[test]
        fn a_network_exempts_exactly_its_addresses(base: [u8; 3], flipped in 0..24_u32, bits in 1..=32_u32) {
            let base = u32::from_be_bytes([10, base[0], base[1], base[2]]);
            let [network, address] = [base, base ^ (1 << flipped)].map(std::net::Ipv4Addr::from);
            let variables = format!("https_proxy=a:1;no_proxy={network}/{bits}");
            let route = route(&format!("https://{address}"), &variables);
            prop_assert_eq!(route.unwrap() == "direct", flipped < 32 - bits);
        }
    }
}
