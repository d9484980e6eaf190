//! A simulated GitLab whose repository is a real one, so that a branch made through the API can be cloned.

use std::path::PathBuf;
use std::process::Command;

use forge_sim::gitlab::World;
use forge_sim::{Handler, Request, Response};
use serde_json::Value;

pub(super) struct Hosted {
    pub(super) world: World,
    /// A bare repository that holds every commit the world names.
    pub(super) repository: PathBuf,
}

impl Handler for Hosted {
    fn handle(&mut self, request: &Request) -> Response {
        let response = self.world.handle(request);
        if response.status != 201 || !request.path().ends_with("/repository/branches") {
            return response;
        }
        let branch: Value = serde_json::from_slice(&response.body).expect("the simulator answers in JSON");
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        git.current_dir(&self.repository).arg("branch");
        git.args([&branch["name"], &branch["commit"]["id"]].into_iter().filter_map(Value::as_str));
        match git.status() {
            Ok(status) if status.success() => response,
            _ => Response::new(500, "git could not make the branch"),
        }
    }
}
