//! What the endpoints of issues and MRs share: list filters, writable fields and events.

use std::ops::Deref;

use jiff::Timestamp;
use serde_json::json;

use super::bodies::{joined, time};
use super::{Call, Reply, View, labels, notes};
use crate::Response;
use crate::gitlab::refusals::{allow, error, invalid, message, too_long};
use crate::gitlab::{GUEST, Item, On, State, World};

const FIELDS: [&str; 8] = [
    "title",
    "description",
    "labels",
    "add_labels",
    "remove_labels",
    "assignee_id",
    "assignee_ids",
    "state_event",
];

/// The rows that the shared filters keep, in the order asked for.
pub(super) fn select<'a, T: Deref<Target = Item>>(
    view: &View,
    rows: &'a [T],
    states: &[&str],
) -> Result<Vec<&'a T>, Response> {
    let call = view.call;
    let mut rows: Vec<&T> = rows.iter().collect();
    if let Some(state) = call.one_of("state", states)?.filter(|&state| state != "all") {
        rows.retain(|row| row.state.as_str() == state);
    }
    if let Some(iids) = call.list("iids").filter(|iids| !iids.is_empty()) {
        let iids: Result<Vec<u64>, _> = iids.iter().map(|iid| iid.parse()).collect();
        let iids = iids.map_err(|_| error(400, "iids is invalid"))?;
        rows.retain(|row| iids.contains(&row.iid));
    }
    for label in call.list("labels").unwrap_or_default() {
        match label.to_lowercase().as_str() {
            "none" => rows.retain(|row| row.labels.is_empty()),
            "any" => rows.retain(|row| !row.labels.is_empty()),
            _ => rows.retain(|row| row.has_label(&label)),
        }
    }
    for label in call.list("not[labels]").unwrap_or_default() {
        rows.retain(|row| !row.has_label(&label));
    }
    by_person(view, &mut rows, "author", |item| Some(&item.author))?;
    by_person(view, &mut rows, "assignee", |item| item.assignee.as_ref())?;
    if let Some(words) = call.text("search").map(str::to_lowercase) {
        let holds = |text: &String| text.to_lowercase().contains(&words);
        let titles_only = call.text("in") == Some("title");
        rows.retain(|row| holds(&row.title) || !titles_only && row.description.as_ref().is_some_and(holds));
    }
    if let Some(time) = call.parsed::<Timestamp>("updated_after")? {
        rows.retain(|row| row.updated_at >= time);
    }
    if let Some(time) = call.parsed::<Timestamp>("created_after")? {
        rows.retain(|row| row.created_at >= time);
    }
    match call.one_of("order_by", &["created_at", "updated_at", "title"])? {
        Some("updated_at") => rows.sort_by_key(|row| row.updated_at),
        Some("title") => rows.sort_by_cached_key(|row| row.title.to_lowercase()),
        _ => rows.sort_by_key(|row| row.created_at),
    }
    if call.one_of("sort", &["asc", "desc"])? != Some("asc") {
        rows.reverse();
    }
    Ok(rows)
}

fn by_person<T: Deref<Target = Item>>(
    View { world, call }: &View,
    rows: &mut Vec<&T>,
    role: &str,
    person: fn(&Item) -> Option<&String>,
) -> Result<(), Response> {
    let wanted = match (call.text(&format!("{role}_id")), call.text(&format!("{role}_username"))) {
        (None, None) => return Ok(()),
        (Some(_), Some(_)) => {
            return Err(error(400, &format!("{role}_id, {role}_username are mutually exclusive")));
        }
        (Some(word), _) if ["none", "any"].contains(&word.to_lowercase().as_str()) => {
            rows.retain(|row| person(row).is_some() == word.eq_ignore_ascii_case("any"));
            return Ok(());
        }
        (Some(id), _) => world.users.iter().find(|user| user.id.to_string() == id),
        (_, Some(name)) => world.find_user(name),
    };
    rows.retain(|row| wanted.is_some_and(|user| person(row) == Some(&user.username)));
    Ok(())
}

