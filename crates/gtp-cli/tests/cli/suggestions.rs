//! A whole task, done by pasting the commands that `gtp status` suggests.

use forge_sim::Server;
use forge_sim::github::World;

use crate::support::{Checkout, ISSUE, Run, gtp, world};

struct Newcomer {
    server: Server<World>,
    checkout: Checkout,
}

impl Newcomer {
    fn run(&self, args: &[impl AsRef<std::ffi::OsStr>]) -> Run {
        gtp(args)
            .env("GTP_LANG", "en")
            .env("GITHUB_TOKEN", "t")
            .server(&self.server)
            .checkout(&self.checkout)
            .run()
    }

    /// Fills in the blanks, which must be those that are explained, and runs the command.
    fn follow(&self, blanks: &[(&str, &str)]) {
        let status = self.run(&["status", ISSUE, "--brief"]).stdout;
        let mut advice = status.lines().skip_while(|line| !line.starts_with("    gtp "));
        let line = advice.next().expect(&status);
        let explained = advice.take_while(|line| !line.is_empty()).skip(1);
        let explained = Vec::from_iter(explained.filter_map(|line| line.split_whitespace().next()));
        assert_eq!(explained, Vec::from_iter(blanks.iter().map(|(blank, _)| *blank)));

        let words =
            |line: &str| Vec::from_iter(line.replace('\'', "").split_whitespace().skip(1).map(String::from));
        assert!(blanks.is_empty() || self.run(&words(line)).status != Some(0), "a blank passed: {line}");
        let filled = blanks.iter().fold(line.to_owned(), |line, (blank, value)| line.replace(blank, value));
        let draft = self.run(&words(&filled));
        assert!(draft.status == Some(0) && draft.stdout.starts_with("Posted: "), "{filled}\n{draft}");
        assert_eq!(self.checkout.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn pasted_commands_take_a_task_to_its_done_and_leave_the_clone_clean() {
    for is_on_branch in [true, false] {
        let mut world = World::new("acme/app");
        world.open_issue("Log in");
        let user = Newcomer { server: Server::start(world), checkout: Checkout::new() };
        user.follow(&[("GOAL", "Login"), ("PATH", "src/"), ("ID", "tests"), ("TEXT", "Green")]);

        let head = user.checkout.git(&["rev-parse", "HEAD"]);
        user.server.with(|world| world.push("work", &head));
        if is_on_branch {
            user.checkout.git(&["switch", "--create", "work"]);
        }
        user.follow(if is_on_branch { &[] } else { &[("BRANCH", "work")] });

        user.server.with(|world| {
            world.open_pr("work", &["src/a.rs"]);
            world.add_check_run("build", &head, Some("success"));
        });
        user.follow(&[("CHECK_NAME", "build")]);
        assert_eq!(user.run(&["gate", ISSUE]).status, Some(0));

        user.server.with(|world| world.post_comment(1, "<!-- gtp-record:v1 -->"));
        user.follow(&[]);
        assert_eq!(user.run(&["gate", ISSUE]).status, Some(0));
    }
}

#[test]
fn each_usual_slip_is_answered_with_what_to_type() {
    let cases: [(&str, &[&str], &str); 9] = [
        ("contract", &["loop", "1"], "Write issue=1"),
        ("contract", &["loop", "https://github.com/acme/app/pull/2"], "Write pr-ref=https"),
        ("contract", &["loop", "issue=acme/app#1", "yes"], "runner=RUNNER dry-run"),
        ("contract", &["draft", "start", ISSUE, "--branch=origin/work"], "without origin/"),
        ("contract", &["draft", "done", ISSUE, "--evidence=src/a.rs"], "--evidence ID=VALUE"),
        ("contract", &["draft", "stop", ISSUE], "name that with --successor"),
        ("contract", &["list", "acme/app", "--state=closed"], "--state all"),
        ("contract", &["gate", "https://github.com/acme/app/pull/1"], "a PR's, not an Issue's"),
        ("superseded", &["status", ISSUE], "gtp status https://github.com/acme/app/issues/20002\n"),
    ];
    for (story, args, advice) in cases {
        let run = gtp(args).env("GTP_LANG", "en").server(&Server::start(world(story))).run();
        assert!(run.to_string().contains(advice), "{args:?}\n{run}");
    }
}
