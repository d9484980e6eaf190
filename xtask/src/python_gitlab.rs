//! Checks the GitLab simulator with an independent client, `python-gitlab` from PyPI.

use std::process::Command;

use anyhow::{Result, ensure};
use forge_sim::gitlab::{self, Merge, Via, World};
use forge_sim::{Server, When};

use crate::venv::Venv;
use crate::workspace;

const VERSION: &str = "9.0.1";

pub(crate) fn run() -> Result<()> {
    let python = Venv::with(&[&format!("python-gitlab=={VERSION}")])?.program("python");
    for (sub_path, no_totals) in [("", false), ("/gitlab", true)] {
        let mut world = world();
        (world.quirks.sub_path, world.quirks.no_totals) = (sub_path.into(), no_totals);
        let server = Server::start(world);
        server.fault(When::target_contains("/templates/").once(), gitlab::rate_limit(Some(0)));
        server.fault(When::target_contains("/members/").once(), gitlab::rate_limit(None));

        let url = server.url() + sub_path;
        println!("python-gitlab {VERSION} against {url}");
        let mut script = Command::new(&python);
        script.env_clear().arg("-I").arg(workspace::script("python_gitlab.py")).arg(url);
        workspace::run(script.arg(if no_totals { "no-totals" } else { "totals" }))?;

        let merges = server.with(|world| world.merges.clone());
        let expected = [(2, "alice", Via::Api), (1, "bob", Via::AutoMerge)];
        let expected = expected.map(|(mr, by, via)| Merge { mr, by: by.into(), via });
        ensure!(merges == expected, "the simulator recorded other merges than the script made: {merges:?}");
        println!("  {} requests", server.log().request_count());
    }
    Ok(())
}

/// What the script expects to find.
fn world() -> World {
    let mut world = World::new("acme/old");
    world.rename("acme/app");
    world.add_user("reader", gitlab::DEVELOPER);
    world.set_scopes("reader", &["read_api"]);
    world.add_template("Task", "## Goal");
    for number in 1..=250 {
        let parity = if number % 2 == 0 { "even" } else { "odd" };
        world.open_issue("alice", &format!("Task {number}"), "", &["seed", parity]);
    }
    world.move_issue("alice", 250);
    world.push("login");
    let sha = world.push("armed");
    let mr = world.open_mr("bob", "armed", "main", "Draft: Armed", "");
    world.add_pipeline(mr, &sha, "failed");
    world.add_pipeline(mr, &sha, "success");
    world.arm_auto_merge("alice", mr);
    world
}
