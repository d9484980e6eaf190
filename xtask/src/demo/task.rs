//! One task on GitHub from Contract to merge. `gtp draft` writes every Record, and four slips are caught.

use std::fs;

use anyhow::{Result, ensure};
use forge_sim::github::World;
use gtp_term::t;

use super::{Args, Show};
use crate::ours::{Answer, Gtp, Stage};
use crate::reference::Reference;

const ISSUE: u64 = 1;
const BRANCH: &str = "agent/login";
const DRAFT_DONE: &str = "gtp draft done acme/app#1 --evidence page=src/login.rs -o ../done.md";

pub(super) fn run(show: &mut Show, args: &Args) -> Result<()> {
    let stage = Stage::new()?;
    show.install("gtp", Gtp::build()?.path())?;
    show.set("GTP_API_URL", stage.server.url());
    let task = Task { show, stage };
    task.agree()?;
    task.work()?;
    let pr = task.claim()?;
    task.merge(pr)?;
    if args.reference { task.ask_the_reference() } else { Ok(()) }
}

struct Task<'a> {
    show: &'a Show,
    stage: Stage,
}

impl Task<'_> {
    fn agree(&self) -> Result<()> {
        let show = self.show;
        show.scene(t!("A person says what is wanted", "人がタスクを定める"));
        self.world(t!("Issue 1 is opened in acme/app.", "acme/app に Issue 1 が作られる。"), |world| {
            world.open_issue("Add a login page")
        });
        show.run(
            "gtp draft contract acme/app#1 --goal 'Add a login page' --scope src/ \
             --check 'tests=The tests pass' --artifact 'page=The page exists' -o ../contract.md",
        )?;
        self.post("../contract.md", "post_start")?;

        show.scene(t!(
            "The agent starts, but has not pushed its branch",
            "エージェントが着手するが、ブランチが未 push"
        ));
        show.run(&format!("git switch --quiet --create {BRANCH}"))?;
        let draft = "gtp draft start acme/app#1 -o ../start.md";
        self.slip(2, draft, "git push")?;
        self.push()?;
        show.run(draft)?;
        self.post("../start.md", "continue_work")
    }

    fn work(&self) -> Result<()> {
        let show = self.show;
        show.scene(t!("It works, and strays outside the scope", "作業中に変更範囲をはみ出す"));
        show.edit("src/login.rs", "pub fn login() {}\n")?;
        show.edit("README.md", "# App\n\nNow with a login page.\n")?;
        self.slip(1, "gtp scope acme/app#1", "README.md")?;
        show.run("git restore README.md")?;
        self.commit("Add a login page")
    }

    /// Returns the PR's number.
    fn claim(&self) -> Result<u64> {
        let show = self.show;
        show.scene(t!(
            "A merge now would lose the task: there is no Done",
            "今マージするとタスクを失う: Done がない"
        ));
        let changed = show.quietly("git diff --name-only origin/main HEAD")?;
        let pr = self.world(t!("The agent opens a PR.", "エージェントが PR を開く。"), |world| {
            world.open_pr(BRANCH, &Vec::from_iter(changed.lines()))
        });
        self.pass_the_tests()?;
        self.slip(1, "gtp gate acme/app#1", "no_done")?;

        show.scene(t!(
            "A fix after review outdates the drafted Done",
            "レビュー後の修正で Done の下書きが古くなる"
        ));
        show.run(DRAFT_DONE)?;
        show.edit("src/login.rs", "/// Shows the form.\npub fn login() {}\n")?;
        self.commit("Document the login page")?;
        self.pass_the_tests()?;
        let check = "gtp check ../done.md --issue acme/app#1 --brief";
        self.slip(1, check, "stale_evidence")?;
        show.run(DRAFT_DONE)?;
        show.run(check)?;
        self.post("../done.md", "await_merge")?;
        Ok(pr)
    }

    fn merge(&self, pr: u64) -> Result<()> {
        let show = self.show;
        show.scene(t!("A person decides to merge", "人がマージを判断する"));
        show.run(&format!("gtp gate https://github.com/acme/app/pull/{pr}"))?;
        self.world(t!("A person merges the PR.", "人が PR をマージする。"), |world| {
            world.merge_pr(pr)
        });
        show.run("gtp status acme/app#1 --brief")?;
        self.require("state", "done")
    }

    fn ask_the_reference(&self) -> Result<()> {
        let url = self.stage.server.with(|world| world.issue_url(ISSUE));
        let output = Reference::install()?.command(&self.stage).args(["status", &url]).output()?;
        let Answer { code, json } =
            Answer::new(output.status.code(), &String::from_utf8_lossy(&output.stdout));
        ensure!(
            code == Some(0) && json["state"] == "done",
            "the reference CLI ended with {}: {json:#}",
            output.status
        );
        let state = &json["state"];
        self.show.scene(t!(
            "The reference CLI reads the same Issue, and its state is {state}",
            "リファレンス CLI で同じ Issue を読んでも、state は {state}"
        ));
        Ok(())
    }

    /// The exit code alone would not tell this refusal from any other.
    fn slip(&self, code: i32, line: &str, reason: &str) -> Result<()> {
        ensure!(self.show.expect(code, line)?.contains(reason), "`{line}` did not mention `{reason}`");
        Ok(())
    }

    fn require(&self, key: &str, expected: &str) -> Result<()> {
        let status = Answer::new(None, &self.show.quietly("gtp status acme/app#1 --json")?).json;
        ensure!(status[key] == expected, "{key} is {}, not {expected}", status[key]);
        Ok(())
    }

    fn world<T>(&self, event: String, step: impl FnOnce(&mut World) -> T) -> T {
        self.show.simulated(event);
        self.stage.server.with(step)
    }

    fn post(&self, file: &str, next_action: &str) -> Result<()> {
        let body = fs::read_to_string(self.show.path(file))?;
        self.world(t!("{file} is posted on the Issue.", "{file} が Issue に投稿される。"), |world| {
            world.post_comment(ISSUE, body)
        });
        self.require("next_action", next_action)
    }

    fn commit(&self, message: &str) -> Result<()> {
        self.show.run("git add --all")?;
        self.show.run(&format!("git commit --quiet --message {}", shlex::try_quote(message)?))?;
        self.show.run("gtp scope acme/app#1")?;
        self.push()
    }

    /// The simulator speaks no git, so it is told what `origin` now holds.
    fn push(&self) -> Result<()> {
        self.show.run(&format!("git push --quiet origin {BRANCH}"))?;
        let sha = self.pushed()?;
        let files = self.show.quietly(&format!("git ls-tree -r --name-only {sha}"))?;
        self.world(
            t!("GitHub has the branch at {sha:.12}.", "GitHub のブランチが {sha:.12} になる。"),
            |world| {
                world.push(BRANCH, &sha);
                files.lines().for_each(|file| world.add_file(&sha, file));
            },
        );
        Ok(())
    }

    fn pass_the_tests(&self) -> Result<()> {
        let sha = self.pushed()?;
        self.world(t!("The check `tests` passes.", "チェック `tests` が成功する。"), |world| {
            world.add_check_run("tests", &sha, Some("success"))
        });
        Ok(())
    }

    fn pushed(&self) -> Result<String> {
        self.show.quietly(&format!("git rev-parse origin/{BRANCH}"))
    }
}
