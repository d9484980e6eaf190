//! The server over a real socket, and the GitHub routes that other tests lean on.

mod client;
mod git;
mod github;
mod github_tasks;
mod gitlab;
mod gitlab_git;
mod gitlab_setups;
mod playground;

use std::io::{Read, Write};
use std::net::TcpStream;

use forge_sim::github::{Comment, IssueRef, World};
use forge_sim::{Fault, Handler, Request, Response, Server, When};
use serde_json::Value;

const LAST: &str = "GET /last HTTP/1.1\r\nConnection: close\r\n\r\n";

fn echo() -> Server<impl Handler> {
    Server::start(|request: &Request| Response::new(200, [request.target.as_bytes(), &request.body].concat()))
}

fn talk(port: u16, text: &str) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn one_connection_carries_requests_with_either_kind_of_body() {
    let server = echo();
    let sized = "PUT /a HTTP/1.1\r\nContent-Length: 2\r\n\r\nxy";
    let chunked = "POST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\np\r\n2\r\nqr\r\n0\r\n\r\n";
    let reply = talk(server.port(), &[sized, chunked, LAST].concat());
    assert!(reply.contains("/axy") && reply.contains("/bpqr") && reply.ends_with("/last"), "{reply}");
    let log = server.log();
    assert_eq!((log.request_count(), log.connection_count(), log.round_trips()), (3, 1, 3));
}

#[test]
fn each_fault_has_its_form_on_the_wire_and_strikes_once() {
    for (fault, wire) in [
        (Fault::DropBefore, ""),
        (Fault::DropAfter, ""),
        (Fault::ShortBody, "HTTP/1.1 200 \r\nContent-Length: 2\r\n\r\n/l"),
        (Fault::CutBody, "HTTP/1.1 200 \r\nContent-Length: 5\r\n\r\n/l"),
        (Fault::Reply(Response::new(502, "no")), "HTTP/1.1 502 \r\nContent-Length: 2\r\n\r\nno"),
    ] {
        let server = echo();
        server.fault(When::target_contains("last").once(), fault);
        assert_eq!(talk(server.port(), LAST), wire);
        assert!(talk(server.port(), LAST).ends_with("/last"));
    }
}

#[test]
fn a_change_comes_just_before_its_request() {
    let server = Server::start(World::new("acme/app"));
    server.before(When::nth(1), |world| world.rename("acme/web"));
    let request = "GET /repos/ACME/app HTTP/1.1\r\nHost: h:1\r\nUser-Agent: t\r\nConnection: close\r\n\r\n";
    assert!(talk(server.port(), request).starts_with("HTTP/1.1 200"));
    assert!(talk(server.port(), request).contains("Location: http://h:1/repositories/100\r\n"));
}

fn request(target: &str) -> Request {
    Request::get(target.trim_start_matches("https://api.github.com")).with_header("User-Agent", "test")
}

/// One field of every item, following `rel="next"`.
fn walk(world: &mut World, target: &str, field: &str) -> Vec<u64> {
    let response = world.handle(&request(target));
    let items: Vec<Value> = serde_json::from_slice(&response.body).unwrap();
    let mut values: Vec<_> = items.iter().map(|item| item[field].as_u64().unwrap()).collect();
    let mut links = response.header("link").unwrap_or_default().split(", ");
    if let Some(next) = links.find_map(|link| link.strip_suffix(">; rel=\"next\"")) {
        assert!(next.starts_with("<https://api.github.com/repositories/100/"), "{next}");
        values.extend(walk(world, &next[1..], field));
    }
    values
}

#[test]
fn links_lead_through_every_item_once() {
    let mut world = World::new("acme/app");
    let numbers: Vec<_> = (0..70).map(|_| world.open_issue("Task")).collect();
    let now = world.next_time();
    world.issue_mut(1).comments = (0..250).rev().map(|id| Comment::new(id, now, "Hello")).collect();
    world.close_issue(70);
    assert_eq!(walk(&mut world, "/repos/acme/app/issues?state=all&direction=asc", "number"), numbers);
    assert_eq!(walk(&mut world, "/repos/acme/app/issues", "number"), Vec::from_iter((1..70).rev()));
    assert_eq!(
        walk(&mut world, "/repos/acme/app/issues/1/comments?per_page=100", "id"),
        Vec::from_iter(0..250)
    );
}

#[test]
fn what_cannot_be_read_has_its_own_status() {
    let mut world = World::new("acme/app");
    let [kept, deleted, moved] = ["Kept", "Deleted", "Moved"].map(|title| world.open_issue(title));
    world.issue_mut(deleted).deleted = true;
    world.issue_mut(moved).transferred = Some(IssueRef { repo: None, number: kept });
    (world.repo.private, world.token) = (true, Some("good".into()));
    let mut status = |issue: u64, token: Option<&str>| {
        let mut request = request(&format!("/repos/acme/app/issues/{issue}"));
        request.headers.extend(token.map(|token| ("Authorization".into(), format!("Bearer {token}"))));
        world.handle(&request).status
    };
    assert_eq!([None, Some("bad"), Some("good")].map(|token| status(kept, token)), [404, 401, 200]);
    assert_eq!([deleted, moved, 9].map(|issue| status(issue, Some("good"))), [410, 301, 404]);
}
