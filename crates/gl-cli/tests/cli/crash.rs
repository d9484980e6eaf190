//! A command that is cut at any request, and run again, ends where an undisturbed run ends.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use forge_sim::gitlab::World;
use forge_sim::{Fault, Response, When};
use tempfile::TempDir;

use crate::support::{DAY, OPEN, Story, Team, check_all};

const SUBMIT: &str = "work submit 1 --body Done.";

#[derive(Clone, Copy, Debug)]
enum Cut {
    /// Neither this request nor a later one takes effect. `gl` does not retry a 401, so the run ends at once.
    Before,
    /// This write takes effect, and no later one.
    After,
    /// This write takes effect and its connection drops, but the run goes on.
    LostReply,
}

impl Cut {
    fn at(self, request: usize, team: &Team) {
        match self {
            Self::Before => {}
            Self::After => team.server.fault(When::nth(request), Fault::ReplyAfter(Response::new(401, "{}"))),
            Self::LostReply => return team.server.fault(When::nth(request), Fault::DropAfter),
        }
        team.server.fault(When::from_nth(request), Fault::status(401));
    }
}

fn start(status: &str, then: impl FnOnce(&mut World)) -> World {
    let mut world = Team::at(status).world();
    then(&mut world);
    world
}

fn survives(world: &World, who: &str, line: &str) {
    let run = |team: &Team| team.gl(who, line).stdin("## Acceptance criteria\n- [ ] It is new\n").run();
    let calm = Team::of(world.clone());
    let (before, first) = (calm.state(), run(&calm));
    let expected = calm.state();
    assert!(matches!(first.status, Some(0 | 3)) && expected != before, "gl {line} did nothing\n{first}");
    let mut cuts = Vec::new();
    for (index, request) in calm.server.log().requests().enumerate() {
        cuts.push((index, Cut::Before));
        if request.method != "GET" {
            cuts.extend([(index, Cut::After), (index, Cut::LostReply)]);
        }
    }
    check_all(&cuts, |&(index, cut)| {
        let team = Team::of(world.clone());
        cut.at(index, &team);
        let (broken, log) = (run(&team), team.server.log());
        team.server.reset();
        let (again, found) = (run(&team), team.state());
        if again.status == first.status && found == expected && matches!(broken.status, Some(0 | 1 | 3)) {
            return Ok(());
        }
        let only = |of: &str, not: &str| Vec::from_iter(of.lines().filter(|it| !not.contains(it))).join("\n");
        let (lacks, has) = (only(&expected, &found), only(&found, &expected));
        Err(format!("gl {line}, {cut:?} {index}\n{log}{broken}\nthen\n{again}\nlacks {lacks}\nhas {has}"))
    });
}

#[test]
fn claim() {
    survives(&start("open", |world| _ = world.task("", OPEN)), "bob", "work claim");
    survives(&start("needs-rework", |_| {}), "bob", "work claim 1");
    survives(&start("in-progress", |world| world.advance(DAY + 1)), "carol", "work claim");
    survives(&start("in-progress", |world| world.advance(60)), "bob", "work claim");
}

#[test]
fn claim_of_what_another_left() {
    for status in ["needs-rework", "needs-clarification"] {
        survives(&start(status, |world| world.advance(DAY + 1)), "carol", "work claim");
    }
}

#[test]
fn claim_beside_a_taken_name_or_a_waiting_issue() {
    survives(&start("open", |world| _ = world.push("feature/issue-1-log-in")), "bob", "work claim");
    survives(
        &start("in-progress", |world| _ = world.task("## Dependencies\n#1", OPEN)),
        "carol",
        "work claim",
    );
}

#[test]
fn ask_propose_and_release() {
    for world in ["open", "in-progress"].map(|status| start(status, |_| {})) {
        survives(&world, "bob", "work ask 1 --body Which?");
        survives(&world, "bob", "work propose 1 --body 'A or B?'");
    }
    survives(&start("in-progress", |_| {}), "bob", "work release 1");
}

#[test]
fn submit() {
    let world = start("in-progress", |world| {
        world.push_to(1);
        world.task("", &["status:done"]);
        world.task("## Dependencies\n#2", &["status:blocked"]);
    });
    survives(&world, "bob", SUBMIT);
}

