//! Listing a repository's Issues.

use std::collections::BTreeMap;

use gtp_core::Time;
use gtp_core::task::{Issue, PullRequest, ReadFailure, RepoName, Repository};
use gtp_http::{encode, fan_out, join};

use crate::GitHub;
use crate::endpoints::{failure, repo_path};
use crate::paging::PER_PAGE;

/// In seconds, how far behind its `Date` header GitHub's data is allowed to be.
const LAG: i64 = 600;

#[derive(Clone, Copy)]
pub(crate) enum Filter<'a> {
    Plain(&'a str),
    /// Those that any of these queries lists.
    Any(&'a [String]),
    /// Those that are open, or were updated since this PR was opened.
    Around(&'a PullRequest),
}

impl GitHub {
    /// The repository, and its Issues by number.
    pub(crate) fn listing(
        &self,
        repo: &RepoName,
        filter: Filter,
    ) -> Result<(Repository, BTreeMap<u64, Issue>), ReadFailure> {
        let repository = self.repository(repo).map_err(failure)?;
        let issues = self.listed(&repository.name, filter)?;
        Ok((repository, issues))
    }

    /// The same in one round trip, once the repository's current name is known.
    pub(crate) fn listing_again(
        &self,
        repo: &RepoName,
        filter: Filter,
    ) -> Result<(Repository, BTreeMap<u64, Issue>), ReadFailure> {
        let (repository, issues) = join(|| self.repository(repo), || self.listed(repo, filter));
        Ok((repository.map_err(failure)?, issues?))
    }

    fn listed(&self, repo: &RepoName, filter: Filter) -> Result<BTreeMap<u64, Issue>, ReadFailure> {
        let list = |query: &str| -> Result<Vec<Issue>, ReadFailure> {
            let path = format!("{}/issues?{query}", repo_path(repo));
            self.issues(&path, repo).map_err(failure)
        };
        let listed = match filter {
            Filter::Plain(query) => list(query)?,
            Filter::Any(queries) => {
                fan_out(queries, |it| list(it)).into_iter().collect::<Result<Vec<_>, _>>()?.concat()
            }
            Filter::Around(pull) => {
                let mut listed = list("state=open")?;
                for query in queries_after_open_issues(pull, &listed) {
                    listed.extend(list(&query)?);
                }
                listed
            }
        };
        // GitHub lists PRs among them.
        let issues = listed.into_iter().filter(|it| !it.is_pull_request).map(|it| (it.url.number, it));
        Ok(issues.collect())
    }
}

/// The lists that follow that of the `open` Issues. An Issue that is closed or reopened meanwhile is in
/// the last of them.
fn queries_after_open_issues(pull: &PullRequest, open: &[Issue]) -> Vec<String> {
    let query = |state: &str, since: Time| format!("state={state}&since={}", encode(&since.to_string()));
    let repeated = open.iter().filter(|issue| issue.updated_at >= pull.created_at).count() as u64;
    // Rounded, so that the URL stays the same for a while.
    let just_now = pull.activity.read_at.and_then(|at| Time::from_unix((at.unix() / LAG - 1) * LAG));
    match just_now.filter(|just_now| repeated > PER_PAGE && *just_now > pull.created_at) {
        // One list of all that was updated would have pages of open Issues again.
        Some(just_now) => vec![query("closed", pull.created_at), query("all", just_now)],
        None => vec![query("all", pull.created_at)],
    }
}
