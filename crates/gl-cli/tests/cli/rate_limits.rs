//! A rate limit strands neither an issue nor a lock.

use forge_sim::When;
use forge_sim::gitlab::rate_limit;

use crate::lab::Outcome;
use crate::support::{OPEN, Story, Team, check_all};

fn queue() -> Team {
    let team = Team::new();
    team.with(|world| (world.task("", OPEN), world.task("", OPEN)));
    team
}

#[test]
fn after_a_429_at_any_request_of_a_claim_its_advice_leaves_one_issue_taken() {
    let whole = queue();
    whole.ok("bob", "work claim");
    let requests = 0..whole.server.log().request_count();
    let cases = Vec::from_iter(requests.flat_map(|at| [(at, 0, false), (at, 600, false), (at, 600, true)]));
    check_all(&cases, |&(at, seconds, is_shared)| {
        let (team, home) = (queue(), tempfile::tempdir().unwrap());
        let run = |line: &str| {
            let gl = team.gl("bob", line).home(home.path()).env("GTP_LANG", "en");
            if is_shared { gl.unset("GITLAB_NODE_ID") } else { gl }.run()
        };
        team.server.fault(When::nth(at), rate_limit(Some(seconds)));
        let mut runs = vec![run("work claim")];
        let log = team.server.log();
        if runs[0].status != Some(0) && seconds > 0 {
            team.with(|world| world.advance(11));
            let is_named =
                runs[0].stderr.split_whitespace().collect::<Vec<_>>().join(" ").contains("`gl work claim 1`");
            runs.push(run(if is_named { "work claim 1" } else { "work claim" }));
        }
        let world = team.world();
        let found = (runs.last().unwrap().status, [1, 2].map(|iid| world.status(iid)), world.locks());
        // Only a limit on the unlock itself leaves a lock, and it costs nobody the claim.
        let is_of_unlock = seconds > 0 && log.exchanges[at].request.method == "DELETE";
        // An issue that was given back goes behind the other.
        let taken = found.1.iter().position(|status| status == "in-progress").map(|at| at as u64 + 1);
        let is_sound = found.0 == Some(0)
            && found.1.contains(&"open".into())
            && found.2 == usize::from(is_of_unlock)
            && (!is_of_unlock || runs.len() == 1);
        if is_sound && taken.is_some_and(|iid| world.mr_of(iid).is_some()) {
            return Ok(());
        }
        let said = String::from_iter(runs.iter().map(ToString::to_string));
        Err(format!("request {at}, {seconds} s, shared: {is_shared}: {found:?}\n{said}\n{log}"))
    });
}

#[test]
fn a_limit_on_the_unlock_is_sat_out() {
    let team = queue();
    team.server.fault(When::matching(|request| request.method == "DELETE").once(), rate_limit(Some(11)));
    assert_eq!(team.json("bob", "work claim", 0)["issue"]["iid"], 1);
    assert_eq!(team.world().locks(), 0);
}

#[test]
fn after_a_long_retry_after_no_further_read_is_sent() {
    let team = Team::new();
    team.with(|world| (0..200).for_each(|_| _ = world.taken("bob", "in-progress")));
    team.server.fault(When::target_contains("/notes"), rate_limit(Some(600)));
    team.gl("carol", "work next").fails("429");
    // The eight that may be on their way by then cannot be called back.
    let log = team.server.log();
    let limited = Vec::from_iter(log.exchanges.iter().filter(|it| it.status == Some(429)));
    assert!((1..=8).contains(&limited.len()), "{log}");
}
