//! Reading many tasks of one repository. They share the reads of the repository and of its Issue list,
//! once before their own reads and once after.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use gtp_core::run::Selection;
use gtp_core::task::survey::{self, Survey};
use gtp_core::task::{
    Answer, Authors, Facts, Issue, PullRequest, PullUrl, Query, ReadFailure, RepoName, Repository, gate,
};
use gtp_http::encode;

use crate::endpoints::{failure, repo_path};
use crate::listing::Filter;
use crate::task::Reader;
use crate::{GitHub, IN_FLIGHT};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IssueState {
    Open,
    Closed,
    All,
}

impl IssueState {
    fn filter(self) -> Filter<'static> {
        Filter::Plain(match self {
            Self::Open => "state=open",
            Self::Closed => "state=closed",
            Self::All => "state=all",
        })
    }
}

/// What came of reading the Issues of a list.
struct Read {
    repository: Repository,
    issues: Vec<(Issue, Facts)>,
    /// The failure that ended the reading early, if it was an outage.
    outage: Option<ReadFailure>,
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
        let read = self.read_issues(repo, state.filter(), authors, |_| true, progress)?;
        Ok(Survey::new(read.repository, read.issues))
    }

    /// The same, with the Issues that a run holds although they have no Record yet.
    pub fn survey_with_locks(
        &self,
        repo: &RepoName,
        state: IssueState,
        authors: Option<&Authors>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Survey, ReadFailure> {
        let read = self.read_issues(repo, state.filter(), authors, |_| true, progress)?;
        let lacks_record = |(issue, facts): &(Issue, Facts)| issue.is_open && survey::may_be_unmanaged(facts);
        let is_worth_asking = read.outage.is_none() && read.issues.iter().any(lacks_record);
        let locks = if is_worth_asking { self.locks(&read.repository.name) } else { Vec::new() };
        Ok(Survey::with_locks(read.repository, read.issues, &locks))
    }

    /// The numbers of the Issues that have a lock. No verdict depends on them, so a failure shows none.
    fn locks(&self, repo: &RepoName) -> Vec<u64> {
        let refs =
            self.get::<Vec<serde_json::Value>>(&format!("{}/git/matching-refs/gtp/lock/", repo_path(repo)));
        let number =
            |it: &serde_json::Value| it["ref"].as_str()?.strip_prefix("refs/gtp/lock/")?.parse().ok();
        refs.map(|reply| reply.body.iter().filter_map(number).collect()).unwrap_or_default()
    }

    /// The facts of each open Issue that has all of the selection's labels, by number. It fails if the Issues cannot
    /// be listed, or an outage ends the reading. The Issue `known` is listed and not read.
    pub fn read_labelled(
        &self,
        repo: &RepoName,
        selection: &Selection,
        authors: Option<&Authors>,
        known: Option<u64>,
    ) -> Result<Vec<(Issue, Facts)>, ReadFailure> {
        let query = |labels: Vec<String>| {
            // The filter is a list, in which a name cannot hold a comma.
            let labels =
                Vec::from_iter(labels.iter().filter(|it| !it.contains(',')).map(|it| encode(it).to_string()));
            match labels.is_empty() {
                true => "state=open".to_owned(),
                false => format!("state=open&labels={}", labels.join(",")),
            }
        };
        let queries = Vec::from_iter(selection.spellings().into_iter().map(query));
        let matters = |facts: &Facts| Some(facts.issue().number) != known;
        let read = self.read_issues(repo, Filter::Any(&queries), authors, matters, |_, _| ())?;
        read.outage.map_or(Ok(read.issues), Err)
    }

    /// A PR, and what [`gate::Decision::of_pull`] needs of the Issues that could be its task.
    pub fn read_around_pull(
        &self,
        url: &PullUrl,
        authors: Option<&Authors>,
    ) -> Result<(PullRequest, Vec<Facts>), ReadFailure> {
        let pull = self.pull(&url.repo, url.number).map_err(failure)?;
        let matters = |facts: &Facts| gate::may_be_task_of(facts, &pull);
        let issues = self.read_issues(&url.repo, Filter::Around(&pull), authors, matters, |_, _| ())?.issues;
        Ok((pull, issues.into_iter().map(|(_, facts)| facts).collect()))
    }

    /// Reads each Issue that a filter lists, for as long as it `matters`.
    fn read_issues(
        &self,
        repo: &RepoName,
        filter: Filter,
        authors: Option<&Authors>,
        matters: impl Fn(&Facts) -> bool + Sync,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Read, ReadFailure> {
        let (repository, opening) = self.listing(repo, filter)?;
        let read = || self.read_listed(&repository, &opening, filter, authors, matters, progress);
        let (issues, stop) = self.http.watch(&repo_path(&repository.name), read);
        Ok(Read { repository, issues, outage: stop.map(failure).filter(survey::is_outage) })
    }

    fn read_listed(
        &self,
        repository: &Repository,
        opening: &BTreeMap<u64, Issue>,
        filter: Filter,
        authors: Option<&Authors>,
        matters: impl Fn(&Facts) -> bool + Sync,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Vec<(Issue, Facts)> {
        let listed = Vec::from_iter(opening.values());
        let mut reader = Reader::new(self);
        let comments = self.bulk_comments(&repository.name, &listed);
        // For a PR's gate, most Issues need nothing but their comments. Those that the bulk read has
        // covered therefore take no connection.
        let is_busy = |issue: &Issue| {
            issue.comment_count > 0
                && (!matches!(filter, Filter::Around(_)) || !comments.contains_key(&issue.url.number))
        };
        reader.reads_one_at_a_time = listed.iter().filter(|issue| is_busy(issue)).count() > IN_FLIGHT;
        let comments = Mutex::new(comments);

        let finished = AtomicUsize::new(0);
        let begun = self.http.fan_out(&listed, |issue| {
            let mut facts = survey::begin(repository, issue, authors.cloned()).with_next_step();
            let known = comments.lock().unwrap_or_else(PoisonError::into_inner).remove(&issue.url.number);
            if let Some(known) = known {
                facts.record(Query::Comments(issue.url.number), Ok(Answer::Comments(known)));
            }
            let facts = reader.advance(facts, |facts, query| {
                !survey::shared_queries(facts).contains(query) && matters(facts)
            });
            progress(finished.fetch_add(1, Ordering::Relaxed) + 1, listed.len());
            ((*issue).clone(), facts)
        });

        let blank = |number| {
            Facts::new(repository.name.issue(number)).with_authors(authors.cloned()).with_next_step()
        };
        let mut issues = BTreeMap::from_iter(opening.keys().copied().zip(begun));
        // A second list confirms that each Issue has not changed. If that list fails or lacks an Issue,
        // the Issue is read again by itself.
        let mut unsettled = Vec::from_iter(opening.keys().copied());
        if let Ok((repository, closing)) = self.listing_again(&repository.name, filter) {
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
        let settled = self.http.fan_out(&unsettled, |number| {
            let facts = issues[number].1.clone();
            let facts = if facts.has_changed() { facts } else { reader.complete(facts) };
            reader.settle(facts, &blank(*number))
        });
        for (number, facts) in unsettled.into_iter().zip(settled) {
            issues.entry(number).and_modify(|(_, old)| *old = facts);
        }
        issues.into_values().collect()
    }
}
