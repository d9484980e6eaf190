//! A GitLab world with a real repository behind it.

use std::path::Path;
use std::process::Command;

use forge_sim::Server;
use forge_sim::gitlab::World;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::holds;

fn call(server: &Server<World>, method: &str, path: &str) -> Value {
    let headers = "PRIVATE-TOKEN: token-bob\r\nConnection: close\r\n\r\n";
    let reply =
        crate::talk(server.port(), &format!("{method} /api/v4/projects/42/{path} HTTP/1.1\r\n{headers}"));
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn git(folder: &Path, line: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(line.split(' '));
    let output = git.output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8_lossy(&output.stdout).trim().into()
}

#[test]
fn a_push_shows_in_an_mr_which_really_merges() {
    let (folder, mut world) = (TempDir::new().unwrap(), World::new("acme/app"));
    world.attach_git(folder.path().join("origin.git")).unwrap();
    world.play_ci(Some("success"));
    let (server, clone) = (Server::start(world), &folder.path().join("clone"));
    call(&server, "POST", "repository/branches?branch=a/work&ref=main");
    call(&server, "POST", "merge_requests?source_branch=a/work&target_branch=main&title=T");
    git(folder.path(), "clone -b a/work origin.git clone");
    git(folder.path(), "--git-dir origin.git pack-refs --all");
    std::fs::write(clone.join("new"), "one\n").unwrap();
    for line in ["mv README.md READ.md", "add -A", "commit -m Work", "push"] {
        git(clone, line);
    }
    let head = git(clone, "rev-parse HEAD");
    let mr = |expected| holds(&call(&server, "GET", "merge_requests/1"), expected);
    mr(json!({"sha": head, "has_conflicts": false, "head_pipeline": {"sha": head, "status": "success"}}));
    let renamed = json!({"old_path": "README.md", "new_path": "READ.md", "renamed_file": true, "diff": ""});
    let added = json!({"new_path": "new", "new_file": true, "diff": "@@ -0,0 +1 @@\n+one\n"});
    holds(&call(&server, "GET", "merge_requests/1/diffs"), json!([renamed, added]));

    server.with(|world| world.commit("main", &[("new", Some("theirs\n"))]));
    mr(json!({"has_conflicts": true}));
    server.with(|world| {
        world.commit("main", &[("new", None)]);
        world.mr_mut(1).remove_source_branch = true;
        world.merge_mr("alice", 1);
        assert_eq!(world.mr(1).pipelines.len(), 1);
    });
    git(clone, "fetch --prune");
    assert_eq!(git(clone, "rev-parse origin/main^2"), head);
    mr(json!({"state": "merged", "merge_commit_sha": git(clone, "rev-parse origin/main")}));
    holds(&call(&server, "GET", "repository/branches"), json!([{"name": "main"}]));
}
