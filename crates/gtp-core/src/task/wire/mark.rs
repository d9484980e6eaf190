//! The markers on a worker's ordinary comments. They change no state, only what a task waits for.

use super::offer::Offer;
use crate::talk::offers::Move;
use crate::talk::{self, Act, Answers};

/// How the second line of `gtp run`'s comments begins. This is a stored format.
pub(crate) const DETAILS: &str = "<!-- gtp-run ";
/// What is kept in place of a comment that asks for nothing.
const COURTESY: &str = "<!-- courtesy -->";
const YES: &str = "yes";

/// What a worker's comment is, by its first line. Its account does not tell: a person may share it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// It answers the feedback that it lists, or with no list all so far.
    Reply,
    /// The worker cannot go on until a person replies on the Issue.
    Question,
    /// An agent that `gtp run` launched has finished. It answers no feedback.
    Launch,
    /// An agent that `gtp run` launched has failed.
    Failure,
    /// It is only for people to read, and stands for no launch.
    Note,
}

impl Mark {
    pub fn line(self) -> &'static str {
        match self {
            Self::Reply => "<!-- gtp-worker:reply -->",
            Self::Question => "<!-- gtp-worker:question -->",
            Self::Launch => "<!-- gtp-worker:launch -->",
            Self::Note => "<!-- gtp-worker:note -->",
            Self::Failure => "<!-- gtp-worker:failure -->",
        }
    }

    pub fn of(body: &str) -> Option<Self> {
        let first = body.trim_start_matches('\u{feff}').trim_start();
        [Self::Reply, Self::Question, Self::Launch, Self::Failure, Self::Note]
            .into_iter()
            .find(|mark| first.starts_with(mark.line()))
    }

    /// A value on a marked comment's line of details.
    pub(crate) fn detail<'a>(body: &'a str, key: &str) -> Option<&'a str> {
        let line = Self::of(body).and(body.trim_start().lines().nth(1))?.strip_prefix(DETAILS)?;
        line.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
    }

    /// The offer that a comment makes, and the words for that.
    pub(crate) fn offer(body: &str) -> Option<(Offer, &str)> {
        let mut lines = body.trim_start().splitn(4, '\n');
        // Any more on the first lines could hide what follows.
        let (mark, details, gap, text) = (lines.next()?, lines.next()?, lines.next()?, lines.next()?);
        let is_plain = mark == Self::of(body)?.line()
            && details.strip_prefix(DETAILS)?.strip_suffix(" -->").is_some_and(|it| !it.contains('>'))
            && gap.is_empty();
        Offer::read(Self::detail(body, "offer").filter(|_| is_plain)?, text)
    }

    /// What an ordinary comment is to an offer.
    pub(crate) fn as_move(body: &str, is_edited: bool, is_by_bot: bool) -> Option<Move<Offer>> {
        Some(match (Self::of(body), Self::offer(body).filter(|_| !is_edited)) {
            (_, Some((offer, _))) => offer.into_move(),
            (Some(_), None) => Move::Step,
            (None, _) if is_by_bot => return None,
            (None, _) if body == COURTESY => Move::Courtesy,
            (None, _) => Move::of_reply(body, is_edited),
        })
    }

    /// What an ordinary comment does. Its [`gist`](Self::gist) will do for all but counting launches.
    pub(crate) fn meaning(body: &str, is_by_bot: bool) -> (Act<'_>, Answers) {
        let launches = Self::detail(body, "launches").and_then(|count| count.parse().ok()).unwrap_or(1);
        let (finished, list) = (Act::Finished { launches, text: body }, Self::detail(body, "seen"));
        let listed_or = |by_time| list.map_or(by_time, |list| Answers::Listed(talk::ids(list)));
        match Self::of(body) {
            Some(Self::Reply) => (finished, listed_or(Answers::All)),
            // Every brief has held the Issue's whole conversation.
            Some(Self::Launch) => (finished, listed_or(Answers::OnIssue)),
            Some(Self::Failure) => (Act::Failed { launches }, Answers::Nothing),
            Some(Self::Question) => (Act::Question, Answers::Nothing),
            Some(Self::Note) => (Act::Step, Answers::Nothing),
            None => (
                Act::Word { asks: body != COURTESY && !talk::is_courtesy(body), is_by_bot },
                Answers::Nothing,
            ),
        }
    }

    /// As much of an ordinary comment as tells whose turn it is and what was measured or offered.
    pub(crate) fn gist(body: &str) -> String {
        if let Some((mark, (offer, words))) = Self::of(body).zip(Self::offer(body)) {
            return format!("{}\n{DETAILS}offer={} -->\n\n{words}", mark.line(), offer.value());
        }
        match (Self::of(body), Self::detail(body, "seen")) {
            (Some(mark), Some(list)) => {
                let proof = Self::detail(body, "proof").map(|it| format!(" proof={it}")).unwrap_or_default();
                format!("{}\n{DETAILS}seen={list}{proof} -->", mark.line())
            }
            (Some(mark), None) => mark.line().to_owned(),
            (None, _) if body == COURTESY || talk::is_courtesy(body) => COURTESY.to_owned(),
            (None, _) if talk::is_yes(body) => YES.to_owned(),
            (None, _) => String::new(),
        }
    }
}
