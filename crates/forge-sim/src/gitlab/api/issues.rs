//! `/issues`.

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

fn create(world: &mut World, call: &Call) -> Result<u64, Response> {
    let (title, kind) = (call.required("title")?, call.one_of("issue_type", &TYPES)?);
    issuables::validate(call)?;
    let iid = world.new_issue(call.by(), title);
    world.issue_mut(iid).issue_type = kind.unwrap_or("issue").into();
    issuables::write(world, call, On::Issue(iid));
    Ok(iid)
}
