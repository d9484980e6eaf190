//! An `origin` behind an alias or a mirror, a checkout that git refuses, and links checked out as files.

use std::fs;

use forge_sim::Server;
use forge_sim::github::World;
use serde_json::Value;
use test_kit::in_refused_checkouts;

use crate::list::{Stage, task};
use crate::support::{Checkout, ISSUE, gtp};

const ALIASES: &[(&str, &str)] = &[
    ("github-job", "github.com"),
    ("GitHub.com-Work", "ssh.github.com"),
    ("work.example", "github.com"),
    ("github.com", "gateway.example"),
    ("lab", "gitlab.example"),
];
const MIRROR: Option<&str> = Some("https://mirror.example/cache/app.git");

fn server() -> Server<World> {
    let mut world = World::new("acme/app");
    task(&mut world, "work", Stage::Contract);
    Server::start(world)
}

#[test]
fn origin_is_found_behind_an_alias_or_a_mirror() {
    let server = server();
    for (written, contacted, is_found, asks_ssh) in [
        ("git@github-job:acme/app.git", None, true, true),
        ("ssh://git@GitHub.com-Work:443/acme/app", None, true, true),
        ("work.example:acme/app", None, true, true),
        ("git@github-job:acme/app.git", MIRROR, true, true),
        ("job:app", Some("git@github-job:acme/app.git"), true, true),
        ("git@github.com:acme/app.git", None, true, false),
        ("https://github.com/acme/app", MIRROR, true, false),
        ("git@lab:acme/app.git", None, false, true),
        ("https://github-job/acme/app.git", None, false, false),
        ("ssh://-V/acme/app.git", None, false, false),
    ] {
        let checkout = Checkout::new();
        checkout.set_origin(written, contacted);
        let path = checkout.with_ssh(ALIASES);
        let run =
            gtp(["status", "1", "--lang=en"]).server(&server).checkout(&checkout).env("PATH", &path).run();
        let (status, words) = if is_found { (0, ISSUE) } else { (2, "no git remote") };
        assert!(run.status == Some(status) && run.to_string().contains(words), "{written}\n{run}");
        assert_eq!(path.join("asked").exists(), asks_ssh, "{written}");
    }
}

#[test]
fn the_ssh_that_git_uses_is_the_one_that_is_asked() {
    let (server, checkout) = (server(), Checkout::new());
    checkout.set_origin("git@github-job:acme/app.git", None);
    let status =
        || gtp(["status", "1"]).server(&server).checkout(&checkout).env("TOOLS", checkout.with_ssh(ALIASES));
    assert_eq!(status().run().status, Some(2), "there is no ssh on the PATH");
    assert_eq!(status().env("GIT_SSH_COMMAND", "$TOOLS/ssh").run().status, Some(0));
    checkout.git(&["config", "core.sshCommand", "$TOOLS/ssh"]);
    assert_eq!(status().run().status, Some(0));
}

#[test]
fn a_refused_checkout_gives_gits_reason() {
    let server = server();
    for (args, status) in [
        (&["init", "--skills"][..], 2),
        (&["status", "1"], 2),
        (&["list"], 2),
        (&["run"], 2),
        (&["scope", ISSUE], 2),
        (&["draft", "start", ISSUE], 2),
        (&["draft", "contract", "--goal=G", "--check=a=b", "--scope=src/"], 0),
    ] {
        in_refused_checkouts(
            || gtp(args).server(&server),
            |command, reason| {
                let run = command.run();
                assert!(
                    run.status == Some(status) && run.to_string().contains(reason),
                    "{args:?}: {reason}\n{run}"
                );
            },
        );
    }
}

#[test]
fn init_takes_the_current_folder_only_outside_any_repository() {
    let checkout = Checkout::new();
    let (top, outside) = (checkout.path(), checkout.path().parent().unwrap());
    let init = || gtp(["init", "--lang=en"]).with_git();
    for folder in [outside.join("origin.git"), top.join(".git/refs")] {
        let run = init().cwd(&folder).run();
        assert!(run.stderr.contains("bare repository") && !folder.join("GTP.md").exists(), "{run}");
    }
    checkout.write("below/file", "");
    fs::create_dir(outside.join(".git")).unwrap();
    for folder in [outside, &top.join("below")] {
        let run = init().cwd(folder).env("GIT_CEILING_DIRECTORIES", top).run();
        assert!(run.status == Some(0) && folder.join("GTP.md").exists(), "{run}");
    }
}

fn outcomes(checkout: &Checkout) -> impl Fn(&str) -> Value + use<> {
    let files = gtp(["init", "--skills", "--json"]).checkout(checkout).run().json()["files"].take();
    move |path| files.as_array().unwrap().iter().find(|file| file["path"] == path).unwrap()["outcome"].clone()
}

#[test]
fn a_link_checked_out_as_a_file_is_followed_and_left_alone() {
    let checkout = Checkout::new();
    checkout.write("docs/agents.md", "Mine\n");
    checkout.write(".agents/skills/mine/SKILL.md", "Mine\n");
    let links = [
        ("CLAUDE.md", "AGENTS.md"),
        ("AGENTS.md", "docs/agents.md"),
        (".claude/skills", "../.agents/skills"),
    ];
    checkout.commit_links_as_files(&links);
    // As after `git -c core.symlinks=false clone`, which does not save the setting.
    for (symlinks, expected) in [("false", "appended"), ("true", "unchanged")] {
        checkout.git(&["config", "core.symlinks", symlinks]);
        let outcome = outcomes(&checkout);
        assert_eq!(outcome("AGENTS.md"), expected);
        assert_eq!(["CLAUDE.md", ".claude/skills/gtp-task/SKILL.md"].map(outcome), ["unchanged"; 2]);
        for (path, target) in links {
            assert_eq!(fs::read_to_string(checkout.path().join(path)).unwrap(), target);
        }
    }
    checkout.write("CLAUDE.md", "A file in the link's place\n");
    assert_eq!(outcomes(&checkout)("CLAUDE.md"), "appended");
}

#[test]
fn such_a_link_is_not_followed_out_of_the_repositorys_files() {
    for target in ["../outside.md", ".git/config", "missing.md", "CLAUDE.md"] {
        let checkout = Checkout::new();
        checkout.write("../outside.md", "Mine\n");
        checkout.commit_links_as_files(&[("CLAUDE.md", target)]);
        let read = || ["CLAUDE.md", target].map(|path| fs::read(checkout.path().join(path)).ok());
        let before = read();
        assert_eq!(outcomes(&checkout)("CLAUDE.md"), "failed", "{target}");
        assert_eq!(read(), before);
    }
}
