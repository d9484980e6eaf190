//! How the rules see the reads. Whatever they consult is noted, so the rules themselves decide what is
//! fetched, which failures matter and what must have held still.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::authors::{Authors, MAX_DOUBTS, Posters, doubt, founders, is_trusted};
use super::forge::{
    ChangedFile, CheckRun, Comment, CommitStatus, Issue, PullRequest, Repository, WorkflowRun,
};
use super::no_state::{NoState, Obstacle};
use super::query::{Answer, FailureKind, Query, ReadFailure};
use super::reads::{Outcome, Reads, is_unchanged};
use super::wire::url::{IssueUrl, RepoName};
use super::wire::values::{BranchName, Sha};

pub(super) struct Lookup<'a> {
    issue: &'a IssueUrl,
    authors: Option<&'a Authors>,
    reads: &'a Reads,
    pub(super) spares_closed_branch: bool,
    wanted: RefCell<BTreeSet<Query>>,
    must_hold_still: RefCell<BTreeSet<Query>>,
    /// The optional reads that [`Self::glance`] asked for, and that have no outcome yet.
    welcome: RefCell<BTreeSet<Query>>,
}

/// The payload of one variant of [`Answer`]. Any other variant is the fetcher's mistake.
macro_rules! consult {
    ($lookup:ident, $query:expr, $variant:ident) => {{
        let query = $query;
        match $lookup.consult(&query)? {
            Answer::$variant(fact) => Ok(fact),
            _ => Err($lookup.malformed(query, "the answer is of the wrong kind")),
        }
    }};
}

impl<'a> Lookup<'a> {
    pub(super) fn new(issue: &'a IssueUrl, authors: Option<&'a Authors>, reads: &'a Reads) -> Self {
        let (wanted, must_hold_still, welcome) = Default::default();
        Self { issue, authors, reads, spares_closed_branch: false, wanted, must_hold_still, welcome }
    }

