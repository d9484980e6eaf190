//! A seeded story of one task, in which people, bots and CI act between any two requests of `run`.
//!
//! Each word and each failed run bears a tag of its own, so the oracle needs only the world and the briefs, and
//! none of the ids that the product keeps. `TURN_SEEDS=100` tells more stories.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use forge_sim::{Handler, Server, When};

use crate::{Run, ScriptedAgent, check_all};

const CALM_PASSES: usize = 12;
/// What a job prints that no edit can cure.
pub const INCURABLE: &str = "incurable";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    IssueComment,
    Comment,
    Review,
    Reply,
    BotReview,
    Courtesy,
    Push,
    /// CI is run again on the head, and shows no job yet.
    Queue,
    Pass,
    Fail,
    Cancel,
    FailAsOnBase,
}

use Event::*;

const WORDS: [Event; 5] = [IssueComment, Comment, Review, Reply, BotReview];
const OTHERS: [Event; 7] = [Courtesy, Push, Queue, Pass, Fail, Cancel, FailAsOnBase];

/// One forge, with a task that is ready for its first work, CI that is late, and a check that is red on the base.
pub trait Stage {
    type World: Handler + Debug + Send + 'static;
    /// The reason that a task waits with once it is ready.
    const READY: &str;
    const SEEDS: u64;
    /// How many passes have events.
    const STORMY_PASSES: usize;
    /// Parts of the paths that show the head and its CI.
    const CI_READS: &[&str];

    fn new(script: &str) -> Self;
    fn server(&self) -> &Server<Self::World>;
    fn agent(&self) -> &ScriptedAgent;
    /// A pass that answers in JSON.
    fn pass(&self, number: usize) -> Run;
    /// Gives the end of the path that shows a word, an empty one for any other event, and none if it cannot happen.
    fn happen(world: &mut Self::World, event: Event, tag: &str) -> Option<&'static str>;
    fn wait(world: &mut Self::World, minutes: i64);
    fn is_green(world: &mut Self::World) -> bool;
}

#[derive(Default)]
struct Story {
    random: u64,
    /// One request in this many follows an event. With 0, none does.
    odds: u64,
    deck: Vec<Event>,
    /// The path of each read of this pass, or nothing for a write, and whether CI was green then.
    requests: Vec<(String, bool)>,
    /// Each word's tag, the path that shows it, and the first request of this pass that could.
    words: Vec<(String, &'static str, Option<usize>)>,
    pushes: usize,
    /// The tag of CI's newest failure.
    failure: Option<String>,
    diary: Vec<String>,
    reached: BTreeSet<String>,
}

impl Story {
    fn below(&mut self, limit: u64) -> u64 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 33) % limit
    }

    fn act<S: Stage>(&mut self, world: &mut S::World, event: Event, request: Option<usize>) {
        let tag = format!("tag{}z", self.diary.len());
        let Some(path) = S::happen(world, event, &tag) else { return };
        self.diary.push(format!("  {event:?} {tag}, before request {request:?}"));
        self.reached.insert(format!("{event:?}"));
        self.pushes += usize::from(event == Push);
        if event == Fail {
            self.failure = Some(tag.clone());
        }
        self.words.extend(WORDS.contains(&event).then_some((tag, path, request)));
    }

    fn draw<S: Stage>(&mut self, world: &mut S::World, request: Option<usize>) {
        if self.deck.is_empty() {
            self.deck = [&WORDS[..], &OTHERS, &[Fail]].concat();
        }
        let at = self.below(self.deck.len() as u64);
        let event = self.deck.swap_remove(at as usize);
        if matches!(event, Fail | Cancel | FailAsOnBase) {
            self.act::<S>(world, Queue, request);
        }
        self.act::<S>(world, event, request);
    }

    fn last_read(&self, is: impl Fn(&str) -> bool) -> Option<usize> {
        self.requests.iter().rposition(|(path, _)| is(path))
    }

    /// What is wrong with calling the task ready at the end of this pass.
    fn objection<S: Stage>(&self, seen: &BTreeSet<String>) -> Option<String> {
        let reads = S::CI_READS.iter().filter_map(|part| self.last_read(|path| path.ends_with(part)));
        if !self.requests[reads.min().unwrap_or(0)..].iter().any(|(_, is_green)| *is_green) {
            return Some("ready, though CI was not settled and green".into());
        }
        let unseen = self.words.iter().find(|(tag, list, request)| {
            !seen.contains(tag) && (request.is_none() || *request <= self.last_read(|it| it.ends_with(list)))
        });
        unseen.map(|(tag, ..)| format!("ready, though no agent has seen {tag}"))
    }
}