/// Refuses bad fields before anything is written.
pub(super) fn validate(call: &Call) -> Result<(), Response> {
    call.one_of("state_event", &["close", "reopen"])?;
    match call.text("title").map(str::trim) {
        Some("") => return Err(invalid("title", "can't be blank")),
        title => too_long("title", title.unwrap_or_default(), 255)?,
    }
    for label in ["labels", "add_labels"].into_iter().filter_map(|name| call.list(name)).flatten() {
        too_long("title", &label, 255)?;
    }
    too_long("description", call.text("description").unwrap_or_default(), 1 << 20)
}

/// Refuses an update that is not allowed, or that has none of the shared fields and none of `more`.
pub(super) fn check_update(world: &World, call: &Call, on: On, more: &[&str]) -> Result<(), Response> {
    let fields = [&FIELDS, more].concat();
    if fields.iter().all(|name| call.text(name).is_none()) {
        return Err(error(
            400,
            &format!("{} are missing, at least one parameter must be provided", fields.join(", ")),
        ));
    }
    allow(world.may_edit(call.by(), on))?;
    validate(call)
}

/// Writes the shared fields. Labels and assignees from a role that is too low are ignored in silence.
pub(super) fn write(world: &mut World, call: &Call, on: On) {
    let by = call.by();
    let (triage, read) = (world.may_triage(by, on), world.labels_as_read(on));
    let creating = call.method == "POST" && world.quirks.guests_label_new_issues;
    // A Guest makes no new label by naming it.
    if triage || creating && call.user.level >= GUEST {
        let mut labels = call.list("labels").unwrap_or_else(|| read.clone());
        labels.extend(call.list("add_labels").unwrap_or_default());
        let removed = call.list("remove_labels").unwrap_or_default();
        labels.retain(|label| !removed.contains(label) && (triage || world.label(label).is_some()));
        // Only the difference from what was read is written, so a change made since then stays.
        let current = &world.item(on).labels;
        labels.retain(|label| current.contains(label) || !read.contains(label));
        labels.extend(current.iter().filter(|label| !read.contains(label)).cloned());
        world.relabel(by, on, labels);
        if let Some(ids) = call.list("assignee_ids").or_else(|| call.list("assignee_id")) {
            let assignee = first_user(world, &ids);
            world.reassign(by, on, assignee.as_deref());
        }
    }
    if let Some(text) = call.text("description") {
        let old = world.item(on).description.clone();
        world.describe(by, on, text);
        if call.method == "PUT" && world.item(on).description != old {
            world.system_note(by, on, "changed the description");
        }
    }
    if call.method == "PUT" {
        if let Some(event) = call.text("state_event") {
            world.set_state(by, on, if event == "close" { State::Closed } else { State::Opened });
        }
        if let Some(title) = call.text("title") {
            world.retitle(by, on, title);
        }
    }
}

/// The Free tier keeps the first id only, and drops it if that user cannot read the project.
pub(super) fn first_user(world: &World, ids: &[String]) -> Option<String> {
    let user = world.users.iter().find(|user| ids.first() == Some(&user.id.to_string()))?;
    world.may_read(&user.username).then(|| user.username.clone())
}

/// What lies below one issue or MR.
pub(super) fn route(world: &mut World, call: &Call, on: On, path: &[&str]) -> Reply {
    let (view, item) = (View::new(world, call), world.item(on));
    let event = |id: u64, by: &str, at, own| {
        let kind = if matches!(on, On::Mr(_)) { "MergeRequest" } else { "Issue" };
        let shared = json!({
            "id": id, "user": view.user(by), "created_at": time(at), "resource_type": kind, "resource_id": item.id,
        });
        joined(shared, own)
    };
    match (call.method, path) {
        ("GET", ["resource_state_events"]) => {
            view.page(&item.state_events, |it| event(it.id, &it.by, it.at, json!({ "state": it.state })))
        }
        ("GET", ["resource_label_events"]) => view.page(&item.label_events, |it| {
            let label = world.labels.iter().find(|label| label.id == it.label_id).map(labels::body);
            let action = if it.added { "add" } else { "remove" };
            event(it.id, &it.by, it.at, json!({ "label": label, "action": action }))
        }),
        _ => notes::route(world, call, on, path),
    }
}

/// The iid in a path, if there is such an issue or MR.
pub(super) fn existing(world: &World, kind: fn(u64) -> On, iid: &str) -> Result<u64, Response> {
    let iid = iid.parse().ok().filter(|&iid| world.position(kind(iid)).is_some());
    iid.ok_or_else(|| message(404, "404 Not found"))
}
