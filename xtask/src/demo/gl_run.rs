//! `gl run` takes three issues through a question, a review and a conflict to MRs that wait for a merge.

use std::fs;

use anyhow::{Result, ensure};
use forge_sim::Server;
use forge_sim::gitlab::World;
use gtp_term::t;

use super::{Args, Show};
use crate::{ours, workspace};

const WORK: &str = "gl run --runner ../bin/agent --jobs 3 --yes";
const REVIEW: &str = "gl run --role reviewer --runner ../bin/agent --jobs 3 --yes";
const ISSUES: [(&str, &str); 3] = [
    ("Add the users table", "A user has a name."),
    ("List users", "Sort them by name."),
    ("Describe the app", "The README says what it is for."),
];

pub(super) fn run(show: &mut Show, _: &Args) -> Result<()> {
    let (mut world, home) = (World::new("acme/app"), show.path("..").canonicalize()?.join("home"));
    world.attach_git(home.with_file_name("gitlab.git"))?;
    show.quietly("git remote set-url origin ../gitlab.git")?;
    show.quietly("git push --force origin main")?;
    for (title, description) in ISSUES {
        world.open_issue("alice", title, description, &["status:open", "assignee:any"]);
    }
    let server = Server::bind(world, 0)?;
    fs::create_dir(&home)?;
    show.install("gl", &ours::binary("gl")?)?;
    show.install("agent", &workspace::script("gl-agent.sh"))?;
    show.set("HOME", &home);
    show.set("GL_PROJECT_URL", server.url() + "/acme/app");
    let pass = |show: &mut Show, line: &str, expected: [&str; 3]| {
        let user = if line == REVIEW { "alice" } else { "bob" };
        show.sign_in(user);
        show.set("GITLAB_TOKEN", format!("token-{user}"));
        show.set("GITLAB_NODE_ID", format!("{user}-node"));
        show.run(line)?;
        let issues = server.with(|world| world.issues.clone());
        let labels = issues.iter().flat_map(|issue| &issue.labels);
        let statuses = Vec::from_iter(labels.filter_map(|label| label.strip_prefix("status:")));
        ensure!(statuses == expected, "after `{line}` the issues are {statuses:?}, not {expected:?}");
        Ok(())
    };

    show.scene(t!("`gl run` says what it would launch", "`gl run` が起動の予定を示す"));
    show.simulated(t!("Alice files three issues.", "alice が 3 件のイシューを作る。"));
    pass(show, "gl run", ["open"; 3])?;

    show.scene(t!(
        "A script stands in for the agent, and has a question about one issue",
        "エージェントの代役のスクリプトが動き、1 件について質問する"
    ));
    pass(show, WORK, ["needs-clarification", "review-ready", "review-ready"])?;

    show.scene(t!("A reviewer's pass sends one change back", "レビュアーが 1 件を差し戻す"));
    pass(show, REVIEW, ["needs-clarification", "needs-rework", "approved"])?;

    show.scene(t!(
        "The next pass takes up the answer, the review and a conflict",
        "次の実行が回答、レビュー、競合に対応する"
    ));
    show.simulated(t!("Alice answers on #1: \"Use SQLite.\"", "alice が #1 に「Use SQLite.」と回答する。"));
    show.simulated(t!(
        "A commit on main conflicts with the MR of #3.",
        "main へのコミットが #3 の MR と競合する。"
    ));
    let main = server.with(|world| {
        world.post_note("alice", 1, "Use SQLite.");
        world.commit("main", &[("README.md", Some("# App\nIt is free.\n"))])
    });
    pass(show, WORK, ["review-ready"; 3])?;

    show.scene(t!("Three MRs wait for a person to merge them", "3 件の MR が人のマージを待つ"));
    pass(show, REVIEW, ["approved"; 3])?;
    pass(show, WORK, ["approved"; 3])?;
    let world = server.with(|world| world.clone());
    ensure!(world.branches["main"].sha == main && world.merges.is_empty(), "something was merged");
    ensure!(world.mrs.len() == 3, "there are {} MRs", world.mrs.len());
    ensure!(world.mrs.iter().all(|mr| !mr.is_draft() && !mr.has_conflicts), "an MR cannot be merged");
    let branch = world.branches.keys().find(|name| name.starts_with("feature/issue-3-"));
    let readme =
        show.expect(0, &format!("git -C ../gitlab.git show {}:README.md", branch.map_or("", |it| it)))?;
    ensure!(readme == "# App\nIt keeps users.\nIt is free.\n", "the conflict was resolved wrongly");
    Ok(())
}
