//! What was said about a task, in the same terms for both forges, and which of it still has no answer.

pub(crate) mod offers;
mod phrases;

pub use phrases::{is_courtesy, is_yes};

/// One comment, review or note by someone whose words count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry<'a> {
    /// The anchor of its page, by which a reply lists it.
    pub(crate) id: String,
    pub(crate) place: Place,
    pub(crate) author: Option<&'a str>,
    pub(crate) act: Act<'a>,
    pub(crate) answers: Answers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Issue,
    /// The PR or MR.
    Change,
    /// One of its threads, by the id of the first comment.
    Thread(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Act<'a> {
    /// Anything that bears no worker's mark.
    Word {
        asks: bool,
        is_by_bot: bool,
    },
    Question,
    /// `text` is the whole comment, where that is kept.
    Finished {
        launches: u32,
        text: &'a str,
    },
    Failed {
        launches: u32,
    },
    /// Any other step of a worker's.
    Step,
}

/// Which of the words before it an entry answers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Answers {
    Nothing,
    /// These, and whatever precedes each in its thread.
    Listed(Vec<String>),
    All,
    /// All, unless an entry with a list precedes it. From then on a run posts it, and not the agent that has read.
    AllUntilListed,
    OnIssue,
    /// Its author's own.
    Own,
}

/// The positions of the words that ask for something and have no answer. `entries` are oldest first.
pub(crate) fn unanswered(entries: &[Entry]) -> Vec<usize> {
    let (mut open, mut is_asked, mut has_list) = (Vec::<usize>::new(), false, false);
    for (at, entry) in entries.iter().enumerate() {
        match &entry.answers {
            Answers::Nothing => {}
            Answers::AllUntilListed if has_list => {}
            Answers::All | Answers::AllUntilListed => open.clear(),
            Answers::OnIssue => open.retain(|it| entries[*it].place != Place::Issue),
            Answers::Own => open.retain(|it| entries[*it].author != entry.author),
            Answers::Listed(ids) => {
                has_list = true;
                for (seen, listed) in entries[..at].iter().enumerate().filter(|(_, it)| ids.contains(&it.id))
                {
                    let is_above = |it: usize| {
                        it < seen
                            && matches!(listed.place, Place::Thread(_))
                            && entries[it].place == listed.place
                    };
                    open.retain(|it| *it != seen && !is_above(*it));
                }
            }
        }
        match entry.act {
            // After a question, even "LGTM" is news to the agent.
            Act::Word { asks, .. } => {
                open.extend((asks || is_asked && entry.place == Place::Issue).then_some(at))
            }
            act => is_asked = act == Act::Question,
        }
    }
    open
}

/// A list of ids as a comment stores it.
pub(crate) fn ids(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|id| !id.is_empty()).map(str::to_owned).collect()
}
