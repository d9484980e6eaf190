//! Many machines on one repository, with a forge that fails and passes that are killed.

use std::sync::{Arc, Mutex};
use std::{fs, thread};

use forge_sim::github::User;
use forge_sim::{Fault, Request, When};
use test_kit::{Running, ScriptedAgent, eventually};

use super::site::*;

const MACHINES: usize = 8;
const TASKS: u64 = 60;
/// The faults and the kills follow from it, though the order in which the machines meet them does not.
const SEED: u64 = 12;
const MAX_ROUNDS: usize = 14;
const SETTINGS: &str = r#"
approve_plan = true
verify = 'for it in src/tests/*; do [ ! -e "$it" ] || . "./$it" || exit 1; done'"#;

/// A folder stands for each task that an agent has. The first launch for every twelfth task has its pass killed.
const HOLD: &str = r#"
mkdir $HERE/holds-$N || echo $N >> $HERE/overlaps
trap 'rmdir $HERE/holds-$N' EXIT; trap exit TERM
! grep -rq ghp_ . || echo $N >> $HERE/leaks
if [ $JOB = work ] && [ $((N % 12)) = 0 ] && mkdir $HERE/killed-$N; then
    mkdir -p src; touch src/orphan.txt; cut -d' ' -f4 /proc/$PPID/stat > $HERE/next-$N; mv $HERE/next-$N $HERE/victim-$(cat $HERE/next-$N)
    sleep 600 & wait
fi"#;
const WORK: &str = r#"
case $N in
    ?1) say question 'Which language?' ;;
    ?3) say gave_up 'Too hard' ;;
    ?5) touch stray.txt ;;
    ?7) ! mkdir $HERE/crashed-$N || exit 1 ;;
esac
mkdir -p src/tests; rm -f src/orphan.txt; echo hello > src/$N.txt; echo "[ -f src/$N.txt ]" > src/tests/$N"#;

/// The comments that a task must end with, leaving out the one crash, which a killed pass may not count.
fn expected(number: u64) -> String {
    let rest = match (number / 10, number % 10) {
        (1.., 1) => "question",
        (1.., 3) => "failure failure question",
        (1.., 5) => "question said Contract Start Done",
        (_, 9) => "Done note said Start Done",
        _ => "Done",
    };
    format!("question said Contract Start {rest}")
}

fn thread(site: &Site, number: u64) -> String {
    site.thread(number).replacen(" failure", "", usize::from(number % 10 == 7))
}

/// The person says yes to every offer, and closes the first PR of every tenth task.
fn look_in(site: &Site) {
    for number in 1..=TASKS {
        let closes = number % 10 == 9 && site.thread(number) == "question said Contract Start Done";
        site.with(|world| {
            let branch = format!("gtp/issue-{number}");
            let pull = world.pulls.iter().find(|it| it.head_ref == branch && it.closed_at().is_none());
            pull.map(|it| it.number).filter(|_| closes).inspect(|pull| world.close_pr(*pull));
            if world.comments(number).last().is_some_and(|it| it.body.contains(" offer=")) {
                world.post_comment(number, "Yes.");
            }
        });
    }
}

fn token(machine: usize) -> String {
    format!("ghp_of_machine_{machine}")
}

type Passes = [Mutex<Option<Running>>; MACHINES];

/// 5% of the requests fail, and 3% of the writes kill the pass that sent them.
fn make_trouble(site: &Site, passes: &Arc<Passes>) {
    let lost = Fault::ReplyAfter(forge_sim::Response::new(502, "Bad Gateway"));
    let faults = [Fault::status(500), Fault::DropBefore, Fault::DropAfter, Fault::CutBody, lost];
    for (seed, fault) in (SEED..).zip(faults) {
        site.server.fault(When::share(1, seed), fault);
    }
    let (passes, writes) = (Arc::clone(passes), std::cell::Cell::new(SEED));
    let kill = move |request: &Request| {
        if request.method == "POST" && writes.replace(writes.get() + 1).is_multiple_of(33) {
            let sender = |at: &usize| request.header("authorization").unwrap().ends_with(&token(*at));
            let pass = passes[(0..MACHINES).find(sender).unwrap()].lock().unwrap();
            pass.iter().for_each(|pass| pass.signal("KILL"));
        }
        false
    };
    site.server.before(When::matching(kill), |_| ());
}

