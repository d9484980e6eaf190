//! Reading how a task's dependencies stand.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use gtp_core::run::dependencies::{Dependencies, Depends, Standing};
use gtp_core::task::{Answer, Facts, Issue, IssueUrl, Query, Verdict};
use gtp_http::fan_out;

use super::{Error, GitHubForge, Wait};
use crate::pass::locked;

/// How each dependency has stood since the last look at the forge. Many tasks may have the same one.
#[derive(Default)]
pub(super) struct Standings(Mutex<HashMap<IssueUrl, ReadOnce>>);

type ReadOnce = Arc<OnceLock<Result<Standing, Error>>>;

impl Standings {
    /// Forgets all but what these tasks, which were just read, show of themselves.
    pub(super) fn renew<'a>(&self, tasks: impl IntoIterator<Item = &'a Facts>) {
        let is_open_issue = |facts: &&Facts| {
            let issue = facts.answer(&Query::Issue(facts.issue().number));
            matches!(issue, Some(Answer::Issue(it)) if it.is_open && !it.is_pull_request)
        };
        let known = tasks.into_iter().filter(is_open_issue).filter_map(|facts| {
            Some((facts.issue().clone(), Arc::new(Ok(Standing::of_task(facts.verdict()).ok()?).into())))
        });
        *locked(&self.0) = known.collect();
    }
}

impl GitHubForge<'_> {
    /// What keeps a task waiting for others. One that names none and has no open blocker costs no request.
    pub(super) fn blocked(&self, verdict: &Verdict) -> Result<Option<Wait>, Error> {
        let blockers = (verdict.issue.open_blockers > 0).then(|| self.source.github.blockers(verdict));
        let blockers = blockers.transpose().map_err(Error::Read)?.unwrap_or_default();
        let all = Dependencies::of(verdict, &blockers);
        let standings = fan_out(&all.issues, |url| {
            let known = locked(&self.standings.0).entry(url.clone()).or_default().clone();
            let read = || self.read_standing(verdict, url, blockers.iter().find(|it| it.url == *url));
            known.get_or_init(read).clone()
        });
        let wait = all.wait(&standings.into_iter().collect::<Result<Vec<_>, _>>()?);
        Ok(wait.map(|(hold, dependencies)| Wait { dependencies, ..Wait::new(hold, Vec::new()) }))
    }

    fn read_standing(&self, of: &Verdict, url: &IssueUrl, listed: Option<&Issue>) -> Result<Standing, Error> {
        let read = |query| match self.source.github.read(&url.repo, &query) {
            Err(failure) if failure.is_refusal() => Ok(None),
            answer => answer.map(Some).map_err(Error::Read),
        };
        let issue = listed
            .map_or_else(|| read(Query::Issue(url.number)), |it| Ok(Some(Answer::Issue(it.clone()))))?;
        let Some(Answer::Issue(issue)) = issue else { return Ok(Standing::Broken) };
        match Depends::of(&issue, &of.repository.name) {
            Depends::OnNothing(standing) => Ok(standing),
            Depends::OnItsPull => Ok(match read(Query::Pull(url.number))? {
                Some(Answer::Pull(pull)) => Standing::of_closed_pull(&pull),
                _ => Standing::Broken,
            }),
            Depends::OnItsTask => {
                let facts = self.source.github.read_task(&self.blank(issue.url.number));
                Standing::of_task(facts.verdict())
                    .map_err(|no_state| Error::NoState(facts.issue().clone(), no_state))
            }
        }
    }
}
