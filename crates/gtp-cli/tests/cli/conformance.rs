//! Every case in `acceptance/`, with its exit code.

use std::fs;

use forge_sim::Server;
use forge_sim::cases::{Case, Input};

use crate::support::{STORIES, check_all, gtp, load};

fn check(case: &Case) -> Result<(), String> {
    let run = match &case.input {
        Input::History { issue_url, world } => {
            let server = Server::start((**world).clone());
            gtp(["status", issue_url]).server(&server).run()
        }
        Input::Comment { body } => {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("comment.md"), body).unwrap();
            let run = gtp(["check", "comment.md"]).cwd(folder.path()).run();
            if gtp(["check", "-", "--json"]).stdin(body.as_str()).run().json()["errors"]
                != run.json()["errors"]
            {
                return Err(format!("{}: stdin reads differently from a file", case.name));
            }
            run
        }
    };
    let differences = case.judge(run.status, &run.json());
    if differences.is_empty() {
        Ok(())
    } else {
        Err(format!("{}\n  {}", case.name, differences.join("\n  ")))
    }
}

#[test]
fn stories() {
    check_all(&STORIES, check);
}

#[test]
fn replacing() {
    check_all(&load("replacing.jsonl"), check);
}

#[test]
fn carriers() {
    check_all(&load("carriers.jsonl"), check);
}
