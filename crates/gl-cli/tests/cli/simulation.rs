//! Several nodes and a person act at random, from a seed. After each command, every promise is checked.

mod promises;

use std::collections::BTreeSet;
use std::sync::Mutex;

use forge_sim::gitlab::{State, World};
use forge_sim::{Fault, Response, When};

use self::promises::{Referee, Step, has_feedback, unanswered_thread};
use crate::support::{DAY, OPEN, Story, Team, after_issue_put, check_all, issue_put, marker};

const NODES: [&str; 5] = ["alice/a1", "alice/a2", "bob/b1", "bob/b2", "carol/c1"];
const COMMANDS: [&str; 13] = [
    "work claim",
    "work claim N",
    "work ask N BODY",
    "work propose N BODY",
    "work release N",
    "work submit N BODY",
    "review next",
    "review sweep",
    "review approve N",
    "review rework N BODY",
    "review advise N BODY",
    "request clarify N BODY",
    "request release N",
];
const VERDICTS: [&str; 2] = ["review approve N", "review rework N BODY"];

/// A linear congruential generator, so that a seed means the same everywhere.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Mostly one that is not done, since little can happen to the others.
    fn issue(&mut self, world: &World) -> u64 {
        let is_any = self.below(8) == 0;
        let all = world.issues.iter().map(|issue| issue.iid);
        let live = Vec::from_iter(all.filter(|&iid| is_any || !["", "done"].contains(&&*world.status(iid))));
        if live.is_empty() { 1 } else { self.pick(&live) }
    }
}

/// A commit that passes, and ends any conflict.
fn push(world: &mut World, issue: u64) {
    let (mr, sha) = (world.mr_of(issue).unwrap(), world.push_to(issue));
    world.set_conflict(mr, false);
    world.add_pipeline(mr, &sha, "success");
}

struct Game {
    dice: Dice,
    team: Team,
    referee: Referee,
    history: Vec<String>,
    /// The kinds of overlap that have come about.
    overlaps: BTreeSet<&'static str>,
}

impl Game {
    fn post(&mut self, world: &mut World) {
        let dependency = (self.dice.below(2) == 0).then(|| self.dice.issue(world));
        let sections = dependency.map(|iid| format!("## Dependencies\n#{iid}")).unwrap_or_default();
        let is_blocked = dependency.is_some() && self.dice.below(4) > 0;
        let mut labels = if is_blocked { vec!["status:blocked"] } else { OPEN.to_vec() };
        labels.push(self.dice.pick(&["priority:high", "priority:normal", "priority:low"]));
        let issue = world.task_by(self.dice.pick(&NODES), &sections, &labels);
        self.referee.dependencies.extend(dependency.map(|dependency| (issue, dependency)));
    }

    fn person(&mut self, world: &mut World) {
        let issue = self.dice.issue(world);
        let mr = world.mr_of(issue).filter(|&mr| world.mr(mr).state == State::Opened);
        let live = world.issues.iter().filter(|issue| issue.state == State::Opened).count();
        let roll = self.dice.below(24);
        match (roll, mr) {
            (0..=7, _) if live < 6 => self.post(world),
            (0..=9, Some(mr)) if world.status(issue) == "approved" => world.merge_mr("alice", mr),
            (0..=12, Some(_)) => push(world, issue),
            (13, Some(mr)) if world.mr(mr).is_draft() => world.arm_auto_merge("alice", mr),
            (14, Some(mr)) => world.close_mr("alice", mr),
            (15, _) => _ = world.post_note("guest", issue, &marker("worker-node-id:c1")),
            (16, _) => _ = world.post_note("rita", issue, "Take the first."),
            (17, _) => world.advance(DAY + 1),
            (18, _) if self.dice.below(3) == 0 => world.close_issue("alice", issue),
            (20 | 21, Some(mr)) => _ = world.start_thread("rita", mr, "Why?"),
            (22, Some(mr)) => _ = world.fail_pipeline(mr, &[("test", "boom")]),
            (23, Some(mr)) => world.set_conflict(mr, true),
            _ => world.advance(61),
        }
        self.history.push(format!("the person rolls {roll} on #{issue}"));
    }

