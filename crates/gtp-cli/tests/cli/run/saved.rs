//! Work is never lost or paid for twice, and what passes share on a machine stays sound.

use std::fs;
use std::path::PathBuf;

use forge_sim::{Fault, Handler, Server, When};
use test_kit::{Scene, ScriptedAgent, check_all, check_cuts, eventually, sh};

use super::site::*;
use crate::support::Gtp;

/// With what describes its end state.
pub(super) struct Launch(pub(super) Site, pub(super) ScriptedAgent, pub(super) fn(&Site) -> String);

impl Launch {
    fn on(site: Site) -> Self {
        Self(
            site,
            agent("mkdir -p src; echo hello > src/1.txt; : > $HERE/ended; say finished Greeted."),
            Self::pull,
        )
    }
}

impl Scene for Launch {
    fn server(&self) -> &Server<impl Handler> {
        &self.0.server
    }

    fn agent(&self) -> &ScriptedAgent {
        &self.1
    }

    fn command(&self) -> Gtp {
        self.0.command(&self.1)
    }

    fn lapse(&self) {
        self.0.expire_locks();
    }

    fn state(&self) -> String {
        self.2(&self.0)
    }
}

impl Launch {
    fn pull(site: &Site) -> String {
        if site.commits() == 0 {
            return site.thread(1);
        }
        let pull = site.with(|world| world.pull_mut(PULL).clone());
        let pull = (pull.title, test_kit::steady(pull.body.as_deref(), &site.head()));
        let log = site.git(&["log", "--format=%T %s", &format!("main..{BRANCH}")]);
        format!("{pull:?} {log:?} {:?}", [site.thread(1), site.thread(PULL)])
    }
}

#[test]
fn any_cut_after_the_agent_leads_to_the_same_pr() {
    check_cuts(|| Launch::on(Site::new(1)), |_| true);
}

/// Once the merge is pushed, nothing on GitHub asks for an agent any more.
#[test]
fn a_resolved_conflict_gets_its_comment_before_its_done() {
    check_cuts(|| Launch::on(Site::with_conflict()), |name| name == "POST");
}

#[test]
fn a_cut_forgets_nothing_that_only_the_clone_showed() {
    for (script, calls) in [
        ("mkfifo src/.gitignore", "write-tree"),
        ("git init -q src/inner; touch src/inner/file", "write-tree"),
        ("git add -A; git stash -q; mkdir -p src; touch src/2.txt", "--git-dir=.git"),
    ] {
        let script = format!("{EDIT}; {script}; : > $HERE/ended; say question Well?");
        check_cuts(|| Launch(Site::new(1), agent(&script), Launch::pull), |name| name == calls);
    }
}

/// The one folder that the passes of the site's machine share.
fn workspace(site: &Site) -> PathBuf {
    fs::read_dir(site.machine.state.path().join("gtp/repos")).unwrap().next().unwrap().unwrap().path()
}

/// A pass that pushes its work, and whose token then expires.
fn push_only(site: &Site, agent: &ScriptedAgent) {
    site.server.fault(When::matching(|it| it.method == "POST"), Fault::status(401));
    assert!(site.pass(agent).starts_with("work error"));
    site.server.reset();
}

#[test]
fn pushed_work_needs_no_launch_on_another_machine() {
    let (site, agent) = (Site::with_contract(), agent(EDIT));
    push_only(&site, &agent);
    let run = site.launching_on(&site.other_machine(), &agent).args(["--json"]).run();
    assert_eq!((gist(&run).as_str(), agent.briefs().len(), site.commits()), ("work finished -> merge", 1, 1));

    // The first machine still has its diff, and must not call that unpushed.
    site.with(|world| world.post_comment(PULL, "Louder."));
    assert_eq!(site.pass(&agent), "work finished -> merge");
    assert!(!agent.briefs()[1].to_string().contains("was not pushed"));
    assert_eq!(site.git(&["show", &format!("{BRANCH}:src/1.txt")]), "1\n2");
}

#[test]
fn the_next_agent_goes_on_from_unfinished_work() {
    let site = Site::with_contract();
    let first = agent("mkdir src; echo half > src/1.txt; echo x > CODEOWNERS; result broken");
    assert_eq!(site.pass(&first), "work failed -> next_run (exit 1)");
    let next = agent("[ ! -e CODEOWNERS ]; git diff HEAD | grep -qx +half; echo rest >> src/1.txt");
    assert_eq!(site.pass(&next), "work finished -> merge");
    assert!(next.briefs()[0].to_string().contains("cannot be pushed: CODEOWNERS"));
    assert_eq!(site.git(&["show", &format!("{BRANCH}:src/1.txt")]), "half\nrest");
    assert!(!workspace(&site).join("work/1").exists());
}

#[test]
fn work_that_a_push_has_overtaken_counts_an_attempt_and_is_shown_to_the_next_agent() {
    let (site, first) = (Site::with_contract(), agent("mkdir src; echo mine > src/1.txt; pause"));
    let run = site.pass_while(&first, |world| world.commit(BRANCH, &[("src/1.txt", Some("theirs\n"))]));
    assert_eq!((gist(&run).as_str(), site.commits()), ("work failed -> next_run (exit 1)", 1));
    assert!(kept(&run).contains("+mine") && site.last_comment(1).contains("no longer applies"));
    let next = agent("echo mine >> src/1.txt");
    assert_eq!(site.pass(&next), "work finished -> merge");
    assert!(next.briefs()[0].to_string().contains("+mine"));
    assert_eq!(site.git(&["show", &format!("{BRANCH}:src/1.txt")]), "theirs\nmine");
}

