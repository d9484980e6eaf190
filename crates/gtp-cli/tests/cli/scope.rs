//! `gtp scope`, with real git.

mod layouts;

use std::fs;
use std::path::{Path, PathBuf};

use forge_sim::Server;
use forge_sim::github::World;
use insta::assert_snapshot;
use serde_json::{Value, json};
use test_kit::sh;

use crate::support::{Checkout, Gtp, ISSUE, gtp, in_both_languages};

const BRANCH: &str = "agent/login";

/// A started task whose scope is `src/` and `docs/login.md`, and a checkout on its branch.
struct Task {
    server: Server<World>,
    checkout: Checkout,
}

impl Task {
    fn new() -> Self {
        let checkout = Checkout::new();
        for path in ["src/lib.rs", "src/old.rs", "ci.yml", "notes.txt"] {
            checkout.write(path, path);
        }
        checkout.write(".gitignore", "*.log\n");
        checkout.commit();
        checkout.git(&["push", "origin", "main"]);
        checkout.git(&["switch", "--create", BRANCH]);

        let mut world = World::new("acme/app");
        world.open_issue("Add a login page");
        let contract = json!({
            "gtp": "1.0", "type": "contract", "id": "00000000-0000-4000-8000-000000000001",
            "goal": "Add a login page", "scope": ["src/", "docs/login.md"],
            "done_conditions": {"tests": {"text": "The tests pass", "evidence_kind": "check"}},
        });
        let start = json!({
            "gtp": "1.0", "type": "start", "id": "00000000-0000-4000-8000-000000000002",
            "contract_ref": world.post_record(1, &contract), "branch": BRANCH,
        });
        world.post_record(1, &start);
        world.push(BRANCH, &checkout.git(&["rev-parse", "HEAD"]));
        Self { server: Server::start(world), checkout }
    }

    fn scope(&self) -> Gtp {
        gtp(["scope", ISSUE]).server(&self.server).checkout(&self.checkout)
    }

    /// The text, with the one SHA in it made constant.
    fn text(&self) -> String {
        let base = self.checkout.git(&["rev-parse", "main"]);
        in_both_languages(|| self.scope()).replace(&base[..12], "[base]")
    }
}

fn outside(scope: Gtp) -> Value {
    let run = scope.args(["--json"]).run();
    let outside = serde_json::from_str::<Value>(&run.stdout).expect(&run.stderr)["outside"].take();
    assert_eq!(run.status, Some(i32::from(outside != json!([]))), "{run}");
    outside
}

fn assert_cannot_tell(scope: Gtp, words: &str) {
    let run = scope.env("GTP_LANG", "en").run();
    assert!(run.status == Some(2) && run.stdout.is_empty() && run.stderr.contains(words), "{run}");
}

#[test]
fn a_path_outside_is_refused_with_a_remedy_that_works() {
    let task = Task::new();
    for path in ["src/login.rs", "docs/login.md", "ci.yml", "Makefile"] {
        task.checkout.write(path, "new");
    }
    task.checkout.commit();
    task.checkout.write("設計 メモ\n.md", "new");
    assert_snapshot!("outside", task.text());

    fs::remove_file(task.checkout.path().join("設計 メモ\n.md")).unwrap();
    task.checkout.git(&["restore", "--source=main", "--staged", "--worktree", "--", "ci.yml", "Makefile"]);
    assert_eq!(outside(task.scope()), json!(["Makefile", "ci.yml"]), "a push would still carry them");
    task.checkout.commit();
    assert_snapshot!("inside", task.text());
}

