//! A job's log: the API's redirect, and the storage that it leads to.

use std::iter::once;

use super::Routes;
use crate::Response;
use crate::github::refusals::{Reply, not_found};
use crate::github::{CheckRun, World};

impl Routes<'_> {
    pub(super) fn job_log(&self, run: &CheckRun) -> Reply {
        if run.app() != CheckRun::ACTIONS || run.log.is_none() {
            return Err(not_found());
        }
        let base = self.world.log_base.as_deref().unwrap_or(self.origin);
        let location = format!("{base}/job-logs/{}/{}?sig=simulated", self.world.repo.id, run.id);
        Ok(Response::new(302, "").with_header("Location", location))
    }
}

/// The reply, if the path is that of a stored log.
pub(in crate::github) fn stored_log(root: &World, path: &str) -> Option<Response> {
    let (repo, job) = path.strip_prefix("/job-logs/")?.split_once('/')?;
    let world = once(root).chain(root.other_repos.values()).find(|it| it.repo.id.to_string() == repo)?;
    let log = world.check_runs.iter().find(|run| run.id.to_string() == job)?.log.as_deref()?;
    Some(Response::new(200, log).with_header("Content-Type", "text/plain"))
}
