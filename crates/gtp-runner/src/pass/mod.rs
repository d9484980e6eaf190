//! One pass: look at the forge, attend to each task that is due, and look again until none is.
//!
//! Each forge's module has a `run`, which takes [`Options`] and gives a [`Summary`].

mod checks;
mod crew;
mod hand_in;
mod job;
mod mend;
mod summary;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use gtp_core::Language;
use gtp_core::run::{Action, Outcome, Selection, Settings};
use gtp_core::task::WaitsFor;

pub(crate) use self::crew::{Crew, locked, pause, random, unix_time};
pub(crate) use self::job::{Assignment, Claim};
pub use self::summary::{Cut, Launched, Opened, Stage, Summary, Task, Trouble, Waiting, Why};
use crate::workspace::Checkout;
use gtp_agent::{Agent, Confinement};
use gtp_local::state::LocalLock;

/// A task that is due this often in one pass is going round in a circle.
const MAX_VISITS: usize = 20;
const FIRST_POLL: Duration = Duration::from_secs(1);
const SLOWEST_POLL: Duration = Duration::from_secs(60);

/// What a pass is asked to do.
#[derive(Debug, Clone)]
pub struct Options {
    /// Which issues.
    pub selection: Selection,
    pub settings: Settings,
    /// No agent is launched once the launches have used this many.
    pub max_tokens: Option<u64>,
    /// How many agents run at once.
    pub jobs: usize,
    /// How many are launched in all.
    pub max_launches: usize,
    /// For one launch.
    pub timeout: Duration,
    /// How many launches for a task may fail in a row.
    pub attempts: u32,
    /// How long to wait in all for checks, while there is nothing else to do.
    pub wait: Duration,
    /// Of what is posted.
    pub language: Language,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            settings: Settings::default(),
            max_tokens: None,
            jobs: 1,
            max_launches: 20,
            timeout: Duration::from_secs(30 * 60),
            attempts: 3,
            wait: Duration::ZERO,
            language: Language::En,
        }
    }
}

impl Options {
    /// The labels and the reviewers for a new PR.
    pub(crate) fn for_new_pull(&self) -> [Vec<String>; 2] {
        let Settings { pr_labels, pr_reviewers, .. } = &self.settings;
        let labels = pr_labels.iter().flatten().map(|it| it.as_str().trim().to_owned());
        let reviewers =
            pr_reviewers.iter().flatten().map(|it| it.as_str().trim().trim_start_matches('@').to_owned());
        [labels.collect(), reviewers.collect()]
    }
}

/// Is told of each stage of a job as it begins, and of the job's log.
pub type Watcher<'a> = &'a (dyn Fn(&Launched, Stage, &std::path::Path) + Sync);

/// What a pass needs in order to launch agents. A pass without it is a dry run, and only reads.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    /// The agent.
    pub agent: &'a Agent,
    /// Judges work before it is pushed.
    pub reviewer: Option<&'a Agent>,
    pub confinement: &'a Confinement,
    /// The folder that the passes on this repository share.
    pub folder: &'a std::path::Path,
    /// Where clones come from, and where work goes.
    pub(crate) checkout: &'a Checkout,
    /// Shows progress.
    pub watcher: Watcher<'a>,
}

/// How a look at the forge found a task.
pub(crate) enum Standing<W, E> {
    Due(Action),
    Waits(WaitsFor, W),
    Unread(E),
}

/// What came of attending to a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    /// It has moved, so the forge is worth another look.
    Moved,
    /// Another run has it.
    Busy,
    /// It is left to a later pass.
    SetAside,
    /// No launch was left for it.
    NotReached,
}

pub(crate) type Scan<F> = Vec<(Task, Standing<<F as Forge>::Wait, <F as Forge>::Error>)>;

pub(crate) trait Forge: Sync + Sized {
    type Wait: Send;
    type Error: Send;

    /// The tasks that have not ended, in the order in which those that are due are taken.
    fn scan(&self) -> Result<Scan<Self>, Self::Error>;
    /// The same for a few tasks that a scan has found, without reading the others.
    fn poll(&self, numbers: &[u64]) -> Result<Scan<Self>, Self::Error>;
    /// Takes a task, does what is due for it, and lets go of it.
    fn attend(&self, task: &Task, due: Action, crew: &Crew<Self>) -> Result<Visit, Trouble<Self::Error>>;
    /// Its words, if the forge has refused this one write for a reason that lasts.
    fn refusal(error: &Self::Error) -> Option<String>;
    /// Nothing, if that cannot be read.
    fn has_ended(&self, number: u64) -> Option<bool>;
    /// Whether every other task would meet it too.
    fn is_fatal(error: &Self::Error) -> bool;
}

