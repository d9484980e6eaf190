//! Generated histories: a task that runs well, cut short, reordered and spoiled at random.

use std::time::Duration;

use forge_sim::Timestamp;
use forge_sim::cases::Input;
use forge_sim::github::{CheckRun, Comment, Entry, Field, File, Issue, Pull, State, World, carrier};
use serde_json::{Map, Value, json};

use super::dice::Dice;

const BRANCH: &str = "agent/issue-1";
const HEAD: &str = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";
const LATER: &str = "c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3";
const OTHER: &str = "other/lib";
const FIRST_PR: u64 = 50;
/// Written order and sorted order differ, since the rules use both.
const CONDITIONS: [(&str, &str); 4] =
    [("tests", "check"), ("page", "artifact"), ("a_lint", "check"), ("zone", "artifact")];

#[derive(Clone, Copy)]
enum Step {
    Contract,
    Start,
    OpenPr,
    Checks,
    Done,
    Merge,
    Stop,
    Retry,
    Collide,
    Broken,
    Chat,
    Push,
    Close,
    OpenIssue,
}

pub(super) fn generate(mut dice: Dice) -> Input {
    use Step::*;
    let mut steps = vec![Contract, Start, OpenPr, Checks, Done, Merge];
    if dice.chance(35) {
        steps.truncate(dice.below(6));
    } else if dice.chance(15) {
        steps.retain(|step| !matches!(step, Done));
    }
    if steps.len() > 3 && dice.chance(30) {
        let at = dice.pick(&[1, 2, 2, 2, 2]) + dice.below(steps.len() - 3);
        steps.swap(at, at + 1);
    }
    if dice.chance(35) {
        let at = steps.len() - dice.pick(&[0, 0, 0, 1, 1, 2, 4]).min(steps.len());
        steps.splice(at..at, [OpenIssue, Stop]);
    }
    let extras = [Contract, Start, OpenPr, Done, Merge, Stop, Retry, Retry, Retry, Collide, Collide];
    let extras = [&extras[..], &[Broken, Chat, Push, Close, OpenIssue]].concat();
    for _ in 0..dice.pick(&[0, 0, 1, 1, 2, 3, 5]) {
        let at = if dice.chance(50) { steps.len() } else { dice.below(steps.len() + 1) };
        steps.insert(at, dice.pick(&extras));
    }

    let mut story = Story::new(dice);
    steps.into_iter().for_each(|step| story.take(step));
    story.finish()
}

struct Story {
    dice: Dice,
    /// The chance, in percent, that any one detail is spoiled.
    oddness: usize,
    /// The chance that a step happens in the same second as the one before.
    haste: usize,
    world: World,
    now: Timestamp,
    conditions: Vec<(&'static str, &'static str)>,
    /// Each Record posted, with its comment's URL.
    posted: Vec<(Value, String)>,
}

impl Story {
    fn new(mut dice: Dice) -> Self {
        let mut world = World::new("acme/app");
        world.repo.former_names.push("acme/old".into());
        world.open_issue("Task");
        world.push(BRANCH, HEAD);
        let mut conditions = CONDITIONS.to_vec();
        dice.shuffle(&mut conditions);
        conditions.truncate(1 + dice.below(4));
        let (oddness, haste) = (dice.pick(&[0, 3, 6, 12]), dice.pick(&[0, 0, 20, 60]));
        Self { dice, oddness, haste, now: world.issues[0].created_at, world, conditions, posted: Vec::new() }
    }

    fn odd(&mut self) -> bool {
        self.dice.chance(self.oddness)
    }

    fn mostly<T: Clone>(&mut self, usual: T, unusual: &[T]) -> T {
        if self.odd() { self.dice.pick(unusual) } else { usual }
    }

    /// A URL in this repository or, now and then, under another name.
    fn url(&mut self, path: String) -> String {
        let repo = self.mostly("acme/app", &[OTHER, OTHER, OTHER, "nobody/nothing", "ACME/App", "acme/old"]);
        format!("https://github.com/{repo}/{path}")
    }

