//! One task on GitHub from Contract to merge, through a wider scope, a review and a conflict. `gtp draft`
//! posts every Record, and the state and the next step are checked after each event.

use anyhow::{Result, ensure};
use forge_sim::Server;
use forge_sim::cases::differences;
use forge_sim::github::World;
use gtp_term::t;
use serde_json::json;

use super::show::maintainer;
use super::{Args, Show};
use crate::ours::Answer;

const BRANCH: &str = "agent/login";
const PR: u64 = 2;
const DRAFT_START: &str = "gtp draft start acme/app#1 --post";
const STATUS: &str = "gtp status acme/app#1 --brief";

pub(super) fn run(show: &mut Show, _: &Args) -> Result<()> {
    let mut task = Task { server: show.github(|world| world)?, show };
    task.agree()?;
    task.widen()?;
    task.claim()?;
    task.review()?;
    task.resolve()?;
    task.merge()
}

struct Task<'a> {
    show: &'a mut Show,
    server: Server<World>,
}

impl Task<'_> {
    fn agree(&mut self) -> Result<()> {
        self.show.scene(t!("The maintainer says what is wanted", "メンテナーがタスクを定める"));
        self.show.simulated(t!("Issue 1 is opened in acme/app.", "acme/app に Issue 1 が作られる。"));
        self.require("unmanaged", "post_contract")?;
        self.show.run(
            "gtp draft contract acme/app#1 --goal 'Add a login page' --scope src/ \
             --check 'tests=The tests pass' --artifact 'page=The page exists' --post",
        )?;
        self.require("ready", "post_start")?;

        self.show.scene(t!(
            "The agent starts, but has not pushed its branch",
            "エージェントが着手するが、ブランチが未 push"
        ));
        self.show.sign_in("agent");
        self.show.run(&format!("git switch --quiet --create {BRANCH}"))?;
        self.slip(2, DRAFT_START, "git push")?;
        self.push()?;
        self.show.run(DRAFT_START)?;
        self.require("in_progress", "work")
    }

    fn widen(&mut self) -> Result<()> {
        self.show.scene(t!("The work needs a file outside the scope", "変更範囲の外のファイルが必要になる"));
        self.show.edit("src/login.rs", "pub fn login() {}\n")?;
        self.show.edit("README.md", "# App\n\nNow with a login page.\n")?;
        self.slip(1, "gtp scope acme/app#1", "README.md")?;

        self.show.scene(t!(
            "The maintainer widens the scope, and the agent accepts the new terms",
            "メンテナーが変更範囲を広げ、エージェントが新しい条件で着手し直す"
        ));
        self.show.sign_in("maintainer");
        self.show.run("gtp draft contract acme/app#1 --replace --add-scope README.md --post")?;
        self.require("ready", "post_start")?;
        self.show.sign_in("agent");
        self.show.run(DRAFT_START)?;
        self.show.run("gtp scope acme/app#1")?;
        self.commit("Add a login page")?;
        self.require("in_progress", "work")
    }

    fn claim(&self) -> Result<()> {
        self.show.scene(t!("The gate stays shut until there is a Done", "Done があるまでゲートは通らない"));
        self.world(t!("The agent opens a PR.", "エージェントが PR を開く。"), |world| {
            world.open_pr(BRANCH, &[])
        });
        self.require("in_progress", "wait_for_checks")?;
        self.pass_the_tests()?;
        self.require("in_progress", "post_done")?;
        self.slip(1, "gtp gate acme/app#1", "no_done")?;
        self.show.run("gtp draft done acme/app#1 --evidence page=src/login.rs --post")?;
        self.require("in_progress", "merge")
    }

    fn review(&self) -> Result<()> {
        self.show.scene(t!("A fix after review outdates the Done", "レビュー後の修正で Done が古くなる"));
        self.world(
            t!("The maintainer requests a change.", "メンテナーが修正を求める。"),
            |world| {
                let review = world.request_changes(&maintainer(), PR, "One thing.");
                world.add_line_comment(review, "src/login.rs", 1, "Say what this does.")
            },
        );
        self.show.run(STATUS)?;
        self.require("in_progress", "address_review")?;
        self.show.edit("src/login.rs", "/// Shows the form.\npub fn login() {}\n")?;
        self.commit("Document the login page")?;
        self.require("halt", "address_review")
    }

    fn resolve(&self) -> Result<()> {
        self.show
            .scene(t!("Meanwhile, the PR comes to conflict with main", "その間に PR が main と競合する"));
        self.world(
            t!("Someone changes README.md on main.", "main の README.md が変更される。"),
            |world| world.commit("main", &[("README.md", Some("# App\n\nNow with a search box.\n"))]),
        );
        self.require("halt", "resolve_conflict")?;
        self.show.run(STATUS)?;
        self.show.run("git fetch --quiet origin")?;
        self.slip(1, "git merge origin/main", "CONFLICT")?;
        self.show.edit("README.md", "# App\n\nNow with a search box and a login page.\n")?;
        self.commit("Merge main")?;
        self.pass_the_tests()?;
        // Only a Done, a marked reply or an approval answers a review.
        self.require("halt", "address_review")?;

        self.show.scene(t!("A second Done replaces the first", "2 つ目の Done で最初の Done を差し替える"));
        self.show.run("gtp draft done acme/app#1 --replace --post")?;
        self.require("in_progress", "merge")
    }

    fn merge(&mut self) -> Result<()> {
        self.show.scene(t!("The maintainer decides to merge", "メンテナーがマージを判断する"));
        self.show.sign_in("maintainer");
        self.show.run(&format!("gtp gate https://github.com/acme/app/pull/{PR}"))?;
        self.world(
            t!("The PR is merged, and its branch deleted.", "PR がマージされ、ブランチが削除される。"),
            |world| {
                world.merge_pr(PR);
                world.delete_branch(BRANCH);
            },
        );
        self.show.run(STATUS)?;
        self.require("done", "none")
    }

    /// The exit code alone would not tell this refusal from any other.
    fn slip(&self, code: i32, line: &str, reason: &str) -> Result<()> {
        ensure!(self.show.expect(code, line)?.contains(reason), "`{line}` did not mention `{reason}`");
        Ok(())
    }

    fn require(&self, state: &str, next_step: &str) -> Result<()> {
        let output = self.show.quietly("gtp status acme/app#1 --json")?;
        let wrong =
            differences(&json!({"state": state, "next_step": next_step}), &Answer::new(None, &output).json);
        ensure!(wrong.is_empty(), "`gtp status`: {}", wrong.join("; "));
        Ok(())
    }

    fn world<T>(&self, event: String, step: impl FnOnce(&mut World) -> T) -> T {
        self.show.simulated(event);
        self.server.with(step)
    }

    fn commit(&self, message: &str) -> Result<()> {
        self.show.run("git add --all")?;
        self.show.run(&format!("git commit --quiet --message {}", shlex::try_quote(message)?))?;
        self.push()
    }

    fn push(&self) -> Result<()> {
        self.show.run(&format!("git push --quiet origin {BRANCH}"))
    }

    fn pass_the_tests(&self) -> Result<()> {
        let sha = self.show.quietly(&format!("git rev-parse origin/{BRANCH}"))?;
        self.world(t!("The check `tests` passes.", "チェック `tests` が成功する。"), |world| {
            world.add_check_run("tests", &sha, Some("success"))
        });
        Ok(())
    }
}
