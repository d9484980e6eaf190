//! The offers among an issue's notes, as [`talk`] reads them, and what has been agreed.

use super::forge::Note;
use super::marker::Marker;
use super::thread::{Entry, Thread};
use crate::talk::{self, offers::Move};
use crate::task::Offer;

/// GitLab saves a note again when it gets its first reply.
const REPLY_SECONDS: i64 = 5;

pub(super) type Deal<'a> = talk::offers::Deal<'a, Note, Offer>;

impl Thread {
    pub(super) fn deals(&self) -> Vec<Deal<'_>> {
        let since = self.entries().iter().skip_while(|it| it.offer().is_none());
        let moves = since.filter(|it| !(it.is_answer() && it.is_by_bot)).map(|it| {
            let step = match it.offer() {
                Some(offer) => offer.into_move(),
                None if !it.is_answer() => Move::Step,
                None => Move::of_reply(&it.note.body, !it.note.is_unedited()),
            };
            (&it.note, step)
        });
        // A reply or a reaction moves a note's time as an edit does. So the seal shows an edit, and the time only
        // that none, with a new seal, came after the yes.
        talk::offers::deals(moves, |deal, yes| {
            deal.made.updated_at.is_none_or(|at| at.unix() <= yes.created_at.unix() + REPLY_SECONDS)
        })
    }

    /// The ids of the notes that only agree to an offer.
    pub(super) fn assents(&self) -> Vec<u64> {
        self.deals().iter().flat_map(Deal::assents).map(|note| note.id).collect()
    }

    /// What has been carried out, oldest first, with whether a yes has led to it. Only terms can do without one,
    /// unless earlier ones had theirs.
    pub(super) fn agreed(&self) -> Vec<(Offer, &Note, bool)> {
        let (mut agreed, mut since, mut is_approved) = (Vec::new(), 0, false);
        let entries = self.entries();
        for (at, entry) in entries.iter().enumerate().filter(|(_, it)| !it.is_answer()) {
            if let Some(offer) = entry.agreed() {
                // The yes was judged when it was carried out, and no later edit or reaction takes that back.
                let was_yes = |Entry { note, .. }: &Entry| {
                    talk::is_yes(&note.body)
                        || !note.is_unedited() && note.updated_at >= Some(entry.note.created_at)
                };
                let has_yes = entries[since].offer_value().and_then(Offer::decode).as_ref() == Some(&offer)
                    && entries[since..at].iter().skip(1).filter(|it| !it.is_by_bot).any(was_yes);
                let is_terms = matches!(offer, Offer::Terms { .. });
                agreed.extend((has_yes || is_terms && !is_approved).then_some((offer, &entry.note, has_yes)));
                is_approved |= is_terms && has_yes;
            }
            since = at;
        }
        agreed
    }

    /// The terms in force, with whether they had a yes.
    pub(super) fn terms(&self) -> Option<(&Note, bool)> {
        let last = self.agreed().into_iter().rfind(|(offer, ..)| matches!(offer, Offer::Terms { .. }));
        last.map(|(_, note, has_yes)| (note, has_yes))
    }

    /// When work last began anew, with terms or with another try.
    pub(super) fn fresh_start(&self) -> Option<&Note> {
        self.agreed()
            .into_iter()
            .rfind(|(offer, ..)| !matches!(offer, Offer::Scope { .. }))
            .map(|(_, note, _)| note)
    }

    /// Whether an edit has spoilt the newest terms. Those that they replaced do not come back.
    pub(super) fn has_lost_terms(&self) -> bool {
        let in_force = self.terms().map(|(note, _)| note.id);
        self.notes_of_terms().any(|it| in_force.is_none_or(|id| it.id > id && !it.is_unedited()))
    }

    /// Whether a run has taken the issue from the backlog, whatever has become of that note's words.
    pub(super) fn has_terms(&self) -> bool {
        self.notes_of_terms().next().is_some()
    }

    pub(super) fn notes_of_terms(&self) -> impl Iterator<Item = &Note> {
        let holds =
            |it: &&Entry| matches!(it.agreed_value().and_then(Offer::decode), Some(Offer::Terms { .. }));
        self.entries().iter().filter(holds).map(|it| &it.note)
    }
}

impl Entry {
    fn offer_value(&self) -> Option<&str> {
        self.markers.iter().find_map(|it| if let Marker::Offer(value) = it { Some(&**value) } else { None })
    }

    fn agreed_value(&self) -> Option<&str> {
        self.markers.iter().find_map(|it| if let Marker::Agreed(value) = it { Some(&**value) } else { None })
    }

    fn offer(&self) -> Option<Offer> {
        let (offer, _) = self.showing(self.offer_value()?)?;
        self.markers.contains(&Marker::sealing(&self.note.body)).then_some(offer)
    }

    pub(super) fn is_plan(&self) -> bool {
        matches!(self.offer(), Some(Offer::Terms { .. }))
    }

    /// No agent is shown this note, so words that someone has added must not pass for agreed.
    pub(super) fn agreed(&self) -> Option<Offer> {
        let (offer, rest) = self.showing(self.agreed_value()?)?;
        Marker::removed_from(&rest).trim().is_empty().then_some(offer)
    }

    /// The offer of this value, if its words follow the note's heading, and what follows them.
    fn showing(&self, value: &str) -> Option<(Offer, String)> {
        let body = self.note.body.replace('\r', "");
        let (heading, text) = body.split_once("\n\n")?;
        let is_plain = heading.starts_with("## ") && !heading.contains(['<', '\n']);
        let (offer, words) = Offer::read(value, text).filter(|_| is_plain)?;
        Some((offer, text[words.len()..].to_owned()))
    }
}
