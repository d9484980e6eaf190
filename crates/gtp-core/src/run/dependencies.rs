//! Whether a task on GitHub has to wait for others: those that block it natively, and those that its description names.
//!
//! A dependency's own dependencies are never looked at, so a cycle only waits.

use indexmap::IndexSet;

use super::github::Hold;
use crate::prose::stated;
use crate::references::{self, Reference};
use crate::task::{Issue, IssueUrl, NextStep, NoState, PullRequest, RepoName, State, Verdict};

/// As many as GitHub allows of its own links. Any more are not read.
const MAX_STATED: usize = 50;

/// For [`Issue::depends_on`].
pub fn stated(description: &str) -> Vec<String> {
    let all = IndexSet::<_>::from_iter(stated::all_in(description, ""));
    let typed = all.into_iter().take(MAX_STATED + 1).map(|reference| match reference {
        Reference::Own(number) => format!("#{number}"),
        Reference::Foreign(typed) => typed,
    });
    typed.collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Met,
    Open,
    /// It does not exist, is hidden from the token, or is a PR that was closed.
    Broken,
}

/// What tells how a dependency stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depends {
    OnNothing(Standing),
    OnItsPull,
    OnItsTask,
}

impl Depends {
    /// For a task of the repository `home`. Whose Records count in another is not known here.
    pub fn of(dependency: &Issue, home: &RepoName) -> Self {
        match (dependency.is_open, dependency.is_pull_request) {
            (false, true) => Self::OnItsPull,
            (false, false) => Self::OnNothing(Standing::Met),
            (true, false)
                if dependency.comment_count > 0
                    && dependency.url.repo.as_str().eq_ignore_ascii_case(home.as_str()) =>
            {
                Self::OnItsTask
            }
            (true, _) => Self::OnNothing(Standing::Open),
        }
    }
}

impl Standing {
    pub fn of_closed_pull(pull: &PullRequest) -> Self {
        if pull.is_abandoned() { Self::Broken } else { Self::Met }
    }

    /// Of an open Issue. A merge into another branch than the default one closes nothing. The error is one that may pass.
    pub fn of_task(verdict: Result<Verdict, NoState>) -> Result<Self, NoState> {
        match verdict {
            // While an outsider's Record is in doubt, the next step is a person's.
            Ok(it) if it.state == State::Done && it.next.step == NextStep::None => Ok(Self::Met),
            Err(no_state) if !no_state.is_lasting() => Err(no_state),
            _ => Ok(Self::Open),
        }
    }
}

/// All that a task depends on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependencies {
    /// The repository of the task.
    home: RepoName,
    pub issues: Vec<IssueUrl>,
    /// As they were typed: those past the limit.
    unread: Vec<String>,
    has_hidden: bool,
}

impl Dependencies {
    /// `blockers` are those of its native ones that the token can see.
    pub fn of(verdict: &Verdict, blockers: &[Issue]) -> Self {
        let (home, mut unread) = (&verdict.repository.name, Vec::new());
        let mut issues = IndexSet::<_>::from_iter(blockers.iter().map(|it| it.url.clone()));
        for (at, typed) in verdict.issue.depends_on.iter().enumerate() {
            match place(typed, home) {
                _ if at >= MAX_STATED => unread.push(typed.clone()),
                // Nothing here could ever meet one on another host.
                url => issues.extend(url),
            }
        }
        let has_hidden = verdict.issue.open_blockers > blockers.iter().filter(|it| it.is_open).count() as u64;
        Self { home: home.clone(), issues: Vec::from_iter(issues), unread, has_hidden }
    }

    /// Those in the task's own repository.
    pub fn numbers(&self) -> Vec<u64> {
        self.issues.iter().filter(|it| it.repo.is_same_name(&self.home)).map(|it| it.number).collect()
    }

    /// Why the task waits, and for which, given how each of `issues` stands. A blocker that is hidden has no name.
    pub fn wait(&self, standings: &[Standing]) -> Option<(Hold, Vec<String>)> {
        let name = |url: &IssueUrl| match url.repo.is_same_name(&self.home) {
            true => format!("#{}", url.number),
            false => format!("{}#{}", url.repo, url.number),
        };
        let those = |wanted| {
            let all = self.issues.iter().zip(standings).filter(|(_, standing)| **standing == wanted);
            Vec::from_iter(all.map(|(url, _)| name(url)))
        };
        let (open, broken) = (those(Standing::Open), [those(Standing::Broken), self.unread.clone()].concat());
        if !broken.is_empty() {
            return Some((Hold::BrokenDependency, broken));
        }
        (!open.is_empty() || self.has_hidden).then_some((Hold::Blocked, open))
    }
}

/// Nothing, unless it is on the host of `home`.
fn place(typed: &str, home: &RepoName) -> Option<IssueUrl> {
    let (name, number) = match references::issue_at(typed) {
        Some((url, number)) => {
            let (host, name) = url.split_once("://")?.1.split_once('/')?;
            let is_here = host.trim_start_matches("www.").eq_ignore_ascii_case(&home.host().to_string());
            (is_here.then_some(name)?, number)
        }
        None => typed.rsplit_once('#').and_then(|(name, number)| Some((name, number.parse().ok()?)))?,
    };
    if name.is_empty() || name.eq_ignore_ascii_case(home.as_str()) {
        return Some(home.issue(number));
    }
    Some(name.parse::<RepoName>().ok()?.on(&home.host()).issue(number))
}
