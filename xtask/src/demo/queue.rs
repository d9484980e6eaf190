//! A plan of three tasks on GitLab, from posting to the final MR, with two workers.
//! One task comes back three times: for a thread, a failed pipeline and a conflict.

use std::fs;

use anyhow::{Context, Result, ensure};
use forge_sim::Server;
use forge_sim::gitlab::{Diff, MergeRequest, State, Via, World};
use gtp_term::t;
use serde_json::Value;

use super::hosted::Hosted;
use super::{Args, Show};
use crate::ours::{self, Answer};

const FEATURE: &str = "feature/users";
/// Two tasks each add a query to this file.
const QUERIES: &str = "queries.sql";
const COUNT: &str = "SELECT count(*) FROM users;\n";
const SORTED: &str = "SELECT name FROM users ORDER BY name;\n";
const PLAN: &str = "\
feature: users
tasks:
  - id: schema
    title: Add the users table
    acceptance: [A user has a name]
    files: 1
    lines: 10
  - id: list
    title: List users
    acceptance: [Users are sorted by name]
    files: 1
    lines: 10
    depends_on: [schema]
  - id: count
    title: Count users
    acceptance: [Every user is counted]
    files: 1
    lines: 10
    depends_on: [schema]
";

pub(super) fn run(show: &mut Show, _: &Args) -> Result<()> {
    let (mut world, repository) = (World::new("acme/app"), show.path("../origin.git").canonicalize()?);
    world.project.http_url_to_repo = Some(format!("file://{}", repository.display()));
    world.set_branch("main", &show.quietly("git rev-parse main")?);
    let server = Server::bind(Hosted { world, repository: repository.clone() }, 0)?;
    let home = repository.with_file_name("home");
    fs::create_dir(&home)?;
    fs::write(home.join(".gitconfig"), "[user]\nname = agent\nemail = agent@example.com\n")?;
    show.install("gl", &ours::binary("gl")?)?;
    show.set("HOME", &home);
    show.set("TMPDIR", &home);
    show.set("GL_PROJECT_URL", server.url() + "/acme/app");
    let mut queue = Queue { show, server };
    queue.plan()?;
    queue.first_task()?;
    queue.side_by_side()?;
    queue.thread()?;
    queue.pipeline()?;
    queue.conflict()?;
    queue.integrate()
}

struct Queue<'a> {
    show: &'a mut Show,
    server: Server<Hosted>,
}

