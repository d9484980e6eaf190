//! The reads of a commit and of what CI says about it.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Routes, ok};
use crate::github::bodies::LONG_AGO;
use crate::github::refusals::{Reply, not_found};
use crate::github::{CheckRun, Status};

impl Routes<'_> {
    pub(super) fn commit(&self, sha: &str) -> Reply {
        let world = self.world;
        let opened = || world.pulls.iter().find(|pull| pull.head_sha == sha).map(|pull| pull.created_at);
        let known = world.contents.contains_key(sha) || world.branches.values().any(|head| head == sha);
        let date = world.commit_dates.get(sha).copied().or_else(|| match world.bare() {
            Some(bare) => bare.date(sha).map(|date| date.min(world.now())),
            None => opened().or(known.then_some(LONG_AGO)),
        });
        ok(self.bodies.commit(sha, date.ok_or_else(not_found)?))
    }

    /// `filter=latest`, the default, works within each suite, so a name can still repeat.
    pub(super) fn check_runs(&self, reference: &str) -> Reply {
        let (sha, name) = (self.sha(reference), self.request.param("check_name"));
        let wanted = |run: &&CheckRun| run.head_sha == sha && name.as_ref().is_none_or(|n| run.name() == *n);
        let mut runs: Vec<_> = self.world.check_runs.iter().filter(wanted).collect();
        runs.sort_by_key(|run| Reverse(run.id));
        if !self.param_is("filter", "all") {
            let mut seen = HashSet::new();
            runs.retain(|run| seen.insert((run.suite(), run.name())));
        }
        if let Some(status) = self.request.param("status") {
            runs.retain(|run| run.status.value() == Some(&status));
        }
        Ok(self.pager.numbered(&runs, |page| {
            let page: Value = page.iter().map(|run| self.bodies.check_run(run)).collect();
            json!({"total_count": runs.len(), "check_runs": page})
        }))
    }

    /// Each with its place in the world, which gives its id.
    fn newest_statuses(&self, sha: &str) -> Vec<(usize, &Status)> {
        self.world.statuses.iter().enumerate().rev().filter(|(_, status)| status.sha == sha).collect()
    }

    pub(super) fn statuses(&self, reference: &str) -> Reply {
        let render = |&(place, status): &(usize, &Status)| self.bodies.status_in_full(place, status);
        let statuses = self.newest_statuses(self.sha(reference));
        Ok(self.pager.numbered(&statuses, |page| page.iter().map(render).collect()))
    }

    pub(super) fn combined_status(&self, reference: &str) -> Reply {
        let (sha, mut seen) = (self.sha(reference), HashSet::new());
        let mut latest = self.newest_statuses(sha);
        // A context's case does not matter to GitHub.
        latest.retain(|(_, status)| seen.insert(status.context.to_lowercase()));
        latest.reverse();
        let any = |state: &str| latest.iter().any(|(_, status)| status.state == state);
        let state = if any("error") || any("failure") {
            "failure"
        } else if any("pending") || latest.is_empty() {
            "pending"
        } else {
            "success"
        };
        Ok(self.pager.numbered(&latest, |page| self.bodies.combined_status(sha, state, latest.len(), page)))
    }
}
