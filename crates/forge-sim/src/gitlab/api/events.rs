//! The project's `/events`. Only comments leave one here.

use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::{Value, json};

use super::bodies::time;
use super::{Reply, View};
use crate::gitlab::{Note, On, REPORTER};

pub(super) fn list(view: &View) -> Reply {
    let View { world, call } = view;
    let (after, before) = (call.parsed::<Date>("after")?, call.parsed::<Date>("before")?);
    let wanted = |note: &&Note| {
        let day = Offset::UTC.to_datetime(note.created_at).date();
        after.is_none_or(|after| day > after)
            && before.is_none_or(|before| day < before)
            && call.text("action").is_none_or(|action| action == "commented")
            // `note` matches the type `Note` alone, not `DiscussionNote` or `DiffNote`.
            && call.text("target_type").is_none_or(|kind| kind == "note" && note.kind().is_none())
    };
    let issues = world.issues.iter().map(|it| On::Issue(it.iid));
    let items = issues.chain(world.mrs.iter().map(|it| On::Mr(it.iid)));
    let comments = |on| world.item(on).comments().filter(wanted).map(move |note| (on, note));
    let mut rows: Vec<_> = items.flat_map(comments).collect();
    rows.sort_by_key(|(_, note)| note.id);
    if call.one_of("sort", &["asc", "desc"])? != Some("asc") {
        rows.reverse();
    }
    let sees_mrs = world.project.public || call.user.level >= REPORTER;
    view.page(rows, |&(on, note)| {
        (view.shows(note) && (sees_mrs || matches!(on, On::Issue(_)))).then(|| event(view, on, note))
    })
}

/// Its `target_iid` is the note's id, not the issue's iid.
fn event(view: &View, on: On, note: &Note) -> Value {
    json!({
        "id": note.id, "project_id": view.world.project.id, "action_name": "commented on",
        "target_id": note.id, "target_iid": note.id, "target_type": note.kind().unwrap_or("Note"),
        "target_title": view.world.item(on).title, "created_at": time(note.created_at),
        "author_id": view.world.user(&note.author).id, "author_username": note.author,
        "author": view.user(&note.author), "note": view.note(on, note),
    })
}
