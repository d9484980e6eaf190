//! Steps that CI takes.

use crate::github::{CheckRun, Field, Status, World};

impl World {
    pub fn check_run_mut(&mut self, id: u64) -> &mut CheckRun {
        self.check_runs.iter_mut().find(|run| run.id == id).expect("a Check Run with that id")
    }

    /// Adds a Check Run, completed if it has a conclusion and else in progress, and returns its id.
    pub fn add_check_run(&mut self, name: &str, head_sha: &str, conclusion: Option<&str>) -> u64 {
        let id = self.start_check_run(name, head_sha, "in_progress");
        if let Some(conclusion) = conclusion {
            self.complete_check_run(id, conclusion);
        }
        id
    }

    /// Adds an unfinished Check Run with a status such as `queued`, in a new suite, and returns its id.
    pub fn start_check_run(&mut self, name: &str, head_sha: &str, status: &str) -> u64 {
        let id = self.check_runs.iter().map(|run| run.id).max().map_or(1000, |id| id + 1);
        self.check_runs.push(CheckRun {
            id,
            head_sha: head_sha.into(),
            name: Some(name.into()),
            status: Field::Value(status.into()),
            conclusion: Field::Null,
            completed_at: Field::Null,
            started_at: Some(self.now()),
            ..CheckRun::default()
        });
        id
    }

    pub fn complete_check_run(&mut self, id: u64, conclusion: &str) {
        let now = self.next_time();
        let run = self.check_run_mut(id);
        run.status = Field::Value("completed".into());
        run.conclusion = Field::Value(conclusion.into());
        run.completed_at = Field::Value(now);
    }

    /// Runs a check again in its suite, where `filter=latest` then hides the earlier run.
    pub fn rerun_check(&mut self, id: u64, conclusion: Option<&str>) -> u64 {
        let earlier = self.check_run_mut(id).clone();
        let id = self.add_check_run(&earlier.name(), &earlier.head_sha, conclusion);
        let run = self.check_run_mut(id);
        (run.suite, run.app) = (Some(earlier.suite()), earlier.app);
        id
    }

    /// Adds a commit status: `error`, `failure`, `pending` or `success`.
    pub fn add_status(&mut self, context: &str, sha: &str, state: &str) {
        let (sha, context, state) = (sha.into(), context.into(), state.into());
        self.statuses.push(Status { sha, context, state, created_at: self.next_time(), target_url: None });
    }
}
