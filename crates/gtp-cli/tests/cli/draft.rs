//! `gtp draft` and `gtp check --issue`: each slip is caught before it is posted.

use forge_sim::Server;
use forge_sim::github::{World, carrier};
use serde_json::{Value, json};

use crate::support::{Gtp, ISSUE, STORIES, check_all, gtp, in_both_languages};

const BRANCH: &str = "agent/login";
const HEAD: &str = "a1b2c3d4e5f60718293a4b5c6d7e8f9012345678";
const OTHER: &str = "cccccccccccccccccccccccccccccccccccccccc";
const GUIDE: &str = "guide=docs/ログイン guide.md";

/// A task that is written by `gtp draft` alone.
struct Task(Server<World>);

impl Task {
    fn ready() -> Self {
        let mut world = World::new("acme/app");
        world.open_issue("Log in");
        world.push(BRANCH, HEAD);
        world.add_file(HEAD, "docs/ログイン guide.md");
        Self(Server::start(world)).post(&[
            "contract",
            ISSUE,
            "--goal= Users can log in ",
            "--scope=./src/",
            "--scope=docs/",
            "--check=unit_tests=1 + 1 = 2",
            "--artifact=guide=There is a guide",
        ])
    }

    /// It has its PR, with a check that ended in this way.
    fn reviewed(conclusion: Option<&str>) -> Self {
        Self::ready().post(&["start", ISSUE, "--branch", BRANCH]).then(|world| {
            world.open_pr(BRANCH, &["src/login.rs"]);
            world.add_check_run("Unit tests", HEAD, conclusion);
            world.add_check_run("lint", HEAD, Some("success"));
        })
    }

    fn claimed() -> Self {
        Self::reviewed(Some("success")).post(&["done", ISSUE, "--evidence", GUIDE])
    }

    fn then<T>(self, step: impl FnOnce(&mut World) -> T) -> Self {
        self.0.with(step);
        self
    }

    fn draft(&self, args: &[&str]) -> Gtp {
        gtp(["draft"]).args(args).server(&self.0).env("GTP_LANG", "en")
    }

    fn post(self, args: &[&str]) -> Self {
        let run = self.draft(args).run();
        assert_eq!(run.status, Some(0), "{run}");
        self.then(|world| world.post_comment(1, run.stdout))
    }

    fn status(&self) -> Value {
        gtp(["status", ISSUE, "--json"]).server(&self.0).run().json()
    }

    /// What a refused draft says.
    fn refuses(&self, args: &[&str], exit: i32) -> String {
        let folder = tempfile::tempdir().unwrap();
        for output in [&[][..], &["-o", "draft.md"]] {
            let run = self.draft(args).args(output).cwd(folder.path()).run();
            assert_eq!((run.status, &*run.stdout), (Some(exit), ""), "{run}");
        }
        assert!(!folder.path().join("draft.md").exists());
        format!("$ gtp draft {}\n{}\n", args.join(" "), in_both_languages(|| self.draft(args)))
    }

    fn check(&self, body: &str) -> Gtp {
        gtp(["check", "-", "--issue", ISSUE]).server(&self.0).stdin(body)
    }
}

fn done(head_sha: &str, evidence: Value) -> String {
    let (id, pr_ref) = ("00000000-0000-4000-8000-000000000001", "https://github.com/acme/app/pull/2");
    let record = json!({ "gtp": "1.0", "type": "done", "id": id, "pr_ref": pr_ref, "head_sha": head_sha, "evidence": evidence });
    carrier("Done", &record)
}

#[test]
fn a_task_written_wholly_by_drafts_ends_as_done() {
    let task = Task::claimed().then(|world| world.merge_pr(2));
    let status = task.status();
    assert_eq!(status["state"], "done");
    assert_eq!(status["task_context"]["scope"], json!(["src/", "docs/"]));
    assert_eq!(status["task_context"]["conditions"]["unit_tests"]["text"], "1 + 1 = 2");
}

