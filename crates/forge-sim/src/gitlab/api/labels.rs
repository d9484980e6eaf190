//! `/labels`. Creating one is atomic: of several callers, one gets 201.

use serde_json::{Value, json};

use super::{Call, Reply, View};
use crate::Response;
use crate::gitlab::refusals::{allow, invalid, message, no_route, not_found, too_long};
use crate::gitlab::{Label, PLANNER, World};

pub(super) fn route(world: &mut World, call: &Call, path: &[&str]) -> Reply {
    match (call.method, path) {
        ("GET", []) => list(&View::new(world, call)),
        ("POST", []) => create(world, call),
        ("GET", [key]) => Ok(Response::json(200, &body(find(world, key)?))),
        ("DELETE", [key]) => delete(world, call, key),
        ("DELETE", []) => delete(world, call, call.required("name")?),
        _ => Err(no_route()),
    }
}

pub(super) fn body(label: &Label) -> Value {
    json!({
        "id": label.id, "name": label.name, "description": label.description,
        "color": label.color, "text_color": "#FFFFFF", "priority": null, "is_project_label": true,
    })
}

/// The key is tried as an id first.
fn find<'a>(world: &'a World, key: &str) -> Result<&'a Label, Response> {
    let id = key.parse().ok();
    let by_id = world.labels.iter().find(|label| Some(label.id) == id);
    by_id.or_else(|| world.label(key)).ok_or_else(|| not_found("Label"))
}

fn list(view: &View) -> Reply {
    let words = view.call.text("search").unwrap_or_default().to_lowercase();
    let holds = |text: &String| text.to_lowercase().contains(&words);
    let mut labels: Vec<_> = view.world.labels.iter().collect();
    labels.retain(|label| holds(&label.name) || label.description.as_ref().is_some_and(holds));
    labels.sort_by_key(|&label| &label.name);
    view.page(labels, |label| body(label))
}

fn create(world: &mut World, call: &Call) -> Reply {
    let (name, color) = (call.required("name")?.trim(), call.required("color")?);
    allow(call.user.level >= PLANNER)?;
    if world.label(name).is_some() {
        return Err(message(409, "Label already exists"));
    }
    if name.is_empty() || name.contains(',') {
        return Err(invalid("title", "is invalid"));
    }
    too_long("title", name, 255)?;
    let valid = match color.strip_prefix('#') {
        Some(hex) => [3, 6].contains(&hex.len()) && hex.chars().all(|c| c.is_ascii_hexdigit()),
        None => !color.is_empty() && color.chars().all(|c| c.is_ascii_alphabetic()),
    };
    if !valid {
        return Err(invalid("color", "must be a valid color code"));
    }
    let (id, description) = (world.next_id(), call.text("description").map(Into::into));
    let label = Label { id, name: name.into(), color: color.into(), description };
    let reply = Response::json(201, &body(&label));
    world.labels.push(label);
    Ok(reply)
}

fn delete(world: &mut World, call: &Call, key: &str) -> Reply {
    allow(call.user.level >= PLANNER)?;
    let name = find(world, key)?.name.clone();
    world.labels.retain(|label| label.name != name);
    let issues = world.issues.iter_mut().map(|issue| &mut issue.item);
    for item in issues.chain(world.mrs.iter_mut().map(|mr| &mut mr.item)) {
        item.labels.retain(|label| *label != name);
    }
    Ok(Response::new(204, ""))
}
