//! The lock that gives a claim exactly one winner: a project label, whose name GitLab keeps unique.
//!
//! Its description is `NODE NONCE TIME`. It is never put on an issue. This is a stored format.

use super::facts::{Facts, Stop};
use super::step::Write;
use super::wait::{Wait, WaitReason};
use crate::Time;

/// What the name of every lock starts with.
pub const PREFIX: &str = "gl-lock-";
/// How long a lock lasts. Its holder stops writing after half of that.
pub const MINUTES: u64 = 10;

/// A lock on an issue.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lock {
    /// The label's id.
    pub id: u64,
    /// The issue.
    pub iid: u64,
    description: String,
}

impl Lock {
    /// The lock that a label is, if it is one.
    pub fn of_label(id: u64, name: &str, description: &str) -> Option<Self> {
        Some(Self { id, iid: name.strip_prefix(PREFIX)?.parse().ok()?, description: description.to_owned() })
    }

    /// When it expires, unless it has or its holder is known to be dead. No process but this one can
    /// have a unique node's id, so such a lock is left from a crash.
    fn held_until(&self, facts: &Facts) -> Option<Time> {
        let [node, _, time] = Vec::from_iter(self.description.split_whitespace())[..] else { return None };
        let until = time.parse::<Time>().ok()?.plus_minutes(MINUTES as f64);
        (until > facts.now && (facts.node.is_shared || node != facts.node.id.as_str())).then_some(until)
    }
}

/// One attempt to take an issue's lock, by making this label.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bid {
    /// The label's name.
    pub name: String,
    /// The label's description.
    pub description: String,
}

/// What the label that stands after a [`Bid`] means.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The bid holds the lock.
    Won,
    /// Another node does.
    Lost(Wait),
    /// Nobody does. Delete the label and bid again.
    Stale,
}

impl Bid {
    /// `nonce` is random, and tells this process from others with the same node id.
    pub fn new(facts: &Facts, iid: u64, nonce: u64) -> Self {
        Self {
            name: format!("{PREFIX}{iid}"),
            description: format!("{} {nonce:016x} {}", facts.node.id, facts.now),
        }
    }

    /// Judges the label of this name.
    pub fn outcome(&self, standing: &Lock, facts: &Facts) -> Outcome {
        match WaitReason::Locked.until(standing.iid, standing.held_until(facts)) {
            _ if standing.description == self.description => Outcome::Won,
            Some(wait) => Outcome::Lost(wait),
            None => Outcome::Stale,
        }
    }
}

/// The wait of a node whose bids all came to nothing.
pub fn contended(iid: u64) -> Wait {
    WaitReason::Locked.of(iid)
}

/// The removal of the locks that nobody holds: all of them, or only that of one issue.
pub fn leftovers(facts: &Facts, only: Option<u64>) -> Result<Vec<Write>, Stop> {
    let stale = facts
        .locks()?
        .iter()
        .filter(|lock| only.is_none_or(|iid| iid == lock.iid) && lock.held_until(facts).is_none());
    Ok(stale.map(|lock| Write::Unlock { iid: lock.iid, id: lock.id }).collect())
}