    fn take(&mut self, step: Step) {
        if !self.dice.chance(self.haste) {
            self.now += Duration::from_secs(60);
        }
        match step {
            Step::Contract => self.contract(),
            Step::Start => self.start(),
            Step::Done => self.done(),
            Step::Stop => self.stop(),
            Step::OpenPr => self.open_pr(),
            Step::Checks => self.checks(),
            Step::Retry | Step::Collide if self.posted.is_empty() => {}
            Step::Retry => {
                let (record, _) = self.dice.pick(&self.posted);
                let reversed = record.as_object().into_iter().flatten().rev();
                self.post(reversed.map(|(key, value)| (key.clone(), value.clone())).collect());
            }
            Step::Collide => {
                let id = self.dice.pick(&self.posted).0["id"].clone();
                let stop =
                    json!({"gtp": "1.0", "type": "stop", "reason": "abandoned", "successor_ref": null});
                let mut record = if self.dice.chance(20) { stop } else { self.dice.pick(&self.posted).0 };
                record["id"] = id;
                for (key, value) in [("goal", "Another goal"), ("branch", "agent/other"), ("head_sha", LATER)]
                {
                    if let Some(field) = record.get_mut(key) {
                        *field = value.into();
                    }
                }
                self.post(record);
            }
            Step::Broken => drop(self.comment(carrier("Broken", &json!({"gtp": "1.0", "type": "stop"})))),
            Step::Chat => drop(self.comment("Any news?".into())),
            Step::Push => self.world.push(BRANCH, LATER),
            Step::Merge | Step::Close => {
                let (now, merge) = (self.now, matches!(step, Step::Merge));
                if let Some(pull) = self.world.pulls.iter_mut().find(|pull| pull.state() == State::Open) {
                    (pull.state, pull.merged_at) = (Some(State::Closed), merge.then_some(now));
                }
            }
            Step::OpenIssue => {
                let (number, is_pull_request) = (self.world.issues.len() as u64 + 1, self.odd());
                self.world.issues.push(Issue {
                    number,
                    created_at: self.now,
                    is_pull_request,
                    ..Issue::default()
                });
            }
        }
    }

    fn comment(&mut self, body: String) -> String {
        let id = 100 + self.world.issues[0].comments.len() as u64;
        let mut comment = Comment::new(id, self.now, body);
        if self.odd() && self.dice.chance(50) {
            comment.updated_at = Some(self.now + Duration::from_secs(self.dice.pick(&[1, 3600])));
        }
        self.world.issues[0].comments.push(comment);
        self.world.comment_url(1, id)
    }

    fn post(&mut self, record: Value) {
        let summary = self.dice.pick(&["Record", "Once more"]);
        let url = self.comment(carrier(summary, &record));
        self.posted.push((record, url));
    }

    fn record(&mut self, kind: &str, mut fields: Value) {
        (fields["gtp"], fields["type"], fields["id"]) = ("1.0".into(), kind.into(), self.dice.uuid().into());
        self.post(fields);
    }

    fn contract(&mut self) {
        let scope =
            self.mostly(json!(["src/", "README.md"]), &[json!(["."]), json!(["src"]), json!(["src/a.rs"])]);
        let condition =
            |&(id, kind): &(&str, &str)| (id.into(), json!({"text": "It holds", "evidence_kind": kind}));
        let conditions: Map<_, _> = self.conditions.iter().map(condition).collect();
        self.record("contract", json!({"goal": "Add a page", "scope": scope, "done_conditions": conditions}));
    }

    fn start(&mut self) {
        let contracts = self.posted.iter().filter(|(record, _)| record["type"] == "contract");
        let contracts: Vec<_> = contracts.map(|(_, url)| url.clone()).collect();
        let usual =
            if contracts.is_empty() { self.world.comment_url(1, 100) } else { self.dice.pick(&contracts) };
        let elsewhere = [OTHER, "nobody/nothing"].map(|repo| usual.replace("acme/app", repo));
        let astray = [self.world.comment_url(1, 99), self.world.comment_url(2, 100)];
        let contract_ref = self.mostly(usual, &[elsewhere, astray].concat());
        let branch = self.mostly(BRANCH, &["main", "agent/other", "agent/issue-1#&+%"]);
        self.record("start", json!({"contract_ref": contract_ref, "branch": branch}));
    }

    fn done(&mut self) {
        let head = self.world.branches[BRANCH].clone();
        let head = self.mostly(head.as_str(), &[HEAD, LATER]);
        let mut evidence = Map::new();
        for (index, (id, kind)) in self.conditions.clone().into_iter().enumerate() {
            let path = if (kind == "check") != (self.odd() && self.dice.chance(40)) {
                format!("runs/{}", self.mostly(1000 + index, &[999, 1000]))
            } else {
                let path = self.mostly("src/a.rs", &["src", "link", "module", "missing", "docs/a%20b.md"]);
                format!("blob/{}/{path}", self.mostly(head, &[HEAD, LATER]))
            };
            let id = if self.odd() && self.dice.chance(25) { "stray" } else { id };
            evidence.insert(id.into(), self.url(path).into());
        }
        let pr = self.mostly(FIRST_PR, &[FIRST_PR + 1]);
        let pr_ref = self.url(format!("pull/{pr}"));
        self.record("done", json!({"pr_ref": pr_ref, "head_sha": head, "evidence": evidence}));
    }

