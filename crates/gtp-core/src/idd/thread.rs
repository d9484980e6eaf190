//! The notes of an issue that count, and the work cycle that they are in.

use super::forge::{Note, User};
use super::marker::Marker;
use super::role::Role;
use crate::Time;

/// How `gl.py`, the Python tool that `gl` replaces, begins a note that sends work back. It writes no marker
/// for that.
pub(super) const REWORK_HEADING: &str = "## ❌ 差し戻し";
/// How the note of `clarify` begins, in English and in Japanese. An answer may have no marker.
pub(super) const ANSWER_HEADINGS: [&str; 2] = ["## 💬 Answer", "## 💬 回答"];

/// An issue's notes by Planners and above, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Thread(Vec<Entry>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) note: Note,
    pub(super) markers: Vec<Marker>,
    /// Whether the requester or a named reviewer wrote it.
    is_by_judge: bool,
    /// Known only from a run's first note on.
    pub(super) is_by_bot: bool,
}

impl Thread {
    /// Anyone who can comment can type a marker, so a note by a lower role is dropped.
    pub fn new(notes: impl IntoIterator<Item = Note>, role_of: impl Fn(&User) -> Role) -> Self {
        let entry = |note: Note| {
            let mut markers = Marker::all_in(&note.body);
            if note.body.trim_start().starts_with(REWORK_HEADING) && !markers.contains(&Marker::Rework) {
                markers.push(Marker::Rework);
            }
            Entry { note, markers, is_by_judge: false, is_by_bot: false }
        };
        let trusted = notes.into_iter().filter(|note| role_of(&note.author) >= Role::PLANNER);
        let mut entries = Vec::from_iter(trusted.map(entry));
        entries.sort_by_key(|entry| entry.note.id);
        Self(entries)
    }

    /// Tells the judges' notes from the rest. Only a judge sends work back, so anyone else's marker of that
    /// is a [remark](Marker::WorkerNote): the worker reads it, but it is neither a verdict nor an answer.
    pub(super) fn judged_by(mut self, is_judge: impl Fn(&User) -> bool) -> Self {
        for entry in &mut self.0 {
            entry.is_by_judge = is_judge(&entry.note.author);
            for marker in entry.markers.iter_mut().filter(|_| !entry.is_by_judge) {
                if matches!(marker, Marker::Rework | Marker::ReworkSha(_) | Marker::Conflict) {
                    *marker = Marker::WorkerNote;
                }
            }
        }
        self
    }

    /// The notes since a run's first for which it matters whether a person wrote them.
    pub(super) fn words_to_a_run(&mut self) -> impl Iterator<Item = &mut Entry> {
        let since = self.0.iter_mut().skip_while(|entry| entry.run().is_none());
        since.filter(|it| {
            it.is_answer() || it.run().is_none() && (it.is_approval() || it.markers.contains(&Marker::Rework))
        })
    }

