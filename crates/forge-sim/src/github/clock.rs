//! The world's time. Steps, writes and stories move it, and reads do not, so that it never depends on how
//! many requests a client makes or in what order.

use jiff::{SignedDuration, Timestamp};

use super::{Issue, Pull, World};

/// A minute before the first step, which is at 2026-08-01T09:00:00Z.
const BEGINNING: Timestamp = Timestamp::constant(1_785_574_740, 0);

impl World {
    /// The latest time in the world, and the `Date` of a reply. A commit's date does not count, since
    /// its committer chooses it.
    pub fn now(&self) -> Timestamp {
        let issues = self.issues.iter().map(Issue::updated_at);
        let pulls = self.pulls.iter().map(Pull::updated_at);
        let runs = self.check_runs.iter().flat_map(|run| [run.started_at, run.completed_at.value().copied()]);
        let statuses = self.statuses.iter().map(|status| status.created_at);
        issues.chain(pulls).chain(runs.flatten()).chain(statuses).chain(self.clock).max().unwrap_or(BEGINNING)
    }

    /// When the next step happens.
    pub fn next_time(&self) -> Timestamp {
        self.now() + SignedDuration::from_mins(1)
    }

    /// Moves the clock forward to this time. It never goes back.
    pub fn set_time(&mut self, time: Timestamp) {
        // A push that came before this must not be dated after it.
        self.refresh();
        self.clock = self.clock.max(Some(time));
    }

    pub fn advance(&mut self, minutes: i64) {
        self.set_time(self.now() + SignedDuration::from_mins(minutes));
    }
}
