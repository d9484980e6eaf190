//! A maintainer and a worker, each with a token, who take a task forward with `gtp` itself.

use forge_sim::Server;
use forge_sim::github::{User, World};
use serde_json::Value;

use crate::support::{Gtp, ISSUE, Run, gtp};

pub(crate) const PR: &str = "https://github.com/acme/app/pull/2";

pub(crate) fn alice() -> User {
    User::new("alice", "OWNER")
}

pub(crate) fn worker() -> User {
    User::new("worker", "COLLABORATOR")
}

pub(crate) fn sha(digit: char) -> String {
    digit.to_string().repeat(40)
}

pub(crate) struct Team(pub(crate) Server<World>);

impl Team {
    /// Alice's Contract is posted, and the branch `work` is pushed.
    pub(crate) fn ready() -> Self {
        let mut world = World::new("acme/app");
        world.open_issue("Log in");
        world.push("work", &sha('1'));
        for user in [alice(), worker()] {
            world.add_token(&user.login, &user);
        }
        let team = Self(Server::start(world));
        team.posts("alice", "contract --goal=Login --scope=src/ --check=tests=Green");
        team
    }

    /// The worker's PR is open, and its check `ci / test` has passed.
    pub(crate) fn with_pr() -> Self {
        let team = Self::ready();
        team.posts("worker", "start --branch=work");
        team.0.with(|world| world.open_pr("work", &["src/a.rs"]));
        team.push('1', Some("success"));
        team
    }

    /// The worker's 1.0 Done holds.
    pub(crate) fn with_done() -> Self {
        let team = Self::with_pr();
        team.posts("worker", "done --evidence=tests=ci_test");
        team
    }

    /// Returns the id of the head's check.
    pub(crate) fn push(&self, digit: char, conclusion: Option<&str>) -> u64 {
        self.0.with(|world| {
            world.push("work", &sha(digit));
            world.add_check_run("ci / test", &sha(digit), conclusion)
        })
    }

    pub(crate) fn gtp(&self, login: &str, words: &str) -> Gtp {
        gtp(words.split(' ')).env("GTP_LANG", "en").env("GITHUB_TOKEN", login).server(&self.0)
    }

    /// `words` begin with the Record's type.
    pub(crate) fn tries(&self, login: &str, words: &str) -> Run {
        self.gtp(login, &format!("draft {words} {ISSUE} --post")).run()
    }

    #[track_caller]
    pub(crate) fn posts(&self, login: &str, words: &str) -> Run {
        let run = self.tries(login, words);
        assert!(run.status == Some(0) && run.stdout.starts_with("Posted: "), "{words}\n{run}");
        run
    }

    /// Runs the last `gtp draft` command that `status` prints.
    #[track_caller]
    pub(crate) fn follows_advice(&self, login: &str) {
        let status = self.gtp(login, &format!("status {ISSUE} --brief")).run().stdout;
        let line = status.lines().rev().find_map(|line| line.strip_prefix("    gtp draft ")).expect(&status);
        let run = self.gtp(login, &format!("draft {}", line.replace('\'', ""))).run();
        assert_eq!(run.status, Some(0), "{line}\n{run}");
    }

    pub(crate) fn status(&self) -> Value {
        self.gtp("alice", &format!("status {ISSUE} --json")).run().json()
    }

    pub(crate) fn step(&self) -> String {
        self.status()["next_step"].as_str().unwrap().to_owned()
    }

    pub(crate) fn notices(&self) -> Vec<String> {
        self.status()["notices"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["code"].as_str().unwrap().into())
            .collect()
    }

    /// The gate's exit code and reason for the PR.
    pub(crate) fn gate(&self) -> String {
        let run = self.gtp("alice", &format!("gate {PR} --json")).run();
        format!("{} {}", run.status.unwrap(), run.json()["reason"].as_str().unwrap())
    }

    pub(crate) fn comment_count(&self) -> usize {
        self.0.with(|world| world.comments(1).len())
    }
}
