//! A GitHub world with a real repository behind it.

use std::fs;
use std::process::Command;

use forge_sim::Server;
use forge_sim::github::World;
use serde_json::json;
use tempfile::TempDir;

use crate::client::{holds, post, read, serves};

/// A served world and a clone of its repository.
struct Desk {
    server: Server<World>,
    folder: TempDir,
}

impl Desk {
    /// The clone is on the pushed branch `work`, which adds `src/a b.rs` and is PR 1.
    fn new() -> Self {
        let (folder, mut world) = (TempDir::new().unwrap(), World::new("acme/app"));
        world.attach_git(folder.path().join("origin.git")).unwrap();
        fs::create_dir(folder.path().join("clone")).unwrap();
        let desk = Self { server: Server::start(world), folder };
        desk.git("clone ../origin.git .");
        desk.git("switch -c work");
        desk.git("push origin work");
        let open = || post(&desk.server, "pulls", json!({"title": "T", "head": "work", "base": "main"}));
        holds(&open().body, json!({"errors": [{"message": "No commits between main and work"}]}));
        let head = desk.push("src/a b.rs", "one\n");
        holds(
            &open().body,
            json!({"number": 1, "head": {"sha": head}, "changed_files": 1, "mergeable": true}),
        );
        desk
    }

    fn try_git(&self, line: &str) -> Result<String, String> {
        let mut git = Command::new("git");
        git.current_dir(self.folder.path().join("clone"));
        git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git.env("GIT_COMMITTER_DATE", "2030-01-01T00:00:00Z");
        let output = git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(line.split(' '));
        let output = output.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    fn git(&self, line: &str) -> String {
        self.try_git(line).unwrap()
    }

    fn push(&self, path: &str, text: &str) -> String {
        let path = self.folder.path().join("clone").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        for line in ["add -A", "commit -m Work", "push origin work"] {
            self.git(line);
        }
        self.git("rev-parse HEAD")
    }
}

#[test]
fn a_push_shows_in_the_api() {
    let desk = Desk::new();
    desk.git("mv README.md READ.md");
    let head = desk.push("src/a b.rs", "two\n");
    desk.server.with(|world| world.advance(90));
    serves(&desk.server, "branches/work", json!({"commit": {"sha": head}}));
    serves(&desk.server, "pulls", json!([{"head": {"sha": head}}]));
    let renamed = json!({"filename": "READ.md", "previous_filename": "README.md", "status": "renamed"});
    serves(&desk.server, "pulls/1/files", json!([renamed, {"filename": "src/a b.rs", "status": "added"}]));
    serves(
        &desk.server,
        &format!("contents/src/a%20b.rs?ref={head}"),
        json!({"content": "dHdvCg==\n", "size": 4}),
    );
    serves(&desk.server, "contents/?ref=work", json!([{"path": "READ.md"}, {"path": "src", "type": "dir"}]));
    serves(
        &desk.server,
        &format!("git/commits/{head}"),
        json!({"committer": {"date": "2026-08-01T09:00:00Z"}}),
    );
    for absent in ["contents/src", "contents/src?ref=absent", &format!("git/commits/{}", "a".repeat(40))] {
        assert_eq!(read(&desk.server, absent).status, 404, "{absent}");
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_to_a_file_is_that_file() {
    let desk = Desk::new();
    for (name, target) in [("in", "../README.md"), ("out", "../../README.md")] {
        std::os::unix::fs::symlink(target, desk.folder.path().join("clone/src").join(name)).unwrap();
    }
    desk.push("other", "");
    serves(&desk.server, "contents/src/in?ref=work", json!({"type": "file", "content": "aGVsbG8K\n"}));
    serves(
        &desk.server,
        "contents/src/out?ref=work",
        json!({"type": "symlink", "target": "../../README.md"}),
    );
}

#[test]
fn a_person_updates_the_branch_and_merges() {
    let desk = Desk::new();
    desk.server.with(|world| world.commit("main", &[("src/a b.rs", Some("theirs\n"))]));
    serves(&desk.server, "pulls/1", json!({"mergeable": false, "mergeable_state": "dirty"}));
    desk.server.with(|world| world.commit("main", &[("src/a b.rs", None), ("new", Some("new\n"))]));
    let head = desk.server.with(|world| world.update_branch(1));
    serves(&desk.server, "pulls/1", json!({"mergeable": true, "head": {"sha": head}, "changed_files": 1}));

    desk.server.with(|world| {
        world.merge_pr(1);
        world.delete_branch("work");
    });
    serves(&desk.server, "pulls/1", json!({"merged": true, "head": {"sha": head}, "changed_files": 1}));
    desk.git("fetch --prune");
    assert_eq!(desk.git("rev-parse origin/main^2"), head);
    assert!(desk.try_git("rev-parse --verify origin/work").is_err());
}

#[test]
fn a_push_can_end_a_pr() {
    for (push, merged) in [("work:main", true), (":work", false), ("+main:work", false)] {
        let desk = Desk::new();
        desk.git(&format!("push origin {push}"));
        serves(&desk.server, "pulls/1", json!({"state": "closed", "merged": merged}));
    }
}

#[test]
fn any_ref_but_a_prs_can_be_pushed() {
    let desk = Desk::new();
    desk.git("push origin HEAD:refs/locks/one");
    assert!(desk.try_git("push origin +main:refs/pull/1/head").is_err());
    assert_eq!(desk.git("ls-remote origin refs/locks/* refs/pull/*").lines().count(), 2);
    assert_eq!(desk.server.with(|world| world.branches.len()), 2);
}