    pub(super) fn asked_for(&self) -> &'a IssueUrl {
        self.issue
    }

    pub(super) fn authors(&self) -> Option<&'a Authors> {
        self.authors
    }

    fn accepts_all(&self) -> bool {
        self.authors.is_some_and(|authors| authors.contains(Authors::ALL))
    }

    /// Parts an Issue's comments into those that the rules read, and those whose authors do not count.
    pub(super) fn sift(&self, comments: &'a [Comment]) -> (Vec<&'a Comment>, Vec<&'a Comment>) {
        let founders = founders(comments);
        comments.iter().partition(|it| {
            let (author, association) = (it.author.as_deref(), it.association.as_deref());
            if self.authors.is_some() {
                return it.is_carrier() && self.accepts_all()
                    || is_trusted(self.authors, author, association);
            }
            // An answer that showed a member has lifted the doubt.
            let is_confirmed = |query| matches!(self.reads.answer(&query), Some(Answer::Permission(_)));
            !it.is_carrier()
                || founders.into_iter().any(|founder| it.is_by(founder))
                || !doubt(None, author, association).is_some_and(is_confirmed)
        })
    }

    /// Asks for the permissions of the outsiders who have posted Carriers. Where a Carrier needs the answer in
    /// order to count, there is no state until each is answered. A 404 is an answer.
    pub(super) fn identify(&self, comments: &[Comment]) -> Result<(), NoState> {
        let carriers = comments.iter().filter(|it| it.is_carrier());
        let doubts =
            carriers.filter_map(|it| doubt(self.authors, it.author.as_deref(), it.association.as_deref()));
        if self.authors.is_none() || self.accepts_all() {
            for query in doubts {
                self.glance_within_limit(&query);
                if self.welcome.borrow().contains(&query) {
                    self.anticipate(query);
                }
            }
            return Ok(());
        }
        let unanswered = Vec::from_iter(doubts.filter_map(|query| self.consult(&query).err()));
        unanswered.into_iter().find(|no_state| !no_state.is_not_found()).map_or(Ok(()), Err)
    }

    /// Whether a permission is still to be read that may change which Carriers count.
    pub(super) fn is_identifying(&self) -> bool {
        self.wanted.borrow().iter().any(|query| matches!(query, Query::Permission(_)))
    }

    /// Whether someone was taken for an outsider only because a read went wrong.
    pub(super) fn has_missed_a_permission(&self) -> bool {
        self.reads.permissions().any(|it| it.as_ref().is_err_and(|failure| !failure.is_refusal()))
    }

    /// Who posted these Carriers, if a person has to say whose count.
    pub(super) fn posters<'c>(
        &self,
        carriers: impl IntoIterator<Item = &'c Comment>,
    ) -> Option<Box<Posters>> {
        let is_forbidden = |it: &Outcome| it.as_ref().is_err_and(|it| it.kind == FailureKind::Forbidden);
        Posters::in_doubt(carriers, self.authors, !self.reads.permissions().any(is_forbidden))
    }

    /// Asks for a user's permission, unless [`MAX_DOUBTS`] have been asked for already.
    fn glance_within_limit(&self, permission: &Query) {
        if self.reads.permissions().count() + self.welcome.borrow().len() < MAX_DOUBTS {
            self.glance(permission);
        }
    }

    /// A no may cost a read of the author's permission, so ask this last.
    pub(super) fn trusts(&self, author: Option<&str>, association: Option<&str>) -> bool {
        doubt(self.authors, author, association).inspect(|query| self.glance_within_limit(query));
        is_trusted(self.authors, author, association)
    }

    pub(super) fn trusts_author_of(&self, comment: &Comment) -> bool {
        let (author, association) = (comment.author.as_deref(), comment.association.as_deref());
        comment.is_carrier() && self.accepts_all()
            || if comment.is_by_bot {
                is_trusted(self.authors, author, association)
            } else {
                self.trusts(author, association)
            }
    }

    /// The latest answer to a read that the state does not depend on. It need not hold still, or succeed.
    pub(super) fn glance(&self, query: &Query) -> Option<&'a Answer> {
        if self.reads.first(query).is_none() {
            self.welcome.borrow_mut().insert(query.clone());
        }
        self.reads.closing(query).and_then(|it| it.as_ref().ok()).or(self.reads.answer(query))
    }

    pub(super) fn has_failed(&self, query: &Query) -> bool {
        self.reads.first(query).is_some_and(Result::is_err)
    }

    /// Whether a read failed in a way that asking again may mend.
    pub(super) fn has_missed(&self, query: &Query) -> bool {
        self.reads.first(query).is_some_and(|it| it.as_ref().is_err_and(|failure| !failure.is_refusal()))
    }

    /// Takes the optional reads that [`Self::glance`] asked for, and that have no outcome yet.
    pub(super) fn welcome(&self) -> BTreeSet<Query> {
        self.welcome.take()
    }

    /// Says that a read is likely to be consulted, so that it joins the round. Its failure does not matter.
    pub(super) fn anticipate(&self, query: Query) {
        if self.reads.first(&query).is_none() {
            self.wanted.borrow_mut().insert(query);
        }
    }

    /// Says that there is no state unless a closing read gives the same again.
    pub(super) fn read_twice(&self, query: Query) {
        self.must_hold_still.borrow_mut().insert(query);
    }

    pub(super) fn repository(&self) -> Result<&'a Repository, NoState> {
        consult!(self, Query::Repository(self.asked_for().repo.clone()), Repository)
    }

    /// The read that tells whether `name` is the task's repository, unless the name alone does.
    pub(super) fn name_query(&self, name: &RepoName) -> Option<Query> {
        let is_known = name.is_same_name(&self.asked_for().repo)
            || name.is_same_name(self.reads.current_name(&self.issue.repo));
        (!is_known).then(|| Query::Repository(name.clone()))
    }

    /// Whether `name` leads to the task's repository.
    pub(super) fn is_home(&self, name: &RepoName) -> Result<bool, NoState> {
        let Some(query) = self.name_query(name) else { return Ok(true) };
        Ok(consult!(self, query, Repository)?.id == self.repository()?.id)
    }

    /// As [`is_home`](Self::is_home), but a name that leads nowhere is not the task's repository.
    ///
    /// A former name of a readable repository redirects, so a 404 does say this much. It has to come
    /// twice, like any fact that must hold still.
    pub(super) fn is_home_or_unknown_name(&self, name: &RepoName) -> Result<bool, NoState> {
        match self.is_home(name) {
            Err(no_state) if no_state.is_not_found() => {
                self.read_twice(Query::Repository(name.clone()));
                Ok(false)
            }
            known => known,
        }
    }

    /// Reads something that a Record names in another repository. Only what exists is a wrong binding.
    pub(super) fn confirm_elsewhere(&self, name: &RepoName, query: Query) -> Result<(), NoState> {
        self.consult(&Query::Elsewhere(name.clone(), Box::new(query))).map(drop)
    }

    pub(super) fn issue(&self, number: u64) -> Result<&'a Issue, NoState> {
        consult!(self, Query::Issue(number), Issue)
    }

    pub(super) fn comments(&self, query: Query) -> Result<&'a [Comment], NoState> {
        consult!(self, query, Comments).map(Vec::as_slice)
    }

    pub(super) fn branch(&self, name: &BranchName) -> Result<&'a Sha, NoState> {
        consult!(self, Query::Branch(name.clone()), Branch)
    }

    pub(super) fn pulls_from(&self, name: &BranchName) -> Result<&'a [PullRequest], NoState> {
        consult!(self, Query::PullsFrom(name.clone()), Pulls).map(Vec::as_slice)
    }

    pub(super) fn pull(&self, number: u64) -> Result<&'a PullRequest, NoState> {
        consult!(self, Query::Pull(number), Pull)
    }

    /// All the files of a PR. Consult the PR, or a list with it, in an earlier round: the list of files
    /// names no commit, so only reads on both sides of it say whose it is.
    pub(super) fn files(&self, number: u64) -> Result<&'a [ChangedFile], NoState> {
        let query = Query::Files(number);
        self.anticipate(query.clone());
        let changed = self.pull(number)?.changed_files;
        let changed =
            changed.ok_or_else(|| self.malformed(Query::Pull(number), "it has no `changed_files`"))?;
        let files = consult!(self, query.clone(), Files)?;
        let listed = files.len() as u64;
        if listed != changed {
            return Err(self.no_state(&query, Obstacle::FilesIncomplete { listed, changed }));
        }
        Ok(files)
    }

    pub(super) fn check_run(&self, id: u64) -> Result<&'a CheckRun, NoState> {
        consult!(self, Query::CheckRun(id), CheckRun)
    }

    /// A commit's Check Runs, to look for `name` among. Its jobs alone cannot show that a name has none.
    pub(super) fn all_check_runs(&self, sha: &Sha, name: &str) -> Result<&'a [CheckRun], NoState> {
        let query = Query::AllCheckRunsOf(sha.clone());
        match self.consult(&query)? {
            Answer::Jobs(jobs) if jobs.iter().any(|job| job.name == name) => Ok(jobs),
            Answer::Jobs(_) => {
                let failure = ReadFailure::new(FailureKind::Forbidden, "HTTP 403: Resource not accessible");
                let failure = ReadFailure { status: Some(403), ..failure };
                Err(self.no_state(&query, Obstacle::Failed(query.clone(), failure)))
            }
            _ => consult!(self, query, CheckRuns).map(Vec::as_slice),
        }
    }

    pub(super) fn statuses(&self, sha: &Sha) -> Result<&'a [CommitStatus], NoState> {
        consult!(self, Query::StatusesOf(sha.clone()), Statuses).map(Vec::as_slice)
    }

    pub(super) fn workflow_runs(&self, sha: &Sha) -> Result<&'a [WorkflowRun], NoState> {
        consult!(self, Query::WorkflowRunsOf(sha.clone()), WorkflowRuns).map(Vec::as_slice)
    }

    pub(super) fn entry_type(&self, query: Query) -> Result<&'a String, NoState> {
        consult!(self, query, Entry)
    }

    pub(super) fn no_state(&self, query: &Query, obstacle: Obstacle) -> NoState {
        NoState::new(
            query.web_url(&self.reads.current_name(&self.issue.repo).issue(self.asked_for().number)),
            obstacle,
        )
    }

    pub(super) fn malformed(&self, query: Query, message: &str) -> NoState {
        self.no_state(
            &query,
            Obstacle::Failed(query.clone(), ReadFailure::new(FailureKind::Malformed, message)),
        )
    }

    /// The reads that were consulted or anticipated and are not in.
    pub(super) fn wanted(self) -> Vec<Query> {
        Vec::from_iter(self.wanted.into_inner())
    }

    /// The closing reads that are not in.
    pub(super) fn unclosed(self) -> Vec<Query> {
        let reads = self.reads;
        self.must_hold_still.into_inner().into_iter().filter(|query| reads.closing(query).is_none()).collect()
    }

    /// Whether everything consulted that can change read the same at the close.
    pub(super) fn confirm_steady(&self) -> Result<(), NoState> {
        let reads = self.reads;
        for query in self.must_hold_still.borrow().iter() {
            let obstacle = match (reads.first(query), reads.closing(query)) {
                (Some(Ok(before)), Some(Ok(after))) if is_unchanged(before, after) => continue,
                (Some(Err(before)), Some(Err(after))) if before.kind == after.kind => continue,
                (_, None) => Obstacle::NotRead(query.clone()),
                (_, Some(Err(failure))) if failure.kind != FailureKind::NotFound => {
                    Obstacle::Failed(query.clone(), failure.clone())
                }
                (_, Some(_)) => Obstacle::Changed(query.clone()),
            };
            return Err(self.no_state(query, obstacle));
        }
        Ok(())
    }

    fn consult(&self, query: &Query) -> Result<&'a Answer, NoState> {
        self.anticipate(query.clone());
        match self.reads.first(query) {
            None => Err(self.no_state(query, Obstacle::NotRead(query.clone()))),
            Some(Err(failure)) => Err(self.no_state(query, Obstacle::Failed(query.clone(), failure.clone()))),
            Some(Ok(answer)) => {
                if self.is_read_twice(query) {
                    self.read_twice(query.clone());
                }
                Ok(answer)
            }
        }
    }

    fn is_read_twice(&self, query: &Query) -> bool {
        match query {
            Query::Repository(name) => *name == self.asked_for().repo,
            Query::Issue(number) => *number == self.asked_for().number,
            Query::Branch(_) | Query::PullsFrom(_) | Query::Pull(_) => true,
            Query::CommentsPreview(_)
            | Query::Comments(_)
            | Query::Files(_)
            | Query::CheckRun(_)
            | Query::CheckRunsOf(_)
            | Query::AllCheckRunsOf(_)
            | Query::StatusesOf(_)
            | Query::WorkflowRunsOf(_)
            | Query::Protection(_)
            | Query::Rules(_)
            | Query::Reviews(_)
            | Query::LineComments(_)
            | Query::Permission(_)
            | Query::Entry { .. }
            | Query::Elsewhere(..) => false,
        }
    }
}