#[test]
fn a_saved_merge_does_not_bring_back_a_commit_that_the_base_has_dropped() {
    let (site, agent) = (Site::with_conflict(), agent("echo both > src/1.txt"));
    let main = site.git(&["rev-parse", "main"]);
    site.with(|world| world.commit("main", &[("oops.txt", Some("x"))]));
    let launched = agent.folder().join("1");
    site.server.fault(When::matching(move |_| launched.exists()), Fault::status(401));
    assert!(site.pass(&agent).starts_with("work error"));
    site.server.reset();
    site.git(&["update-ref", "refs/heads/main", &main]);
    assert_eq!((site.pass(&agent).as_str(), agent.briefs().len()), ("work finished -> merge", 1));
    assert_eq!(site.changed(), "M\tsrc/1.txt");
}

#[test]
fn stored_work_always_opens() {
    let (site, agent) = (Site::with_contract(), agent(EDIT));
    let folder = workspace(&site).join("work/1");
    fs::create_dir_all(&folder).unwrap();
    sh(&folder, &format!("cp '{}'/* .", crate::support::acceptance("saved-work/v1").display()));
    assert_eq!((site.pass(&agent).as_str(), agent.briefs().len()), ("work finished -> merge", 0));
    assert_eq!(site.git(&["show", &format!("{BRANCH}:src/1.txt")]), "hello");
    assert!(site.with(|world| world.pull_mut(PULL).body.clone()).unwrap().contains("Greeted."));
}

#[test]
fn a_remote_that_hangs_outlasts_neither_the_timeout_nor_a_signal() {
    check_all(&["5s", "30m"], |timeout| {
        let (site, agent) = (Site::with_contract(), agent(EDIT));
        site.hook("update", "case $1 in refs/heads/*) : > hangs; exec /bin/sleep 600; esac");
        let mut running = site.command(&agent).args(["--timeout", timeout]).spawn();
        eventually("the push hangs", || site.bare().join("hangs").exists());
        if *timeout == "30m" {
            running.signal("TERM");
        }
        eventually("the pass ends", || running.has_ended());
        let run = running.wait();
        assert!(kept(&run).contains("+++ b/src/1.txt") && site.locks().is_empty(), "{run}");
        assert_eq!(run.stdout.contains("had not ended after 5 s"), *timeout == "5s", "{run}");
        Ok(())
    });
}

#[test]
fn a_damaged_mirror_is_made_again() {
    let damages = [
        "rm -r objects/*",
        "for f in $(find objects -type f); do rm $f; echo x > $f; done",
        "for f in $(find refs -type f); do echo x > $f; done",
        "echo x > packed-refs",
        "echo x > HEAD",
        "echo '[' > config",
    ];
    check_all(&damages, |damage| {
        let site = Site::with_contract();
        sh(&workspace(&site).join("mirror.git"), damage);
        let pass = site.pass(&agent(EDIT));
        (pass == "work finished -> merge").then_some(()).ok_or(format!("{damage}: {pass}"))
    });
}

#[test]
fn passes_that_overlap_share_the_mirror_and_not_a_tree() {
    let site = Site::new(2);
    let (slow, quick) = (agent(&format!("{EDIT}; pause")), agent(EDIT));
    let running = site.command(&slow).args(["1"]).spawn();
    let other = slow.at_pause(|| site.command(&quick).args(["2"]).run());
    for (number, run) in [(1, running.wait()), (2, other)] {
        assert_eq!(gist(&run), "contract finished, work finished -> merge");
        let changed = site.git(&["diff", "--name-only", "main", &format!("gtp/issue-{number}")]);
        assert_eq!(changed, format!("src/{number}.txt"));
    }
    assert_eq!(fs::read_dir(workspace(&site).join("trees")).unwrap().count(), 2);
}

#[test]
fn logs_go_after_30_days_and_saved_work_30_days_after_its_task() {
    let (site, agent) = (Site::with_contract(), agent(&format!("{EDIT}; touch stray.txt")));
    let task = site.command(&agent).run().json()["tasks"][0].clone();
    let [log, diff] = ["log", "kept"].map(|key| PathBuf::from(task[key].as_str().unwrap()));
    let after = |days: u64| {
        let then = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 24 * 60 * 60);
        for (file, _) in files(site.machine.state.path()) {
            let places = file.ancestors().take_while(|it| *it != site.machine.state.path());
            places.for_each(|it| fs::File::open(it).unwrap().set_modified(then).unwrap());
        }
        assert_eq!(site.command(&agent).run().status, Some(0));
        [log.exists(), diff.exists()]
    };
    assert_eq!([after(29), after(31)], [[true, true], [false, true]]);
    site.with(|world| world.close_issue(1));
    assert_eq!([after(31), after(29), after(31)], [[false, true], [false, true], [false, false]]);
}