    /// Two times in three a step that suits the issue, and otherwise any step by anyone.
    fn choose(&mut self, world: &mut World, issue: u64) -> (&'static str, &'static str) {
        let anyone = self.dice.pick(&NODES);
        if self.dice.below(3) == 0 {
            return (anyone, self.dice.pick(&COMMANDS));
        }
        let requester = NODES.into_iter().find(|node| node.starts_with(&world.issue(issue).author)).unwrap();
        let worker = self.referee.owner(issue).unwrap_or(anyone);
        let has_open_mr = world.mr_of(issue).is_some_and(|mr| world.mr(mr).state == State::Opened);
        match &*world.status(issue) {
            "open" => (anyone, self.dice.pick(&["work claim N", "work claim", "work ask N BODY"])),
            "needs-clarification" => (requester, "request clarify N BODY"),
            "in-progress" if self.dice.below(5) == 0 => {
                self.dice.pick(&[(worker, "work release N"), (requester, "request release N")])
            }
            "in-progress" if unanswered_thread(world, issue).is_some() => {
                (worker, "work reply N THREAD BODY")
            }
            "review-ready" | "approved" if has_feedback(world, issue) => self.dice.pick(&[
                (worker, "work claim N"),
                (requester, "review sweep"),
                (requester, "review approve N"),
            ]),
            "approved" if has_open_mr && self.dice.below(2) == 0 => {
                push(world, issue);
                (anyone, "review sweep")
            }
            "in-progress" if has_open_mr => {
                push(world, issue);
                (worker, self.dice.pick(&["work submit N BODY", "work submit N BODY", "work claim N"]))
            }
            "in-progress" | "needs-rework" => (worker, "work claim N"),
            "review-ready" => {
                (requester, self.dice.pick(&["review approve N", "review approve N", "review rework N BODY"]))
            }
            _ => (requester, self.dice.pick(&["review sweep", "review next"])),
        }
    }

    fn turn(&mut self) -> Result<(), String> {
        let mut before = self.team.world();
        while self.dice.below(5) < 2 {
            self.person(&mut before);
        }
        let issue = self.dice.issue(&before);
        let (who, command) = self.choose(&mut before, issue);
        self.team.with(|world| *world = before.clone());
        self.team.server.reset();
        let is_about_one = command.contains(" N") && !command.starts_with("work claim");
        match self.dice.below(6) {
            0 | 3 if VERDICTS.contains(&command) => return self.cross(who, command, issue, &before),
            1 | 2 if is_about_one => return self.lose_reply(who, command, issue, &before),
            _ => {}
        }
        let is_cut = self.dice.below(12) == 0;
        if is_cut {
            self.team.server.fault(When::from_nth(4 + self.dice.below(12)), Fault::status(401));
        }
        let run = self.team.gl(who, &self.line(command, issue, &before)).run();
        self.history.push(format!("{who}: gl {command} on #{issue}, cut: {is_cut}, exit {:?}", run.status));
        let step = Step { who, command, is_cut, run: &run, before: &before, after: &self.team.world() };
        self.referee.judge(&step)
    }

    fn line(&self, command: &str, issue: u64, world: &World) -> String {
        let body = format!("--body 'Step {}\n/merge\n/close'", self.history.len());
        let line = command.replace('N', &issue.to_string()).replace("BODY", &body);
        line.replace("THREAD", &unanswered_thread(world, issue).unwrap_or_default()) + " --json"
    }

