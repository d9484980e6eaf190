//! A simulated GitLab for one test, and what a test expects of a run.

use std::ffi::OsStr;

use forge_sim::gitlab::World;
use forge_sim::{Handler, Request, Server};
use serde_json::Value;

use crate::support::{Gl, Node, gl};

/// The source branch of !1 in [`Lab::with_work`].
pub(crate) const BRANCH: &str = "feature/issue-1-log-in";

pub(crate) struct Lab {
    pub(crate) server: Server<World>,
}

impl Lab {
    pub(crate) fn new() -> Self {
        Self { server: Server::start(World::new("acme/app")) }
    }

    /// With alice's issue #1, her draft !1, and a branch `spare`.
    pub(crate) fn with_work() -> Self {
        let lab = Self::new();
        lab.issue("Log in");
        lab.mr(BRANCH, "Draft: Log in");
        lab.with(|world| world.push("spare"));
        lab
    }

    /// Runs as alice, on the node `node-a`.
    pub(crate) fn gl(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Gl {
        gl(args).on(&self.server).node("node-a")
    }

    pub(crate) fn with<T>(&self, visit: impl FnOnce(&mut World) -> T) -> T {
        self.server.with(visit)
    }

    pub(crate) fn issue(&self, title: &str) -> u64 {
        self.with(|world| world.open_issue("alice", title, "", &[]))
    }

    pub(crate) fn note(&self, author: &str, issue: u64, body: &str) {
        self.with(|world| world.post_note(author, issue, body));
    }

    pub(crate) fn mr(&self, branch: &str, title: &str) {
        self.with(|world| {
            world.push(branch);
            world.open_mr("alice", branch, "main", title, "");
        });
    }

    /// Starts a thread, and returns its id.
    pub(crate) fn thread(&self, mr: u64) -> String {
        self.with(|world| {
            let note = world.start_thread("bob", mr, "Why?");
            world.note_mut(note).discussion_id()
        })
    }

    /// What the API answers at a path below the project. The request is not logged.
    pub(crate) fn get(&self, path: &str) -> Value {
        let request = Request::get(format!("/api/v4/projects/42/{path}"))
            .with_header("Host", format!("127.0.0.1:{}", self.server.port()))
            .with_header("Private-Token", "token-alice");
        let response = self.with(|world| world.handle(&request));
        assert_eq!(response.status, 200, "{path}");
        serde_json::from_slice(&response.body).unwrap()
    }

    /// How many writes `gl` has sent.
    pub(crate) fn writes(&self) -> usize {
        self.server.log().requests().filter(|request| request.method != "GET").count()
    }
}

pub(crate) trait Outcome {
    /// The output of a run that must succeed.
    fn text(self) -> String;
    /// The same, which must be one JSON document.
    fn value(self) -> Value;
    /// It must exit 1 with nothing on stdout, and say these words.
    fn fails(self, words: &str);
}

impl Outcome for Gl {
    #[track_caller]
    fn text(self) -> String {
        let run = self.run();
        assert_eq!(run.status, Some(0), "{run}");
        run.stdout
    }

    #[track_caller]
    fn value(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    fn fails(self, words: &str) {
        let run = self.run();
        assert!(
            run.status == Some(1) && run.stdout.is_empty() && run.stderr.contains(words),
            "{words}\n{run}"
        );
    }
}

/// One field of every row.
pub(crate) fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}
