//! The notes of an issue that count, and the work cycle that they are in.

use super::forge::{Note, User};
use super::marker::Marker;
use super::role::Role;
use crate::Time;

/// How `gl.py` nodes begin a note that sends work back. They write no marker for it.
pub(super) const REWORK_HEADING: &str = "## ❌ 差し戻し";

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

    pub(super) fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub(super) fn count(&self, marker: &Marker) -> usize {
        self.0.iter().filter(|entry| entry.markers.contains(marker)).count()
    }

    pub(super) fn newest(&self, marker: &Marker) -> Option<&Note> {
        from_newest(&self.0, marker)?.first().map(|entry| &entry.note)
    }

    /// When the newest question was asked, and whether it has an answer.
    pub(super) fn question(&self) -> Option<(Time, bool)> {
        from_newest(&self.0, &Marker::Question).map(asked_and_answered)
    }

    /// The notes in which an answer to the newest question or proposal would be.
    pub(super) fn since_asking(&self) -> &[Entry] {
        let since = [Marker::Question, Marker::Proposal].map(|marker| from_newest(self.cycle(), &marker));
        since.into_iter().flatten().min_by_key(|entries| entries.len()).unwrap_or(self.cycle())
    }

    /// What a reviewer should read: the newest request for rework, and this cycle's summary and advice.
    pub(super) fn for_reviewer(&self) -> impl Iterator<Item = &Note> {
        let is_of_review = |marker: &Marker| matches!(marker, Marker::Submitted | Marker::Advised(_));
        let of_cycle = self.cycle().iter().filter(move |entry| entry.markers.iter().any(is_of_review));
        self.newest(&Marker::Rework).into_iter().chain(of_cycle.map(|entry| &entry.note))
    }

    /// When this cycle's newest proposal was made, if it has no answer.
    pub(super) fn unanswered_proposal(&self) -> Option<Time> {
        let (made_at, is_answered) = asked_and_answered(from_newest(self.cycle(), &Marker::Proposal)?);
        (!is_answered).then_some(made_at)
    }

    /// The commit of the newest approval. One by a `gl.py` node names none. Nobody else's marker can
    /// take the place of the requester's.
    pub(super) fn approved_sha(&self, requester: &User) -> Option<&str> {
        let is_approval = |marker: &Marker| matches!(marker, Marker::Approved(_) | Marker::ApprovedSha(_));
        let approvals = self.0.iter().filter(|entry| entry.markers.iter().any(is_approval));
        let newest = approvals.max_by_key(|entry| (entry.note.author.id == requester.id, entry.note.id))?;
        newest
            .markers
            .iter()
            .find_map(|it| if let Marker::ApprovedSha(sha) = it { Some(&**sha) } else { None })
    }

    pub(super) fn is_advised_by(&self, node: &str) -> bool {
        let advice = Marker::Advised(node.to_owned());
        self.cycle().iter().any(|entry| entry.markers.contains(&advice))
    }
}

/// The entries from the newest with this marker on. There is at least one.
fn from_newest<'a>(entries: &'a [Entry], marker: &Marker) -> Option<&'a [Entry]> {
    entries.iter().rposition(|entry| entry.markers.contains(marker)).map(|at| &entries[at..])
}

fn asked_and_answered(entries: &[Entry]) -> (Time, bool) {
    (entries[0].note.created_at, entries.iter().any(Entry::is_answer))
}

impl Entry {
    pub(super) fn is_answer(&self) -> bool {
        self.markers.is_empty()
    }

    pub(super) fn worker(&self) -> Option<&str> {
        self.markers
            .iter()
            .rev()
            .find_map(|it| if let Marker::Worker(node) = it { Some(&**node) } else { None })
    }
}