pub(crate) fn run<F: Forge>(
    forge: &F,
    options: &Options,
    means: Option<Means>,
) -> Summary<F::Wait, F::Error> {
    let crew = means.map(|means| Crew::new(forge, options, means));
    let mut visits = BTreeMap::<u64, (usize, Visit)>::new();
    let (mut wait, mut poll) = (options.wait, FIRST_POLL);
    // While only checks can move anything, the tasks that wait for them, and the last look at all.
    let mut awaited: Option<(Vec<u64>, Scan<F>)> = None;
    let scan = loop {
        let (scan, polled) = match awaited.take() {
            Some((numbers, last)) => {
                (forge.poll(&numbers).map(|new| renewed(last, &numbers, new)), Some(numbers))
            }
            None => (forge.scan(), None),
        };
        let (Ok(found), Some(crew)) = (&scan, &crew) else { break scan };
        let is_open = |task: &Task| {
            polled.as_ref().is_none_or(|polled| polled.contains(&task.number))
                && visits
                    .get(&task.number)
                    .is_none_or(|(count, last)| *count < MAX_VISITS && *last != Visit::SetAside)
        };
        let due = found.iter().filter_map(|(task, standing)| match standing {
            Standing::Due(job) if is_open(task) => Some((task, *job)),
            _ => None,
        });
        let mut has_moved = false;
        for (number, visit) in attend_all(forge, crew, due.collect()) {
            visits.insert(number, (visits.get(&number).map_or(1, |(count, _)| count + 1), visit));
            has_moved |= matches!(visit, Visit::Moved | Visit::SetAside);
        }
        let checking = found.iter().filter(|(_, it)| matches!(it, Standing::Waits(WaitsFor::Ci, _)));
        let checking = Vec::from_iter(checking.map(|(task, _)| task.number));
        if has_moved {
            poll = FIRST_POLL;
        } else if !checking.is_empty() && !wait.is_zero() && crew.cut().is_none() {
            awaited = scan.ok().map(|last| (checking, last));
            pause(poll.min(wait));
            (wait, poll) = (wait.saturating_sub(poll), SLOWEST_POLL.min(poll * 3 / 2));
        } else {
            break scan;
        }
        if matches!(crew.cut(), Some(Cut::Interrupted | Cut::Trouble)) {
            // What was seen before the last visits would be misleading now.
            break Ok(Vec::new());
        }
    };
    let is_dry_run = crew.is_none();
    if let Some((crew, scan)) = crew.as_ref().zip(scan.as_ref().ok()) {
        crew.tidy(|number| scan.iter().any(|(task, _)| task.number == number));
    }
    let mut summary = crew.map(Crew::finish).unwrap_or_default();
    let scan = scan.map_err(|error| summary.troubles.push((None, Trouble::Forge(error))));
    let is_empty =
        scan.as_ref().is_ok_and(Vec::is_empty) && visits.is_empty() && !options.selection.is_chosen();
    summary.unused_intake = options.selection.intake.clone().filter(|_| is_empty);
    for (task, standing) in scan.unwrap_or_default() {
        let (waits_for, why) = match (standing, visits.get(&task.number)) {
            (Standing::Unread(error), _) => {
                summary.troubles.push((Some(task), Trouble::Forge(error)));
                continue;
            }
            (Standing::Due(Action::Launch(job)), _)
                if is_dry_run && summary.launches.len() < options.max_launches =>
            {
                summary.launches.push(Launched::new(&task, job, Outcome::Planned));
                continue;
            }
            (Standing::Waits(who, wait), _) => (who, Why::NotDue(wait)),
            (Standing::Due(Action::Errand(errand)), _) if is_dry_run => (WaitsFor::Agent, Why::Would(errand)),
            (Standing::Due(_), Some((_, Visit::Busy))) => (WaitsFor::Agent, Why::Busy),
            (Standing::Due(_), Some((_, Visit::SetAside | Visit::Moved))) => (WaitsFor::Agent, Why::Tried),
            (Standing::Due(_), _) => (WaitsFor::Agent, Why::NotReached),
        };
        summary.waiting.push(Waiting { task, waits_for, why });
    }
    summary
}

/// A scan with what a poll has found in place of the `polled` tasks. Those that it lacks have ended.
fn renewed<S>(last: Vec<(Task, S)>, polled: &[u64], new: Vec<(Task, S)>) -> Vec<(Task, S)> {
    let mut new = BTreeMap::from_iter(new.into_iter().map(|it| (it.0.number, it)));
    let renew =
        |it: (Task, S)| if polled.contains(&it.0.number) { new.remove(&it.0.number) } else { Some(it) };
    last.into_iter().filter_map(renew).collect()
}

fn attend_all<F: Forge>(forge: &F, crew: &Crew<F>, due: Vec<(&Task, Action)>) -> Vec<(u64, Visit)> {
    let attend = |task: &Task, job: Action| {
        if crew.cut().is_some() || matches!(job, Action::Launch(_)) && !crew.has_launch_left() {
            return Ok(Visit::NotReached);
        }
        let Some(_here) = LocalLock::take(&task.url)? else { return Ok(Visit::Busy) };
        crew.check_machine()?;
        forge.attend(task, job, crew)
    };
    let (workers, queue, visits) =
        (crew.options.jobs.min(due.len()), Mutex::new(due.into_iter()), Mutex::new(Vec::new()));
    // Tasks that crash the runner gather at the front, where they would end every pass.
    let next = || if crew.has_just_crashed() { locked(&queue).next_back() } else { locked(&queue).next() };
    std::thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some((task, job)) = next() {
                    let visit =
                        attend(task, job).unwrap_or_else(|trouble| crew.note_trouble(task, trouble, false));
                    locked(&visits).push((task.number, visit));
                }
            });
        }
    });
    std::mem::take(&mut locked(&visits))
}