/// Each story's last Carrier is taken back where nothing happened after it, and checked as a draft.
#[test]
fn check_foretells_status_in_every_story() {
    let drafts = Vec::from_iter(STORIES.iter().filter_map(|story| {
        let (issue, world) = story.history()?;
        let mut before = world.clone();
        let comment = before.issues.first_mut()?.comments.pop()?;
        let is_valid = gtp(["check", "-"]).stdin(&*comment.body).run().status == Some(0);
        is_valid.then_some((&story.name, issue, before, comment.body))
    }));
    assert!(drafts.len() > 40, "{}", drafts.len());
    check_all(&drafts, |(name, issue, before, body)| {
        let server = Server::start(before.clone());
        let checked =
            gtp(["check", "-", "--json", "--issue", issue]).server(&server).stdin(&**body).run().json();
        server.with(|world| world.post_comment(world.issues[0].number, body));
        let status = gtp(["status", "--json", issue]).server(&server).run().json();
        let foretold = (&checked["projected_state"], &checked["projected_halt_reason"]);
        (foretold == (&status["state"], &status["halt_reason"]))
            .then_some(())
            .ok_or(format!("{name}: {checked}"))
    });
}

#[test]
fn a_bad_start_is_refused() {
    let task = Task::ready().then(|world| world.open_pr(BRANCH, &["src/a.rs"]));
    let start = |branch, exit| task.refuses(&["start", ISSUE, "--branch", branch], exit);
    let no_branch = task.refuses(&["start", ISSUE], 2);
    insta::assert_snapshot!(
        [start("main", 1), start("not pushed", 2), start(BRANCH, 1), no_branch].join("\n")
    );
}