    /// The change of status lands, another node claims, and only then does the command hear of a failure.
    fn lose_reply(
        &mut self,
        who: &'static str,
        command: &str,
        issue: u64,
        before: &World,
    ) -> Result<(), String> {
        let rival = self.dice.pick(&Vec::from_iter(NODES.into_iter().filter(|node| *node != who)));
        let claim = self.line("work claim N", issue, before);
        self.team.server.fault(issue_put(), Fault::ReplyAfter(Response::new(502, "Bad Gateway")));
        // Until the writer's lock runs out, nobody can claim.
        self.team.server.before(issue_put(), |world| world.advance(11));
        let between = self.team.meanwhile(after_issue_put(), move |team| {
            (team.world(), team.gl(rival, &claim).run(), team.world())
        });
        let (run, after) = (&self.team.gl(who, &self.line(command, issue, before)).run(), &self.team.world());
        self.history.push(format!("{who}: gl {command} on #{issue} loses its reply, and {rival} claims"));
        let Ok((landed, rivals_run, claimed)) = &between.try_recv() else {
            return self.referee.judge(&Step { who, command, is_cut: false, run, before, after });
        };
        self.referee.judge(&Step { who, command, is_cut: true, run, before, after: landed })?;
        let claim = Step {
            who: rival,
            command: "work claim N",
            is_cut: false,
            run: rivals_run,
            before: landed,
            after: claimed,
        };
        self.referee.judge(&claim)?;
        self.overlaps.extend((rivals_run.status == Some(0)).then_some("lost reply"));
        let [left, found] = [claimed, after].map(|world| (world.status(issue), &world.issue(issue).assignee));
        if left == found { Ok(()) } else { Err(format!("{left:?} was overwritten with {found:?}\n{run}")) }
    }

    /// The other verdict is given, from another node of the account, just before this one changes the labels.
    fn cross(&mut self, who: &'static str, command: &str, issue: u64, before: &World) -> Result<(), String> {
        let is_approval = command == VERDICTS[0];
        let (other, line) = (format!("{who}x"), self.line(VERDICTS[usize::from(is_approval)], issue, before));
        let stale_puts = self.dice.pick(&[0, 2]);
        self.team.with(|world| world.cross_label_updates(issue, stale_puts));
        let between = self.team.meanwhile(issue_put(), move |team| team.gl(&other, &line).run().status);
        let run = &self.team.gl(who, &self.line(command, issue, before)).run();
        self.team.with(|world| world.cross_label_updates(issue, 0));
        self.history
            .push(format!("{who}: gl {command} on #{issue} is crossed, with {stale_puts} stale PUTs"));
        let rejection = between.try_recv().map(|others| if is_approval { others } else { run.status });
        if rejection == Ok(Some(0)) {
            self.referee.rejected.insert(issue);
            self.overlaps.insert("crossed verdicts");
        }
        self.referee.judge(&Step { who, command, is_cut: false, run, before, after: &self.team.world() })
    }
}

#[test]
fn a_person_keeps_the_merge() {
    let (seen, overlaps) = (Mutex::new(BTreeSet::new()), Mutex::new(BTreeSet::new()));
    check_all(&[1, 2, 3, 4], |&seed| {
        let mut game = Game {
            dice: Dice(seed),
            team: Team::new(),
            referee: Referee::default(),
            history: vec![],
            overlaps: BTreeSet::new(),
        };
        let mut world = game.team.world();
        world.project.autoclose = seed % 2 == 0;
        // Every token may merge here, so that only `gl` itself stands in the way.
        world.protected_branches.clear();
        world.task("", OPEN);
        world.task("", &["assignee:any"]);
        (0..3).for_each(|_| game.post(&mut world));
        game.team.with(|served| *served = world);
        for _ in 0..120 {
            game.turn().map_err(|broken| format!("seed {seed}:\n{}\n{broken}", game.history.join("\n")))?;
        }
        seen.lock().unwrap().extend(game.referee.moves);
        overlaps.lock().unwrap().extend(game.overlaps);
        Ok(())
    });
    assert_eq!(Vec::from_iter(overlaps.into_inner().unwrap()), ["crossed verdicts", "lost reply"]);
    let seen = seen.into_inner().unwrap();
    let moves = [
        ("blocked", "open"),
        ("open", "in-progress"),
        ("open", "needs-clarification"),
        ("needs-clarification", "open"),
        ("in-progress", "review-ready"),
        ("review-ready", "needs-rework"),
        ("needs-rework", "in-progress"),
        ("review-ready", "approved"),
        ("approved", "review-ready"),
        ("approved", "done"),
        ("in-progress", "open"),
        ("review-ready", "in-progress"),
        ("approved", "needs-rework"),
    ];
    for (from, to) in moves {
        assert!(seen.contains(&(from.into(), to.into())), "no issue went from {from} to {to}: {seen:?}");
    }
}
