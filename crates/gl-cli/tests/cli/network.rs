//! Certificates, proxies and `--verbose`.

use forge_sim::{Request, Response, Server};

use crate::support::{Gl, Node, gl};

fn list(origin: &str) -> Gl {
    gl(["list-issues"]).user("alice").env("GL_PROJECT_URL", format!("{origin}/acme/app"))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "this system does not read SSL_CERT_FILE")]
fn a_certificate_works_or_its_cure_is_named() {
    test_kit::check_certificates(list);
}

#[test]
fn the_proxy_for_the_scheme_is_used_or_its_fault_is_named() {
    test_kit::check_proxies(list);
}

#[test]
fn verbose_has_a_line_for_each_request_and_no_token() {
    let server = Server::start(|_: &Request| {
        Response::new(200, "[]").with_header("RateLimit-Limit", 600).with_header("RateLimit-Remaining", 599)
    });
    let run = list(&server.url()).args(["--verbose", "--lang", "en"]).run();
    let lines = Vec::from_iter(run.stderr.lines().filter(|line| line.starts_with("GET ")));
    assert!(run.status == Some(0) && lines.len() == server.log().request_count(), "{run}");
    assert!(lines[0].contains(" -> 200, ") && lines[0].ends_with(" ms, 599 of 600 left"), "{run}");
    assert!(!run.stderr.contains("token-alice"), "{run}");
}
