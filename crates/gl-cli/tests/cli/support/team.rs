//! A project in which alice posts tasks, and bob and carol work on them, each from a node of their own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};

use forge_sim::gitlab::{Item, World};
use forge_sim::{Request, Server, When};
use serde_json::Value;

use super::{Gl, Node, gl};

pub(crate) const OPEN: &[&str] = &["assignee:any", "status:open"];
pub(crate) const CRITERIA: &str = "## Acceptance criteria\n\n- [ ] It works\n- [ ] It is tested\n";
/// In minutes: the lease, the self-review lock and the wait for an answer.
pub(crate) const DAY: i64 = 1440;

pub(crate) fn marker(name: &str) -> String {
    format!("<!-- gitlab-idd:{name} -->")
}

/// The `iid` of every row.
#[track_caller]
pub(crate) fn iids(rows: &Value) -> Vec<u64> {
    rows.as_array().expect("rows").iter().map(|row| row["iid"].as_u64().expect("an iid")).collect()
}

fn is_issue_put(request: &Request) -> bool {
    request.method == "PUT" && request.path().contains("/issues/")
}

/// The first change of an issue.
pub(crate) fn issue_put() -> When {
    When::matching(is_issue_put).once()
}

/// The request after that.
pub(crate) fn after_issue_put() -> When {
    let is_past = AtomicBool::new(false);
    When::matching(move |request| is_past.fetch_or(is_issue_put(request), Ordering::Relaxed)).once()
}

pub(crate) struct Team {
    pub(crate) server: Server<World>,
}

impl Team {
    pub(crate) fn new() -> Self {
        Self::of(World::new("acme/app"))
    }

    pub(crate) fn of(world: World) -> Self {
        Self { server: Server::start(world) }
    }

    /// With alice's task #1, brought to this status by `gl` itself. Bob is its worker, and !1 its MR.
    pub(crate) fn at(status: &str) -> Self {
        let team = Self::new();
        let issue = team.with(|world| world.task("", OPEN));
        team.bring(issue, status);
        team
    }

    /// Takes an open task of alice's to this status.
    pub(crate) fn bring(&self, issue: u64, status: &str) {
        let step = |who, line: &str| self.ok(who, &line.replace('N', &issue.to_string()));
        match status {
            "open" => {}
            "in-progress" => step("bob", "work claim N"),
            "needs-clarification" => step("bob", "work ask N --body 'Which database?'"),
            "review-ready" => {
                self.bring(issue, "in-progress");
                self.with(|world| world.push_to(issue));
                step("bob", "work submit N --body 'Added the page.'");
            }
            "approved" => {
                self.bring(issue, "review-ready");
                step("alice", "review approve N");
            }
            "needs-rework" => {
                self.bring(issue, "review-ready");
                step("alice", "review rework N --body 'Add a test.'");
            }
            _ => panic!("no way to {status}"),
        }
        assert_eq!(self.status(issue), status);
    }

    pub(crate) fn with<T>(&self, visit: impl FnOnce(&mut World) -> T) -> T {
        self.server.with(visit)
    }

