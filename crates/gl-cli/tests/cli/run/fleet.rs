//! Eight machines work off a queue while requests fail and runs are killed.

use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use forge_sim::{Fault, When};
use test_kit::Running;

use super::site::{REVIEWER, Site, gist};
use crate::support::Story;

const TASKS: u64 = 60;
const MAX_ROUNDS: u64 = 16;
const SETTINGS: &str = r#"
intake = "agent"
approve_plan = true
verify = 'for it in tests/*; do [ ! -e "$it" ] || . "./$it" || exit 1; done'"#;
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
/// Of every ten issues, one gets a question, one a request for rework, and one needs a wider scope.
const AGENT: &str = r#"
read ROUND < "$HERE/round"; HOLD=$HERE/hold-$ROUND-$N
mkdir "$HOLD" || echo "$N" >> "$HERE/shared"
cp .git/config "$HERE/$LAUNCH/config"; sleep 0.1; rmdir "$HOLD"
case $JOB$N in
contract*) result '{"outcome":"finished","contract":{"goal":"Greet","scope":["'$N'.txt","more.txt","tests/"],
    "done_conditions":{"a":{"text":"It greets"}}}}';;
work*5) touch stray.txt;;
esac
case $JOB$N in
work*3) say question 'Which?';;
review*7) [ -e more.txt ] || say rework 'Add more.';;
work*) echo work > "$N.txt"; mkdir -p tests; echo "[ -f $N.txt ]" > tests/$N; if has review; then echo more > more.txt; fi; say finished Done.;;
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

/// The person says yes to every offer, and closes the first MR of every tenth issue.
fn look_in(site: &Site) {
    site.with(|world| {
        for issue in 1..=TASKS {
            if issue % 10 == 9
                && world.status(issue) == "approved"
                && world.notes_with(issue, ":submitted") == 1
            {
                let mr = world.mr_of(issue).unwrap();
                if world.mr(mr).closed_at.is_none() {
                    world.close_mr("alice", mr);
                }
            }
            if world.issue(issue).comments().next_back().is_some_and(|it| it.body.contains(":offer:")) {
                world.post_note("alice", issue, "Yes.");
            }
        }
    });
}

#[test]
fn every_task_ends_waiting_for_a_person() {
    let site = Site::new(0, AGENT);
    site.with(|world| {
        world.commit("main", &[(".agents/run.toml", Some(SETTINGS))]);
        (0..TASKS).for_each(|_| _ = world.open_issue("alice", "Greet", "Say hello.", &["agent"]));
    });
    let main = site.git(&["rev-parse", "main"]);
    let end = |issue| if issue % 10 == 3 { "needs-clarification" } else { "approved" };
    let mut killed = 0;
    let has_ended = |issue| {
        site.status(issue) == end(issue) && (issue % 10 != 9 || site.notes_with(issue, ":submitted") == 2)
    };
    for number in (1..=MAX_ROUNDS).take_while(|_| !(1..=TASKS).all(has_ended)) {
        killed += round(&site, number, if number <= 6 { 4 } else { 0 });
        look_in(&site);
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
        let notes =
            ["clarification-requested", "submitted", "rework ", "approved-sha", "launch-failed", "agreed:"]
                .map(|name| world.notes_with(issue, &format!("gitlab-idd:{name}")));
        let expected = match issue % 10 {
            3 => [2, 0, 0, 0, 0, 1],
            5 => [2, 1, 0, 1, 0, 2],
            7 => [1, 2, 1, 1, 0, 1],
            9 => [1, 2, 0, 2, 0, 2],
            _ => [1, 1, 0, 1, 0, 1],
        };
        let commits = site.git(&["rev-list", "--count", &format!("main..{}", site.branch(issue))]);
        let story = Vec::from_iter(world.issue(issue).comments().map(|note| &note.body));
        assert_eq!(
            (&*world.status(issue), notes, commits),
            (end(issue), expected, (expected[1] - usize::from(issue % 10 == 9)).to_string()),
            "#{issue} {story:#?}"
        );
    }
    assert_eq!(
        (world.mrs.len(), world.branches.len() - 1, world.locks()),
        (TASKS as usize * 11 / 10, TASKS as usize * 11 / 10, 0)
    );
    // What a killed pass has measured is only on its machine.
    let proved = (1..=TASKS).filter(|issue| world.notes_with(*issue, ":yy") > 0).count();
    assert!(proved >= 45, "{proved}");
    assert_eq!(fs::read_to_string(site.agent.folder().join("shared")).ok(), None, "two agents had one issue");
    assert_eq!(site.tokens_seen(), "");
    assert!(site.git(&["rev-parse", "main"]) == main && world.merges.is_empty());
}
