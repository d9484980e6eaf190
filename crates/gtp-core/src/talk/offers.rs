//! Offers: what a person can have the tool do with a plain yes. `O` is what is offered, and `C` a forge's comment.

use super::phrases::{is_courtesy, is_yes};

/// What a comment on the issue is to an offer, if its author's words count. A bot's is nothing.
pub(crate) enum Move<O> {
    /// One that `lasts` can get its yes after other replies. Any other is void then, and they go to an agent.
    Offer {
        offer: O,
        lasts: bool,
    },
    Yes,
    /// Thanks or praise, which neither accepts nor declines.
    Courtesy,
    Reply,
    /// A step in the task, such as carrying the offer out. No offer outlives one, so none is carried out twice.
    Step,
}

impl<O> Move<O> {
    /// Of a person's unmarked comment.
    pub(crate) fn of_reply(text: &str, is_edited: bool) -> Self {
        match (is_yes(text) && !is_edited, is_courtesy(text)) {
            (true, _) => Self::Yes,
            (_, true) => Self::Courtesy,
            _ => Self::Reply,
        }
    }
}

/// One offer, and what became of it.
pub(crate) struct Deal<'a, C, O> {
    pub(crate) offer: O,
    pub(crate) made: &'a C,
    /// The yes, unless a reply has taken it back.
    pub(crate) yes: Option<&'a C>,
    /// The step or the offer that followed.
    pub(crate) end: Option<&'a C>,
    assents: Vec<&'a C>,
    has_other_reply: bool,
    lasts: bool,
}

/// What is to be done about a PR that a person has closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retry {
    Offer,
    /// The offer got some other reply, whose writer is told once more what to type.
    Remind,
    Waits,
    Accepted,
}

/// `comments` are oldest first. `may_agree` says whether a yes to the offer in that comment is sound.
pub(crate) fn deals<'a, C, O>(
    comments: impl IntoIterator<Item = (&'a C, Move<O>)>,
    may_agree: impl Fn(&Deal<C, O>, &C) -> bool,
) -> Vec<Deal<'a, C, O>> {
    let mut deals = Vec::<Deal<C, O>>::new();
    for (comment, step) in comments {
        if let Some(deal) = deals.last_mut().filter(|deal| deal.end.is_none()) {
            match step {
                Move::Offer { .. } | Move::Step => deal.end = Some(comment),
                Move::Courtesy => deal.assents.push(comment),
                Move::Yes if (deal.lasts || !deal.has_other_reply) && may_agree(deal, comment) => {
                    deal.yes.get_or_insert(comment);
                    deal.assents.push(comment);
                }
                Move::Yes | Move::Reply => (deal.yes, deal.has_other_reply) = (None, true),
            }
        }
        if let Move::Offer { offer, lasts } = step {
            let (yes, end, assents) = (None, None, Vec::new());
            deals.push(Deal { offer, made: comment, yes, end, assents, has_other_reply: false, lasts });
        }
    }
    deals
}

impl<'a, C, O> Deal<'a, C, O> {
    /// Whether it has its yes, and is not carried out yet.
    pub(crate) fn is_accepted(&self) -> bool {
        self.yes.is_some() && self.end.is_none()
    }

    /// The comments that only agree, and so are no feedback.
    pub(crate) fn assents(&self) -> impl Iterator<Item = &'a C> {
        self.assents.iter().copied().filter(|_| self.yes.is_some())
    }
}

impl Retry {
    /// `deals` are those about that PR, since it was closed.
    pub(crate) fn of<'d, C: 'd, O: 'd>(deals: impl IntoIterator<Item = &'d Deal<'d, C, O>>) -> Self {
        match Vec::from_iter(deals)[..] {
            [] | [.., Deal { end: Some(_), .. }] => Self::Offer,
            [.., last] if last.is_accepted() => Self::Accepted,
            [only] if only.has_other_reply => Self::Remind,
            _ => Self::Waits,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offer, Lasting offer, Yes, Unsound yes, Courtesy, Reply and Step.
    fn after(story: &'static str) -> Vec<Deal<'static, u8, ()>> {
        let moves = story.as_bytes().iter().map(|it| match it {
            b'O' | b'L' => (it, Move::Offer { offer: (), lasts: *it == b'L' }),
            b'Y' | b'U' => (it, Move::Yes),
            b'C' => (it, Move::Courtesy),
            b'R' => (it, Move::Reply),
            _ => (it, Move::Step),
        });
        deals(moves, |_, yes| *yes == b'Y')
    }

    #[test]
    fn only_a_yes_that_stands_accepts() {
        let is_accepted = |story| after(story).iter().any(Deal::is_accepted);
        for story in ["OY", "OCYC", "OYY", "OROY", "LRY", "LYRY"] {
            assert!(is_accepted(story), "{story}");
        }
        for story in ["O", "YO", "OC", "OU", "OYR", "ORY", "OSY", "OYS", "OYSY", "OYO", "LYR"] {
            assert!(!is_accepted(story), "{story}");
        }
    }

    #[test]
    fn another_try_is_offered_at_most_twice() {
        let retries = ["", "L", "LR", "LRL", "LRLR", "LRLRY", "LS"].map(|story| Retry::of(&after(story)));
        use Retry::*;
        assert_eq!(retries, [Offer, Waits, Remind, Waits, Waits, Accepted, Offer]);
    }
}
