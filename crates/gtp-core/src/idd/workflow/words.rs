//! What was said on an issue and its open MR, as [`talk`] reads it.

use super::facts::{Facts, Stop, each};
use crate::idd::{Discussion, Issue, Marker, Note, Role, Thread, thread};
use crate::run::Tally;
use crate::talk::{self, Act, Answers, Entry, Place};

/// The anchor of a note's page, by which a reply lists it.
pub(super) fn id_of(note: u64) -> String {
    format!("note_{note}")
}

/// The launches for an issue since a person's last word, on it or on its MR.
/// One for a final MR goes on from the issues before it.
pub(super) fn tally<'a>(
    facts: &Facts,
    issue: &Issue,
    thread: &'a Thread,
    on_mr: impl Iterator<Item = &'a Discussion>,
) -> Result<Tally, Stop> {
    let notes = on_mr.flat_map(|it| &it.notes).filter(|note| note.created_at >= issue.created_at);
    let on_mr = each(notes.filter(|note| Marker::all_in(&note.body).is_empty()).map(|note| {
        let counts = facts.role_on(&note.author, Some(issue))? >= Role::PLANNER;
        Ok((counts && !facts.is_bot(&note.author)?).then_some(note))
    }))?;
    let mut entries = merged(thread, on_mr.into_iter().flatten()).1;
    if let Some(mending) = issue.mending() {
        let act = Act::Finished { launches: mending.launches, text: "" };
        let (id, answers) = (String::new(), Answers::Nothing);
        entries.insert(0, Entry { id, place: Place::Issue, author: None, act, answers });
    }
    Ok(Tally::of(&entries))
}

/// The newest note of a thread that has no answer. `notes` are those that count.
pub(super) fn open_in_thread<'a>(notes: &[&'a Note]) -> Option<&'a Note> {
    let entries = Vec::from_iter(notes.iter().map(|note| {
        let (entry, markers) = (word(note, Place::Thread(0), false), Marker::all_in(&note.body));
        match markers.contains(&Marker::Reply) {
            true => Entry { act: Act::Step, answers: answers(&markers), ..entry },
            false => entry,
        }
    }));
    talk::unanswered(&entries).pop().map(|at| notes[at])
}

/// The comments since the first claim that no agent has seen, with whether each is on the issue. Only a run needs
/// telling: any other worker is shown them all, and can look for more.
pub(super) fn open_comments(
    facts: &Facts,
    thread: &Thread,
    on_mr: &[&Note],
) -> Result<Vec<(Note, bool)>, Stop> {
    if thread.claim().and_then(thread::Entry::run).is_none() {
        return Ok(Vec::new());
    }
    let begun = thread.entries().iter().find(|it| it.worker().is_some()).map_or(0, |it| it.note.id);
    let (notes, entries) =
        merged(thread, on_mr.iter().copied().filter(|it| Marker::all_in(&it.body).is_empty()));
    let open = talk::unanswered(&entries).into_iter().filter(|at| notes[*at].id > begun);
    // Bots report on every push, and need no naming here.
    let open = each(open.map(|at| {
        let is_on_issue = entries[at].place == Place::Issue;
        Ok((!facts.is_bot(&notes[at].author)?).then(|| (notes[at].clone(), is_on_issue)))
    }))?;
    Ok(open.into_iter().flatten().collect())
}

/// Notes take their ids from one sequence.
fn merged<'a>(thread: &'a Thread, on_mr: impl Iterator<Item = &'a Note>) -> (Vec<&'a Note>, Vec<Entry<'a>>) {
    let mut all = Vec::from_iter(on_mr.map(|note| (note, word(note, Place::Change, false))));
    let (mut reader, mut is_for_reviewer, assents) = (None, false, thread.assents());
    for it in thread.entries() {
        let (has, plain) =
            (|marker| it.markers.contains(&marker), word(&it.note, Place::Issue, it.is_by_bot));
        if it.lease_minutes().is_some() {
            reader = it.run().filter(|_| it.worker().is_none());
        }
        let is_verdict = it.is_verdict() && it.run().is_none();
        let entry = if is_verdict || it.is_answer() && is_for_reviewer || assents.contains(&it.note.id) {
            Entry { place: Place::Change, act: Act::Word { asks: false, is_by_bot: it.is_by_bot }, ..plain }
        } else if it.is_answer() {
            plain
        } else {
            let acts = [
                (Marker::Launched, Act::Finished { launches: 1, text: &it.note.body }),
                (Marker::Failed, Act::Failed { launches: 1 }),
                (Marker::Question, Act::Question),
            ];
            let act =
                acts.into_iter().find(|(marker, _)| it.markers.contains(marker)).map_or(Act::Step, |it| it.1);
            Entry {
                act,
                answers: if has(Marker::Submitted) { answers(&it.markers) } else { Answers::Nothing },
                ..plain
            }
        };
        is_for_reviewer = has(Marker::Question) && reader.is_some() && it.run() == reader
            || is_for_reviewer && it.is_by_bot;
        all.push((&it.note, entry));
    }
    all.sort_by_key(|(note, _)| note.id);
    all.into_iter().unzip()
}

fn word(note: &Note, place: Place, is_by_bot: bool) -> Entry<'_> {
    let act = Act::Word { asks: !talk::is_courtesy(&note.body), is_by_bot };
    Entry { id: id_of(note.id), place, author: Some(&note.author.username), act, answers: Answers::Nothing }
}

fn answers(markers: &[Marker]) -> Answers {
    let list =
        markers.iter().find_map(|it| if let Marker::Seen(ids) = it { Some(ids.clone()) } else { None });
    list.map_or(Answers::All, Answers::Listed)
}