#[test]
fn verdicts() {
    let ready = start("review-ready", |_| {});
    survives(&ready, "alice", "review approve 1 --body Good.");
    survives(&ready, "carol", "review advise 1 --body Good.");
    survives(
        &start("approved", |world| world.merge_mr("alice", 1)),
        "alice",
        "review rework 1 --body Broken.",
    );
    let fifth = start("needs-rework", |world| {
        (0..3).for_each(|_| _ = world.post_note("alice", 1, "## ❌ 差し戻し"));
    });
    let team = Team::of(fifth);
    team.bring(1, "review-ready");
    survives(&team.world(), "alice", "review rework 1 --body 'Once more.'");
}

#[test]
fn sweep() {
    let team = Team::new();
    for _ in 0..3 {
        team.bring(team.with(|world| world.task("", OPEN)), "approved");
    }
    team.with(|world| world.task("", OPEN));
    die_holding_the_lock(&team, "carol");
    team.with(|world| {
        world.task("## Dependencies\n#1 #2", &["status:blocked"]);
        world.merge_mr("alice", 1);
        world.project.autoclose = false;
        world.merge_mr("alice", 2);
        world.push_to(3);
        world.advance(11);
    });
    survives(&team.world(), "alice", "review sweep");
    survives(&team.world(), "alice", "review next");
}

#[test]
fn clarify_and_integrate() {
    let asked = start("needs-clarification", |_| {});
    survives(&asked, "alice", "request clarify 1 --body SQLite. --description-file -");
    let team = Team::new();
    team.with(|world| (world.push("feature/auth"), world.task("## Target branch\nfeature/auth", OPEN)));
    team.bring(1, "approved");
    team.with(|world| world.merge_mr("alice", 1));
    team.ok("alice", "review sweep");
    survives(&team.world(), "alice", "request integrate feature/auth");
}

/// Kills a `claim` that has taken its lock and waits for the reply.
fn die_holding_the_lock(team: &Team, who: &str) {
    let home = TempDir::new().unwrap();
    let locking = When::matching(|request| request.method == "POST" && request.target.contains("/labels"));
    team.server.fault(locking, Fault::Delay(Duration::from_secs(60)));
    let mut child = Command::new(env!("CARGO_BIN_EXE_gl"))
        .args(["work", "claim"])
        .env_clear()
        .env("HOME", home.path())
        .env("GL_PROJECT_URL", team.server.url() + "/acme/app")
        .env("GITLAB_TOKEN", format!("token-{who}"))
        .env("GITLAB_NODE_ID", who)
        .current_dir(home.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while team.with(|world| world.locks()) == 0 {
        assert_eq!(child.try_wait().unwrap(), None, "it ended without a lock");
        thread::sleep(Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    team.server.reset();
}

#[test]
fn the_lock_of_a_dead_node_holds_others_until_it_expires() {
    let team = Team::at("open");
    die_holding_the_lock(&team, "carol");
    team.with(|world| world.advance(9));
    team.idle("bob", "work claim", 3);
    team.idle("carol/other", "work claim 1", 3);
    team.idle("alice", "review sweep", 0);
    for (minutes, who, line) in
        [(0, "carol", "work claim"), (2, "bob", "work claim"), (2, "alice", "review sweep")]
    {
        let team = Team::of(team.world());
        team.with(|world| world.advance(minutes));
        team.ok(who, line);
        assert_eq!(team.world().locks(), 0, "{who}: gl {line}");
    }
}

#[test]
fn the_lock_stays_while_a_write_that_timed_out_may_land() {
    let team = Team::at("open");
    let change = || When::matching(|request| request.method == "PUT");
    team.server.fault(change().once(), Fault::status(504));
    team.server.fault(change(), Fault::status(403));
    let run = team.gl("bob", "work claim").run();
    assert_eq!((run.status, team.world().locks()), (Some(1), 1), "{run}");
}

#[test]
fn a_node_that_lost_its_lease_cannot_submit() {
    for successor in ["carol", "bob/other"] {
        let team = Team::of(start("in-progress", |world| _ = (world.push_to(1), world.advance(DAY + 1))));
        team.ok(successor, "work claim");
        team.idle("bob", SUBMIT, 1);
        team.idle("bob", "work claim 1", 3);
        team.ok(successor, SUBMIT);
        team.idle("bob", SUBMIT, 1);
    }
}