#[test]
fn every_kind_of_change_counts_from_any_folder_under_any_configuration() {
    let task = Task::new();
    let checkout = &task.checkout;
    let module = |name| format!("160000,{},{name}", "a".repeat(40));
    checkout.git(&["mv", "notes.txt", "src/notes.txt"]);
    checkout.git(&["update-index", "--add", "--cacheinfo", &module("committed-module")]);
    checkout.git(&["commit", "--message", "Move the notes"]);
    checkout.git(&["update-index", "--add", "--cacheinfo", &module("staged-module")]);
    checkout.git(&["mv", "src/old.rs", "旧 \"名\".rs"]);
    checkout.git(&["mv", "ci.yml", "src/ci.yml"]);
    for path in ["README.md", " new/a\nb", "src2/x", "build.log", "src/fine.rs"] {
        checkout.write(path, "new");
    }
    for name in ["committed-module", "staged-module"] {
        fs::create_dir(checkout.path().join(name)).unwrap();
    }
    let expected = json!([
        " new/a\nb",
        "README.md",
        "ci.yml",
        "committed-module",
        "notes.txt",
        "src2/x",
        "staged-module",
        "旧 \"名\".rs"
    ]);
    assert_eq!(outside(task.scope()), expected);

    for (key, value) in [
        ("diff.relative", "true"),
        ("diff.renames", "copies"),
        ("diff.ignoreSubmodules", "all"),
        ("status.showUntrackedFiles", "no"),
        ("status.branch", "true"),
        ("color.ui", "always"),
    ] {
        checkout.git(&["config", key, value]);
    }
    assert_eq!(outside(task.scope().cwd(checkout.path().join("src"))), expected);
}

#[test]
fn the_base_is_the_merge_base_with_githubs_default_branch() {
    let task = Task::new();
    let checkout = &task.checkout;
    checkout.write("ours.txt", "new");
    checkout.commit();
    checkout.git(&["switch", "main"]);
    checkout.write("theirs.txt", "new");
    checkout.commit();
    checkout.git(&["switch", BRANCH]);

    task.server.with(|world| world.repo.default_branch = "trunk".into());
    assert_cannot_tell(task.scope(), "has not fetched origin/trunk");
    checkout.git(&["push", "origin", "main:trunk"]);
    checkout.git(&["tag", "origin/trunk"]);
    assert_eq!(outside(task.scope()), json!(["ours.txt"]));
    assert_eq!(outside(task.scope().args(["--base", "HEAD"])), json!([]));
    for base in ["nowhere", "--all", "--output=written", "^main", "main..HEAD", ""] {
        assert_cannot_tell(task.scope().args([format!("--base={base}")]), "names no commit");
    }
}

#[test]
fn a_checkout_that_cannot_answer_is_named() {
    let task = Task::new();
    let checkout = &task.checkout;
    checkout.write("ci.yml", "new");
    checkout.commit();
    checkout.git(&["push", "origin", BRANCH]);
    let parent = checkout.path().parent().unwrap();
    let origin = format!("file://{}/origin.git", parent.display());
    checkout.git(&["clone", "--depth=1", "--no-single-branch", "--branch", BRANCH, &origin, "../shallow"]);
    assert_cannot_tell(task.scope().cwd(parent.join("shallow")), "git fetch --unshallow");
    checkout.git(&["-C", "../shallow", "fetch", "--unshallow", "origin"]);
    assert_eq!(outside(task.scope().cwd(parent.join("shallow"))), json!(["ci.yml"]));

    assert_cannot_tell(task.scope().cwd(parent), "not a git repository");
    assert_cannot_tell(gtp(["scope", ISSUE]), "Install git");
    checkout.git(&["switch", "--orphan", "unrelated"]);
    assert_cannot_tell(task.scope(), "no commit in common");
}

#[test]
fn a_halted_task_still_has_its_scope() {
    let task = Task::new();
    task.server.with(|world| world.open_pr(BRANCH, &["ci.yml"]));
    task.checkout.git(&["switch", "--create", "other"]);
    assert_snapshot!("halted", task.text());
    task.checkout.write("ci.yml", "new");
    assert_eq!(outside(task.scope()), json!(["ci.yml"]));
}

#[test]
fn a_task_with_no_scope_to_compare_says_why() {
    let task = Task::new();
    task.server.with(|world| world.branches.remove(BRANCH));
    assert_snapshot!("unpushed", task.text());
    assert_cannot_tell(task.scope().args(["--authors", "someone-else"]), "leaves out owner");
    task.server.with(|world| world.issue_mut(1).comments.remove(0));
    assert_cannot_tell(task.scope(), "no single valid Contract");
}
