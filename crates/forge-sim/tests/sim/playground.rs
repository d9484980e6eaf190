//! What `forge-sim github --git` serves. The GitHub tutorial's test covers a task's whole life in it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use forge_sim::github::Playground;
use forge_sim::{Handler, Request};

#[test]
fn the_binary_serves_it_only_from_a_new_folder() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_forge-sim"));
    command.args(["github", "--git"]).arg(folder.path().join("new/github.git")).stdout(Stdio::piped());
    let (mut server, mut url) = (command.spawn().unwrap(), String::new());
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(url.starts_with("http://127.0.0.1:") && folder.path().join("new/github.git/HEAD").is_file());

    let again = command.output().unwrap();
    assert_eq!(again.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&again.stderr).contains("not empty"));
}

#[test]
fn only_the_maintainer_takes_a_persons_steps() {
    let folder = tempfile::tempdir().unwrap();
    let mut github = Playground::new(folder.path()).unwrap();
    for (token, method, path, body, status) in [
        ("token-agent", "POST", "issues", r#"{"title": "Task"}"#, 404),
        ("token-unknown", "POST", "issues", r#"{"title": "Task"}"#, 401),
        ("token-maintainer", "POST", "issues", r#"{"title": "Task"}"#, 201),
        ("token-maintainer", "POST", "issues", "{}", 422),
        ("token-maintainer", "POST", "issues", "{", 400),
        ("token-maintainer", "POST", "pulls/1/reviews", r#"{"event": "APPROVE"}"#, 404),
        ("token-maintainer", "PUT", "pulls/1/merge", "", 404),
    ] {
        let request = crate::request(&format!("/repos/acme/app/{path}"))
            .with_header("Authorization", format!("Bearer {token}"));
        let request = Request { method: method.into(), body: body.into(), ..request };
        assert_eq!(github.handle(&request).status, status, "{token} {method} {path} {body}");
    }
}
