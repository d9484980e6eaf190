//! The checks of a commit. A name stands for its [`deciding`] Check Run, else for its newest status.

use std::collections::BTreeMap;

use super::forge::{CheckRun, CommitStatus, Conclusion, WorkflowRun};
use super::wire::url::RepoName;
use super::wire::values::{ConditionId, Sha};
use crate::Time;
use crate::macros::coded_enum;
use crate::turn::Outcome;

coded_enum! {
    CheckResult {
        Passed = "passed",
        Pending = "pending",
        Failed = "failed",
        /// It was skipped or neutral, which is no failure and no Evidence.
        Skipped = "skipped",
    }
}

impl From<Outcome> for CheckResult {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Passed => Self::Passed,
            Outcome::Skipped => Self::Skipped,
            Outcome::Absent | Outcome::Running | Outcome::Queued(_) => Self::Pending,
            Outcome::Cancelled | Outcome::NeedsAction | Outcome::Failed => Self::Failed,
        }
    }
}

impl CheckResult {
    pub(super) fn of_run(run: &CheckRun) -> Self {
        run.outcome().into()
    }

    pub(super) fn of_status(status: &CommitStatus) -> Self {
        status.outcome().into()
    }
}

fn outcome(status: Option<&str>, conclusion: Option<&str>, since: Option<Time>) -> Outcome {
    match (status, conclusion) {
        (Some("in_progress"), None) => Outcome::Running,
        (Some("queued" | "requested" | "waiting" | "pending"), None) => Outcome::Queued(since),
        (Some("completed"), Some("success")) => Outcome::Passed,
        (_, Some("skipped" | "neutral")) => Outcome::Skipped,
        (_, Some("cancelled" | "stale")) => Outcome::Cancelled,
        (_, Some("action_required" | "startup_failure")) => Outcome::NeedsAction,
        _ => Outcome::Failed,
    }
}

impl CheckRun {
    pub(super) fn outcome(&self) -> Outcome {
        match &self.conclusion {
            Conclusion::Absent => Outcome::Failed,
            Conclusion::NotYet => outcome(self.status.as_deref(), None, self.started_at),
            Conclusion::Reached(end) => outcome(self.status.as_deref(), Some(end), None),
        }
    }
}

impl CommitStatus {
    fn outcome(&self) -> Outcome {
        match self.state.as_str() {
            "success" => Outcome::Passed,
            // A status does not say whether its job has begun.
            "pending" => Outcome::Queued(Some(self.created_at)),
            _ => Outcome::Failed,
        }
    }
}

impl WorkflowRun {
    pub(super) fn outcome(&self) -> Outcome {
        outcome(self.status.as_deref(), self.conclusion.as_deref(), self.updated_at)
    }

    pub(super) fn has(&self, job: &CheckRun) -> bool {
        job.suite.is_some() && job.suite == self.check_suite_id
    }

    /// A later run with the same key replaces it.
    pub(super) fn key(&self) -> (u64, &str) {
        (self.workflow_id, &self.event)
    }
}

/// The latest run of each workflow and event. Where the workflows are unknown, that of each suite.
pub(super) fn latest<'a>(runs: &[&'a CheckRun], workflows: Option<&[WorkflowRun]>) -> Vec<&'a CheckRun> {
    let key = |run: &CheckRun| match workflows {
        Some(all) => all.iter().find(|it| it.has(run)).map(WorkflowRun::key),
        None => run.suite.map(|suite| (suite, "")),
    };
    let mut runs = runs.to_vec();
    runs.sort_by_key(|run| run.id);
    let mut latest = BTreeMap::new();
    latest.extend(runs.into_iter().map(|run| (key(run), run)));
    latest.into_values().collect()
}

/// The run that speaks for these runs of one name: the worst of the [`latest`].
pub(super) fn deciding<'a>(runs: &[&'a CheckRun], workflows: Option<&[WorkflowRun]>) -> Option<&'a CheckRun> {
    latest(runs, workflows).into_iter().max_by_key(|run| (run.outcome(), run.id))
}

/// Whether a name is that of the check or workflow that runs `gtp gate`, such as `gtp-gate` or
/// `GTP gate / judge`. That fails until a Done holds. A name needs no setting that all readers must share.
pub(super) fn names_the_gate(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words = Vec::from_iter(name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    words.windows(2).any(|pair| pair == ["gtp", "gate"])
}

/// What one name stands for at a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub result: CheckResult,
    /// The Check Run's id, or none for a commit status.
    pub run_id: Option<u64>,
    pub url: String,
    /// What stays the same until it is run again.
    pub attempt: String,
    pub(super) outcome: Outcome,
}

impl Check {
    /// Whether this is the check that runs `gtp gate`.
    pub fn is_the_gate(&self) -> bool {
        names_the_gate(&self.name)
    }

    /// One for each name, sorted. `statuses` are newest first.
    pub fn all(
        repo: &RepoName,
        sha: &Sha,
        runs: &[CheckRun],
        statuses: &[CommitStatus],
        workflows: Option<&[WorkflowRun]>,
    ) -> Vec<Self> {
        let of_statuses = statuses.iter().rev().map(|status| Self {
            name: status.context.clone(),
            result: CheckResult::of_status(status),
            run_id: None,
            url: repo
                .named_check(sha, &status.context)
                .map_or_else(|_| repo.web_url(), |url| url.to_string()),
            attempt: format!("status:{}:{}", status.created_at.unix(), status.context),
            outcome: status.outcome(),
        });
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|run| &run.name);
        let namesakes = runs.chunk_by(|a, b| a.name == b.name);
        let of_runs = namesakes.filter_map(|runs| deciding(runs, workflows)).map(|run| Self {
            name: run.name.clone(),
            result: CheckResult::of_run(run),
            run_id: Some(run.id),
            url: repo.check_run(run.id).to_string(),
            attempt: format!("check:{}", run.id),
            outcome: run.outcome(),
        });
        let mut newest = BTreeMap::new();
        for check in of_statuses.chain(of_runs) {
            newest.insert(check.name.clone(), check);
        }
        newest.into_values().collect()
    }
}

/// Those of `all` that have the name `wanted`, else those that are named like it, as `Unit tests` is like
/// `unit_tests`.
pub(super) fn named<'a, T>(all: &'a [T], name: impl Fn(&T) -> &str, wanted: &str) -> Vec<&'a T> {
    let exact = Vec::from_iter(all.iter().filter(|it| name(it) == wanted));
    match ConditionId::from_name(wanted).filter(|_| exact.is_empty()) {
        Some(like) => {
            all.iter().filter(|it| ConditionId::from_name(name(it)).as_ref() == Some(&like)).collect()
        }
        None => exact,
    }
}
