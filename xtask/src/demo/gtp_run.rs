//! `gtp run` on three plain Issues: a question, a review and a conflict, and then three PRs that wait for a merge.

use anyhow::{Result, ensure};
use forge_sim::cases::differences;
use gtp_term::t;
use serde_json::{Value, json};

use super::show::maintainer;
use super::{Args, Show};
use crate::workspace;

const REMOTE: &str = "https://github.com/acme/app.git";
const LOOK: &str = "gtp run --label agent";

pub(super) fn run(show: &mut Show, _: &Args) -> Result<()> {
    let server = show.github(|world| world)?;
    show.quietly(&format!("git remote set-url origin {REMOTE}"))?;
    show.quietly(&format!("git config url.../github.git.insteadOf {REMOTE}"))?;
    show.install("agent", &workspace::script("gtp-agent.sh"))?;
    show.sign_in("agent");
    let pass = format!("{LOOK} --runner ../bin/agent --yes");

    show.scene(t!("A dry run shows what would be launched", "ドライランで起動予定のジョブを見る"));
    server.with(|world| {
        world.play_ci(Some("success"));
        world.set_labels(1, &["agent"]);
        for title in ["Add a help page", "Add an about page"] {
            world.open_issue_as(&maintainer(), title, "", &["agent"]);
        }
    });
    show.simulated(t!(
        "Issues 1 to 3 are opened, with the label `agent`. CI passes at once.",
        "ラベル `agent` の付いた Issue 1〜3 が作られる。CI はすぐに成功する。"
    ));
    show.run(LOOK)?;

    show.scene(t!(
        "A script stands in for the agent. Two Issues become PRs, and one needs an answer",
        "エージェントの代役のスクリプトが動く。2 件は PR になり、1 件は回答を待つ"
    ));
    show.run(&pass)?;
    require_waits(show, ["answer", "merge", "merge"])?;

    show.scene(t!(
        "The next pass takes up an answer, a review and a conflict",
        "次の実行が回答、レビュー、コンフリクトに対応する"
    ));
    let main = server.with(|world| {
        world.post_comment_as(&maintainer(), 1, "Passkeys.");
        let help = world.pulls.iter().find(|pull| pull.head_ref == "gtp/issue-2").map(|pull| pull.number);
        world.request_changes(&maintainer(), help.expect("it waits for a merge"), "Say where to write.");
        world.commit("main", &[("about.md", Some("Made by Acme.\n"))])
    });
    show.simulated(t!(
        "The maintainer answers on Issue 1, asks for changes to the PR of Issue 2, and pushes another about.md to main.",
        "メンテナーが Issue 1 に回答し、Issue 2 の PR に変更を求め、別の about.md を main に push する。"
    ));
    show.run(&pass)?;
    require_waits(show, ["merge"; 3])?;

    show.scene(t!("All three wait for a person's merge", "3 件とも人のマージを待つ"));
    show.run("gtp list")?;
    let forge = |line: &str| show.quietly(&format!("git --git-dir ../github.git {line}"));
    let files = forge("show gtp/issue-1:login.md gtp/issue-2:help.md gtp/issue-3:about.md")?;
    let expected = "Sign in with a passkey.\n# Help\nWrite to support.\n# About\n\nMade by Acme.";
    ensure!(files == expected, "the branches hold: {files}");
    ensure!(forge("rev-parse main")? == main, "main has moved");
    Ok(())
}

fn require_waits(show: &Show, reasons: [&str; 3]) -> Result<()> {
    let found: Value = serde_json::from_str(&show.quietly("gtp run 1 2 3 --json")?)?;
    let wrong = differences(&json!({"waiting": reasons.map(|reason| json!({"reason": reason}))}), &found);
    ensure!(wrong.is_empty(), "after the pass: {}", wrong.join("; "));
    Ok(())
}
