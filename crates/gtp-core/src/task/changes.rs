//! How a task's Contract has changed, and who changed it. The person who set the terms stays in charge.

use std::collections::HashSet;

use serde::Serialize;

use super::forge::Comment;
use super::ledger::{Ledger, Line};
use super::wire::record::{Content, Contract};
use super::wire::url::{CommentUrl, IssueUrl};
use super::wire::values::{ConditionId, EvidenceKind, ScopeEntry, Text};
use super::wire::version::RecordType;
use crate::Time;

/// One Contract taking the place of another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ContractChange {
    pub url: CommentUrl,
    /// Who posted it, unless the account is gone.
    pub author: Option<String>,
    pub posted_at: Time,
    pub replaced: CommentUrl,
    /// Whether that one was broken or edited, so that its terms as posted are not known. All the new
    /// terms then count as added.
    pub replaced_was_broken: bool,
    /// The former goal, if the new one differs.
    pub former_goal: Option<Text>,
    pub scope_added: Vec<ScopeEntry>,
    pub scope_dropped: Vec<ScopeEntry>,
    /// The new conditions. One that was altered is both added and dropped.
    pub conditions_added: Vec<Term>,
    pub conditions_dropped: Vec<Term>,
    /// The yes to an offer of exactly this change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreed: Option<Agreement>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Agreement {
    pub by: Option<String>,
    pub url: CommentUrl,
}

impl ContractChange {
    pub(super) fn only_widens(&self) -> bool {
        !self.replaced_was_broken
            && self.former_goal.is_none()
            && self.scope_dropped.is_empty()
            && self.conditions_added.is_empty()
            && self.conditions_dropped.is_empty()
    }
}

/// A done condition, whole.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Term {
    pub id: ConditionId,
    pub text: Text,
    pub evidence_kind: EvidenceKind,
    /// The check or path that it is pinned to.
    pub evidence_name: Option<Text>,
}

pub(super) fn of(ledger: &Ledger, issue: &IssueUrl) -> Vec<ContractChange> {
    let mut seen = HashSet::new();
    let contracts = Vec::from_iter(ledger.lines().iter().filter(|line| {
        line.comment.record_type() == Some(RecordType::Contract)
            && line.comment.sound_record().is_none_or(|record| seen.insert(record))
    }));
    let pair = |old: &&Line<'_>| Some((old.comment.id, old.replaced_by?.id));
    let mut pairs = Vec::from_iter(contracts.iter().filter_map(pair));
    // A Contract can also fill a place that stood empty, and so name nothing.
    let replacers: HashSet<u64> = pairs.iter().map(|(_, new)| *new).collect();
    for two in contracts.windows(2) {
        let new = two[1].comment.id;
        let fills = pair(&two[0]).filter(|(_, by)| *by < new && !replacers.contains(&new));
        pairs.extend(fills.map(|(old, _)| (old, new)));
    }
    pairs.sort_by_key(|(old, new)| (*new, *old));
    // Of many rivals that one Contract replaces, the first was in force and the last is the likeliest source.
    let ends =
        pairs.chunk_by(|a, b| a.1 == b.1).flat_map(|same| same.first().into_iter().chain(same[1..].last()));
    ends.filter_map(|(old, new)| between(ledger.comment(*old)?, ledger.comment(*new)?, issue)).collect()
}

fn between(replaced: &Comment, by: &Comment, issue: &IssueUrl) -> Option<ContractChange> {
    let new = contract_in(by)?;
    // What an edited Contract said is lost, so all of the new one has to be read.
    let old = contract_in(replaced).filter(|_| !replaced.is_edited());
    let (old_scope, old_terms) = old.map(|old| (old.scope(), terms(old))).unwrap_or_default();
    let new_terms = terms(new);
    Some(ContractChange {
        url: issue.comment(by.id),
        author: by.author.clone(),
        posted_at: by.created_at,
        replaced: issue.comment(replaced.id),
        replaced_was_broken: old.is_none(),
        former_goal: old.map(|old| old.goal.clone()).filter(|goal| *goal != new.goal),
        scope_added: without(new.scope(), old_scope),
        scope_dropped: without(old_scope, new.scope()),
        conditions_added: without(&new_terms, &old_terms),
        conditions_dropped: without(&old_terms, &new_terms),
        agreed: None,
    })
}

/// Whether `login` would be overruling someone: a replaced Contract is another trusted author's.
pub(super) fn overrules(ledger: &Ledger, login: Option<&str>, is_trusted: impl Fn(&Comment) -> bool) -> bool {
    ledger.lines().iter().filter(|line| line.replaced_by.is_some()).map(|line| line.comment).any(|comment| {
        comment.record_type() == Some(RecordType::Contract) && is_trusted(comment) && !comment.is_by(login)
    })
}

pub(super) fn contract_in(comment: &Comment) -> Option<&Contract> {
    if let Content::Contract(contract) = &comment.record()?.content { Some(contract) } else { None }
}

fn terms(contract: &Contract) -> Vec<Term> {
    let terms = contract.done_conditions.iter().map(|(id, condition)| Term {
        id: id.clone(),
        text: condition.text.clone(),
        evidence_kind: condition.evidence_kind,
        evidence_name: condition.evidence_name.clone(),
    });
    terms.collect()
}

fn without<T: Clone + Eq + std::hash::Hash>(all: &[T], others: &[T]) -> Vec<T> {
    let others: HashSet<&T> = others.iter().collect();
    all.iter().filter(|item| !others.contains(item)).cloned().collect()
}
