//! Reading many tasks of one repository. They share the reads of the repository and of its Issue list,
//! once before their own reads and once after.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use gtp_core::task::survey::{self, Survey};
use gtp_core::task::{Authors, Facts, Issue, PullRequest, PullUrl, ReadFailure, RepoName, Repository, gate};
use gtp_http::{MAX_IN_FLIGHT, encode, fan_out};

use crate::endpoints::{failure, repo_path};
use crate::task::Reader;
use crate::{GitHub, shapes};

/// Which Issues to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IssueState {
    /// The open ones.
    Open,
    /// The closed ones.
    Closed,
    /// Both.
    All,
}

impl GitHub {
    /// The verdict of every task in a repository. It fails only if the Issues cannot be listed.
    /// `progress` is told how many Issues have been read, and of how many.
    pub fn survey(
        &self,
        repo: &RepoName,
        state: IssueState,
        authors: Option<&Authors>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Survey, ReadFailure> {
        let filter = match state {
            IssueState::Open => "state=open",
            IssueState::Closed => "state=closed",
            IssueState::All => "state=all",
        };
        let (repository, issues) = self.read_issues(repo, &[filter], authors, |_| true, progress)?;
        Ok(Survey::new(repository, issues))
    }

    /// The facts of each open Issue that has all of these labels, by number.
    pub fn read_labelled(
        &self,
        repo: &RepoName,
        labels: &[String],
        authors: Option<&Authors>,
    ) -> Result<Vec<(Issue, Facts)>, ReadFailure> {
        // The filter is a list, in which a name cannot hold a comma.
        let labels =
            Vec::from_iter(labels.iter().filter(|it| !it.contains(',')).map(|it| encode(it).to_string()));
        let filter = match labels.is_empty() {
            true => "state=open".to_owned(),
            false => format!("state=open&labels={}", labels.join(",")),
        };
        Ok(self.read_issues(repo, &[&filter], authors, |_| true, |_, _| ())?.1)
    }

    /// A PR, and what [`gate::Decision::of_pull`] needs of the Issues that could be its task.
    pub fn read_around_pull(
        &self,
        url: &PullUrl,
        authors: Option<&Authors>,
    ) -> Result<(PullRequest, Vec<Facts>), ReadFailure> {
        let target = format!("{}/pulls/{}", repo_path(&url.repo), url.number);
        let pull = PullRequest::from(self.get::<shapes::Pull>(&target).map_err(failure)?.body);
        // In this order, an Issue that is closed or reopened between the two lists is in the second.
        let recent = format!("state=all&since={}", encode(&pull.created_at.to_string()));
        let matters = |facts: &Facts| gate::may_be_task_of(facts, &pull);
        let (_, issues) =
            self.read_issues(&url.repo, &["state=open", &recent], authors, matters, |_, _| ())?;
        Ok((pull, issues.into_iter().map(|(_, facts)| facts).collect()))
    }

    /// Reads each Issue that a filter lists, for as long as it `matters`.
    fn read_issues(
        &self,
        repo: &RepoName,
        filters: &[&str],
        authors: Option<&Authors>,
        matters: impl Fn(&Facts) -> bool + Sync,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<(Repository, Vec<(Issue, Facts)>), ReadFailure> {
        let (repository, opening) = self.listing(repo, filters)?;
        let listed = Vec::from_iter(opening.values());
        let mut reader = Reader::new(self);
        reader.is_crowded = listed.iter().filter(|issue| issue.comment_count > 0).count() > MAX_IN_FLIGHT;

        let finished = AtomicUsize::new(0);
        let begun = fan_out(&listed, |issue| {
            let facts = reader.advance(
                survey::begin(&repository, issue, authors.cloned()).with_next_step(),
                |facts, query| !survey::shared_queries(facts).contains(query) && matters(facts),
            );
            progress(finished.fetch_add(1, Ordering::Relaxed) + 1, listed.len());
            ((*issue).clone(), facts)
        });

        let blank = |number| {
            Facts::new(repository.name.issue(number)).with_authors(authors.cloned()).with_next_step()
        };
        let mut issues = BTreeMap::from_iter(opening.keys().copied().zip(begun));
        // An Issue that the closing list leaves open, by failing or by lacking it, is closed by its own reads.
        let mut unsettled = Vec::from_iter(opening.keys().copied());
        if let Ok((repository, closing)) = reader.ask(|| self.listing(&repository.name, filters)) {
            unsettled.retain(|number| !closing.contains_key(number));
            for (number, issue) in closing {
                let is_settled = issues.get_mut(&number).is_some_and(|(_, facts)| {
                    survey::share(facts, &repository, &issue);
                    !facts.has_changed()
                });
                if !is_settled {
                    issues.entry(number).or_insert_with(|| (issue, blank(number)));
                    unsettled.push(number);
                }
            }
        }
        let settled = fan_out(&unsettled, |number| {
            let facts = issues[number].1.clone();
            let facts = if facts.has_changed() { facts } else { reader.complete(facts) };
            reader.settle(facts, &blank(*number))
        });
        for (number, facts) in unsettled.into_iter().zip(settled) {
            issues.entry(number).and_modify(|(_, old)| *old = facts);
        }
        Ok((repository, issues.into_values().collect()))
    }

    /// The repository, and its Issues by number. GitHub lists PRs among them.
    fn listing(
        &self,
        repo: &RepoName,
        filters: &[&str],
    ) -> Result<(Repository, BTreeMap<u64, Issue>), ReadFailure> {
        let repository =
            Repository::from(self.get::<shapes::Repository>(&repo_path(repo)).map_err(failure)?.body);
        let mut issues = BTreeMap::new();
        for filter in filters {
            let path = format!("{}/issues?{filter}", repo_path(&repository.name));
            let listed: Vec<Issue> = self.all::<shapes::Issue, _>(&path, None).map_err(failure)?;
            issues.extend(listed.into_iter().filter(|it| !it.is_pull_request).map(|it| (it.url.number, it)));
        }
        Ok((repository, issues))
    }
}
