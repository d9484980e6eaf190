//! The racers and their GitLab: starting them together, and what an issue looks like once it is taken.

use std::sync::Barrier;
use std::time::Duration;
use std::{fmt, thread};

use anyhow::{Context, Result, bail, ensure};
use forge_sim::Server;
use forge_sim::gitlab::{DEVELOPER, World};
use serde_json::Value;

use crate::ours::Gl;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    OneAccount,
    SeveralAccounts,
    /// One account and no `GITLAB_NODE_ID`, so all use the id that is saved in their home folder.
    Terminals,
}

pub(crate) struct Fleet<'a> {
    pub(crate) server: Server<World>,
    pub(crate) kind: Kind,
    gl: &'a Gl,
    racers: Vec<Racer>,
}

pub(crate) struct Racer {
    pub(crate) user: String,
    pub(crate) node: String,
}

impl<'a> Fleet<'a> {
    pub(crate) fn new(gl: &'a Gl, kind: Kind, size: usize) -> Result<Self> {
        let mut fleet = Self { server: Server::bind(World::new("acme/app"), 0)?, kind, gl, racers: vec![] };
        for index in 0..size {
            let account = if kind == Kind::SeveralAccounts { index } else { 0 };
            let mut racer = Racer { user: format!("worker-{account}"), node: format!("node-{index}") };
            if kind == Kind::Terminals {
                let saved = fleet.run(&racer, "get-node-id")?;
                racer.node = saved["node_id"].as_str().context("gl gave no node id")?.into();
            }
            fleet.racers.push(racer);
        }
        Ok(fleet)
    }

    /// Starts afresh with a queue of open issues, numbered from 1.
    pub(crate) fn post(&self, issues: u64, latency: Duration) {
        let mut world = World::new("acme/app");
        for racer in &self.racers {
            if world.users.iter().all(|user| user.username != racer.user) {
                world.add_user(&racer.user, DEVELOPER);
            }
        }
        for number in 1..=issues {
            let description = "## Acceptance criteria\n\n- [ ] It works.\n";
            world.open_issue(
                "alice",
                &format!("Task {number}"),
                description,
                &["status:open", "assignee:any"],
            );
        }
        self.server.with(|served| *served = world);
        self.server.reset();
        self.server.set_latency(latency);
    }

    /// Has every racer do this at the same moment.
    pub(crate) fn together<T: Send>(
        &self,
        act: impl Fn(&Racer) -> Result<T> + Sync,
    ) -> Result<Vec<(&Racer, T)>> {
        let (gate, act) = (&Barrier::new(self.racers.len()), &act);
        thread::scope(|scope| {
            let threads = Vec::from_iter(self.racers.iter().map(|racer| {
                scope.spawn(move || {
                    gate.wait();
                    Ok((racer, act(racer)?))
                })
            }));
            threads.into_iter().map(|thread| thread.join().expect("a racer does not panic")).collect()
        })
    }

    /// The JSON of a command that must succeed.
    pub(crate) fn run(&self, racer: &Racer, line: &str) -> Result<Value> {
        self.attempt(racer, line)?.with_context(|| format!("`gl {line}` found nothing to do"))
    }

    /// `None` if there was nothing to do. Any other failure is an error: losing a race is no failure.
    pub(crate) fn attempt(&self, racer: &Racer, line: &str) -> Result<Option<Value>> {
        let mut command = self.gl.command(&self.server, &racer.user);
        if self.kind != Kind::Terminals {
            command.env("GITLAB_NODE_ID", &racer.node);
        }
        let output = command.args(line.split(' ')).output().context("cannot start gl")?;
        match output.status.code() {
            Some(0) => Ok(Some(serde_json::from_slice(&output.stdout)?)),
            Some(3) => Ok(None),
            _ => bail!(
                "`gl {line}` on {} ended with {}: {}",
                racer.node,
                output.status,
                String::from_utf8_lossy(&output.stderr)
            ),
        }
    }

    /// How often a racer found a lock taken. With none, the racers never met and the run shows nothing.
    pub(crate) fn collisions(&self) -> usize {
        let exchanges = self.server.log().exchanges;
        exchanges.iter().filter(|it| it.status == Some(409) && it.request.path().ends_with("/labels")).count()
    }

    /// GitLab must bear the traces of this winner, and none of a loser or a lock.
    pub(crate) fn require_taken(&self, iid: u64, winner: &Racer, status: &str) -> Result<()> {
        self.server.with(|world| {
            let issue = world.issue(iid);
            ensure!(issue.labels == [status], "#{iid} has the labels {:?}", issue.labels);
            ensure!(issue.assignee.as_ref() == Some(&winner.user), "#{iid} went to {:?}", issue.assignee);
            let bodies = issue.comments().map(|note| &note.body);
            let claims = Vec::from_iter(bodies.filter(|body| body.contains("worker-node-id:")));
            let marker = format!("worker-node-id:{} ", winner.node);
            ensure!(
                matches!(claims[..], [only] if only.contains(&marker)),
                "#{iid} has the claims {claims:?}"
            );
            let prefix = format!("feature/issue-{iid}-");
            let branches = world.branches.keys().filter(|name| name.starts_with(&prefix)).count();
            let mrs = world.mrs.iter().filter(|mr| mr.source_branch.starts_with(&prefix)).count();
            ensure!((branches, mrs) == (1, 1), "#{iid} has {branches} branches and {mrs} MRs");
            ensure!(world.label(&format!("gl-lock-{iid}")).is_none(), "#{iid} is still locked");
            Ok(())
        })
    }
}

impl fmt::Display for Fleet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = match self.kind {
            Kind::OneAccount => "nodes on one account",
            Kind::SeveralAccounts => "nodes on an account each",
            Kind::Terminals => "terminals with one saved node id",
        };
        write!(f, "{} {who}", self.racers.len())
    }
}
