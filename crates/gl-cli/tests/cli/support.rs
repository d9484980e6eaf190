//! Runs the binary against the project `acme/app`.

mod team;

use std::ffi::OsStr;

use forge_sim::{Handler, Server};
use test_kit::Program;
pub(crate) use test_kit::{Checkout, Invocation as Gl, check_all, in_both_languages};

pub(crate) use self::team::{CRITERIA, DAY, OPEN, Story, Team, after_issue_put, iids, issue_put, marker};

/// Until it is given a server or `.unset("GL_PROJECT_URL")`, it is pointed at one that refuses everything.
pub(crate) fn gl(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Gl {
    let path = env!("CARGO_BIN_EXE_gl");
    Gl::new(Program { path, url_variable: "GL_PROJECT_URL", url_path: "/acme/app" }).with_git().args(args)
}

/// Where, and as whom, `gl` runs.
pub(crate) trait Node {
    /// Against this server, as alice.
    fn on(self, server: &Server<impl Handler>) -> Self;
    fn user(self, name: &str) -> Self;
    fn node(self, id: &str) -> Self;
}

impl Node for Gl {
    fn on(self, server: &Server<impl Handler>) -> Self {
        self.server(server).user("alice")
    }

    fn user(self, name: &str) -> Self {
        self.env("GITLAB_TOKEN", format!("token-{name}"))
    }

    fn node(self, id: &str) -> Self {
        self.env("GITLAB_NODE_ID", id)
    }
}
