//! Certificates, proxies, gateways, outages and `--verbose`.

use forge_sim::github::World;
use forge_sim::{Fault, Request, Response, Server, When};
use gtp_http::{Error, Getter};
use serde_json::Value;

use crate::list::{Stage, task};
use crate::support::{Gtp, ISSUE, gtp, world};

const TOKEN: &str = "s3cret-token";

fn status() -> Gtp {
    gtp(["status", ISSUE, "--brief"]).env("GITHUB_TOKEN", TOKEN)
}

fn getter(origin: &str) -> Getter {
    Getter::new(origin.parse().unwrap(), TOKEN.parse().ok())
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "this system does not read SSL_CERT_FILE")]
fn a_certificate_works_or_its_cure_is_named() {
    test_kit::check_certificates(|origin| status().env("GTP_API_URL", origin));
}

#[test]
fn the_proxy_for_the_scheme_is_used_or_its_fault_is_named() {
    test_kit::check_proxies(|origin| status().env("GTP_API_URL", origin));
}

#[test]
fn a_sign_in_page_points_to_a_gateway() {
    let server = Server::start(|_: &Request| Response::new(200, "<html>Sign in</html>"));
    for (lang, hint) in [("en", "gateway"), ("ja", "ゲートウェイ")] {
        let run = status().server(&server).env("GTP_LANG", lang).run();
        assert!(run.status == Some(2) && run.stdout.contains(hint), "{run}");
    }
}

#[test]
fn an_outage_ends_a_list_early() {
    let mut world = World::new("acme/app");
    for number in 0..40 {
        task(&mut world, &format!("work-{number}"), Stage::Done);
    }
    let server = Server::start(world);
    server.fault(When::from_nth(3), Fault::status(502));
    let run = gtp(["list", "acme/app"]).server(&server).run();
    assert!(run.status != Some(0) && server.log().request_count() <= 40, "{run}\n{}", server.log());
}

#[test]
fn failures_between_successes_are_no_outage() {
    let server = Server::start(World::new("acme/app"));
    server.fault(When::target_contains("/broken"), Fault::status(502));
    let getter = getter(&server.url());
    for _ in 0..2 {
        gtp_http::fan_out(&[(); 7], |()| getter.get::<Value>("/broken", &[]).unwrap_err());
        getter.get::<Value>("/repos/acme/app", &[]).unwrap();
    }
    assert_eq!(server.log().request_count(), 2 * (7 * 3 + 1));
}

#[test]
fn a_limit_that_names_no_end_stops_further_reads() {
    let server = Server::start(|_: &Request| forge_sim::github::secondary_rate_limit(None));
    let getter = getter(&server.url());
    for path in ["/one", "/other"] {
        assert!(matches!(getter.get::<Value>(path, &[]), Err(Error::RateLimited { .. })));
    }
    assert_eq!(server.log().request_count(), 1);
}

#[test]
fn a_304_has_the_stored_link_and_the_fresh_date_and_quota() {
    let server = Server::start(|request: &Request| {
        let (reply, date, left) = match request.header("if-none-match") {
            None => (Response::new(200, "[1]").with_header("Link", "<next>; rel=\"next\""), "then", 9),
            Some(_) => (Response::new(304, ""), "now", 8),
        };
        let reply = reply.with_header("ETag", "\"a\"").with_header("Date", date);
        reply
            .with_header("X-RateLimit-Limit", 10)
            .with_header("X-RateLimit-Remaining", left)
            .with_header("X-RateLimit-Reset", 77)
    });
    let folder = tempfile::tempdir().unwrap();
    let getter = getter(&server.url()).with_cache(folder.path());
    assert_eq!(getter.quota(), None);
    let [first, second] = [(); 2].map(|()| getter.get::<Value>("/list?per_page=1", &[]).unwrap());
    assert_eq!((&second.body, second.length, second.header("link")), (&first.body, 3, first.header("link")));
    assert_eq!(second.header("date"), Some("now"));
    assert_eq!(getter.quota().map(|it| (it.limit, it.remaining, it.reset)), Some((10, 8, Some(77))));
}

#[test]
fn verbose_has_a_line_for_each_request_and_no_secret() {
    let server = Server::start(world("merged"));
    let quiet = status().server(&server).run();
    assert_eq!(quiet.stderr, "");
    server.reset();
    let signed = Response::new(302, "").with_header("Location", "/repos/acme/app?signature=s3cret");
    server.fault(When::matching(|it| it.target == "/repos/acme/app").once(), Fault::Reply(signed));
    server.fault(When::target_contains("/files").once(), Fault::status(500));
    let run = status().server(&server).args(["--verbose"]).run();
    assert_eq!(run.stdout, quiet.stdout);
    assert_eq!(run.stderr.lines().count(), server.log().request_count(), "{run}");
    for part in ["/repos/acme/app -> 302, ", "/files?per_page=100 -> 500, ", " -> 200, ", " ms, 残り 49"] {
        assert!(run.stderr.contains(part), "no {part:?} in:\n{run}");
    }
    assert!(!run.stderr.contains("s3cret"), "{run}");
}
