//! Eight machines work off a queue while requests fail and runs are killed.

use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use forge_sim::{Fault, When};
use test_kit::Running;

use super::site::{REVIEWER, Site, gist};
use crate::support::Story;

const TASKS: u64 = 60;
const MAX_ROUNDS: u64 = 12;
/// Two of the workers' machines have one node id.
const MACHINES: [(&str, &str); 8] = [
    ("bob/a", ""),
    ("bob/a@twin", ""),
    ("bob/b", ""),
    ("carol/c", ""),
    ("carol/d", ""),
    ("alice/e", REVIEWER),
    ("alice/f", REVIEWER),
    ("alice/g", REVIEWER),
];

/// Each launch holds a folder for its issue, in the name of the round, since leases end between rounds.
/// Every tenth issue gets a question, and every tenth a request for rework.
const AGENT: &str = r#"
read ROUND < "$HERE/round"; HOLD=$HERE/hold-$ROUND-$N
mkdir "$HOLD" || echo "$N" >> "$HERE/shared"
cp .git/config "$HERE/$LAUNCH/config"; sleep 0.1; rmdir "$HOLD"
case $JOB$N in
work*3) say question 'Which?';;
review*7) [ -e more.txt ] || say rework 'Add more.';;
work*) echo work > "$N.txt"; if has review; then echo more > more.txt; fi; say finished Done.;;
esac"#;

fn add_faults(site: &Site, round: u64) {
    let faults =
        [Fault::DropBefore, Fault::DropAfter, Fault::status(502), Fault::CutBody, Fault::status(500)];
    for (at, fault) in (0..).zip(faults) {
        site.server.fault(When::share(1, round * 10 + at), fault);
    }
}

/// All machines make one pass. While `kills` last, one of them dies at about every hundredth request.
fn round(site: &Site, round: u64, kills: usize) -> usize {
    fs::write(site.agent.folder().join("round"), format!("{round}\n")).unwrap();
    site.server.reset();
    add_faults(site, round);
    let (sender, moments) = mpsc::channel();
    site.server.before(When::share(1, round * 10 + 9).times(kills), move |_| _ = sender.send(()));
    let start = |(who, role)| site.launcher(who, role).args(["--jobs", "2"]).spawn();
    let (mut runs, mut killed) = (Vec::from(MACHINES.map(start)), 0);
    while !runs.iter_mut().all(Running::has_ended) {
        let victim = (round as usize + killed * 3) % runs.len();
        if moments.try_recv().is_ok() && !runs[victim].has_ended() {
            runs[victim].signal("KILL");
            runs[victim] = start(MACHINES[victim]);
            killed += 1;
        }
        thread::sleep(Duration::from_millis(2));
    }
    for run in runs.into_iter().map(Running::wait) {
        assert!(matches!(run.status, Some(0..=2)), "{run}");
    }
    // Past every lock and lease.
    site.with(|world| world.advance(40));
    killed
}

#[test]
fn every_task_ends_waiting_for_a_person() {
    let site = Site::new(TASKS, AGENT);
    let main = site.git(&["rev-parse", "main"]);
    let end = |issue| if issue % 10 == 3 { "needs-clarification" } else { "approved" };
    let mut killed = 0;
    for number in (1..=MAX_ROUNDS).take_while(|_| (1..=TASKS).any(|issue| site.status(issue) != end(issue))) {
        killed += round(&site, number, if number <= 2 { 8 } else { 0 });
    }
    assert!(killed >= 4, "only {killed} runs were killed");
    site.server.reset();
    let run = site.launcher("alice/e", REVIEWER).run();
    assert!(gist(&run, 0).starts_with("; "), "{run}");
    let waiting = run.json()["waiting"].take();
    assert_eq!(
        waiting.as_array().unwrap().iter().filter(|it| it["waits_for"] == "person").count(),
        TASKS as usize,
        "{run}"
    );

    let world = site.world();
    for issue in 1..=TASKS {
        let notes = ["clarification-requested", "submitted", "rework ", "approved-sha", "launch-failed"]
            .map(|name| world.notes_with(issue, &format!("gitlab-idd:{name}")));
        let expected = match issue % 10 {
            3 => [1, 0, 0, 0, 0],
            7 => [0, 2, 1, 1, 0],
            _ => [0, 1, 0, 1, 0],
        };
        let commits = site.git(&["rev-list", "--count", &format!("main..{}", site.branch(issue))]);
        let story = Vec::from_iter(world.issue(issue).comments().map(|note| &note.body));
        assert_eq!(
            (&*world.status(issue), notes, commits),
            (end(issue), expected, expected[1].to_string()),
            "#{issue} {story:#?}"
        );
    }
    assert_eq!(
        (world.mrs.len(), world.branches.len() - 1, world.locks()),
        (TASKS as usize, TASKS as usize, 0)
    );
    assert_eq!(fs::read_to_string(site.agent.folder().join("shared")).ok(), None, "two agents had one issue");
    assert_eq!(site.tokens_seen(), "");
    assert!(site.git(&["rev-parse", "main"]) == main && world.merges.is_empty());
}
