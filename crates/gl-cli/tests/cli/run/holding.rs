//! One agent to an issue.

use std::time::Duration;

use forge_sim::When;

use super::site::{REVIEWER, Site, gist};
use crate::support::{Story, issue_put};

#[test]
fn nobody_takes_an_issue_during_a_launch_even_with_the_same_node_id() {
    let site = Site::new(1, "pause");
    let pass = site.pass_around("bob", "", 0, || {
        for who in ["bob", "bob/bob@other", "carol"] {
            assert_eq!(site.pass(who, "1", 0), "; #1 assigned_active_lock");
        }
        site.idle("bob", "work claim", 3);
        site.idle("bob", "work claim 1", 3);
    });
    assert_eq!(pass, "#1 finished; #1 awaiting_review");
}

#[test]
fn a_claim_by_hand_with_the_same_node_id_leaves_a_runs_lock_alone() {
    let site = Site::new(1, "");
    let claim = site.meanwhile(issue_put(), |team| team.gl("bob", "work claim").run().status);
    assert_eq!(site.pass("bob", "", 0), "#1 finished; #1 awaiting_review");
    assert_eq!(claim.recv().unwrap(), Some(3));
}

#[test]
fn a_run_leaves_an_issue_that_its_node_claimed_by_hand() {
    let site = Site::new(1, "");
    site.ok("bob", "work claim");
    assert_eq!(site.pass("bob", "1", 0), "; #1 own_in_progress");
}

#[test]
fn runs_that_begin_together_with_one_node_id_launch_once_for_each_issue() {
    let site = Site::new(3, "");
    site.server.set_latency(Duration::from_millis(10));
    for (user, role, status, launches) in [("bob", "", "review-ready", 3), ("alice", REVIEWER, "approved", 6)]
    {
        let runs =
            ["a", "b", "c"].map(|machine| site.launcher(&format!("{user}/{user}@{machine}"), role).spawn());
        for run in runs {
            gist(&run.wait(), 0);
        }
        assert_eq!(
            ([1, 2, 3].map(|issue| site.status(issue)), site.launches()),
            ([status; 3].map(String::from), launches)
        );
    }
}

#[test]
fn nobody_reviews_an_issue_during_a_review() {
    let site = Site::handed_in("[ $JOB = work ] || pause");
    let pass = site.pass_around("alice", REVIEWER, 0, || {
        for who in ["alice/alice@other", "carol"] {
            assert_eq!(site.pass(who, REVIEWER, 0), "; #1 assigned_active_lock");
        }
    });
    assert_eq!(pass, "#1 approve; #1 awaiting_merge");
}

#[test]
fn the_lease_of_a_killed_run_ends_with_its_timeout() {
    let site = Site::new(1, "case $LAUNCH in 1|3) pause;; esac");
    for (user, role, end) in [("bob", "", "finished"), ("alice", REVIEWER, "approve")] {
        let running = site.launcher(user, &format!("--timeout 10m {role}")).spawn();
        site.agent.at_pause(|| {
            running.signal("KILL");
            running.wait()
        });
        site.with(|world| world.advance(14));
        assert_eq!(site.pass(&format!("{user}/{user}2"), role, 0), "; #1 assigned_active_lock");
        site.with(|world| world.advance(2));
        let pass = site.pass(&format!("{user}/{user}2"), role, 0);
        assert!(pass.starts_with(&format!("#1 {end}")), "{user}: {pass}");
    }
    assert_eq!(site.git(&["rev-list", "--count", &format!("main..{}", site.branch(1))]), "1");
}

#[test]
fn a_claim_that_is_freed_during_the_launch_pushes_nothing() {
    let site = Site::new(1, "pause");
    let pass = site.pass_around("bob", "", 0, || {
        site.ok("alice", "request release 1");
        site.ok("carol", "work claim 1");
    });
    assert_eq!(pass, "#1 lost; #1 assigned_active_lock");
    assert_eq!((&*site.pushed(1), site.world().issue(1).assignee.as_deref()), ("", Some("carol")));
}

#[test]
fn a_lock_in_the_way_of_a_delivery_is_waited_for() {
    let site = Site::new(1, "pause");
    let pass = site.pass_around("bob", "", 0, || {
        site.with(|world| world.add_label("gl-lock-1", Some(&format!("carol 1 {}", world.now))));
        let mut looks = 0;
        site.server.before(When::target_contains("search=gl-lock-"), move |world| {
            looks += 1;
            world.labels.retain(|label| looks != 2 || label.name != "gl-lock-1");
        });
    });
    assert_eq!((&*pass, site.world().locks()), ("#1 finished; #1 awaiting_review", 0));
}
