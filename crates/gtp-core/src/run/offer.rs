//! When a question carries an offer, and what the tool says with one.

use super::brief::{Brief, Subject};
use super::changes::outside;
use super::message::{Message, Question, paragraphs};
use super::text::digest;
use crate::Language;
use crate::task::{Contract, Offer, ScopeEntry, draft};

/// More are not read before a yes.
const MAX_PATHS: usize = 50;
const MAX_PATH_BYTES: usize = 8 << 10;

impl Offer {
    /// These terms, for the issue's text as a reader sees it.
    pub(crate) fn of_terms(contract: Box<Contract>, issue: &Subject) -> Self {
        Self::Terms { contract, about: about(issue) }
    }

    /// Nothing, unless all of the paths can be offered: a yes to some would lead to the same question.
    fn of_paths(paths: &[String], are_committed: bool, brief: &Brief) -> Option<Self> {
        // A scope has no wildcards, so a path with their characters is offered as the folder above them.
        let entry = |path: &String| match path.find(['*', '?', '[', ']']) {
            Some(at) => path[..=path[..at].rfind('/')?].parse().ok(),
            None => path.parse::<ScopeEntry>().ok(),
        };
        let entries = outside(brief, paths).iter().map(entry).collect::<Option<indexmap::IndexSet<_>>>()?;
        let bytes = entries.iter().map(|it| it.as_str().len()).sum::<usize>();
        let is_short = (1..=MAX_PATHS).contains(&entries.len()) && bytes <= MAX_PATH_BYTES;
        let offer = Self::Scope { paths: entries.into_iter().collect(), are_committed };
        (is_short && offer.is_safe(brief.ci_path.as_deref())).then_some(offer)
    }

    /// Whether the issue still says what it did when this was offered.
    pub(crate) fn is_for(&self, issue: &Subject) -> bool {
        !matches!(self, Self::Terms { about: then, .. } if *then != about(issue))
    }

    /// The comment that offers another try in place of `closed`, such as `#7`. It is for `to`.
    pub(crate) fn retry_text(
        &self,
        closed: &str,
        to: Option<&str>,
        is_reminder: bool,
        language: Language,
    ) -> String {
        let to = to.map(|name| format!("@{name} ")).unwrap_or_default();
        let why = match is_reminder {
            false => {
                language.pick(format!("{closed} was closed."), format!("{closed} はクローズされました。"))
            }
            true => language.pick("Your reply has started nothing.", "返信だけでは作業は始まりません。"),
        };
        let next = language.pick(
            format!("{to}{why} For another try, reply with only `yes`. The next agent is shown the comments here and on {closed}, so first say what to do differently. Otherwise no agent is launched."),
            format!("{to}{why}やり直す場合は「はい」とだけ返信してください。次のエージェントはこのイシューと {closed} のコメントを読むため、変えてほしい点は先に書いてください。返信がなければエージェントは起動しません。"),
        );
        paragraphs([self.words(language), next])
    }
}

fn about(issue: &Subject) -> String {
    digest([&issue.title, &issue.description])
}

impl Message {
    /// What a yes to it would do.
    pub fn offer(&self, brief: &Brief) -> Option<Offer> {
        let Self::Question(question) = self else { return None };
        match question {
            Question::Plan(contract) => Some(Offer::of_terms(contract.clone(), &brief.issue)),
            Question::OfAgent(_, paths) if brief.job.edits() => {
                let paths = Vec::from_iter(paths.iter().map(|it| draft::repository_path(it.trim())));
                Offer::of_paths(&paths, false, brief)
            }
            Question::Scope(paths) => Offer::of_paths(paths, false, brief),
            Question::PersonsPaths(paths) => Offer::of_paths(paths, true, brief),
            _ => None,
        }
    }
}
