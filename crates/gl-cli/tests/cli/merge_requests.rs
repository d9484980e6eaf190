//! Merge requests and branches, and that nothing merges.

use forge_sim::gitlab::Diff;
use serde_json::json;

use crate::lab::{BRANCH, Lab, Outcome, column};

#[test]
fn a_prefix_does_not_match_a_longer_number() {
    let lab = Lab::new();
    for branch in ["feature/issue-4-a", "feature/issue-42-b", "feature/issue-4", "fix"] {
        lab.mr(branch, "Change");
    }
    lab.with(|world| world.close_mr("alice", 4));
    let cases: [(&[&str], &[u64]); 7] = [
        (&[], &[3, 2, 1]),
        (&["--state", "closed"], &[4]),
        (&["--state", "merged"], &[]),
        (&["--state", "all"], &[4, 3, 2, 1]),
        (&["--source-branch", "feature/issue-4"], &[3]),
        (&["--source-branch-prefix", "feature/issue-4"], &[3, 1]),
        (&["--source-branch-prefix", "feature/issue-"], &[3, 2, 1]),
    ];
    for (args, expected) in cases {
        assert_eq!(column(&lab.gl(["list-mrs"]).args(args).value(), "iid"), json!(expected), "{args:?}");
    }
}

#[test]
fn a_new_mr_targets_the_default_branch() {
    let lab = Lab::new();
    lab.with(|world| world.push("trunk"));
    lab.with(|world| world.project.default_branch = "trunk".into());
    lab.with(|world| world.push(BRANCH));
    assert_eq!(lab.gl(["get-default-branch"]).value(), json!({"default_branch": "trunk"}));
    let create = lab.gl(["create-mr", "--title", "Log in", "--source-branch", BRANCH]);
    let mr = create.clone().args(["--description", "Text", "--draft", "--remove-source-branch"]).value();
    let fields = ["title", "target_branch", "description", "force_remove_source_branch"].map(|key| &mr[key]);
    assert_eq!(json!(fields), json!(["Draft: Log in", "trunk", "Text", true]));

    create.clone().fails("/merge_requests/1");
    lab.with(|world| world.push("release/1"));
    let mr = create.args(["--target-branch", "release/1"]).value();
    assert_eq!(json!([mr["title"], mr["target_branch"]]), json!(["Log in", "release/1"]));
}

#[test]
fn a_missing_branch_is_refused() {
    let lab = Lab::new();
    lab.with(|world| world.push(BRANCH));
    for (source, target) in [(BRANCH, "absent"), ("absent", "main")] {
        lab.gl(["create-mr", "--title", "T", "--source-branch", source, "--target-branch", target])
            .fails("absent");
    }
    assert_eq!(lab.writes(), 0);
}

#[test]
fn every_draft_prefix_is_lifted() {
    let lab = Lab::with_work();
    for prefix in ["Draft: ", "draft:", "[Draft] ", "(DRAFT) ", "[Draft]: ", "Draft: [Draft] ", ""] {
        lab.with(|world| world.set_mr_title("alice", 1, &format!("{prefix}Drafting rules")));
        let mr = lab.gl(["update-mr", "1", "--no-draft"]).value();
        assert_eq!(json!([mr["title"], mr["draft"]]), json!(["Drafting rules", false]), "{prefix}");
    }
}

#[test]
fn an_mr_is_edited_closed_and_reopened() {
    let lab = Lab::with_work();
    assert_eq!(lab.gl(["update-mr", "1", "--description", "New"]).value()["description"], "New");
    for (event, state) in [("close", "closed"), ("reopen", "opened")] {
        lab.gl(["update-mr", "1", "--state-event", event]).value();
        assert_eq!(lab.get("merge_requests/1")["state"], state);
    }
}

#[test]
fn changes_are_an_array_of_every_file() {
    let lab = Lab::with_work();
    let paths = Vec::from_iter((0..130).map(|n| format!("src/{n:03}.rs")));
    let diffs = paths.iter().map(|path| Diff { path: path.clone(), ..Diff::default() });
    lab.with(|world| world.mr_mut(1).diffs = diffs.collect());
    assert_eq!(column(&lab.gl(["get-mr-changes", "1"]).value(), "new_path"), json!(paths));
}

#[test]
fn an_older_commits_success_is_not_reported() {
    let lab = Lab::with_work();
    let run_on_head =
        |status| lab.with(|world| world.add_pipeline(1, &world.branches[BRANCH].sha.clone(), status));
    let pipeline = || lab.gl(["get-mr-pipeline", "1"]).value();
    assert_eq!(pipeline(), json!({"status": "none", "id": null, "web_url": null}));
    run_on_head("failed");
    run_on_head("success");
    assert_eq!(pipeline()["status"], "success");
    lab.with(|world| world.push(BRANCH));
    assert_eq!(pipeline()["status"], "pending");
    run_on_head("running");
    assert_eq!(pipeline()["status"], "running");
}

#[test]
fn threads_are_resolved_and_reopened() {
    let lab = Lab::with_work();
    let (first, second) = (lab.thread(1), lab.thread(1));
    assert_eq!(lab.gl(["add-mr-comment", "1", "--body", "Thanks"]).value()["body"], "Thanks");
    assert_eq!(lab.gl(["get-mr-discussions", "1"]).value(), lab.get("merge_requests/1/discussions"));
    let unresolved = || column(&lab.gl(["get-mr-discussions", "1", "--unresolved"]).value(), "id");
    lab.gl(["resolve-mr-discussion", "1", &first]).value();
    assert_eq!(unresolved(), json!([second]));
    lab.gl(["resolve-mr-discussion", "1", &first, "--unresolve"]).value();
    assert_eq!(unresolved(), json!([first, second]));
}

#[test]
fn a_branch_is_deleted_once() {
    let lab = Lab::new();
    lab.with(|world| world.push("feature/a+b#1"));
    let delete = lab.gl(["delete-branch", "feature/a+b#1"]);
    assert_eq!(delete.clone().value(), json!({"deleted": true, "branch": "feature/a+b#1"}));
    delete.fails("Branch Not Found");
}

#[test]
fn merging_is_left_to_a_person() {
    let lab = Lab::with_work();
    lab.gl(["merge-mr", "1", "--squash", "--remove-source-branch"]).fails("/acme/app/-/merge_requests/1");
    assert_eq!(lab.writes(), 0);
}

#[test]
fn draft_is_not_lifted_under_auto_merge() {
    let lab = Lab::with_work();
    lab.with(|world| world.arm_auto_merge("alice", 1));
    lab.gl(["update-mr", "1", "--no-draft", "--description", "New"]).fails("merge");
    assert_eq!(lab.writes(), 0);
    lab.gl(["update-mr", "1", "--description", "New"]).value();
    assert_eq!(lab.get("merge_requests/1")["state"], "opened");
}

#[test]
fn the_last_thread_is_not_resolved_under_auto_merge() {
    let lab = Lab::new();
    lab.mr(BRANCH, "Log in");
    let thread = lab.thread(1);
    lab.with(|world| world.arm_auto_merge("alice", 1));
    lab.gl(["resolve-mr-discussion", "1", &thread]).fails("merge");
    assert_eq!(lab.writes(), 0);
    lab.gl(["resolve-mr-discussion", "1", &thread, "--unresolve"]).value();
    assert_eq!(lab.get("merge_requests/1")["state"], "opened");
}