/// Of every seven launches one crashes, and once there is work two change nothing.
fn script(seed: u64) -> String {
    format!(
        r#"FATE=$(((LAUNCH + {seed}) % 7))
        if [ $FATE = 0 ]; then exit 1; fi
        if [ $JOB = review ]; then say approve "launch${{LAUNCH}}z"; fi
        if [ $FATE = 2 ] && [ -d src ]; then say finished "launch${{LAUNCH}}z idle"; fi
        if [ $FATE = 5 ] && [ -d src ]; then say no_change "launch${{LAUNCH}}z needless"; fi
        mkdir -p src; echo $LAUNCH >> src/1.txt; say finished "launch${{LAUNCH}}z"
        "#
    )
}

fn tags(text: &str) -> BTreeSet<String> {
    let words = text.match_indices("tag").filter_map(|(at, _)| text[at..].split_inclusive('z').next());
    words.filter(|it| it[3..].trim_end_matches('z').parse::<u32>().is_ok()).map(Into::into).collect()
}

/// What the launches that did not fail have had.
#[derive(Default)]
struct Had {
    launches: usize,
    tags: BTreeSet<String>,
    works: usize,
    reviews: usize,
    /// A task that a failed launch has given back is taken again, even if its cause has gone since. So is one that
    /// a GitLab sweep has sent back for a new failure of CI.
    is_given_back: bool,
}

impl Had {
    /// A launch has failed if its agent crashed, or if a person's push kept its result from the forge.
    fn add(&mut self, brief: &serde_json::Value, has_failed: bool, pushes: usize) -> Result<(), String> {
        let (launch, feedback) = (self.launches, brief["feedback"].to_string());
        let is_retry = std::mem::replace(&mut self.is_given_back, has_failed && brief["job"] != "review");
        if brief["job"] == "review" {
            if self.reviews >= self.works + pushes {
                return Err(format!("launch {launch} reviews what was reviewed"));
            }
            self.reviews += usize::from(!has_failed);
        } else if feedback.contains(INCURABLE)
            || self.works > 0 && !is_retry && tags(&feedback).is_subset(&self.tags)
        {
            return Err(format!("launch {launch} has no new cause that it could cure: {feedback}"));
        } else if !has_failed {
            self.works += 1;
            self.tags.extend(tags(&feedback));
        }
        Ok(())
    }
}