    pub(super) fn answers_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.0.iter_mut().filter(|it| it.is_answer())
    }

    /// The node of the newest worker marker, and its note.
    pub(super) fn worker(&self) -> Option<(&str, &Note)> {
        let claim = self.claim()?;
        Some((claim.worker()?, &claim.note))
    }

    /// The notes from the newest worker marker on, or all if there is none.
    pub(super) fn cycle(&self) -> &[Entry] {
        &self.0[self.0.iter().rposition(|entry| entry.worker().is_some()).unwrap_or(0)..]
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub(super) fn last_marked(&self) -> Option<&Entry> {
        self.0.iter().rfind(|entry| !entry.is_answer())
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

    /// Whether a run asked the newest question. No node goes on with a guess after that.
    pub(super) fn is_asked_by_run(&self) -> bool {
        from_newest(&self.0, &Marker::Question).is_some_and(|entries| entries[0].run().is_some())
    }

    /// Whether a run's question has no answer from a person.
    pub(super) fn awaits_person(&self) -> bool {
        let since = from_newest(&self.0, &Marker::Question).unwrap_or_default();
        self.is_asked_by_run() && !since.iter().any(|it| it.is_answer() && !it.is_by_bot)
    }

    /// Whether this account has claimed the issue as a node, or asked about it as one.
    pub(super) fn has_worker(&self, user: &User) -> bool {
        let mut own = self.0.iter().filter(|entry| entry.note.author.id == user.id);
        own.any(|entry| entry.worker().is_some() || entry.markers.contains(&Marker::Question))
    }

    /// The note of the newest claim.
    pub(super) fn claim(&self) -> Option<&Entry> {
        self.cycle().first().filter(|entry| entry.worker().is_some())
    }

    /// The launch that has begun a review or a definition and has not ended it, and when its lease ends.
    pub(super) fn reading_lease(&self) -> Option<(&str, Time)> {
        let mut since = self.cycle().iter().filter(|entry| entry.worker().is_none()).rev();
        let (begun, minutes) = since.clone().find_map(|entry| Some((entry, entry.lease_minutes()?)))?;
        let is_last = since.find(|entry| entry.run() == begun.run()) == Some(begun);
        is_last.then_some((begun.run()?, begun.note.created_at.plus_minutes(minutes)))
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

    pub(super) fn questions_and_comments(&self) -> impl Iterator<Item = &Note> {
        let talk = self.0.iter().filter(|it| it.is_answer() || it.markers.contains(&Marker::Question));
        talk.map(|entry| &entry.note)
    }

    /// How often it was given back since it was last handed in, or clarified by a judge.
    pub(super) fn releases(&self) -> usize {
        let starts_afresh = |entry: &&Entry| {
            entry.markers.contains(&Marker::Submitted)
                || entry.is_answer()
                    && entry.is_by_judge
                    && ANSWER_HEADINGS.iter().any(|it| entry.note.body.starts_with(it))
        };
        let since = self.0.iter().rev().take_while(|entry| !starts_afresh(entry));
        since.filter(|entry| entry.markers.contains(&Marker::Released)).count()
    }

    /// How often work on it was begun. A claim that only renews a lease begins nothing.
    pub(super) fn attempts(&self) -> usize {
        let ends = |it: &Marker| {
            matches!(
                it,
                Marker::Released | Marker::Submitted | Marker::Rework | Marker::Question | Marker::Failed
            )
        };
        let (mut count, mut at_work) = (0, None);
        for entry in &self.0 {
            if let Some(node) = entry.worker() {
                count += usize::from(at_work.replace(node) != Some(node));
            } else if entry.markers.iter().any(ends) {
                at_work = None;
            }
        }
        count
    }

    /// This cycle's newest request for rework, unless the work was handed in after it.
    pub(super) fn rejection(&self) -> Option<&Entry> {
        let mut since =
            self.cycle().iter().rev().take_while(|entry| !entry.markers.contains(&Marker::Submitted));
        since.find(|entry| entry.markers.contains(&Marker::Rework))
    }

    /// The commit that was sent back last, if the note says.
    pub(super) fn rejected_sha(&self) -> Option<&str> {
        self.0.iter().rev().flat_map(|entry| &entry.markers).find_map(|it| match it {
            Marker::ReworkSha(sha) => Some(&**sha),
            _ => None,
        })
    }

    /// This cycle's newest approval, and what follows it. Nobody else's can take the place of a judge's.
    pub(super) fn since_approval(&self) -> &[Entry] {
        let cycle = self.cycle();
        let approvals = (0..cycle.len()).filter(|at| cycle[*at].is_approval());
        approvals.max_by_key(|at| cycle[*at].is_by_judge).map_or(&[], |at| &cycle[at..])
    }

    /// Whether the work was last handed in as needing no code.
    pub(super) fn needs_no_changes(&self) -> bool {
        from_newest(self.cycle(), &Marker::Submitted)
            .is_some_and(|it| it[0].markers.contains(&Marker::NoChanges))
    }

    /// When this cycle's newest proposal was made, if it has no answer.
    pub(super) fn unanswered_proposal(&self) -> Option<Time> {
        let (made_at, is_answered) = asked_and_answered(from_newest(self.cycle(), &Marker::Proposal)?);
        (!is_answered).then_some(made_at)
    }

    /// The commit of the newest approval. One by a `gl.py` node names none. Nobody else's marker can
    /// take the place of a judge's.
    pub(super) fn approved_sha(&self) -> Option<&str> {
        let is_approval = |marker: &Marker| matches!(marker, Marker::Approved(_) | Marker::ApprovedSha(_));
        let approvals = self.0.iter().filter(|entry| entry.markers.iter().any(is_approval));
        let newest = approvals.max_by_key(|entry| (entry.is_by_judge, entry.note.id))?;
        newest
            .markers
            .iter()
            .find_map(|it| if let Marker::ApprovedSha(sha) = it { Some(&**sha) } else { None })
    }

    /// Whether this node has given advice since a worker last took the issue.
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

    fn is_approval(&self) -> bool {
        self.markers.iter().any(|it| matches!(it, Marker::Approved(_)))
    }

    /// Whether a judge approves in it, or sends the work back.
    pub(super) fn is_verdict(&self) -> bool {
        self.is_by_judge && (self.is_approval() || self.markers.contains(&Marker::Rework))
    }

    pub(super) fn run(&self) -> Option<&str> {
        self.markers.iter().find_map(|it| if let Marker::Run(id) = it { Some(&**id) } else { None })
    }

    pub(super) fn lease_minutes(&self) -> Option<f64> {
        let seconds = self
            .markers
            .iter()
            .find_map(|it| if let Marker::Lease(seconds) = it { Some(*seconds) } else { None });
        seconds.map(|seconds| f64::from(seconds) / 60.0)
    }

    pub(super) fn worker(&self) -> Option<&str> {
        self.markers
            .iter()
            .rev()
            .find_map(|it| if let Marker::Worker(node) = it { Some(&**node) } else { None })
    }
}
