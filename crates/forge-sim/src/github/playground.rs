//! A GitHub to try things on by hand: real git, CI that passes, and a person's steps as requests.

use std::convert::identity;
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

use super::refusals::{Reply, error, not_found};
use super::writes::required;
use super::{Field, ReviewState, Ruleset, User, World};
use crate::{Handler, Request, Response};

const MAINTAINER_TOKEN: &str = "token-maintainer";

/// The empty repository `acme/app`, where a check named `tests` passes on each PR.
///
/// `token-agent` can do what any client of a [`World`] can. `token-maintainer` can also open an Issue, review
/// and merge. Those three take GitHub's requests, and their replies have only a few of GitHub's keys.
pub struct Playground {
    world: World,
}

impl Playground {
    /// Makes the bare repository in `folder`, which must be new or empty.
    pub fn new(folder: &Path) -> io::Result<Self> {
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(io::Error::other("the folder is not empty. Delete it, or name another"));
        }
        let mut world = World::new("acme/app");
        world.attach_git(folder)?;
        world.add_token(MAINTAINER_TOKEN, &maintainer());
        world.add_token("token-agent", &User::new("agent", "COLLABORATOR"));
        world.access.roles =
            [("maintainer", "admin"), ("agent", "write")].map(|(who, role)| (who.into(), role.into())).into();
        world.access.rulesets =
            vec![Ruleset { rule: json!({"type": "update"}), bypass: vec!["maintainer".into()] }];
        // Any other token is refused.
        world.token = Some(MAINTAINER_TOKEN.into());
        world.play_ci(Some("success"));
        Ok(Self { world })
    }

    fn open_issue(&mut self, input: &Value) -> Reply {
        let (title, body) = (required(input, "title")?, input["body"].as_str().unwrap_or_default());
        let labels = input["labels"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let number = self.world.open_issue_as(&maintainer(), title, body, &Vec::from_iter(labels));
        Ok(Response::json(201, &json!({"number": number, "html_url": self.world.issue_url(number)})))
    }

    fn review(&mut self, number: &str, input: &Value) -> Reply {
        let number = self.open_pull(number)?;
        let (state, body) = match required(input, "event")? {
            "APPROVE" => (ReviewState::Approved, input["body"].as_str().unwrap_or_default()),
            "REQUEST_CHANGES" => (ReviewState::ChangesRequested, required(input, "body")?),
            "COMMENT" => (ReviewState::Commented, required(input, "body")?),
            _ => return Err(error(422, "event must be APPROVE, REQUEST_CHANGES or COMMENT")),
        };
        let id = self.world.review(&maintainer(), number, state, body);
        let url = self.world.html_url(format_args!("pull/{number}#pullrequestreview-{id}"));
        Ok(Response::json(200, &json!({"id": id, "html_url": url})))
    }

    fn merge(&mut self, number: &str) -> Reply {
        let number = self.open_pull(number)?;
        if matches!(self.world.pull_mut(number).mergeable, Field::Value(false)) {
            return Err(error(405, "Pull Request is not mergeable"));
        }
        self.world.merge_pr(number);
        Ok(Response::json(200, &json!({"merged": true, "message": "Pull Request successfully merged"})))
    }

    fn open_pull(&mut self, number: &str) -> Reply<u64> {
        self.world.refresh();
        let mut numbers = self.world.open_pulls().map(|pull| pull.number);
        numbers.find(|open| open.to_string() == number).ok_or_else(not_found)
    }
}

impl Handler for Playground {
    fn handle(&mut self, request: &Request) -> Response {
        let token = request.header("authorization").and_then(|value| value.rsplit(' ').next());
        let path = request.path().strip_prefix("/repos/acme/app/");
        let Some(path) = path.filter(|_| token == Some(MAINTAINER_TOKEN)) else {
            return self.world.handle(request);
        };
        let input = serde_json::from_slice(&request.body).map_err(|_| error(400, "Problems parsing JSON"));
        let reply = match (request.method.as_str(), &Vec::from_iter(path.split('/'))[..]) {
            ("POST", ["issues"]) => input.and_then(|input| self.open_issue(&input)),
            ("POST", ["pulls", number, "reviews"]) => input.and_then(|input| self.review(number, &input)),
            ("PUT", ["pulls", number, "merge"]) => self.merge(number),
            _ => return self.world.handle(request),
        };
        self.world.stamp(reply.unwrap_or_else(identity))
    }
}

fn maintainer() -> User {
    User::new("maintainer", "OWNER")
}
