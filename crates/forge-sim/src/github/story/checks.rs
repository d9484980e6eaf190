//! Steps that CI takes.

use std::collections::BTreeSet;

use crate::github::{CheckOutput, CheckRun, Field, Status, World};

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

    /// An empty text is served as null.
    pub fn set_check_output(&mut self, id: u64, title: &str, summary: &str, text: &str) {
        let [title, summary, text] = [title, summary, text].map(|it| (!it.is_empty()).then(|| it.into()));
        self.check_run_mut(id).output = CheckOutput { title, summary, text };
    }

    /// It is served as given, with no timestamps added.
    pub fn set_check_log(&mut self, id: u64, log: &str) {
        self.check_run_mut(id).log = Some(log.into());
    }

    /// A job's log redirects to `BASE/job-logs/REPO_ID/JOB_ID`, which any server of this world answers with no
    /// token. At first the base is the server that was asked.
    pub fn serve_logs_from(&mut self, base: &str) {
        self.log_base = Some(base.trim_end_matches('/').into());
    }

    /// From now on, each head of an open PR that has no check named `tests` gets one with this conclusion,
    /// in no time. `None` stops it.
    pub fn play_ci(&mut self, conclusion: Option<&str>) {
        self.refresh();
        self.ci = conclusion.map(Into::into);
        self.run_ci();
    }

    pub(in crate::github) fn run_ci(&mut self) {
        let Some(conclusion) = self.ci.clone() else { return };
        let mut heads: BTreeSet<_> = self.open_pulls().map(|pull| pull.head_sha.clone()).collect();
        for run in self.check_runs.iter().filter(|run| run.name.as_deref() == Some("tests")) {
            heads.remove(&run.head_sha);
        }
        for head in heads {
            let (id, now) = (self.start_check_run("tests", &head, "completed"), self.now());
            let run = self.check_run_mut(id);
            (run.conclusion, run.completed_at) = (Field::Value(conclusion.clone()), Field::Value(now));
        }
    }

    /// Adds a commit status: `error`, `failure`, `pending` or `success`.
    pub fn add_status(&mut self, context: &str, sha: &str, state: &str) {
        let (sha, context, state) = (sha.into(), context.into(), state.into());
        self.statuses.push(Status { sha, context, state, created_at: self.next_time(), target_url: None });
    }
}
