//! How a task's Contract has changed, and who changed it. The person who set the terms stays in charge.

use std::collections::HashSet;

use serde::Serialize;

use super::forge::Comment;
use super::ledger::Ledger;
use super::wire::record::{Content, Contract};
use super::wire::url::{CommentUrl, IssueUrl};
use super::wire::values::{ConditionId, EvidenceKind, ScopeEntry, Text};
use super::wire::version::RecordType;
use crate::Time;

/// One Contract taking the place of another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ContractChange {
    /// The new Contract.
    pub url: CommentUrl,
    /// Who posted it, unless the account is gone.
    pub author: Option<String>,
    /// When.
    pub posted_at: Time,
    /// The Contract that it replaced.
    pub replaced: CommentUrl,
    /// Whether that one was broken or edited, so that its terms as posted are not known.
    pub replaced_was_broken: bool,
    /// The former goal, if the new one differs.
    pub former_goal: Option<Text>,
    /// What the scope gained.
    pub scope_added: Vec<ScopeEntry>,
    /// What the scope lost.
    pub scope_dropped: Vec<ScopeEntry>,
    /// The new conditions. One that was altered is both added and dropped.
    pub conditions_added: Vec<Term>,
    /// The conditions that are gone.
    pub conditions_dropped: Vec<Term>,
}

/// A done condition, whole.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// Its id.
    pub id: ConditionId,
    /// Its text.
    pub text: Text,
    /// How it is to be shown.
    pub evidence_kind: EvidenceKind,
    /// The check or path that it is pinned to.
    pub evidence_name: Option<Text>,
}

pub(super) fn of(ledger: &Ledger, issue: &IssueUrl) -> Vec<ContractChange> {
    let (mut changes, mut seen) = (Vec::new(), HashSet::new());
    for line in ledger.lines().iter().filter(|line| line.comment.record_type() == Some(RecordType::Contract))
    {
        let Some(by) = ledger.replacer_of(line.comment.id) else { continue };
        let is_retry = line.comment.sound_record().is_some_and(|record| !seen.insert(record));
        let Some(new) = contract_in(by).filter(|_| !is_retry) else { continue };
        let old = contract_in(line.comment).unwrap_or(new);
        let (old_terms, new_terms) = (terms(old), terms(new));
        changes.push(ContractChange {
            url: issue.comment(by.id),
            author: by.author.clone(),
            posted_at: by.created_at,
            replaced: issue.comment(line.comment.id),
            replaced_was_broken: line.comment.sound_record().is_none(),
            former_goal: (old.goal != new.goal).then(|| old.goal.clone()),
            scope_added: without(new.scope(), old.scope()),
            scope_dropped: without(old.scope(), new.scope()),
            conditions_added: without(&new_terms, &old_terms),
            conditions_dropped: without(&old_terms, &new_terms),
        });
    }
    changes.sort_by_key(|change| change.url.id);
    changes
}

/// Whether `login` would be overruling someone: a replaced Contract is another trusted author's.
pub(super) fn overrules(ledger: &Ledger, login: Option<&str>, is_trusted: impl Fn(&Comment) -> bool) -> bool {
    ledger.lines().iter().filter(|line| line.replaced_by.is_some()).map(|line| line.comment).any(|comment| {
        comment.record_type() == Some(RecordType::Contract) && is_trusted(comment) && !comment.is_by(login)
    })
}

pub(super) fn contract_in(comment: &Comment) -> Option<&Contract> {
    if let Content::Contract(contract) = comment.record()?.content() { Some(contract) } else { None }
}

fn terms(contract: &Contract) -> Vec<Term> {
    let terms = contract.done_conditions.iter().map(|(id, condition)| Term {
        id: id.clone(),
        text: condition.text.clone(),
        evidence_kind: condition.evidence_kind,
        evidence_name: contract.evidence_name(id).cloned(),
    });
    terms.collect()
}

fn without<T: Clone + Eq + std::hash::Hash>(all: &[T], others: &[T]) -> Vec<T> {
    let others: HashSet<&T> = others.iter().collect();
    all.iter().filter(|item| !others.contains(item)).cloned().collect()
}
