//! A pass on GitHub.
//!
//! ```no_run
//! use gtp_core::run::Outcome;
//! use gtp_runner::github::{Source, run};
//! use gtp_runner::pass::Options;
//!
//! # fn example(github: &gtp_github::GitHub) {
//! let source = Source { github, repo: &"acme/app".parse().unwrap(), authors: None };
//! let dry_run = run(source, &Options::default(), None);
//! assert!(dry_run.launches.iter().all(|launch| launch.outcome == Outcome::Planned));
//! # }
//! ```

mod claim;
mod dependencies;
mod lock;
mod offers;
mod post;
mod visit;
mod vouch;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};

use gtp_core::run::github::{self as rules, Hold};
use gtp_core::run::{Action, Job};
use gtp_core::task::{
    Answer, Authors, CommentUrl, Facts, FailureKind, IssueUrl, NextStep, NoState, Opening, Query,
    ReadFailure, RecordType, RepoName, Verdict, WaitsFor, is_trusted,
};
use gtp_core::turn::Stuck;
use gtp_github::{GitHub, WriteError, Writer};
use gtp_http::fan_out;

use crate::pass::{self, Crew, Forge, Means, Options, Scan, Standing, Summary, Task, Trouble, Visit, locked};

/// What GitHub did not do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// The Issues could not be listed.
    Listing(ReadFailure),
    /// A task has no state.
    NoState(IssueUrl, NoState),
    /// Something else could not be read.
    Read(ReadFailure),
    /// A comment or a PR could not be posted.
    Write(WriteError),
    /// Posting this Record would halt the task.
    Unsafe(RecordType),
    /// What this token posts would not count, so no limit on launches would hold. It has this login, if
    /// that is known.
    NotCounted(Option<String>),
    /// The same, because the account with this login has turned out to be an outsider's.
    Outsider(String),
}

/// The repository that a pass works on.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// Reads it.
    pub github: &'a GitHub,
    /// Its name.
    pub repo: &'a RepoName,
    /// Whose Records count.
    pub authors: Option<&'a Authors>,
}

/// Why a task is left alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wait {
    /// The reason.
    pub hold: Hold,
    /// The checks that a person is told of.
    pub checks: Vec<Stuck>,
    /// The dependencies in question, such as `#12`.
    pub dependencies: Vec<String>,
}

impl Wait {
    fn new(hold: Hold, checks: Vec<Stuck>) -> Self {
        Self { hold, checks, dependencies: Vec::new() }
    }
}

/// Makes one pass. Without `means` it is a dry run.
pub fn run(source: Source, options: &Options, means: Option<(Means, &Writer)>) -> Summary<Wait, Error> {
    let forge = GitHubForge {
        source,
        options,
        writer: means.map(|(_, writer)| writer),
        login: OnceLock::new(),
        outsiders: Mutex::default(),
        openings: Mutex::default(),
        left: Mutex::default(),
        overlong: Mutex::default(),
        standings: Default::default(),
    };
    pass::run(&forge, options, means.map(|(means, _)| means))
}

struct GitHubForge<'a> {
    source: Source<'a>,
    options: &'a Options,
    writer: Option<&'a Writer>,
    login: OnceLock<Option<String>>,
    outsiders: Mutex<vouch::Outsiders>,
    /// What the next reading of each task can begin with.
    openings: Mutex<BTreeMap<u64, Opening>>,
    /// The task of the visit that ended last, if that left it waiting. The scan that follows need not read it.
    left: Mutex<Option<Verdict>>,
    /// The tasks whose lock was found to claim too much time.
    overlong: Mutex<BTreeSet<u64>>,
    standings: dependencies::Standings,
}