    /// Holds a request up while others act. The receiver gets what `act` gives.
    pub(crate) fn meanwhile<T: Send + 'static>(
        &self,
        when: When,
        act: impl Fn(&Self) -> T + Send + 'static,
    ) -> Receiver<T> {
        let (sender, receiver) = mpsc::channel();
        self.server.before(when, move |world| {
            // This server answers nobody until the request goes on.
            let others = Self::of(world.clone());
            let _ = sender.send(act(&others));
            *world = others.world();
        });
        receiver
    }

    pub(crate) fn world(&self) -> World {
        self.with(|world| world.clone())
    }

    pub(crate) fn status(&self, issue: u64) -> String {
        self.with(|world| world.status(issue))
    }

    /// `who` is a user, whose node has the same name, or `USER/NODE`.
    pub(crate) fn gl(&self, who: &str, line: &str) -> Gl {
        let (user, node) = who.split_once('/').unwrap_or((who, who));
        gl(shlex::split(line).unwrap()).on(&self.server).user(user).node(node)
    }

    #[track_caller]
    pub(crate) fn ok(&self, who: &str, line: &str) {
        self.json(who, line, 0);
    }

    /// The one document that it prints with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, who: &str, line: &str, exit: i32) -> Value {
        let run = self.gl(who, line).args(["--json"]).run();
        assert_eq!(run.status, Some(exit), "{who}: gl {line}\n{run}");
        serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{who}: gl {line}: {error}\n{run}"))
    }

    /// It must exit so, and leave the project as it was. Returns all that it said.
    #[track_caller]
    pub(crate) fn idle(&self, who: &str, line: &str, exit: i32) -> String {
        let before = self.state();
        let run = self.gl(who, line).run();
        assert_eq!(run.status, Some(exit), "{who}: gl {line}\n{run}");
        assert_eq!(self.state(), before, "{who}: gl {line}\n{run}");
        run.stdout + &run.stderr
    }

    /// All that `gl` can change, without the ids, times and port that differ between two runs.
    pub(crate) fn state(&self) -> String {
        let world = self.world();
        let item = |it: &Item| {
            let notes = Vec::from_iter(it.comments().map(|note| (&note.author, &note.body)));
            let facts = (it.iid, &it.title, it.state, &it.labels, &it.assignee, &it.description);
            format!("{facts:?} {notes:?}")
        };
        let mut labels = Vec::from_iter(world.labels.iter().map(|label| &label.name));
        labels.sort();
        let mut lines = vec![format!("labels {labels:?}"), format!("merges {:?}", world.merges)];
        lines.push(format!("quick actions {:?}", world.quick_actions));
        lines.extend(world.branches.iter().map(|(name, branch)| format!("branch {name} {}", branch.sha)));
        lines.extend(world.issues.iter().map(|issue| format!("issue {}", item(issue))));
        lines.extend(world.mrs.iter().map(|mr| {
            format!("MR {} {} {} {:?}", item(mr), mr.source_branch, mr.target_branch, mr.reviewer)
        }));
        lines.join("\n").replace(&self.server.url(), "URL")
    }
}

/// Steps and readings in the workflow's terms.
pub(crate) trait Story {
    /// Alice's task, from a node that takes no part. `sections` follow its acceptance criteria.
    fn task(&mut self, sections: &str, labels: &[&str]) -> u64 {
        self.task_by("alice/elsewhere", sections, labels)
    }
    fn task_by(&mut self, who: &str, sections: &str, labels: &[&str]) -> u64;
    /// A task that `USER/NODE` has just claimed, as `gl.py` does: with no branch yet.
    fn taken(&mut self, who: &str, status: &str) -> u64;
    /// Adds a commit to the issue's newest MR, and returns it.
    fn push_to(&mut self, issue: u64) -> String;
    fn mr_of(&self, issue: u64) -> Option<u64>;
    /// The codes of its status labels, joined with `+`.
    fn status(&self, issue: u64) -> String;
    /// How many of its notes hold this text.
    fn notes_with(&self, issue: u64, text: &str) -> usize;
    fn locks(&self) -> usize;
}

impl Story for World {
    fn task_by(&mut self, who: &str, sections: &str, labels: &[&str]) -> u64 {
        let (user, node) = who.split_once('/').unwrap_or((who, who));
        let creator = marker(&format!("creator-node-id:{node}"));
        self.open_issue(user, "Log in", &format!("{CRITERIA}\n{sections}\n\n{creator}"), labels)
    }

    fn taken(&mut self, who: &str, status: &str) -> u64 {
        let (user, node) = who.split_once('/').unwrap_or((who, who));
        let issue = self.task("", &[&format!("status:{status}")]);
        self.set_assignee(user, issue, Some(user));
        self.post_note(user, issue, &marker(&format!("worker-node-id:{node}")));
        issue
    }

    fn push_to(&mut self, issue: u64) -> String {
        let branch = self.mr(self.mr_of(issue).expect("an MR")).source_branch.clone();
        self.push(&branch)
    }

    fn mr_of(&self, issue: u64) -> Option<u64> {
        let prefix = format!("feature/issue-{issue}-");
        self.mrs.iter().rfind(|mr| mr.source_branch.starts_with(&prefix)).map(|mr| mr.iid)
    }

    fn status(&self, issue: u64) -> String {
        let codes = self.issue(issue).labels.iter().filter_map(|label| label.strip_prefix("status:"));
        Vec::from_iter(codes).join("+")
    }

    fn notes_with(&self, issue: u64, text: &str) -> usize {
        self.issue(issue).comments().filter(|note| note.body.contains(text)).count()
    }

    fn locks(&self) -> usize {
        self.labels.iter().filter(|label| label.name.starts_with("gl-lock-")).count()
    }
}
