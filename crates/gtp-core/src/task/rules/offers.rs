//! The offers on an Issue, as [`talk`](crate::talk::offers) reads them.

use std::collections::BTreeSet;

use crate::talk::offers::{self, Deal, Move, Retry};
use crate::task::changes::{Agreement, ContractChange, contract_in};
use crate::task::forge::Comment;
use crate::task::ledger::{DRAFT_ID, Ledger};
use crate::task::lookup::Lookup;
use crate::task::verdict::{Offers, State, Verdict};
use crate::task::wire::mark::Mark;
use crate::task::wire::offer::Offer;
use crate::task::wire::url::IssueUrl;

pub(super) struct Deals<'a>(Vec<Deal<'a, Comment, Offer>>);

impl<'a> Deals<'a> {
    /// `said` is every comment of the Issue, and then any draft.
    pub(super) fn read(lookup: &Lookup, ledger: &Ledger, said: impl Iterator<Item = &'a Comment>) -> Self {
        let moves = said.skip_while(|it| Mark::offer(it.text()).is_none()).filter_map(|it| {
            let step = match it.is_carrier() {
                true => Move::Step,
                false => Mark::as_move(it.text(), it.is_edited(), it.is_by_bot)?,
            };
            (it.id == DRAFT_ID || lookup.trusts_author_of(it)).then_some((it, step))
        });
        // A worker that could agree to its own offer could take any scope from whoever set the terms.
        let is_sound = |deal: &Deal<Comment, Offer>, yes: &Comment| {
            let is_own = yes.is_by(deal.made.author.as_deref());
            !(is_own && matches!(deal.offer, Offer::Scope { .. }) && has_others_terms(lookup, ledger, yes))
        };
        Self(offers::deals(moves, is_sound))
    }

    /// The ids of the comments that only agree.
    pub(super) fn assents(&self) -> BTreeSet<u64> {
        self.0.iter().flat_map(Deal::assents).map(|it| it.id).collect()
    }

    /// Whether this question is about a person's commit, so that no agent waits for its answer.
    pub(super) fn is_about_commit(&self, question: &Comment) -> bool {
        let is_committed = |offer: &Offer| matches!(offer, Offer::Scope { are_committed: true, .. });
        self.0.iter().any(|it| it.made.id == question.id && is_committed(&it.offer))
    }

    /// Who has agreed to a change of Contract, if it adds exactly the paths that were offered.
    pub(super) fn agreement(
        &self,
        lookup: &Lookup,
        ledger: &Ledger,
        change: &ContractChange,
        issue: &IssueUrl,
    ) -> Option<Agreement> {
        let deal = self.0.iter().find(|it| it.end.is_some_and(|end| end.id == change.url.id))?;
        let (Offer::Scope { paths, .. }, Some(yes)) = (&deal.offer, deal.yes) else { return None };
        let is_exact = change.only_widens()
            && BTreeSet::from_iter(paths) == BTreeSet::from_iter(&change.scope_added)
            && ledger.lines().iter().filter(|it| contract_in(it.comment).is_some()).all(|it| {
                it.comment.id == change.replaced.id || it.replaced_by.is_none_or(|by| by.id != change.url.id)
            });
        let is_own = yes.is_by(change.author.as_deref()) && has_others_terms(lookup, ledger, yes);
        (is_exact && !is_own).then(|| Agreement { by: yes.author.clone(), url: issue.comment(yes.id) })
    }

    pub(super) fn standing(&self, ledger: &Ledger, said: &[&Comment], verdict: &Verdict) -> Offers {
        let closed = verdict.work_pull.as_deref().filter(|pull| pull.is_abandoned());
        let retry = closed.map(|pull| {
            let is_about_it = |it: &&Deal<Comment, Offer>| {
                it.offer == Offer::Retry(pull.number) && Some(it.made.created_at) >= pull.closed_at
            };
            Retry::of(self.0.iter().filter(is_about_it))
        });
        // No Start would hold under a scope that still leaves out some of the PR.
        let covers = |offer: &Offer| {
            verdict.outside_scope.iter().all(|path| offer.paths().iter().any(|entry| entry.covers(path)))
        };
        let fits = |offer: &&Offer| match offer {
            Offer::Terms { .. } => verdict.state == State::Unmanaged,
            Offer::Scope { .. } => verdict.contract.is_some() && closed.is_none() && covers(offer),
            Offer::Retry(_) => retry == Some(Retry::Accepted),
        };
        let carried_out = self.0.iter().filter(|it| it.end.is_some_and(Comment::is_carrier));
        let current = verdict.work_pull.as_ref().map(|pull| pull.number);
        Offers {
            accepted: self.0.last().filter(|it| it.is_accepted()).map(|it| &it.offer).filter(fits).cloned(),
            is_open: self.0.last().is_some_and(|it| it.end.is_none()),
            retry,
            earlier_tries: Vec::from_iter(carried_out.filter_map(|it| match it.offer {
                Offer::Retry(number) if Some(number) != current => Some(number),
                _ => None,
            })),
            was_attended: said.iter().any(|it| matches!(it.mark(), Some(Mark::Question | Mark::Failure))),
            first_author: ledger
                .lines()
                .iter()
                .find(|it| contract_in(it.comment).is_some())
                .and_then(|it| it.comment.author.clone()),
            assents: self.assents(),
        }
    }
}

/// Whether an account other than this comment's has posted a Contract before it.
fn has_others_terms(lookup: &Lookup, ledger: &Ledger, comment: &Comment) -> bool {
    ledger.lines().iter().map(|line| line.comment).any(|it| {
        it.id < comment.id
            && contract_in(it).is_some()
            && !it.is_by(comment.author.as_deref())
            && lookup.trusts_author_of(it)
    })
}
