//! The failed jobs of a pipeline, each with the end of its log.

use gtp_core::idd::Job;
use gtp_http::fan_out;

use crate::{Error, GitLab, shapes};

/// The logs of how many jobs are read.
const LOGS: usize = 8;
const LOG_BYTES: usize = 4096;

impl GitLab {
    pub(crate) fn failed_jobs(&self, pipeline: u64) -> Result<Vec<Job>, Error> {
        let mut jobs = self.first_page(&format!("pipelines/{pipeline}/jobs?scope%5B%5D=failed"))?;
        jobs.retain(|job| job["allow_failure"] != true);
        // A log may be erased, or kept on another server, where the token must not go.
        let log =
            |id: u64| self.http.getter().get_tail(&self.at(format_args!("jobs/{id}/trace")), LOG_BYTES).ok();
        let mut logs = fan_out(&jobs[..jobs.len().min(LOGS)], |job| log(job["id"].as_u64()?)).into_iter();
        let job = |json| {
            let mut job = Job::default();
            (job.name, job.url) = (shapes::text(json, "name"), shapes::text(json, "web_url"));
            job.log = logs.next().flatten().map(|bytes| as_shown(&bytes));
            job
        };
        Ok(jobs.iter().map(job).collect())
    }
}

/// What GitLab's page shows of a log: no colours, and of each line what follows its last carriage return,
/// which also drops the marks of sections. A first line that was cut is left out.
fn as_shown(tail: &[u8]) -> String {
    let text = String::from_utf8_lossy(tail);
    let whole = text.split_once('\n').filter(|(_, rest)| tail.len() == LOG_BYTES && !rest.trim().is_empty());
    let lines = whole.map_or(&*text, |(_, rest)| rest).lines();
    let lines = lines
        .map(|line| anstream::adapter::strip_str(line.rsplit('\r').next().unwrap_or_default()).to_string());
    Vec::from_iter(lines).join("\n").trim().to_owned()
}
