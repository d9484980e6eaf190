//! Reading one task: the core's rounds, each fetched in parallel.

use gtp_core::task::{Answer, Facts, Query};
use gtp_http::fan_out;

use crate::GitHub;

/// How often a task that changes under the reader is read again.
const REREADS: usize = 2;

impl GitHub {
    /// Reads what the verdict needs, starting from `blank`. Failed reads are among the facts.
    pub fn read_task(&self, blank: &Facts) -> Facts {
        let mut facts = self.complete(blank.clone());
        for _ in 0..REREADS {
            if !facts.has_changed() {
                break;
            }
            facts = self.complete(blank.clone());
        }
        facts
    }

    fn complete(&self, mut facts: Facts) -> Facts {
        while let Some(round) = facts.next_round() {
            let outcomes = fan_out(&round, |query| {
                self.read_counted(facts.repository(), query, expected_items(&facts, query))
            });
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