/// One pass on each machine, all at once. Gives how many were killed.
fn round(site: &Site, machines: &[Machine], passes: &Passes, agent: &ScriptedAgent) -> usize {
    let pass = |at: usize| {
        let command = site.launching_on(&machines[at], agent).env("GITHUB_TOKEN", token(at));
        *passes[at].lock().unwrap() = Some(command.args(["--json", "--max-launches", "200"]).spawn());
        loop {
            if let Some(ended) = passes[at].lock().unwrap().take_if(|pass| pass.has_ended()) {
                return ended.wait();
            }
            let is_victim = |pass: &&Running| {
                std::fs::remove_file(agent.folder().join(format!("victim-{}", pass.id()))).is_ok()
            };
            passes[at].lock().unwrap().iter().filter(is_victim).for_each(|pass| pass.signal("KILL"));
            thread::sleep(std::time::Duration::from_millis(50));
        }
    };
    let runs = thread::scope(|scope| {
        let threads = Vec::from_iter((0..MACHINES).map(|at| scope.spawn(move || pass(at))));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    for run in &runs {
        assert!(matches!(run.status, None | Some(0..=2)) && !run.to_string().contains("ghp_"), "{run}");
    }
    runs.iter().filter(|run| run.status.is_none()).count()
}

#[test]
fn every_task_ends_waiting_for_a_person_with_nothing_doubled() {
    let (site, agent) = (Site::new(TASKS), agent_with(HOLD, WORK));
    let (machines, passes) = (Vec::from_iter((0..MACHINES).map(|_| site.other_machine())), Arc::default());
    for at in 0..MACHINES {
        site.with(|world| _ = world.add_token(&token(at), &User::new("worker", "COLLABORATOR")));
    }
    site.with(|world| world.commit("main", &[(".agents/run.toml", Some(SETTINGS))]));
    let main = site.git(&["rev-parse", "main"]);
    make_trouble(&site, &passes);

    let is_settled = || (1..=TASKS).all(|number| thread(&site, number) == expected(number));
    let (mut rounds, mut killed) = (0, 0);
    while !is_settled() {
        rounds += 1;
        assert!(rounds <= MAX_ROUNDS, "{:#?}", Vec::from_iter((1..=TASKS).map(|it| site.thread(it))));
        killed += round(&site, &machines, &passes, &agent);
        eventually("the orphans end", || {
            (1..=TASKS).all(|it| !agent.folder().join(format!("holds-{it}")).exists())
        });
        site.expire_locks();
        look_in(&site);
    }
    let (requests, launches) = (site.server.log().request_count(), agent.briefs().len());
    println!("{rounds} rounds, {killed} passes killed, {launches} launches, {requests} requests");
    assert!(killed >= 8, "{killed}");

    site.server.reset();
    let last = site.command(&agent).run();
    let waiting = last.json()["waiting"].as_array().unwrap().clone();
    assert!(last.status == Some(0) && agent.briefs().len() == launches, "{last}");
    assert!(waiting.len() as u64 == TASKS && waiting.iter().all(|it| it["waits_for"] == "person"), "{last}");

    let mut proved = 0;
    for number in 1..=TASKS {
        let (is_done, first) = (expected(number).ends_with("Done"), format!("gtp/issue-{number}"));
        let pulls = site.with(|world| {
            let is_own = |branch: &str| branch == first || branch.starts_with(&format!("{first}-"));
            Vec::from_iter(world.pulls.iter().filter(|it| is_own(&it.head_ref)).cloned())
        });
        assert_eq!(pulls.len(), usize::from(is_done) + usize::from(number % 10 == 9), "Issue {number}");
        assert!(pulls.iter().all(|pull| site.bodies(pull.number).len() <= 1), "Issue {number}");
        let branch = pulls.last().map_or(&first, |pull| &pull.head_ref);
        let changed = site.git(&["log", "--format=%s", "--name-only", &format!("main..{branch}")]);
        let stray = if number > 10 && number % 10 == 5 { "\nstray.txt" } else { "" };
        let whole = format!("Greeting {number}\n\nsrc/{number}.txt\nsrc/tests/{number}{stray}");
        assert_eq!(changed, if is_done { whole } else { String::new() });
        // What a killed pass has measured is only on its machine.
        let stamps = pulls.iter().flat_map(|it| site.bodies(it.number)).filter(|it| it.contains(" proof="));
        proved += stamps.inspect(|it| assert!(it.contains(":yy"), "{it}")).count();
    }
    assert!(proved >= 40, "{proved}");
    for record in ["overlaps", "leaks"] {
        assert_eq!(fs::read_to_string(agent.folder().join(record)).ok(), None, "{record}");
    }
    assert_nowhere("ghp_of", agent.folder());
    machines.iter().for_each(|machine| assert_nowhere("ghp_", machine.state.path()));
    assert_eq!(site.git(&["rev-parse", "main"]), main);
}