impl Queue<'_> {
    fn plan(&mut self) -> Result<()> {
        self.scene("alice", t!("The requester posts a plan", "依頼者が計画を投稿する"));
        self.show.edit("../plan.yaml", PLAN)?;
        self.show.run("gl request plan ../plan.yaml")?;
        self.require(&[])?;
        self.show.run("gl request plan ../plan.yaml --yes")?;
        self.require(&["open", "blocked", "blocked"])
    }

    fn first_task(&mut self) -> Result<()> {
        self.scene("bob", t!("A worker takes the first task", "ワーカーが最初のタスクを取る"));
        let (clone, _) = self.claim(1)?;
        self.scene("carol", t!("The other has to wait for it", "もう一方のワーカーは完了を待つ"));
        self.show.expect(3, "gl work claim --clone")?;
        self.scene("bob", t!("The first task is submitted", "最初のタスクを提出する"));
        self.submit(1, &clone, "schema.sql", "CREATE TABLE users (name TEXT);\n", "Add the users table")?;
        self.require(&["review-ready", "blocked", "blocked"])?;

        self.scene("alice", t!("It is approved, and a person merges it", "承認され、人がマージする"));
        self.approve_and_merge(1, "+CREATE TABLE")?;
        self.show.run("gl review sweep")?;
        self.require(&["done", "open", "open"])
    }

    fn side_by_side(&mut self) -> Result<()> {
        self.scene("bob", t!("Two tasks are free now", "2 つのタスクに着手できるようになる"));
        let (list, _) = self.claim(2)?;
        self.scene("carol", t!("The other worker takes the next one", "もう一方のワーカーが次を取る"));
        let (count, _) = self.claim(3)?;
        ensure!(self.show.path(&count).join("schema.sql").exists(), "the clone lacks the first task's work");
        self.show.run("gl board")?;
        self.submit(3, &count, QUERIES, COUNT, "Count users")?;
        self.scene("bob", t!("A change misses its criterion", "変更が受け入れ条件を満たさない"));
        self.submit(2, &list, QUERIES, "SELECT name FROM users;\n", "List users")?;
        self.require(&["done", "review-ready", "review-ready"])
    }

    fn thread(&mut self) -> Result<()> {
        self.scene("alice", t!("An open thread stops the approval", "未解決のスレッドが承認を止める"));
        let sha = self.review(2, "+SELECT name FROM users;")?;
        let (mr, objection) = (self.mr_of(2)?.iid, "The list is not sorted by name.");
        self.show.simulated(t!("A person starts a thread on !{mr}.", "人が !{mr} でスレッドを開始する。"));
        let thread = self.server.with(|it| it.world.start_line_thread("alice", mr, QUERIES, 1, objection));
        let refusal = self.show.expect(1, &format!("gl review approve 2 --sha {sha}"))?;
        ensure!(refusal.contains(&format!("#note_{thread}")), "the refusal did not name the thread");
        self.require(&["done", "review-ready", "review-ready"])?;
        let (clone, feedback) = self.come_back("thread_open", "thread", "review-ready")?;
        ensure!(feedback["text"].to_string().contains(objection), "the worker was not given the thread");

        self.push(2, &clone, QUERIES, "SELECT name FROM users ORDER name;\n", "Sort users by name")?;
        self.show.expect(1, "gl work submit 2 --body 'Sort users by name.'")?;
        self.require(&["done", "in-progress", "review-ready"])?;
        let id = feedback["id"].as_str().context("the thread has no id")?;
        self.show.run(&format!("gl work reply 2 {id} --body 'It is sorted now.'"))?;
        self.hand_in(2, &clone, "Sort users by name")?;
        self.show.simulated(t!("The person resolves the thread.", "人がスレッドを解決する。"));
        self.server.with(|hosted| hosted.world.resolve_thread("alice", mr, thread, true));
        self.require(&["done", "review-ready", "review-ready"])
    }

    fn pipeline(&mut self) -> Result<()> {
        self.scene("alice", t!("A failed pipeline sends it back", "パイプラインの失敗で差し戻される"));
        let (mr, log) = (self.mr_of(2)?.iid, "queries.sql:1: syntax error near name");
        self.show.simulated(t!("The pipeline of !{mr} fails.", "!{mr} のパイプラインが失敗する。"));
        self.server.with(|hosted| hosted.world.fail_pipeline(mr, &[("sql", log)]));
        let (clone, feedback) = self.come_back("pipeline_failed", "pipeline", "review-ready")?;
        ensure!(feedback["jobs"].to_string().contains(log), "the worker was not given the job's log");
        self.submit(2, &clone, QUERIES, SORTED, "Mend the syntax")?;
        self.pass_pipeline(2)?;
        self.require(&["done", "review-ready", "review-ready"])
    }

    fn conflict(&mut self) -> Result<()> {
        self.scene("alice", t!("After its approval, it gets a conflict", "承認の後で競合が起きる"));
        self.approve(2, "ORDER BY name")?;
        self.require(&["done", "approved", "review-ready"])?;
        self.approve_and_merge(3, "+SELECT count")?;
        self.check_for_conflict(&self.mr_of(2)?)?;
        let (clone, feedback) = self.come_back("conflict", "conflict", "done")?;
        ensure!(feedback["target_branch"] == FEATURE, "the worker was not told what to merge");
        let git = format!("git -C {}", shlex::try_quote(&clone)?);
        self.show.run(&format!("{git} fetch --quiet origin {FEATURE}"))?;
        self.show.expect(1, &format!("{git} merge FETCH_HEAD"))?;
        self.submit(2, &clone, QUERIES, &[COUNT, SORTED].concat(), "Keep both queries")?;
        self.pass_pipeline(2)?;
        self.require(&["done", "review-ready", "done"])
    }

    fn integrate(&mut self) -> Result<()> {
        let integrate = format!("gl request integrate {FEATURE}");
        self.scene("alice", t!("The final MR waits for every task", "最終 MR はすべてのタスクを待つ"));
        let refusal = self.show.expect(1, &integrate)?;
        ensure!(refusal.contains("#2"), "`{integrate}` did not name the unfinished issue");
        self.approve_and_merge(2, "+SELECT name FROM users ORDER BY name;")?;
        self.show.run("gl review sweep")?;
        self.require(&["done"; 3])?;
        self.show.run(&integrate)?;
        self.merge(&self.mr(FEATURE)?)?;

        let files = self.show.expect(0, "git ls-tree --name-only origin/main")?;
        ensure!(files == "README.md\nqueries.sql\nschema.sql\n", "main has the wrong files");
        let queries = self.show.expect(0, &format!("git show origin/main:{QUERIES}"))?;
        ensure!(queries == [COUNT, SORTED].concat(), "main lacks a query");
        let merges = self.server.with(|hosted| hosted.world.merges.clone());
        ensure!(merges.len() == 4 && merges.iter().all(|it| it.via == Via::Person), "merges: {merges:?}");
        Ok(())
    }

    /// Opens a scene whose commands run on this user's node.
    fn scene(&mut self, user: &str, title: String) {
        self.show.set("GITLAB_TOKEN", format!("token-{user}"));
        self.show.set("GITLAB_NODE_ID", format!("{user}-node"));
        self.show.scene(format!("{title} ({user}-node)"));
    }

    /// Returns the clone's folder and the feedback.
    fn claim(&self, iid: u64) -> Result<(String, Value)> {
        let claim = Answer::new(None, &self.show.expect(0, "gl work claim --clone --json")?).json;
        ensure!(claim["issue"]["iid"] == iid, "the claim did not take #{iid}");
        ensure!(self.mr_of(iid)?.state == State::Opened, "#{iid} has no open MR");
        let clone = claim["issue"]["clone_dir"].as_str().context("the claim made no clone")?;
        Ok((clone.into(), claim["issue"]["feedback"].clone()))
    }

    /// The requester's sweep sends #2 back, and its worker takes it. Returns the clone and the one feedback.
    fn come_back(&mut self, cause: &str, kind: &str, third: &str) -> Result<(String, Value)> {
        let swept = self.show.expect(0, "gl review sweep --json")?;
        ensure!(swept.contains(&format!("\"{cause}\"")), "the sweep did not name the cause {cause}");
        self.require(&["done", "needs-rework", third])?;
        self.scene("bob", t!("The worker mends it on the same MR", "ワーカーが同じ MR で修正する"));
        let (clone, feedback) = self.claim(2)?;
        ensure!(feedback[0]["kind"] == kind && feedback[1].is_null(), "the worker was told of {feedback}");
        self.require(&["done", "in-progress", third])?;
        Ok((clone, feedback[0].clone()))
    }

    fn submit(&self, iid: u64, clone: &str, file: &str, text: &str, summary: &str) -> Result<()> {
        self.push(iid, clone, file, text, summary)?;
        self.hand_in(iid, clone, summary)
    }

    fn push(&self, iid: u64, clone: &str, file: &str, text: &str, summary: &str) -> Result<()> {
        let (show, git) = (&self.show, format!("git -C {}", shlex::try_quote(clone)?));
        show.edit(&format!("{clone}/{file}"), text)?;
        show.run(&format!("{git} add {file}"))?;
        show.run(&format!("{git} commit --quiet --message '{summary}'"))?;
        show.run(&format!("{git} push --quiet"))?;
        self.mirror(&self.mr_of(iid)?)
    }

    fn hand_in(&self, iid: u64, clone: &str, summary: &str) -> Result<()> {
        self.show.run(&format!("gl work submit {iid} --body '{summary}.'"))?;
        ensure!(!self.mr_of(iid)?.is_draft(), "the MR of #{iid} is still a draft");
        Ok(fs::remove_dir_all(clone)?)
    }

    /// The simulator speaks no git, so it is told what the repository now holds for this MR.
    fn mirror(&self, mr: &MergeRequest) -> Result<()> {
        let git = |line: String| self.show.quietly(&format!("git -C ../origin.git {line}"));
        let (branch, range) = (&mr.source_branch, format!("{}...{}", mr.target_branch, mr.source_branch));
        let (sha, mut diffs) = (git(format!("rev-parse {branch}"))?, Vec::new());
        for path in git(format!("diff --name-only {range}"))?.lines() {
            diffs.push(Diff {
                path: path.into(),
                diff: git(format!("diff {range} -- {path}"))?,
                too_large: false,
            });
        }
        self.show
            .simulated(t!("GitLab has the branch at {sha:.12}.", "GitLab のブランチが {sha:.12} になる。"));
        self.server.with(|Hosted { world, .. }| {
            world.branches.entry(branch.clone()).or_default().diffs = diffs;
            world.set_branch(branch, &sha);
        });
        self.check_for_conflict(mr)
    }

    /// The simulator also learns from git whether the MR can be merged.
    fn check_for_conflict(&self, mr: &MergeRequest) -> Result<()> {
        let (iid, source, target) = (mr.iid, &mr.source_branch, &mr.target_branch);
        self.show.quietly("git fetch origin")?;
        self.show.quietly(&format!("git switch --detach origin/{target}"))?;
        let conflicts = self.show.quietly(&format!("git merge --no-ff --no-commit origin/{source}")).is_err();
        self.show.quietly("git merge --abort")?;
        if conflicts {
            self.show.simulated(t!("!{iid} conflicts with {target}.", "!{iid} が {target} と競合する。"));
        }
        self.server.with(|hosted| hosted.world.set_conflict(iid, conflicts));
        Ok(())
    }

    fn pass_pipeline(&self, iid: u64) -> Result<()> {
        let mr = self.mr_of(iid)?;
        let (mr, sha) = (mr.iid, mr.sha.clone().context("the MR has no head")?);
        self.show.simulated(t!("The pipeline of !{mr} passes.", "!{mr} のパイプラインが成功する。"));
        self.server.with(|hosted| hosted.world.add_pipeline(mr, &sha, "success"));
        Ok(())
    }

    /// Runs the git commands that `review next` gives, which must show this change. Returns the MR's head.
    fn review(&self, iid: u64, change: &str) -> Result<String> {
        let next = Answer::new(None, &self.show.expect(0, "gl review next --json")?).json;
        let review = &next["reviews"][0];
        ensure!(review["iid"] == iid && review["role"] == "requester", "#{iid} is not up for review");
        let mut diff = String::new();
        for line in review["diff_command"].as_str().context("there is no diff command")?.split(" && ") {
            diff = self.show.expect(0, line)?;
        }
        ensure!(
            diff.contains(change) && diff.matches("diff --git").count() == 1,
            "that is not the MR's diff"
        );
        Ok(review["mr"]["sha"].as_str().context("the MR has no head")?.into())
    }

    fn approve(&self, iid: u64, change: &str) -> Result<()> {
        let sha = self.review(iid, change)?;
        self.show.run(&format!("gl review approve {iid} --sha {sha}"))?;
        let approved = self.server.with(|hosted| hosted.world.issue(iid).has_label("status:approved"));
        ensure!(approved, "#{iid} is not approved");
        Ok(())
    }

    fn approve_and_merge(&self, iid: u64, change: &str) -> Result<()> {
        self.approve(iid, change)?;
        self.merge(&self.mr_of(iid)?)
    }

    /// What GitLab's merge button does, in the repository and in the simulator.
    fn merge(&self, mr: &MergeRequest) -> Result<()> {
        let (iid, source, target) = (mr.iid, &mr.source_branch, &mr.target_branch);
        ensure!(mr.state == State::Opened && !mr.is_draft(), "!{iid} is not ready for a person to merge");
        self.show
            .simulated(t!("A person merges !{iid} into {target}.", "人が !{iid} を {target} にマージする。"));
        self.show.quietly("git fetch origin")?;
        self.show.quietly(&format!("git switch --detach origin/{target}"))?;
        self.show.quietly(&format!("git merge --no-ff --no-edit origin/{source}"))?;
        self.show.quietly(&format!("git push origin HEAD:{target}"))?;
        let sha = self.show.quietly("git rev-parse HEAD")?;
        self.server.with(|Hosted { world, .. }| {
            world.merge_mr("alice", iid);
            world.set_branch(target, &sha);
        });
        Ok(())
    }

    fn mr_of(&self, iid: u64) -> Result<MergeRequest> {
        self.mr(&format!("feature/issue-{iid}-"))
    }

    /// The only MR from a branch that starts so.
    fn mr(&self, prefix: &str) -> Result<MergeRequest> {
        let mut mrs = self.server.with(|hosted| hosted.world.mrs.clone());
        mrs.retain(|mr| mr.source_branch.starts_with(prefix));
        ensure!(mrs.len() == 1, "there are {} MRs from {prefix}", mrs.len());
        Ok(mrs.remove(0))
    }

    /// The status of every issue, in order. Only one that is done is closed.
    fn require(&self, expected: &[&str]) -> Result<()> {
        let issues = self.server.with(|hosted| hosted.world.issues.clone());
        let labels = issues.iter().flat_map(|issue| &issue.labels);
        let statuses = Vec::from_iter(labels.filter_map(|label| label.strip_prefix("status:")));
        ensure!(statuses == expected, "the issues are {statuses:?}, not {expected:?}");
        for issue in &issues {
            let (closed, done) = (issue.state == State::Closed, issue.has_label("status:done"));
            ensure!(closed == done, "#{} is {}", issue.iid, issue.state.as_str());
        }
        Ok(())
    }
}