    fn stop(&mut self) {
        let number = self.mostly(2, &[1, 3, 9]);
        let successor = self.dice.chance(50).then(|| self.url(format!("issues/{number}")));
        let reason = if successor.is_some() { "superseded" } else { "abandoned" };
        self.record("stop", json!({"reason": reason, "successor_ref": successor}));
    }

    fn open_pr(&mut self) {
        let mut files = vec![File::new("src/a.rs"), File::new("README.md")];
        if self.odd() {
            files.extend(["srcs/z.rs", "Cargo.toml"].map(File::new));
        }
        files[0].previous_filename = self.mostly(None, &[Some("old.rs"), Some("src/old.rs")]).map(Into::into);
        let pull = Pull {
            number: FIRST_PR + self.world.pulls.len() as u64,
            created_at: self.now,
            head_ref: self.mostly(BRANCH, &["agent/other"]).into(),
            head_sha: self.world.branches[BRANCH].clone(),
            head_repo_id: self.mostly(Field::Missing, &[Field::Value(200), Field::Value(300)]),
            base_ref: self.mostly(None, &[Some("release".into())]),
            changed_files: self.mostly(None, &[Some(files.len() + 1), Some(files.len() - 1)]),
            files,
            ..Pull::default()
        };
        self.world.pulls.push(pull);
    }

    fn checks(&mut self) {
        let word = |word: &str| Field::Value(word.to_owned());
        let statuses =
            ["completed", "completed", "queued", "in_progress", "waiting", "requested", "pending", "new"];
        let statuses = [&statuses.map(word)[..], &[Field::Missing, Field::Null]].concat();
        let conclusions =
            [word("success"), word("failure"), word("neutral"), Field::Null, Field::Null, Field::Missing];
        for id in 1000..1004 {
            let late =
                Field::Value(self.now + Duration::from_secs(self.dice.pick(&[60, 120, 180, 240, 3600])));
            let run = CheckRun {
                id,
                head_sha: self.mostly(HEAD, &[LATER]).into(),
                name: None,
                status: word("completed"),
                conclusion: word("success"),
                completed_at: self.mostly(Field::Value(self.now), &[late, late, Field::Null, Field::Missing]),
                ..CheckRun::default()
            };
            let run = if self.odd() || self.odd() {
                CheckRun {
                    status: self.dice.pick(&statuses),
                    conclusion: self.dice.pick(&conclusions),
                    ..run
                }
            } else {
                run
            };
            self.world.check_runs.push(run);
        }
    }

    fn finish(mut self) -> Input {
        for sha in [HEAD, LATER] {
            self.world.add_file(sha, "src/a.rs");
            self.world.add_file(sha, "docs/a b.md");
            let odd_entries = [("link".into(), Entry::Symlink), ("module".into(), Entry::Submodule)];
            self.world.contents.entry(sha.into()).or_default().extend(odd_entries);
        }
        self.world.branches.insert("agent/other".into(), HEAD.into());
        // Many repositories delete a branch as they merge it.
        let is_merged = self.world.pulls.iter().any(|pull| pull.merged_at.is_some());
        if self.odd() || (is_merged && self.dice.chance(40)) {
            self.world.branches.remove(BRANCH);
        } else if self.odd() {
            self.world.branches.insert(BRANCH.into(), LATER.into());
        }
        if self.odd() && self.dice.chance(30) {
            let listed = self.world.issues[0].comments.len();
            self.world.issues[0].comment_count =
                Some(self.dice.pick(&[listed + 1, listed.saturating_sub(1)]));
        }

        // The other repository is empty, or has a twin of everything here.
        let mut other = if self.dice.chance(60) { self.world.clone() } else { World::new(OTHER) };
        other.repo = World::new(OTHER).repo;
        other.repo.id = 200;
        self.world.other_repos.insert(OTHER.into(), other);
        Input::History { issue_url: self.world.issue_url(1), world: Box::new(self.world) }
    }
}
