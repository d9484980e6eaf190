//! `/issues`.

use serde_json::json;

use super::bodies::joined;
use super::issuables::existing;
use super::{Call, Reply, View, issuables};
use crate::Response;
use crate::gitlab::refusals::no_route;
use crate::gitlab::{On, World};

const TYPES: [&str; 4] = ["issue", "incident", "test_case", "task"];

pub(super) fn route(world: &mut World, call: &Call, path: &[&str]) -> Reply {
    let (status, iid) = match (call.method, path) {
        ("GET", []) => return list(&View::new(world, call)),
        ("POST", []) => (201, create(world, call)?),
        (_, []) => return Err(no_route()),
        (method, [iid, rest @ ..]) => {
            let iid = existing(world, On::Issue, iid)?;
            match (method, rest) {
                ("GET", []) => {}
                ("GET", ["links"]) => return Ok(links(&View::new(world, call), iid)),
                ("PUT", []) => {
                    issuables::check_update(world, call, On::Issue(iid), &[])?;
                    issuables::write(world, call, On::Issue(iid));
                }
                _ => return issuables::route(world, call, On::Issue(iid), rest),
            }
            (200, iid)
        }
    };
    Ok(Response::json(status, &View::new(world, call).issue(world.issue(iid))))
}

fn list(view: &View) -> Reply {
    let mut issues = issuables::select(view, &view.world.issues, &["opened", "closed", "all"])?;
    if let Some(kind) = view.call.one_of("issue_type", &TYPES)? {
        issues.retain(|issue| issue.issue_type == kind);
    }
    view.page(issues, |issue| view.issue(issue))
}

/// Each end of a link lists the other, with no pages.
fn links(view: &View, iid: u64) -> Response {
    let (world, issue) = (view.world, view.world.issue(iid));
    let link = |other, kind| joined(view.issue(other), json!({ "link_type": kind }));
    let blockers = issue.blocked_by.iter().map(|by| link(world.issue(*by), "is_blocked_by"));
    let blocked = world.issues.iter().filter(|it| it.blocked_by.contains(&iid)).map(|it| link(it, "blocks"));
    let elsewhere = issue.blocked_from_elsewhere.map(|state| {
        let own = json!({
            "project_id": world.project.id + 1, "iid": 1, "state": state.as_str(),
            "references": { "short": "#1", "full": "acme/lib#1" },
        });
        joined(link(issue, "is_blocked_by"), own)
    });
    Response::json(200, &blockers.chain(blocked).chain(elsewhere).collect())
}

fn create(world: &mut World, call: &Call) -> Result<u64, Response> {
    let (title, kind) = (call.required("title")?, call.one_of("issue_type", &TYPES)?);
    issuables::validate(call)?;
    let iid = world.new_issue(call.by(), title);
    world.issue_mut(iid).issue_type = kind.unwrap_or("issue").into();
    issuables::write(world, call, On::Issue(iid));
    Ok(iid)
}
