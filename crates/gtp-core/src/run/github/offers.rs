//! Making an offer on GitHub, and the Record that carries one out.

use super::Due;
use crate::Language;
use crate::run::talk::{Talk, marked};
use crate::run::{Job, Subject};
use crate::talk::offers::Retry;
use crate::task::{BranchName, Content, Contract, Mark, NextStep, Offer, Start, Verdict};

/// What an accepted offer comes to. A plan for a text that the Issue no longer has is written anew, and only the
/// Issue's `talk` shows that.
pub fn on_yes<E>(verdict: &Verdict, talk: impl FnOnce() -> Result<Talk, E>) -> Result<Due, E> {
    if let Some(plan @ Offer::Terms { .. }) = &verdict.offers.accepted {
        let talk = talk()?;
        let [title, description] = talk.text();
        if !plan.is_for(&Subject::new(["", title, description])) {
            return Ok(Due::Launch(Job::Contract));
        }
    }
    Ok(Due::Accept)
}

/// The Record that carries out the accepted offer. It replaces those of its type and of later ones.
pub fn carry_out(verdict: &Verdict) -> Option<Content> {
    Some(match (verdict.offers.accepted.as_ref()?, &verdict.contract) {
        (Offer::Terms { contract, .. }, _) => Content::Contract(*contract.clone()),
        (Offer::Scope { paths, .. }, Some(old)) => {
            let Contract { goal, done_conditions, .. } = old.content.clone();
            let scope = old.content.scope().iter().chain(paths).cloned();
            Content::Contract(Contract::new(goal, scope, done_conditions).ok()?)
        }
        (Offer::Retry(closed), Some(contract)) => {
            let branch = format!("gtp/issue-{}-after-{closed}", verdict.issue.url.number);
            let branch = branch.parse::<BranchName>().ok()?;
            Content::Start(Start { contract_ref: contract.url.clone(), branch })
        }
        (_, None) => return None,
    })
}

/// Whether the question that a task waits on is an offer.
pub fn awaits_yes(verdict: &Verdict) -> bool {
    verdict.next.step == NextStep::Answer && verdict.offers.is_open
}

/// Whom a question is put to. `login`, the run's, cannot agree to widen another account's Contract.
pub fn addressee<'a>(
    verdict: &'a Verdict,
    talk: &'a Talk,
    offer: Option<&Offer>,
    login: Option<&str>,
) -> Option<&'a str> {
    let is_other = |name: &&str| login.is_some_and(|login| !login.eq_ignore_ascii_case(name));
    let authors = [
        verdict.contract.as_ref().and_then(|it| it.author.as_deref()),
        verdict.offers.first_author.as_deref(),
    ];
    let owner = authors.into_iter().flatten().find(is_other);
    owner.filter(|_| matches!(offer, Some(Offer::Scope { .. }))).or(talk.author.as_deref())
}

/// The comment that offers another try in place of the task's closed PR. It holds nothing up if that is reopened.
pub fn retry_comment(verdict: &Verdict, talk: &Talk, language: Language) -> Option<String> {
    let (closed, is_reminder) = (verdict.work_pull.as_ref()?.number, verdict.offers.retry? == Retry::Remind);
    let offer = Offer::Retry(closed);
    let text = offer.retry_text(&format!("#{closed}"), talk.author.as_deref(), is_reminder, language);
    Some(marked(Mark::Note, 0, &[("offer", offer.value())], &text))
}
