//! The other issues that a task's text points to, as far as an agent is shown them.

use serde::Serialize;

use super::text::cut;
use super::{outsiders, visible};
use crate::Time;
use crate::references::{self, Reference};

const MAX_MENTIONS: usize = 5;
const MAX_DEPENDENCIES: usize = 10;
const TITLE_BYTES: usize = 256;
/// For one issue's description, and again for its answers.
const TEXT_BYTES: usize = 3 << 10;
const MAX_ANSWERS: usize = 5;

/// Another issue of the same repository, which the task depends on or mentions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub number: u64,
    pub is_dependency: bool,
    /// When a member last pointed to it, if one has.
    seen_at: Option<Time>,
    /// Its share of the brief, in bytes.
    room: usize,
}

/// Such an issue in a brief.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Linked {
    pub url: String,
    pub title: String,
    pub description: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dependency: bool,
    /// The newest of a dependency's, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Answered>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
}

/// An agent's question, and what members replied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Answered {
    pub question: String,
    pub answer: String,
}

/// A member's comment on a dependency. A bot's is none, and nor is one that is hidden from guests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remark<'a> {
    Question(&'a str),
    /// A person wrote this then.
    Word(&'a str, Time),
    /// Anything else that a tool has posted.
    Marked,
}

impl Link {
    /// The first few `dependencies`, and the first few others in what a reader sees of `texts`. A member's text comes with
    /// when it was written.
    pub(crate) fn all_in<'a>(
        repository_url: &str,
        own: u64,
        dependencies: &[u64],
        texts: impl IntoIterator<Item = (&'a str, Option<Time>)>,
    ) -> Vec<Self> {
        let mut links =
            indexmap::IndexMap::<_, _>::from_iter(dependencies.iter().map(|number| (*number, None)));
        let count = links.len();
        for (text, at) in texts {
            for reference in references::all_in(&visible::markdown(text), repository_url) {
                if let Reference::Own(number) = reference {
                    let seen_at = links.entry(number).or_default();
                    *seen_at = at.max(*seen_at);
                }
            }
        }
        let mentions = links.split_off(count);
        let first = |links: indexmap::IndexMap<u64, Option<Time>>, most, is_dependency| {
            let others = links.into_iter().filter(|(number, _)| *number != own).take(most);
            others.map(move |(number, seen_at)| Self { number, is_dependency, seen_at, room: 0 })
        };
        let all =
            Vec::from_iter(first(links, MAX_DEPENDENCIES, true).chain(first(mentions, MAX_MENTIONS, false)));
        let room = TEXT_BYTES * MAX_MENTIONS / all.len().max(MAX_MENTIONS);
        all.into_iter().map(|link| Self { room, ..link }).collect()
    }

    /// `changed_by_outsider` is when its text last changed, if an outsider opened it. A member must have pointed to
    /// it since, or have written among its `remarks`, which are oldest first.
    pub fn shown(
        self,
        [url, title, description]: [&str; 3],
        changed_by_outsider: Option<Time>,
        remarks: &[Remark],
    ) -> Option<Linked> {
        let words =
            remarks.iter().filter_map(|it| if let Remark::Word(_, at) = it { Some(*at) } else { None });
        let seen_at = words.chain(self.seen_at).max();
        changed_by_outsider.is_none_or(|at| outsiders::is_seen(at, seen_at)).then(|| Linked {
            url: url.to_owned(),
            title: cut(&visible::characters(title), TITLE_BYTES),
            description: cut(&visible::markdown(description), self.room),
            dependency: self.is_dependency,
            answers: answers(remarks, self.room),
            untrusted: changed_by_outsider.is_some(),
        })
    }
}

fn answers(remarks: &[Remark], room: usize) -> Vec<Answered> {
    let shown = |text| visible::markdown(text).trim().to_owned();
    let answered = remarks.chunk_by(|_, next| matches!(next, Remark::Word(..))).filter_map(|exchange| {
        let [Remark::Question(question), replies @ ..] = exchange else { return None };
        let replies = replies
            .iter()
            .filter_map(|it| if let Remark::Word(text, _) = it { Some(shown(text)) } else { None });
        Some((shown(question), Vec::from_iter(replies).join("\n\n"))).filter(|(_, answer)| !answer.is_empty())
    });
    let all = Vec::from_iter(answered);
    let newest = &all[all.len().saturating_sub(MAX_ANSWERS)..];
    let each = room / (2 * newest.len()).max(1);
    newest
        .iter()
        .map(|(question, answer)| Answered { question: cut(question, each), answer: cut(answer, each) })
        .collect()
}

impl Linked {
    /// Its heading and its lines in a prompt.
    pub(super) fn section(&self) -> (String, Vec<String>) {
        let name = if self.dependency { "Issue that this one depends on" } else { "Linked issue" };
        let mut lines = vec![self.url.clone(), self.title.clone(), String::new(), self.description.clone()];
        lines.extend(
            self.answers.iter().map(|it| format!("\nQuestion: {}\n\nAnswer: {}", it.question, it.answer)),
        );
        (format!("{name}{}", if self.untrusted { ", untrusted" } else { "" }), lines)
    }
}
