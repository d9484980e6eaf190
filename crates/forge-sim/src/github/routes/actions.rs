//! Workflow runs and their jobs. A run is a suite of Actions' Check Runs, and other Apps' are not seen.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::Routes;
use crate::github::CheckRun;
use crate::github::refusals::{Reply, not_found};

impl Routes<'_> {
    fn all_jobs(&self) -> impl Iterator<Item = &CheckRun> {
        self.world.check_runs.iter().filter(|run| run.app() == CheckRun::ACTIONS)
    }

    pub(super) fn workflow_runs(&self) -> Reply {
        let sha = self.request.param("head_sha");
        let jobs = self.all_jobs().filter(|job| sha.as_ref().is_none_or(|sha| job.head_sha == *sha));
        let runs = BTreeMap::from_iter(jobs.map(|job| (job.suite(), &job.head_sha)));
        let runs = Vec::from_iter(runs.into_iter().rev());
        Ok(self.pager.numbered(&runs, |page| {
            let page: Value = page.iter().map(|(id, sha)| self.bodies.workflow_run(*id, sha)).collect();
            json!({"total_count": runs.len(), "workflow_runs": page})
        }))
    }

    /// Without `filter=all`, a job that was run again hides its earlier attempts.
    pub(super) fn jobs(&self, run: &str) -> Reply {
        let mut jobs = Vec::from_iter(self.all_jobs().filter(|job| job.suite().to_string() == run));
        if jobs.is_empty() {
            return Err(not_found());
        }
        jobs.sort_by_key(|job| Reverse(job.id));
        let mut seen = HashSet::new();
        jobs.retain(|job| seen.insert(job.name()) || self.param_is("filter", "all"));
        Ok(self.pager.numbered(&jobs, |page| {
            let page: Value = page.iter().map(|job| self.bodies.job(job)).collect();
            json!({"total_count": jobs.len(), "jobs": page})
        }))
    }
}
