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
        let since = self.entries().iter().skip_while(|it| it.offer_value().is_none());
        let moves = since.filter(|it| !(it.is_answer() && it.is_by_bot)).map(|it| {
            let step = match it.offer() {
                Some(offer) => offer.into_move(),
                None if !it.is_answer() => Move::Step,
                None if talk::is_yes(&it.note.body) && it.note.is_unedited() => Move::Yes,
                None if talk::is_courtesy(&it.note.body) => Move::Courtesy,
                None => Move::Reply,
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

    /// What has been carried out, oldest first. An edit of the note's words takes none of it back.
    pub(super) fn agreed(&self) -> impl DoubleEndedIterator<Item = (Offer, &Note)> {
        self.entries().iter().filter_map(|it| Some((it.agreed()?, &it.note)))
    }

    /// The closed MR whose place the work has taken, and the note that says so.
    pub(super) fn last_try(&self) -> Option<(u64, &Note)> {
        self.agreed()
            .rev()
            .find_map(|it| if let (Offer::Retry(mr), note) = it { Some((mr, note)) } else { None })
    }

    /// Whether a run has taken the issue from the backlog.
    pub(super) fn has_terms(&self) -> bool {
        self.agreed().any(|(offer, _)| matches!(offer, Offer::Terms { .. }))
    }
}

impl Entry {
    fn offer_value(&self) -> Option<&str> {
        self.markers.iter().find_map(|it| if let Marker::Offer(value) = it { Some(&**value) } else { None })
    }

    fn offer(&self) -> Option<Offer> {
        let (value, body) = (self.offer_value()?, self.note.body.replace('\r', ""));
        let (heading, text) = body.split_once("\n\n")?;
        let is_plain = heading.starts_with("## ") && !heading.contains(['<', '\n']);
        let (offer, _) = Offer::read(value, text)?;
        (is_plain && self.markers.contains(&Marker::sealing(&body))).then_some(offer)
    }

    pub(super) fn agreed(&self) -> Option<Offer> {
        self.markers
            .iter()
            .find_map(|it| if let Marker::Agreed(value) = it { Offer::decode(value) } else { None })
    }
}