fn tell<S: Stage>(seed: u64, shared: &Arc<Mutex<Story>>) -> Result<(), String> {
    let (stage, mut had) = (S::new(&script(seed)), Had::default());
    let (for_path, for_event) = (shared.clone(), shared.clone());
    let every_request = When::matching(move |request| {
        let path = if request.method == "GET" { request.path() } else { "" };
        for_path.lock().unwrap().requests.push((path.into(), false));
        true
    });
    stage.server().before(every_request, move |world| {
        let story = &mut *for_event.lock().unwrap();
        let at = story.requests.len() - 1;
        if story.odds > 0 && story.below(story.odds) == 0 {
            story.draw::<S>(world, Some(at));
        }
        story.requests[at].1 = S::is_green(world);
    });

    for number in 0..S::STORMY_PASSES + CALM_PASSES {
        let (is_stormy, pushes) = (number < S::STORMY_PASSES, shared.lock().unwrap().pushes);
        {
            let story = &mut *shared.lock().unwrap();
            story.odds = if is_stormy { [20, 50, 150, 400][story.below(4) as usize] } else { 0 };
            story.requests.clear();
            story.words.iter_mut().for_each(|word| word.2 = None);
        }
        let (run, briefs) = (stage.pass(number), stage.agent().briefs());
        let (json, world) = (run.json(), stage.server().with(|world| format!("{world:?}")));
        let reason = json["waiting"][0]["reason"].as_str().unwrap_or_default();
        {
            let story = &mut *shared.lock().unwrap();
            let outcomes = json["tasks"].as_array().into_iter().flatten().map(|it| it["outcome"].to_string());
            story.diary.push(format!("pass {number}: {} -> {reason}", String::from_iter(outcomes)));
            if json["errors"].as_array().is_some_and(|it| !it.is_empty()) {
                return Err(format!("the pass has errors: {}", json["errors"]));
            }
            for brief in &briefs[had.launches..] {
                had.launches += 1;
                let has_crashed = (had.launches as u64 + seed).is_multiple_of(7);
                let is_lost = story.pushes > pushes && !world.contains(&format!("launch{}z", had.launches));
                had.add(brief, has_crashed || is_lost, story.pushes)?;
                story.reached.extend(has_crashed.then(|| "crash".into()));
                story.reached.extend(
                    brief["feedback"]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .filter_map(|it| Some(format!("brief with {}", it["kind"].as_str()?))),
                );
            }
            let is_new = |tag: &mut String| reason == "awaiting_worker" && !had.tags.contains(tag);
            had.is_given_back |= story.failure.take_if(is_new).is_some();
            story
                .reached
                .extend(["idle", "needless"].into_iter().filter(|it| world.contains(it)).map(Into::into));
            if reason == S::READY {
                story.objection::<S>(&had.tags).map_or(Ok(()), Err)?;
                if !is_stormy {
                    return Ok(());
                }
                story.reached.insert("ready in the storm".into());
            }
        }
        stage.server().with(|world| {
            let story = &mut *shared.lock().unwrap();
            if reason.ends_with("answer") {
                story.act::<S>(world, IssueComment, None);
            } else if reason == "check_stuck" {
                story.act::<S>(world, Queue, None);
            }
            if !is_stormy || story.below(4) > 0 {
                S::wait(world, 4);
                story.act::<S>(world, Pass, None);
            }
            if number + 1 < S::STORMY_PASSES && (reason == S::READY || story.below(4) == 0) {
                story.draw::<S>(world, None);
            }
        });
    }
    Err("the task never became ready".into())
}

/// A task that is called ready has settled, green CI and no word that an agent has not seen. No cause gets a second
/// launch unless the first failed. Once all is calm, the task becomes ready.
pub fn check_turns<S: Stage>() {
    let count = std::env::var("TURN_SEEDS").map_or(S::SEEDS, |it| it.parse().expect("a number of seeds"));
    let reached = Mutex::new(BTreeSet::new());
    check_all(&Vec::from_iter(0..count.max(S::SEEDS)), |&seed| {
        let story = Arc::new(Mutex::new(Story { random: seed, ..Story::default() }));
        let result = tell::<S>(seed, &story);
        let story = story.lock().unwrap();
        reached.lock().unwrap().extend(story.reached.clone());
        result.map_err(|fault| format!("seed {seed}: {fault}\n{}", story.diary.join("\n")))
    });
    let events = WORDS.iter().chain(&OTHERS).map(|it| format!("{it:?}"));
    let rest = ["crash", "idle", "needless", "brief with check", "brief with thread", "ready in the storm"];
    let reached = reached.into_inner().unwrap();
    let missed = Vec::from_iter(events.chain(rest.map(Into::into)).filter(|it| !reached.contains(it)));
    assert!(missed.is_empty(), "no story reached {missed:?}");
}
