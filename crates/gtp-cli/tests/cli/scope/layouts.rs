//! Every layout of a clone gets an answer, by way of the advice pasted into a shell.

use super::*;

/// Each is a script that makes the folder `c`, on the task's branch, and whether a fetch is then due.
const LAYOUTS: &[(&str, bool)] = &[
    ("git clone -b $B $URL c", false),
    ("git clone -b $B --depth=1 $URL c", true),
    ("git clone -b $B --depth=1 --no-single-branch $URL c", true),
    ("git clone -b $B --single-branch $URL c", true),
    ("git clone -b $B --filter=blob:none $URL c", false),
    ("git clone -b $B --filter=tree:0 --depth=1 $URL c", true),
    ("git clone -b $B --sparse $URL c", false),
    ("git clone -b $B $URL c; git -C c sparse-checkout set --sparse-index src", false),
    ("git clone -b $B $URL c; git -C c sparse-checkout set --no-cone /src/", false),
    ("git clone -b $B --separate-git-dir=elsewhere $URL c", false),
    ("git clone -b $B $URL c; git -C c switch --detach; git -C c remote set-head origin -d", false),
    ("git clone -b $B --origin=upstream --depth=1 $URL c", true),
    ("git clone -b $B --origin='a;b' --single-branch $URL c", true),
    ("git clone $URL first; git -C first worktree add ../c $B", false),
    ("git clone --bare $URL bare; git -C bare worktree add ../c $B", true),
    ("git clone --mirror $URL bare; git -C bare worktree add ../m main; git -C bare worktree add ../c $B", true),
    ("git init .; git submodule add -b $B $URL c", false),
    ("git init c; cd c; git remote add origin $URL; git fetch --depth=1 origin $B; git checkout FETCH_HEAD", true),
    (
        "git init c; cd c; git remote add origin $URL
         git config remote.origin.fetch '+refs/heads/*:refs/theirs/*'; git fetch; git checkout theirs/$B",
        false,
    ),
    (
        "git clone -b $B $URL c; cd c; git update-ref -d refs/remotes/origin/main
         git config --add remote.origin.fetch ^refs/heads/main",
        true,
    ),
    // A git before 2.45 has no reftable, and makes a plain clone.
    ("GIT_DEFAULT_REF_FORMAT=reftable git clone -b $B $URL c", false),
    (
        "git init --bare --object-format=sha256 long; git -C ../origin.git fast-export --all | git -C long fast-import
         git clone -b $B long c",
        false,
    ),
];

/// The task's branch is pushed, and has changed, added and deleted a file outside the scope.
fn pushed_task() -> Task {
    let task = Task::new();
    let checkout = &task.checkout;
    for path in ["ci/changed", "ci/deleted"] {
        checkout.write(path, path);
    }
    checkout.commit();
    checkout.git(&["push", "origin", "HEAD:main"]);
    checkout.git(&["rm", "ci/deleted"]);
    for path in ["ci/changed", "ci/added", "src/login.rs"] {
        checkout.write(path, "new");
        checkout.commit();
    }
    checkout.git(&["push", "origin", BRANCH]);
    checkout.git(&["-C", "../origin.git", "config", "uploadpack.allowFilter", "true"]);
    task
}

/// Makes a layout in a new folder beside the checkout, and gives the path of its clone.
fn make(task: &Task, name: &str, script: &str) -> PathBuf {
    let parent = task.checkout.path().parent().unwrap();
    fs::create_dir(parent.join(name)).unwrap();
    sh(&parent.join(name), &format!("B={BRANCH} URL='file://{}/origin.git'\n{script}", parent.display()));
    parent.join(name).join("c")
}

/// Puts each path right with the command that is advised, and commits.
fn restore(scope: impl Fn() -> Gtp, clone: &Path, paths: &[&str]) {
    assert_eq!(outside(scope()), json!(paths), "{}", clone.display());
    let text = scope().run().stdout;
    let command = text.lines().find(|line| line.ends_with("-- PATH")).unwrap();
    for path in paths {
        sh(clone, &command.replace("PATH", path));
    }
    sh(clone, "git commit --message 'Keep to the scope'");
    assert_eq!(outside(scope()), json!([]), "{}", clone.display());
}

#[test]
fn each_layout_is_answered_and_its_advice_works() {
    let task = pushed_task();
    for (at, (script, needs_fetch)) in LAYOUTS.iter().enumerate() {
        let clone = make(&task, &format!("layout-{at}"), script);
        let scope = || task.scope().env("GTP_LANG", "en").cwd(&clone);
        let first = scope().run();
        assert_eq!(first.status, Some(if *needs_fetch { 2 } else { 1 }), "{script}\n{first}");
        if *needs_fetch {
            sh(&clone, first.stderr.split('`').nth(1).unwrap());
        }
        restore(scope, &clone, &["ci/added", "ci/changed", "ci/deleted"]);
    }
}

#[test]
fn a_submodule_that_moved_is_put_back() {
    let task = Task::new();
    let script =
        "git clone $URL c; cd c; git submodule add $URL lib; git commit -m Add; git push; git switch -c $B
        git -C lib checkout HEAD~; git commit -am Move";
    let clone = make(&task, "outer", script);
    restore(|| task.scope().cwd(&clone), &clone, &["lib"]);
}

#[test]
fn the_base_is_on_the_remote_that_is_the_issues_repository() {
    let task = pushed_task();
    let script = "git clone -b $B --origin=upstream $URL c; cd c
        git remote set-url upstream https://github.com/acme/app";
    let clone = make(&task, "fork", script);
    let base = |issue| {
        gtp(["scope", issue, "--json"]).server(&task.server).with_git().cwd(&clone).run().json()["base"]
            .take()
    };
    assert_eq!(base("1"), "upstream/main");
    sh(
        &clone,
        "git remote add origin https://github.com/me/app; git update-ref refs/remotes/origin/main upstream/main~",
    );
    assert_eq!(base(ISSUE), "upstream/main");
    sh(&clone, "git update-ref -d refs/remotes/upstream/main");
    assert_eq!(base(ISSUE), "origin/main");

    sh(&clone, "git remote remove origin; git remote remove upstream");
    assert_cannot_tell(task.scope().cwd(&clone), "has no remote");
    assert_cannot_tell(task.scope().cwd(task.checkout.path().join("../origin.git")), "bare repository");
}
