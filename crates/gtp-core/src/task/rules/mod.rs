//! The verdict rules. This file picks the path through them; `GTP.md` states them for people.

mod claim;
mod history;
mod notices;
mod open;
mod ruling;
mod stopped;
mod task;

use std::collections::BTreeMap;

use self::history::History;
use super::authors::{Ignored, Posters};
use super::diagnostic::MAX_DIAGNOSTICS;
use super::forge::Comment;
use super::lookup::Lookup;
use super::no_state::{NoState, Obstacle};
use super::query::Query;
use super::verdict::{State, Verdict};

pub(super) fn judge<'a>(
    lookup: &Lookup<'a>,
    comments: impl FnOnce(&Lookup<'a>) -> Result<&'a [Comment], NoState>,
    draft: Option<&'a Comment>,
) -> Result<Verdict, NoState> {
    let repository = lookup.repository()?;
    let url = repository.name.issue(lookup.asked_for().number);
    let issue = lookup.issue(url.number)?;
    if issue.is_pull_request {
        return Err(NoState::new(url, Obstacle::NotAnIssue));
    }
    if issue.url.number != url.number || !lookup.is_home(&issue.url.repo)? {
        return Err(NoState::new(url, Obstacle::Transferred(issue.url.clone())));
    }

    let mut comments = Vec::from_iter(comments(lookup)?);
    comments.sort_by_key(|comment| comment.id);
    if comments.windows(2).any(|pair| pair[0].id == pair[1].id) {
        return Err(lookup.malformed(Query::Comments(url.number), "a comment was listed twice"));
    }
    let is_short = (comments.len() as u64) < issue.comment_count;
    if is_short {
        // GitHub's count may include comments that it hides. Only a second listing tells that from a lost page.
        lookup.read_twice(Query::Comments(url.number));
    }
    let (heard, unheard): (Vec<_>, Vec<_>) = comments.into_iter().partition(|comment| lookup.hears(comment));
    let carriers = heard.iter().copied().chain(draft).filter(|comment| comment.is_carrier());
    let history = History::read(lookup, &url, carriers)?;

    let mut verdict = Verdict {
        state: State::Unmanaged,
        repository: repository.clone(),
        issue: issue.clone(),
        contract: history.contract(),
        start: history.start(),
        done: history.only_done(),
        stop: history.stop(),
        branch: history.task().map(|task| task.start.content.branch),
        branch_head: None,
        pr_candidate: None,
        bound_pr: None,
        pull: None,
        evidence: BTreeMap::new(),
        completed_at: None,
        diagnostics: Vec::new(),
        notices: Vec::new(),
        ignored: unheard
            .iter()
            .filter(|comment| comment.is_carrier())
            .map(|comment| Ignored::new(&url, comment))
            .collect(),
        authors: lookup.authors().cloned(),
        posters: Posters::in_doubt(heard.iter().copied(), lookup.authors()),
    };
    let (state, diagnostics) = match history.stop() {
        _ if history.is_empty() => (State::Unmanaged, Vec::new()),
        Some(stop) => stopped::judge(lookup, &history, &stop, &mut verdict)?,
        None => open::judge(lookup, &history, &mut verdict)?,
    };
    verdict.state = state;
    verdict.diagnostics = diagnostics.into_iter().take(MAX_DIAGNOSTICS).collect();
    verdict.notices = notices::of(&heard, is_short, &verdict);
    Ok(verdict)
}
