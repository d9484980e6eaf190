//! Making an offer on GitHub, and the Record that carries one out.

use crate::Language;
use crate::run::talk::{Talk, marked};
use crate::talk::offers::Retry;
use crate::task::{BranchName, Content, Contract, Mark, Offer, Start, Verdict};

/// The offer that is due to be carried out.
pub fn accepted(verdict: &Verdict) -> Option<&Offer> {
    verdict.offers.accepted.as_ref()
}

/// The Record that carries it out. It replaces those of its type and of later ones.
pub fn carry_out(verdict: &Verdict) -> Option<Content> {
    Some(match (accepted(verdict)?, &verdict.contract) {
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

/// The closed PR whose comments an agent is shown, until the new try has a PR of its own.
pub fn last_try(verdict: &Verdict) -> Option<u64> {
    verdict.offers.last_try.filter(|_| verdict.work_pull.is_none())
}

/// Whom a question is put to. `login`, the run's, cannot agree to widen another account's Contract.
pub fn addressee<'a>(
    verdict: &'a Verdict,
    talk: &'a Talk,
    offer: Option<&Offer>,
    login: Option<&str>,
) -> Option<&'a str> {
    let is_other = |name: &&str| login.is_some_and(|login| !login.eq_ignore_ascii_case(name));
    let owner = verdict.contract.as_ref().and_then(|it| it.author.as_deref()).filter(is_other);
    owner.filter(|_| matches!(offer, Some(Offer::Scope { .. }))).or(talk.author.as_deref())
}

/// The comment that offers another try in place of the task's closed PR. It holds nothing up if that is reopened.
pub fn retry_comment(verdict: &Verdict, talk: &Talk, language: Language) -> Option<String> {
    let (closed, is_reminder) = (verdict.work_pull.as_ref()?.number, verdict.offers.retry? == Retry::Remind);
    let offer = Offer::Retry(closed);
    let text = offer.retry_text(&format!("#{closed}"), talk.author.as_deref(), is_reminder, language);
    Some(marked(Mark::Note, 0, &[("offer", offer.value())], &text))
}
