//! What the user's clone shows of a Record's slips, and that `gtp` loses none of its files.

use std::fs;

use forge_sim::Server;
use forge_sim::github::World;

use crate::list::{Stage, task};
use crate::support::{Checkout, ISSUE, Run, gtp};

struct Bench(Server<World>, Checkout);

impl Bench {
    fn new(story: impl FnOnce(&mut World) -> u64) -> Self {
        let mut world = World::new("acme/app");
        story(&mut world);
        Self(Server::start(world), Checkout::new())
    }

    fn run(&self, args: &[&str], stdin: &str) -> Run {
        gtp(args).env("GTP_LANG", "en").server(&self.0).checkout(&self.1).stdin(stdin).run()
    }

    /// The codes of the notes, which `draft` and `check --issue` must both give.
    fn notes(&self, draft: &[&str]) -> Vec<String> {
        let draft = self.run(&[&["draft"], draft, &[ISSUE]].concat(), "");
        let check = self.run(&["check", "-", "--issue", ISSUE], &draft.stdout);
        let notices = check.json()["notices"].as_array().unwrap().clone();
        for (run, text) in [(&draft, &draft.stderr), (&check, &check.stdout)] {
            assert_eq!((run.status, text.contains("Safe to post")), (Some(0), notices.is_empty()), "{run}");
            assert!(notices.iter().all(|it| text.contains(it["message"].as_str().unwrap())), "{run}");
        }
        notices.iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.1.path().join(file)).unwrap()
    }
}

#[test]
fn a_scope_entry_that_would_cover_nothing_is_not_called_safe() {
    let bench = Bench::new(|world| world.open_issue("Log in"));
    bench.1.write("src/lib.rs", "");
    bench.1.write("v1.2/Makefile", "");
    let notes = |scope| bench.notes(&["contract", "--goal=G", "--check=a=b", "--scope", scope]);
    for scope in ["src", "v1.2", "src/export", "README.md/", "a.rs,b.rs"] {
        assert_eq!(notes(scope), ["doubtful_scope"], "{scope}");
    }
    for scope in [".", "src/", "src/export/", "src/new.rs", "README.md", "v1.2/Makefile", ".gitignore"] {
        assert_eq!(notes(scope), [""; 0], "{scope}");
    }
    let below = gtp(["draft", "contract", "--goal=G", "--check=a=b", "--scope=lib.rs", "--lang=en"]);
    let draft = below.with_git().cwd(bench.1.path().join("src")).run();
    assert!(draft.stderr.contains("the current folder"), "{draft}");
    let offline = bench.run(&["check", "-"], &draft.stdout.replace("lib.rs", "src"));
    assert_eq!(offline.json()["notices"][0]["code"], "doubtful_scope");
}

#[test]
fn a_done_that_leaves_local_work_behind_is_not_called_safe() {
    let bench = Bench::new(|world| task(world, "work", Stage::Pr));
    let (clone, notes) = (&bench.1, || bench.notes(&["done"]));
    let github_is_at = |sha: &str| {
        bench.0.with(|world| {
            world.push("work", sha);
            world.add_check_run("tests", sha, Some("success"))
        })
    };
    clone.git(&["switch", "--create", "work"]);
    github_is_at(&clone.git(&["rev-parse", "HEAD"]));
    clone.write("notes.txt", "outside the scope");
    assert_eq!(notes(), [""; 0]);

    clone.write("src/a.rs", "");
    assert_eq!(notes(), ["uncommitted_changes"]);
    clone.commit();
    assert_eq!(notes(), ["unpushed_commits"]);
    clone.git(&["switch", "main"]);
    assert_eq!(notes(), ["unpushed_commits"]);

    // Someone else has pushed since, so the clone is only behind.
    clone.git(&["push", "origin", "work"]);
    github_is_at(&"c".repeat(40));
    assert_eq!(notes(), [""; 0]);
}

#[test]
fn no_file_is_lost_to_an_output() {
    let bench = Bench::new(|world| task(world, "work", Stage::Contract));
    for (command, file) in
        [(&["draft", "stop", ISSUE, "-o"][..], "stop.md"), (&["status", ISSUE, "--save"], "task.json")]
    {
        let write = |file| bench.run(&[command, &[file]].concat(), "");
        let refused = write("README.md");
        assert_eq!((refused.status, &*bench.read("README.md")), (Some(2), "# App\n"), "{refused}");

        // As `mktemp` leaves it.
        bench.1.write(file, "");
        assert!(write(file).stderr.contains("`gtp scope` counts it"));
        let edited = [1, 2].map(|round| {
            let edited = format!("{}edit {round}", bench.read(file));
            bench.1.write(file, &edited);
            assert!(write(file).stderr.contains(&format!("{file}.{round}.bak")));
            edited
        });
        assert_eq!([1, 2].map(|round| bench.read(&format!("{file}.{round}.bak"))), edited);
        assert!(!bench.read(file).contains("edit "));
    }
}
