//! Reading one task: the core's rounds, each fetched in parallel.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gtp_core::task::{Answer, Facts, Query, ReadFailure, RepoName};
use gtp_http::fan_out;

use crate::GitHub;
use crate::brake::Brake;

type Outcome = Result<Answer, ReadFailure>;

/// How often a task that changes under the reader is read again.
const REREADS: usize = 2;

impl GitHub {
    /// Reads what the verdict needs, starting from `blank`. Failed reads are among the facts.
    pub fn read_task(&self, blank: &Facts) -> Facts {
        let reader = Reader::new(self);
        reader.settle(reader.complete(blank.clone()), blank)
    }
}

/// The reads of one command. Its [`Brake`] ends them at a rate limit or an outage.
pub(crate) struct Reader<'a> {
    pub(crate) github: &'a GitHub,
    /// Set when other tasks keep every connection busy. A read that waits for a connection has already
    /// passed the [`Brake`], and would be sent even after a rate limit has stopped the job.
    pub(crate) reads_one_at_a_time: bool,
    /// A repository that has just been read. After a server error it is read again, and if that fails too,
    /// the job stops for an outage.
    pub(crate) repo_to_probe: Option<&'a RepoName>,
    pub(crate) brake: Brake,
    /// The same people post on many tasks.
    permissions: Mutex<BTreeMap<String, Arc<OnceLock<Outcome>>>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(github: &'a GitHub) -> Self {
        Self {
            github,
            reads_one_at_a_time: false,
            repo_to_probe: None,
            brake: Brake::default(),
            permissions: Mutex::default(),
        }
    }

    pub(crate) fn ask<T>(&self, read: impl FnOnce() -> Result<T, ReadFailure>) -> Result<T, ReadFailure> {
        if let Some(cause) = self.brake.cause() {
            return Err(cause);
        }
        let outcome = read();
        let probe = self
            .repo_to_probe
            .map(|repo| move || self.github.read(repo, &Query::Repository(repo.clone())).err());
        self.brake.note(outcome.as_ref().err(), probe);
        outcome
    }

    fn read(&self, facts: &Facts, query: &Query) -> Outcome {
        let read =
            || self.ask(|| self.github.read_counted(facts.repository(), query, expected_items(facts, query)));
        let Query::Permission(login) = query else { return read() };
        let known = self
            .permissions
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(login.clone())
            .or_default()
            .clone();
        known.get_or_init(read).clone()
    }

    /// Reads afresh from `blank` while the task changes under the reader.
    pub(crate) fn settle(&self, mut facts: Facts, blank: &Facts) -> Facts {
        for _ in 0..REREADS {
            if !facts.has_changed() {
                break;
            }
            facts = self.complete(blank.clone());
        }
        facts
    }

    pub(crate) fn complete(&self, facts: Facts) -> Facts {
        self.advance(facts, |_, _| true)
    }

    /// Makes the reads that are due, until a round has none.
    pub(crate) fn advance(&self, mut facts: Facts, is_due: impl Fn(&Facts, &Query) -> bool) -> Facts {
        while let Some(mut round) = facts.next_round() {
            round.retain(|query| is_due(&facts, query));
            if round.is_empty() {
                break;
            }
            let read = |query: &Query| self.read(&facts, query);
            let outcomes = if self.reads_one_at_a_time {
                round.iter().map(read).collect()
            } else {
                fan_out(&round, read)
            };
            for (query, outcome) in round.into_iter().zip(outcomes) {
                facts.record(query, outcome);
            }
        }
        facts
    }
}

/// How long earlier reads say that a list is, so that its pages can be asked for together.
fn expected_items(facts: &Facts, query: &Query) -> Option<u64> {
    let parent = match query {
        Query::Comments(number) => Query::Issue(*number),
        Query::Files(number) => Query::Pull(*number),
        _ => return None,
    };
    match facts.answer(&parent)? {
        Answer::Issue(issue) => Some(issue.comment_count),
        Answer::Pull(pull) => pull.changed_files.map(|count| count.min(crate::endpoints::MAX_LISTED_FILES)),
        _ => None,
    }
}
