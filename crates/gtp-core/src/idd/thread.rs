//! The notes of an issue that count, and the work cycle that they are in.

use super::forge::{Note, Role, User};
use super::marker::Marker;

/// How `gl.py` nodes begin a note that sends work back. They write no marker for it.
const REWORK_HEADING: &str = "## ❌ 差し戻し";

/// An issue's notes by Reporters and above, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Thread(Vec<Entry>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) note: Note,
    pub(super) markers: Vec<Marker>,
}

impl Thread {
    /// Anyone who can comment can type a marker, so a note by a lower role is dropped.
    pub fn new(notes: impl IntoIterator<Item = Note>, role_of: impl Fn(&User) -> Role) -> Self {
        let entry = |note: Note| {
            let mut markers = Marker::all_in(&note.body);
            if note.body.trim_start().starts_with(REWORK_HEADING) && !markers.contains(&Marker::Rework) {
                markers.push(Marker::Rework);
            }
            Entry { note, markers }
        };
        let trusted = notes.into_iter().filter(|note| role_of(&note.author) >= Role::REPORTER);
        let mut entries = Vec::from_iter(trusted.map(entry));
        entries.sort_by_key(|entry| entry.note.id);
        Self(entries)
    }

    /// The node of the newest worker marker, and its note.
    pub(super) fn worker(&self) -> Option<(&str, &Note)> {
        let first = self.cycle().first()?;
        Some((first.worker()?, &first.note))
    }

    /// The notes from the newest worker marker on, or all if there is none.
    pub(super) fn cycle(&self) -> &[Entry] {
        &self.0[self.0.iter().rposition(|entry| entry.worker().is_some()).unwrap_or(0)..]
    }

    pub(super) fn is_advised_by(&self, node: &str) -> bool {
        let advice = Marker::Advised(node.to_owned());
        self.cycle().iter().any(|entry| entry.markers.contains(&advice))
    }
}

impl Entry {
    pub(super) fn worker(&self) -> Option<&str> {
        self.markers
            .iter()
            .rev()
            .find_map(|it| if let Marker::Worker(node) = it { Some(&**node) } else { None })
    }
}
