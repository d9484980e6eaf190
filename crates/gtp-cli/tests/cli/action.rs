//! The action's scripts, run with the variables and files that a runner gives them. They need bash, curl and jq.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use forge_sim::github::{Field, User};
use forge_sim::{Fault, Handler, Request, Server, When};
use serde_json::{Value, json};
use tempfile::TempDir;
use test_kit::Program;

use crate::support::{Gtp, Run, gtp, root};
use crate::team::{Team, sha};

const DONE: &str = "done --evidence=tests=ci_test";

/// One job's temporary folder.
struct Job(TempDir);

impl Job {
    fn new() -> Self {
        let job = Self(TempDir::new().unwrap());
        fs::create_dir_all(job.path("gtp-action/bin")).unwrap();
        job
    }

    fn with_gtp() -> Self {
        let job = Self::new();
        symlink(env!("CARGO_BIN_EXE_gtp"), job.path("gtp-action/bin/gtp")).unwrap();
        job
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn step(&self, server: &Server<impl Handler>, script: &str, word: &str) -> Gtp {
        Gtp::new(Program { path: "/usr/bin/env", url_variable: "GTP_API_URL", url_path: "" })
            .args([Path::new("bash"), &root().join("action").join(script), Path::new(word)])
            .server(server)
            .env("PATH", format!("{}:{}", self.path("tools").display(), std::env::var("PATH").unwrap()))
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_API_URL", server.url())
            // It only begins the URLs of pages. Every request goes to the API.
            .env("GITHUB_SERVER_URL", "https://github.com")
            .env("GITHUB_REPOSITORY", "acme/app")
            .env("GITHUB_RUN_ID", "7")
            .env("GITHUB_TOKEN", "actions")
            .env("GITHUB_EVENT_PATH", self.path("event"))
            .env("GITHUB_OUTPUT", self.path("output"))
            .env("GITHUB_PATH", self.path("path"))
            .env("GITHUB_STEP_SUMMARY", self.path("summary"))
            .env("RUNNER_TEMP", self.0.path())
            .env("GTP_LANG", "en")
    }

    fn gate(&self, team: &Team, (name, payload): &Event, word: &str) -> Gtp {
        fs::write(self.path("event"), payload.to_string()).unwrap();
        self.step(&team.0, "gate.sh", word).env("GITHUB_EVENT_NAME", name)
    }

    #[track_caller]
    fn begin(&self, team: &Team, event: &Event) -> Run {
        succeeds(self.gate(team, event, "begin"))
    }
}

type Event = (&'static str, Value);

#[track_caller]
fn succeeds(step: Gtp) -> Run {
    let run = step.run();
    assert_eq!(run.status, Some(0), "{run}");
    run
}

#[track_caller]
fn handle(team: &Team, event: &Event) -> Run {
    let job = Job::with_gtp();
    job.begin(team, event);
    assert_eq!(job.read("output"), "judge=true\n");
    succeeds(job.gate(team, event, "judge"))
}

fn pushed(team: &Team, number: u64) -> Event {
    let request = Request::get(format!("/repos/acme/app/pulls/{number}")).with_header("User-Agent", "test");
    let pull: Value = serde_json::from_slice(&team.0.with(|world| world.handle(&request)).body).unwrap();
    ("pull_request", json!({ "pull_request": pull }))
}

fn commented(body: &str) -> Event {
    ("issue_comment", json!({"issue": {"number": 1}, "comment": {"body": body}}))
}

fn asked(number: u64) -> Event {
    (
        "issue_comment",
        json!({"issue": {"number": number, "pull_request": {}}, "comment": {"body": "/gtp-gate"}}),
    )
}

fn queued(branch: &str) -> Event {
    let head_ref = format!("refs/heads/gh-readonly-queue/main/{branch}");
    ("merge_group", json!({"merge_group": {"head_sha": sha('9'), "head_ref": head_ref}}))
}

/// The state of the newest `gtp-gate` on a commit.
fn state(team: &Team, digit: char) -> String {
    team.0.with(|world| {
        let newest = world.statuses.iter().rfind(|it| it.sha == sha(digit) && it.context == "gtp-gate");
        newest.map_or("none".into(), |it| it.state.clone())
    })
}

#[test]
fn the_status_turns_green_after_a_done_and_red_after_a_push() {
    let team = Team::with_pr();
    team.0.with(|world| world.issue_mut(1).title = Some("##[error]x".into()));
    let log = handle(&team, &pushed(&team, 2));
    assert_eq!(state(&team, '1'), "failure");
    assert!(log.stdout.contains(r"##\u005berror]x") && !log.to_string().contains("##["), "{log}");

    // Neither the status nor the workflow's job is one of the task's checks.
    let workflow = include_str!("../../assets/gtp-gate.yml");
    let job = workflow.lines().find_map(|line| line.strip_prefix("    name: ")).unwrap();
    team.0.with(|world| world.add_check_run(job, &sha('1'), Some("failure")));
    assert_eq!(team.step(), "post_done");

    team.posts("worker", DONE);
    handle(&team, &commented(""));
    assert_eq!(state(&team, '1'), "success");

    team.push('2', Some("success"));
    handle(&team, &pushed(&team, 2));
    assert_eq!(state(&team, '2'), "failure");

    team.follows_advice("worker");
    handle(&team, &commented(""));
    assert_eq!(state(&team, '2'), "success");
}

#[test]
fn deleting_the_records_withdraws_the_pass_of_that_pr_alone_on_any_page() {
    let team = Team::with_done();
    handle(&team, &asked(2));
    assert_eq!(state(&team, '1'), "success");
    let start = team.0.with(|world| {
        for number in 0..100 {
            world.push(&format!("other-{number}"), &sha('3'));
            world.open_pr(&format!("other-{number}"), &["b"]);
        }
        world.issue_mut(1).comments.split_off(1).remove(0)
    });
    handle(&team, &commented(&start.body));
    assert_eq!([state(&team, '1'), state(&team, '3')], ["failure", "none"]);
}

#[test]
fn an_answer_is_posted_only_on_the_commit_that_was_judged() {
    let (team, job) = (Team::with_pr(), Job::with_gtp());
    let event = pushed(&team, 2);
    job.begin(&team, &event);
    team.push('2', Some("success"));
    team.posts("worker", DONE);
    assert_eq!(team.gate(), "0 await_merge");
    succeeds(job.gate(&team, &event, "judge"));
    assert_eq!([state(&team, '1'), state(&team, '2')], ["failure", "none"]);
}

#[test]
fn a_pass_that_is_old_when_it_is_posted_does_not_stay() {
    let (team, job) = (Team::with_done(), Job::with_gtp());
    job.begin(&team, &asked(2));
    team.0.before(When::matching(|request| request.method == "POST").once(), |world| {
        world.issue_mut(1).comments.pop();
    });
    succeeds(job.gate(&team, &asked(2), "judge"));
    let states = team.0.with(|world| Vec::from_iter(world.statuses.iter().map(|it| it.state.clone())));
    assert_eq!(states, ["pending", "success", "failure"]);
}

#[test]
fn a_merge_queue_always_gets_a_final_answer() {
    let (team, event) = (Team::with_pr(), queued(&format!("pr-2-{}", sha('a'))));
    handle(&team, &event);
    assert_eq!(state(&team, '9'), "failure");
    team.posts("worker", DONE);
    handle(&team, &event);
    assert_eq!(state(&team, '9'), "success");

    for (job, event) in [(Job::new(), event), (Job::with_gtp(), queued("unheard-of"))] {
        job.begin(&team, &event);
        assert_eq!(state(&team, '9'), "pending");
        assert_eq!(job.gate(&team, &event, "judge").run().status, Some(1));
        assert_eq!(state(&team, '9'), "error");
    }
}

#[test]
fn a_running_check_is_pending_until_its_workflow_ends_but_fails_in_a_queue() {
    let team = Team::with_done();
    let passed = team.0.with(|world| {
        let passed = world.check_runs[0].clone();
        let run = &mut world.check_runs[0];
        (run.status, run.conclusion) = (Field::Value("queued".into()), Field::Null);
        passed
    });
    handle(&team, &commented(""));
    handle(&team, &queued("pr-2-abc"));
    assert_eq!([state(&team, '1'), state(&team, '9')], ["pending", "failure"]);
    team.0.with(|world| world.check_runs[0] = passed);
    handle(&team, &("workflow_run", json!({"workflow_run": {"head_branch": "work"}})));
    assert_eq!(state(&team, '1'), "success");
}

#[test]
fn a_failed_read_or_post_fails_the_job() {
    let (team, job) = (Team::with_done(), Job::with_gtp());
    job.begin(&team, &asked(2));
    team.0.fault(When::target_contains("/files"), Fault::status(403));
    assert_eq!(job.gate(&team, &asked(2), "judge").run().status, Some(1));
    assert_eq!(state(&team, '1'), "error");

    team.0.with(|world| world.add_token("actions", &User::default()).read_only = true);
    let run = job.gate(&team, &asked(2), "begin").env("GTP_LANG", "ja").run();
    assert!(run.status == Some(1) && run.stderr.contains("'statuses: write' がある"), "{run}");

    team.0.fault(When::target_contains("/comments"), Fault::status(403));
    assert_ne!(job.gate(&team, &commented(""), "begin").run().status, Some(0));
}

#[test]
fn a_forks_pr_is_judged_on_request_and_no_pr_passes_by_sharing_a_head() {
    let team = Team::with_pr();
    let open = |branch: &str, digit, is_fork: bool| {
        team.0.with(|world| {
            world.push(branch, &sha(digit));
            let number = world.open_pr(branch, &["b"]);
            if is_fork {
                world.pull_mut(number).head_repo_id = Field::Value(99);
            }
            number
        })
    };
    let leniently = |number| {
        let job = Job::with_gtp();
        job.begin(&team, &asked(number));
        succeeds(job.gate(&team, &asked(number), "judge").env("ALLOW_UNMANAGED", "true"));
    };
    let (fork, job) = (open("patch", '3', true), Job::new());
    assert!(job.begin(&team, &pushed(&team, fork)).stderr.contains("/gtp-gate"));
    assert_eq!([job.read("output"), state(&team, '3')], ["idle=true\n", "none"]);
    handle(&team, &asked(fork));
    assert_eq!(state(&team, '3'), "failure");
    leniently(fork);
    assert_eq!(state(&team, '3'), "success");

    let twin = open("twin", '1', false);
    leniently(twin);
    assert_eq!(state(&team, '1'), "failure");

    team.0.with(|world| world.close_pr(twin));
    team.posts("worker", DONE);
    handle(&team, &asked(open("copy", '1', true)));
    assert_eq!(state(&team, '1'), "success");
}

fn script(file: &Path, text: &str) {
    test_kit::write_program(file, &format!("#!/bin/sh\n{text}\n"));
}

/// The repository `tools/gtp`, released at commit 1. `sums` may change the text of its `SHA256SUMS`.
#[cfg(target_os = "linux")]
fn release(sums: fn(String) -> String) -> Server<impl Handler> {
    use forge_sim::Response;

    let (folder, version) = (TempDir::new().unwrap(), env!("CARGO_PKG_VERSION"));
    let name = format!("gtp-{version}-{}-unknown-linux-gnu.tar.gz", std::env::consts::ARCH);
    script(&folder.path().join("gtp"), "echo released");
    let pack = format!("tar -czf {name} gtp && sha256sum gtp {name}");
    let packed = std::process::Command::new("sh").args(["-c", &pack]).current_dir(&folder).output().unwrap();
    let sums = sums(String::from_utf8(packed.stdout).unwrap());
    let archive = fs::read(folder.path().join(&name)).unwrap();
    Server::start(move |request: &Request| {
        let is_download = request.header("accept") == Some("application/octet-stream");
        match request.path().strip_prefix("/repos/tools/gtp/").unwrap_or_default() {
            path if path == format!("releases/tags/v{version}") => Response::json(
                200,
                &json!({"assets": [{"id": 1, "name": "SHA256SUMS"}, {"id": 2, "name": name}]}),
            ),
            path if path == format!("commits/tags/v{version}") => Response::new(200, sha('1')),
            path if path.starts_with("commits/") => Response::new(200, &path["commits/".len()..]),
            "releases/assets/1" if is_download => Response::new(200, sums.clone()),
            "releases/assets/2" if is_download => Response::new(302, "").with_header("Location", "/stored"),
            _ if request.path() == "/stored" => Response::new(200, archive.clone()),
            _ => Response::new(404, ""),
        }
    })
}

#[test]
#[cfg(target_os = "linux")]
fn the_release_is_installed_only_if_it_is_of_this_commit_and_matches_its_sum() {
    let download = |server, repository: &str, reference: &str| {
        let job = Job::new();
        let step = job.step(server, "install.sh", "download").env("ACTION_REPOSITORY", repository);
        let status = step.env("ACTION_REF", reference).run().status;
        let is_installed = job.read(&format!("{}/gtp", job.read("path").trim())).contains("echo released");
        (status, is_installed, job.read("output").starts_with("cache-key=gtp-"))
    };
    let (good, tag) = (release(|sums| sums), concat!("v", env!("CARGO_PKG_VERSION")));
    let bad = [release(|sums| sums.replace('\n', "\n0")), release(|_| String::new())];
    assert_eq!(download(&good, "tools/gtp", tag), (Some(0), true, false));
    assert_eq!(download(&good, "tools/gtp", &sha('1')), (Some(0), true, false));
    assert_eq!(download(&good, "tools/gtp", &sha('2')), (Some(0), false, true));
    assert_eq!(download(&good, "tools/unreleased", tag), (Some(0), false, true));
    for server in &bad {
        assert_eq!(download(server, "tools/gtp", tag), (Some(1), false, false));
    }
}

#[test]
fn a_scheduled_run_judges_nothing_and_builds_in_the_actions_own_folder() {
    let (team, job) = (Team::with_pr(), Job::new());
    job.begin(&team, &("schedule", json!({})));
    assert_eq!([job.read("output"), state(&team, '1')], ["", "none"]);
    // A stand-in for cargo, whose last argument is the target folder.
    script(
        &job.path("tools/cargo"),
        r#"for last; do :; done; mkdir -p "$last/release"; pwd -P >"$last/release/gtp""#,
    );
    succeeds(job.step(&team.0, "install.sh", "build"));
    assert_eq!(Path::new(job.read("gtp-action/bin/gtp").trim()), root().canonicalize().unwrap());
}

#[test]
fn init_writes_the_workflow_once_and_only_for_a_well_formed_action() {
    let folder = TempDir::new().unwrap();
    let init =
        |action: &str| gtp(["init", "--update", "--json", "--workflow", action]).cwd(folder.path()).run();
    for action in ["", "a/b", "a@v1", "a/b@", "./b@v1", "https://h/a/b@v1", "a/b@v1\nrun: x", "a/b@${{x}}"] {
        let run = init(action);
        assert!(run.status == Some(2) && run.stderr.contains("OWNER/REPO@REF"), "{run}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    for (action, outcome) in [("a/b@rel/v1", "created"), ("a/b@rel/v1", "unchanged"), ("a/b@v2", "kept")] {
        let path = ".github/workflows/gtp-gate.yml";
        assert_eq!(init(action).json()["files"][2], json!({"path": path, "outcome": outcome}));
        assert!(fs::read_to_string(folder.path().join(path)).unwrap().contains("- uses: a/b@rel/v1\n"));
    }
}

#[test]
fn no_output_holds_a_command_for_the_runner_and_json_keeps_its_values() {
    const TEXT: &str = "::error::a ##[error]b";
    let team = Team::with_pr();
    team.0.with(|world| {
        world.issue_mut(1).title = Some(TEXT.into());
        world.pull_mut(2).files.push(forge_sim::github::File::new(TEXT));
    });
    let run = |words: &str| {
        let run = team.gtp("alice", words).env("GITHUB_ACTIONS", "true").run();
        let log = run.to_string();
        assert!(log.contains(r"##\u005berror]b") && !log.contains("##["), "{words}\n{log}");
        assert!(!log.lines().any(|line| line.trim_start().starts_with("::")), "{words}\n{log}");
        run
    };
    for words in ["status acme/app#1", "list acme/app", "gate acme/app#2", "gate --##[error]b"] {
        run(words);
    }
    assert_eq!(run("gate acme/app#2 --json").json()["tasks"][0]["title"], TEXT);
    let draft = run("draft contract --goal=##[error]b --scope=src/ --check=tests=Green").stdout;
    let record = draft.split("```json").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(serde_json::from_str::<Value>(record).unwrap()["goal"], "##[error]b");
    assert_eq!(gtp(["check", "-"]).stdin(draft).run().status, Some(0));
}

#[test]
fn a_mistyped_group_of_authors_is_an_error_even_if_unmanaged_prs_may_pass() {
    let (team, job, event) = (Team::with_pr(), Job::with_gtp(), asked(2));
    job.begin(&team, &event);
    let judge = job.gate(&team, &event, "judge").env("ALLOW_UNMANAGED", "true");
    let run = judge.env("GTP_AUTHORS", "@member").run();
    assert!(
        run.status == Some(1) && run.stdout.contains("has @member,") && run.stdout.ends_with(": error\n"),
        "{run}"
    );
}
