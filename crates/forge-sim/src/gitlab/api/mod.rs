//! The way in: tokens, finding the project, and handing each request to its family of endpoints.

mod bodies;
mod call;
mod events;
mod issuables;
mod issues;
mod labels;
mod mrs;
mod notes;
mod paging;
mod pipelines;
mod repository;

use serde_json::json;

use self::bodies::View;
use self::call::{Call, Reply};
use super::refusals::{allow, insufficient_scope, message, no_route, not_found};
use super::{MAINTAINER, User, World};
use crate::{Handler, Request, Response};

impl Handler for World {
    fn handle(&mut self, request: &Request) -> Response {
        self.tick();
        self.refresh();
        let (Ok(response) | Err(response)) = route(self, request);
        response.with_header("Date", self.now.strftime("%a, %d %b %Y %H:%M:%S GMT"))
    }
}

fn route(world: &mut World, request: &Request) -> Reply {
    let root = format!("{}/api/v4/", world.quirks.sub_path);
    if !request.path().starts_with(&root) {
        return Err(Response::new(404, "<h1>Page not found</h1>").with_header("Content-Type", "text/html"));
    }
    let segments = request.segments();
    let path: Vec<&str> = segments.iter().skip(root.matches('/').count() - 1).map(String::as_str).collect();
    let call = &Call::new(request, authenticate(world, request)?.clone())?;
    let scoped = |scope: &str| call.user.scopes.iter().any(|held| held == scope);
    let readable = match path[..] {
        ["personal_access_tokens", "self"] => true,
        ["user" | "users"] | ["users", _] => scoped("read_api") || scoped("read_user"),
        _ => scoped("read_api"),
    };
    if !(scoped("api") || scoped("granular") || call.method == "GET" && readable) {
        return Err(insufficient_scope());
    }
    let view = View::new(world, call);
    match (call.method, &path[..]) {
        ("GET", ["user"]) => Ok(Response::json(200, &view.user(call.by()))),
        ("GET", ["users", id]) => match world.users.iter().find(|user| user.id.to_string() == *id) {
            Some(user) => Ok(Response::json(200, &view.profile(user))),
            None => Err(message(404, "404 User Not Found")),
        },
        ("GET", ["users"]) => {
            let name = call.text("username");
            let named = |user: &&User| name.is_none_or(|name| user.username.eq_ignore_ascii_case(name));
            view.page(world.users.iter().filter(named), |user| view.user(&user.username))
        }
        ("GET", ["personal_access_tokens", "self"]) => {
            let User { id, scopes, token_expires_at, .. } = &call.user;
            let token = json!({
                "id": id, "name": "simulated", "user_id": id, "scopes": scopes,
                "active": true, "revoked": false, "expires_at": token_expires_at,
            });
            Ok(Response::json(200, &token))
        }
        (_, ["projects", project, rest @ ..]) => {
            find_project(world, call, project)?;
            in_project(world, call, rest)
        }
        _ => Err(no_route()),
    }
}

fn authenticate<'a>(world: &'a World, request: &Request) -> Result<&'a User, Response> {
    let token =
        request.header("private-token").or_else(|| request.header("authorization")?.strip_prefix("Bearer "));
    let user = world.users.iter().find(|user| Some(user.token.as_str()) == token);
    user.ok_or_else(|| message(401, "401 Unauthorized"))
}

fn find_project(world: &World, call: &Call, name: &str) -> Result<(), Response> {
    let project = &world.project;
    let current = name == project.id.to_string() || name.eq_ignore_ascii_case(&project.path);
    let former = project.former_paths.iter().any(|path| path.eq_ignore_ascii_case(name));
    if !(world.may_read(call.by()) && (current || former)) {
        return Err(not_found("Project"));
    }
    if current {
        return Ok(());
    }
    if call.method != "GET" {
        return Err(message(405, "Non GET methods are not allowed for moved projects"));
    }
    let (_, after) = call.request.target.split_once("/api/v4/projects/").unwrap_or_default();
    let rest = after.find(['/', '?']).map_or("", |at| &after[at..]);
    let location = format!("{}{rest}", View::new(world, call).api_url());
    let text = format!("This resource has been moved permanently to {location}");
    Err(Response::new(301, text).with_header("Content-Type", "text/plain").with_header("Location", location))
}

fn in_project(world: &mut World, call: &Call, path: &[&str]) -> Reply {
    let view = View::new(world, call);
    let members = || world.users.iter().filter(|user| user.level > 0 && !user.hidden);
    match (call.method, path) {
        ("GET", []) => Ok(Response::json(200, &view.project())),
        ("GET", ["members"] | ["members", "all"]) => view.page(members(), |user| view.member(user)),
        ("GET", ["members", "all", id] | ["members", id]) => {
            let user = members().find(|user| user.id.to_string() == *id);
            Ok(Response::json(200, &view.member(user.ok_or_else(|| message(404, "404 Not found"))?)))
        }
        (_, ["issues", rest @ ..]) => issues::route(world, call, rest),
        (_, ["merge_requests", rest @ ..]) => mrs::route(world, call, rest),
        ("GET", ["push_rule"]) => {
            // The role is checked before the tier.
            allow(call.user.level >= MAINTAINER)?;
            let rule = world.project.rejects_unsigned.then(|| json!({ "reject_unsigned_commits": true }));
            world
                .project
                .paid
                .then(|| Response::json(200, &json!(rule)))
                .ok_or_else(|| message(404, "404 Not Found"))
        }
        ("GET", ["events"]) => events::list(&view),
        ("GET", ["pipelines" | "jobs", ..]) => pipelines::route(&view, path),
        (_, ["labels", rest @ ..]) => labels::route(world, call, rest),
        _ => repository::route(world, call, path),
    }
}
