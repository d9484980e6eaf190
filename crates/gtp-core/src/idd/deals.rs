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
        let (mut agreed, mut offered, mut is_approved) = (Vec::new(), None, false);
        for entry in self.entries() {
            if entry.is_answer() {
                // The yes was judged when it was carried out, and no later edit or reaction takes that back.
                offered.iter_mut().for_each(|(_, has_yes)| {
                    *has_yes |= talk::is_yes(&entry.note.body) || !entry.note.is_unedited()
                });
                continue;
            }
            if let Some(offer) = entry.agreed() {
                let has_yes = offered
                    .is_some_and(|(value, has_yes)| has_yes && Offer::decode(value).as_ref() == Some(&offer));
                let is_terms = matches!(offer, Offer::Terms { .. });
                agreed.extend((has_yes || is_terms && !is_approved).then_some((offer, &entry.note, has_yes)));
                is_approved |= is_terms && has_yes;
            }
            offered = entry.offer_value().map(|value| (value, false));
        }
        agreed
    }

    /// The closed MRs whose place the work has taken, each with the note that says so.
    pub(super) fn earlier_tries(&self) -> Vec<(u64, &Note)> {
        let retry = |(offer, note, _)| if let Offer::Retry(mr) = offer { Some((mr, note)) } else { None };
        self.agreed().into_iter().filter_map(retry).collect()
    }

    pub(super) fn has_lost_terms(&self) -> bool {
        self.has_terms() && !self.agreed().iter().any(|(offer, ..)| matches!(offer, Offer::Terms { .. }))
    }

    /// Whether a run has taken the issue from the backlog, whatever has become of that note's words.
    pub(super) fn has_terms(&self) -> bool {
        let mut values = self.entries().iter().filter_map(Entry::agreed_value);
        values.any(|value| matches!(Offer::decode(value), Some(Offer::Terms { .. })))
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
        self.showing(self.offer_value()?).filter(|_| self.markers.contains(&Marker::sealing(&self.note.body)))
    }

    pub(super) fn is_plan(&self) -> bool {
        matches!(self.offer(), Some(Offer::Terms { .. }))
    }

    pub(super) fn agreed(&self) -> Option<Offer> {
        self.showing(self.agreed_value()?)
    }

    /// The offer of this value, if its words follow the note's heading.
    fn showing(&self, value: &str) -> Option<Offer> {
        let body = self.note.body.replace('\r', "");
        let (heading, text) = body.split_once("\n\n")?;
        let is_plain = heading.starts_with("## ") && !heading.contains(['<', '\n']);
        Offer::read(value, text).filter(|_| is_plain).map(|(offer, _)| offer)
    }
}