impl GitHubForge<'_> {
    fn blank(&self, number: u64) -> Facts {
        let facts = Facts::new(self.source.repo.issue(number)).with_authors(self.source.authors.cloned());
        facts.with_next_step().sparing_closed_branch()
    }

    fn read(&self, blank: &Facts) -> Facts {
        let opening = locked(&self.openings).remove(&blank.issue().number).unwrap_or_default();
        let facts = self.source.github.read_task_again(blank, &opening);
        self.remember(&facts);
        facts
    }

    fn remember(&self, facts: &Facts) {
        let opening = Opening::of(facts);
        locked(&self.openings).insert(facts.issue().number, opening);
    }

    fn judge(&self, blank: &Facts) -> Result<Verdict, Error> {
        verdict_of(&self.read(blank))
    }

    fn base<'v>(&'v self, verdict: &'v Verdict) -> &'v str {
        rules::base(verdict, self.options.settings.base())
    }

    fn writer(&self) -> &Writer {
        self.writer.expect("a dry run attends to no task")
    }

    /// The token's login. GitHub does not give it for an App's token or that of Actions, whose account
    /// shows only once it has posted.
    fn login(&self) -> Result<Option<&str>, Error> {
        if self.login.get().is_none() {
            let login = match self.source.github.login() {
                Err(failure) if failure.kind == FailureKind::Forbidden => None,
                login => Some(login.map_err(Error::Read)?),
            };
            self.login.get_or_init(|| login);
        }
        let login = self.login.get().and_then(Option::as_deref);
        let poster = login.or(self.writer().poster());
        match rules::may_count(poster, self.source.authors) {
            true => Ok(login),
            false => Err(Error::NotCounted(poster.map(str::to_owned))),
        }
    }

    /// Every comment goes through here. If it does not count, neither would any other.
    fn comment(&self, on: &IssueUrl, body: &str) -> Result<CommentUrl, Error> {
        locked(&self.openings).entry(on.number).and_modify(Opening::forget_issue);
        let url = self.writer().post_comment(on, body).map_err(Error::Write)?;
        match (self.login()?, self.writer().association()) {
            (Some(login), shown @ Some(_)) if !is_trusted(self.source.authors, Some(login), shown) => {
                Err(Error::Outsider(login.into()))
            }
            _ => Ok(url),
        }
    }

    /// `left` stands in for the verdict of its task.
    fn standing(&self, facts: &Facts, left: Option<&Verdict>) -> Option<(Task, Standing<Wait, Error>)> {
        let (url, selection) = (facts.issue(), &self.options.selection);
        let issue = match facts.answer(&Query::Issue(url.number)) {
            Some(Answer::Issue(issue)) if !selection.keeps(url.number, issue.is_open, &issue.labels) => {
                return None;
            }
            Some(Answer::Issue(issue)) => Some(issue),
            _ => None,
        };
        let left = left.filter(|left| left.issue.url.number == url.number);
        let verdict = facts.verdict().or_else(|unread| match left {
            Some(left) => Ok(left.clone()),
            // A listing reads a task by the protocol alone.
            None if unread.is_branch_gone() => self.read(&self.blank(url.number)).verdict(),
            None => Err(unread),
        });
        let checks = verdict.as_ref().map(|it| it.ci.reported()).unwrap_or_default();
        let pull = verdict.as_ref().ok().and_then(|it| {
            Some((it.repository.name.pull(it.work_pull.as_ref()?.number).to_string(), rules::measured(it)))
        });
        let awaits_yes = verdict.as_ref().is_ok_and(rules::awaits_yes);
        let due = verdict.as_ref().ok().filter(|it| rules::due(it, selection).is_ok());
        let blocked = due.and_then(|it| self.blocked(it).transpose());
        let blocked =
            blocked.map(|it| it.map_or_else(Standing::Unread, |it| Standing::Waits(WaitsFor::Person, it)));
        let mut standing = match verdict.map(|verdict| self.due(&verdict)) {
            Ok(Ok(Ok(_))) if locked(&self.overlong).contains(&url.number) => {
                Standing::Waits(WaitsFor::Person, Wait::new(Hold::OverlongLock, checks))
            }
            Ok(Ok(Ok(due))) => Standing::Due(due.into()),
            Ok(Ok(Err(hold))) => Standing::Waits(hold.waits_for()?, Wait::new(hold, checks)),
            Ok(Err(error)) => Standing::Unread(error),
            Err(no_state) if no_state.is_lasting() && issue.is_some() => {
                Standing::Waits(WaitsFor::Person, Wait::new(Hold::Step(NextStep::Inspect), checks))
            }
            Err(no_state) => Standing::Unread(Error::NoState(url.clone(), no_state)),
        };
        standing = blocked.unwrap_or(standing);
        let is_app =
            || self.source.github.login().is_err_and(|failure| failure.kind == FailureKind::Forbidden);
        if matches!(standing, Standing::Due(_)) && issue.is_some_and(|it| it.is_locked) && is_app() {
            standing = Standing::Waits(WaitsFor::Person, Wait::new(Hold::IssueLocked, Vec::new()));
        }
        if matches!(standing, Standing::Due(_)) {
            self.remember(facts);
        }
        let title =
            issue.or(left.map(|left| &left.issue)).map(|issue| issue.title.clone()).unwrap_or_default();
        Some((
            Task {
                number: url.number,
                url: facts.repository().issue(url.number).to_string(),
                title,
                pull,
                awaits_yes,
            },
            standing,
        ))
    }
}