#[test]
fn a_bad_done_is_refused() {
    let with = |task: &Task, evidence: &[&str], exit| {
        let evidence = evidence.iter().flat_map(|offer| ["--evidence", offer]);
        task.refuses(&Vec::from_iter(["done", ISSUE].into_iter().chain(evidence)), exit)
    };
    let task = Task::reviewed(Some("success"));
    let twice = Task::reviewed(Some("failure")).then(|world| world.add_check_run("Unit tests", HEAD, None));
    let refusals = [
        with(&task, &["unit_tests=tset", "guid=x"], 1),
        with(&task, &["guide=docs/"], 1),
        with(&task, &["guide=docs/giude.md"], 2),
        with(&task, &["guide=https://github.com/acme/app/blob/main/docs/guide.md"], 1),
        with(&task, &[&format!("guide=https://github.com/acme/app/blob/{OTHER}/docs/guide.md")], 1),
        with(&Task::reviewed(Some("failure")), &[GUIDE], 1),
        with(&Task::reviewed(None), &[GUIDE], 1),
        with(&twice, &[GUIDE], 1),
        with(&Task::claimed(), &[GUIDE], 1),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_bad_stop_is_refused() {
    let task = Task::claimed().then(|world| {
        let older = world.open_issue("Older");
        world.issue_mut(older).created_at = "2020-01-01T00:00:00Z".parse().unwrap();
    });
    let stop = |successor, exit| task.refuses(&["stop", ISSUE, "--successor", successor], exit);
    let refusals =
        [stop("3", 1), stop("https://github.com/acme/app/pull/2", 1), stop("#1", 1), stop("99", 2)];
    let late = task.then(|world| world.merge_pr(2)).refuses(&["stop", ISSUE], 1);
    insta::assert_snapshot!([&refusals[..], &[late]].concat().join("\n"));
}

#[test]
fn a_bad_contract_is_refused() {
    let task = Task::ready();
    let contract = |goal, scope, check, exit| {
        task.refuses(&["contract", ISSUE, "--goal", goal, "--scope", scope, "--check", check], exit)
    };
    let refusals = [
        contract("Two\nlines", "src/", "a=b", 2),
        contract("Goal", "src/*.rs", "a=b", 2),
        contract("Goal", "src/", "Unit-Tests=b", 2),
        contract("Goal", "src/", "Tests pass", 2),
        contract("A second one", "src/", "a=b", 1),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_done_typed_by_hand_is_checked_against_the_issue() {
    let task = Task::reviewed(None);
    let run = "https://github.com/acme/app/runs/1000";
    let guide = format!("https://github.com/acme/app/blob/{HEAD}/docs/ログイン%20guide.md");
    let drafts = [
        (done(OTHER, json!({ "unit_tests": run, "guide": guide })), "failed", json!("stale_evidence")),
        (done(HEAD, json!({ "unit_tests": run })), "failed", json!("invalid_evidence")),
        (done(HEAD, json!({ "unit_tests": format!("{run}9"), "guide": guide })), "incomplete", Value::Null),
        (done(HEAD, json!({ "unit_tests": run, "guide": guide })), "passed", Value::Null),
    ];
    let texts = drafts.map(|(body, result, reason)| {
        let json = task.check(&body).run().json();
        assert_eq!((&json["contextual_checks"], &json["projected_halt_reason"]), (&result.into(), &reason));
        in_both_languages(|| task.check(&body).args(["--brief"]))
    });
    insta::assert_snapshot!(texts.join("\n\n"));
}

#[test]
fn a_failure_offline_comes_first() {
    let task = Task::ready();
    task.0.reset();
    let run = task.check(&done("abc", json!({}))).run();
    assert_eq!((run.status, &run.json()["contextual_checks"]), (Some(1), &json!("not_run")));
    assert_eq!(task.0.log().requests().count(), 0);
}

#[test]
fn evidence_is_taken_as_it_is_pasted() {
    let task = Task::reviewed(Some("success"));
    let file = "docs/%E3%83%AD%E3%82%B0%E3%82%A4%E3%83%B3%20guide.md";
    let offers = [
        ("Unit tests".to_owned(), r".\docs\ログイン guide.md".to_owned()),
        (String::new(), format!("https://github.com/acme/app/blob/{BRANCH}/{file}?plain=1#L3")),
        (
            "https://github.com/acme/app/actions/runs/77/job/1000?pr=2".to_owned(),
            format!("https://github.com/acme/app/blob/a1b2c3d/{file}"),
        ),
    ];
    for (check, guide) in offers {
        let (check, guide) = (format!("--evidence=unit_tests={check}"), format!("--evidence=guide={guide}"));
        let run = task.draft(&["done", ISSUE, &check, &guide]).run();
        for url in ["runs/1000".to_owned(), format!("blob/{HEAD}/{file}")] {
            assert!(run.stdout.contains(&format!("\"https://github.com/acme/app/{url}\"")), "{run}");
        }
    }
}

#[test]
fn a_pending_check_needs_a_flag_and_a_stop_warns_of_the_open_pr() {
    let task = Task::reviewed(None).post(&["done", ISSUE, "--evidence", GUIDE, "--allow-pending"]);
    assert_eq!(task.status()["next_action"], "retry_acquisition");

    let (task, folder) = (task.then(|world| world.open_issue("Again")), tempfile::tempdir().unwrap());
    let stop = || task.draft(&["stop", ISSUE, "--successor=3", "--summary=Too big", "-o", "my stop.md"]);
    insta::assert_snapshot!(in_both_languages(|| stop().cwd(folder.path())));
    let body = std::fs::read_to_string(folder.path().join("my stop.md")).unwrap();
    assert_eq!(body.lines().nth(1), Some("Too big"));
    let task = task.then(|world| world.post_comment(1, &body));
    assert_eq!(task.status()["stop"]["content"]["reason"], "superseded");
    assert_eq!(task.check(&body).run().json()["notices"][0]["code"], "already_posted");
}

#[test]
fn an_outside_author_must_be_vouched_for() {
    let task = Task::ready().then(|world| {
        let contract = &mut world.issue_mut(1).comments[0];
        (contract.user, contract.association) = (Some("visitor".into()), "NONE".into());
    });
    let start = ["start", ISSUE, "--branch", BRANCH];
    assert!(task.refuses(&start, 1).contains("--authors"));
    let vouched = task.draft(&start).env("GTP_AUTHORS", "Visitor").run();
    assert_eq!(task.check(&vouched.stdout).run().json()["notices"][0]["code"], "outside_author");
}

#[test]
fn each_draft_has_a_fresh_id() {
    let draft = || gtp(["draft", "contract", "--goal=G", "--check=a=b", "--scope=src/"]).run();
    assert_eq!((draft().status, &*draft().stderr), (Some(0), ""));
    assert_ne!(draft().stdout, draft().stdout);
}
