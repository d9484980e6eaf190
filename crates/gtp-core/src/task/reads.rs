//! The outcomes of the reads, and what it means for two of them to agree.
//!
//! GitHub has no transactions. So what a state rests on is read once more at the end, in a *closing read*,
//! and there is no state unless both outcomes agree.

use std::collections::BTreeMap;

use super::authors::{correct, doubt};
use super::forge::{PullActivity, PullRequest};
use super::query::{Answer, Query, ReadFailure};
use super::wire::url::RepoName;

pub(super) type Outcome = Result<Answer, ReadFailure>;

/// Each query's first outcome, and the outcome of its closing read. They are boxed because a map has room
/// for eleven entries from the start, and a survey has a map for each Issue.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Reads(BTreeMap<Query, Box<(Outcome, Option<Outcome>)>>);

impl Reads {
    pub(super) fn record(&mut self, query: Query, mut outcome: Outcome) {
        for (author, association) in outcome.iter_mut().flat_map(Answer::speakers) {
            let permission = doubt(None, author.as_deref(), association.as_deref());
            correct(association, permission.and_then(|query| self.answer(&query)));
        }
        if let (Query::Permission(login), Ok(permission)) = (&query, &outcome) {
            let all = self.0.values_mut().map(Box::as_mut).flat_map(|(a, b)| [a].into_iter().chain(b));
            let speakers = all.flatten().flat_map(Answer::speakers);
            for (_, association) in speakers.filter(|(author, _)| author.as_ref() == Some(login)) {
                correct(association, Some(permission));
            }
        }
        match self.0.get_mut(&query).map(Box::as_mut) {
            // A change that was seen stays seen, even if it is undone.
            Some((Ok(first), Some(Ok(closing)))) if !is_unchanged(first, closing) => {}
            Some((_, closing)) => *closing = Some(outcome),
            None => drop(self.0.insert(query, Box::new((outcome, None)))),
        }
    }

    pub(super) fn first(&self, query: &Query) -> Option<&Outcome> {
        self.0.get(query).map(|both| &both.0)
    }

    pub(super) fn answer(&self, query: &Query) -> Option<&Answer> {
        self.first(query)?.as_ref().ok()
    }

    /// What the repository that was asked for as `name` is called now, once that is known.
    pub(super) fn current_name<'a>(&'a self, name: &'a RepoName) -> &'a RepoName {
        match self.answer(&Query::Repository(name.clone())) {
            Some(Answer::Repository(repository)) => &repository.name,
            _ => name,
        }
    }

    pub(super) fn closing(&self, query: &Query) -> Option<&Outcome> {
        self.0.get(query)?.1.as_ref()
    }

    /// The outcomes of the reads of people's permissions.
    pub(super) fn permissions(&self) -> impl Iterator<Item = &Outcome> {
        self.0.iter().filter(|(query, _)| matches!(query, Query::Permission(_))).map(|(_, both)| &both.0)
    }

    /// Every outcome, in an order that [`record`](Self::record) rebuilds the same reads from.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Query, &Outcome)> {
        self.0.iter().flat_map(|(query, both)| [&both.0].into_iter().chain(&both.1).map(move |o| (query, o)))
    }
}

pub(super) fn is_unchanged(before: &Answer, after: &Answer) -> bool {
    match (before, after) {
        (Answer::Issue(a), Answer::Issue(b)) => {
            (&a.url, a.updated_at, a.comment_count) == (&b.url, b.updated_at, b.comment_count)
        }
        (Answer::Pull(a), Answer::Pull(b)) => without_activity(a) == without_activity(b),
        (Answer::Pulls(a), Answer::Pulls(b)) => {
            a.iter().map(without_activity).eq(b.iter().map(without_activity))
        }
        _ => before == after,
    }
}

fn without_activity(pull: &PullRequest) -> PullRequest {
    PullRequest { activity: PullActivity::default(), ..pull.clone() }
}