fn verdict_of(facts: &Facts) -> Result<Verdict, Error> {
    facts.verdict().map_err(|no_state| Error::NoState(facts.issue().clone(), no_state))
}

impl Forge for GitHubForge<'_> {
    type Wait = Wait;
    type Error = Error;

    fn scan(&self) -> Result<Scan<Self>, Error> {
        let (Source { github, repo, authors }, selection) = (self.source, &self.options.selection);
        let left = locked(&self.left).take();
        let known = left.as_ref().map(|left| left.issue.url.number);
        if !selection.numbers.is_empty() {
            let read = |&number: &u64| match Some(number) == known {
                true => self.blank(number),
                false => github.read_task(&self.blank(number)),
            };
            let named = Vec::from_iter(selection.numbers.iter().map(read));
            self.standings.renew(&named);
            return Ok(named.iter().filter_map(|facts| self.standing(facts, left.as_ref())).collect());
        }
        let listed = github.read_labelled(repo, selection, authors, known).map_err(Error::Listing)?;
        self.standings.renew(listed.iter().map(|(_, facts)| facts));
        let scan = fan_out(&listed, |(_, facts)| self.standing(facts, left.as_ref()));
        let mut scan = Vec::from_iter(scan.into_iter().flatten());
        // What was begun is finished before more is begun.
        scan.sort_by_key(|(_, standing)| matches!(standing, Standing::Due(Action::Launch(Job::Contract))));
        Ok(scan)
    }

    fn poll(&self, numbers: &[u64]) -> Result<Scan<Self>, Error> {
        let read = fan_out(numbers, |number| self.read(&self.blank(*number)));
        self.standings.renew(&read);
        Ok(read.iter().filter_map(|facts| self.standing(facts, None)).collect())
    }

    fn attend(&self, task: &Task, _: Action, crew: &Crew<Self>) -> Result<Visit, Trouble<Error>> {
        let mut left = None;
        let visit = visit::attend(self, task, crew, &mut left);
        *locked(&self.left) = left.filter(|it| rules::due(it, &self.options.selection).is_err());
        visit
    }

    fn refusal(error: &Error) -> Option<String> {
        let Error::Write(WriteError::Refused(failure)) = error else { return None };
        (failure.status == Some(422)).then(|| failure.message.clone())
    }

    fn has_ended(&self, number: u64) -> Option<bool> {
        let verdict = self.judge(&self.blank(number)).ok()?;
        Some(!verdict.issue.is_open || verdict.next.step.waits_for().is_none())
    }

    fn is_fatal(error: &Error) -> bool {
        let kind = match error {
            Error::NotCounted(_) | Error::Outsider(_) => return true,
            // With a token that may not write, every task would be launched and no attempt could be recorded.
            Error::Write(WriteError::Refused(failure)) if failure.kind == FailureKind::Forbidden => {
                return !failure.message.contains("is locked");
            }
            Error::Listing(failure) | Error::Read(failure) | Error::Write(WriteError::Refused(failure)) => {
                Some(failure.kind)
            }
            Error::NoState(_, no_state) => no_state.failure().map(|failure| failure.kind),
            _ => None,
        };
        matches!(kind, Some(FailureKind::Unauthorized | FailureKind::RateLimited))
    }
}
