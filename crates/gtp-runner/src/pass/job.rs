//! One job on a task that this run holds, stage by stage: its tree, saved work or a launch, the guards, and handing in.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use gtp_agent::{Agent, Launch, Room, result_file};
use gtp_core::run::{
    Brief, Changes, Delivery, End, Failure, Feedback, FeedbackKind, GUIDES, Message, Outcome, Question,
    Reporting, Returned, Ruling, Saved, Secrets, Tally,
};
use gtp_core::task::Offer;
use gtp_local::git::GitError;

use super::crew::Ticket;
use super::{Crew, Forge, Launched, Stage, Task, Trouble, Visit, pause, random, unix_time};
use crate::workspace::{Tree, Update, Workspace};

/// An agent's work is expensive to repeat, so a step that hands it in is tried again after each of these.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
/// How much of a saved diff is read for an agent that cannot be given its changes.
const SHOWN_BYTES: u64 = 1 << 20;

/// This run's hold on one task.
pub(crate) trait Claim<E> {
    /// For how long the task is held from now on, unless it is lost.
    fn hold(&mut self) -> Result<Option<Duration>, Trouble<E>>;
    /// Reads the forge again, and says whether the job is still wanted from this run.
    fn confirm(&mut self) -> Result<bool, E>;
    /// Pushes the branch if there is an update of it. False if the task is lost, or the branch has moved.
    fn push(&mut self, update: Option<Update>) -> Result<bool, GitError>;
    /// Hands the job in. False if the forge's state forbids that. A second call posts nothing twice.
    fn deliver(&mut self, delivery: &Delivery, commit: Option<&str>, saved: &Saved) -> Result<bool, E>;
    /// Posts a message, with what a yes to it does. Calling it again doubles nothing.
    fn tell(&mut self, message: &Message, offer: Option<&Offer>) -> Result<(), E>;
}

pub(crate) struct Assignment<'a> {
    pub(crate) task: &'a Task,
    pub(crate) ticket: Ticket<'a>,
    pub(crate) brief: Brief,
    pub(crate) tally: Tally,
}

pub(super) type Step<T, F> = Result<T, Trouble<<F as Forge>::Error>>;

/// A job that has its tree.
pub(super) struct Begun<'a, 'c, F: Forge> {
    pub(super) crew: &'a Crew<'c, F>,
    pub(super) workspace: &'a Workspace<'c>,
    pub(super) claim: &'a mut dyn Claim<F::Error>,
    pub(super) tree: Tree<'a>,
    pub(super) brief: Brief,
    pub(super) tally: Tally,
    pub(super) saved: Saved,
    pub(super) changes: Changes,
    /// The commit with its work, once that is on the remote.
    pub(super) pushed: Option<String>,
    pub(super) entry: Launched,
    pub(super) secrets: Secrets,
    /// How much of the brief's feedback is about the task, and not about the work so far.
    pub(super) given: usize,
    pub(super) has_broken_a_guard: bool,
    pub(super) repairs: u32,
    /// The reviewer's, until it approves.
    pub(super) objection: Option<gtp_core::run::Review>,
    /// For the next launch.
    pub(super) ticket: Option<Ticket<'a>>,
}

impl<F: Forge> Crew<'_, F> {
    /// Whatever happens, the job ends with a delivery or a message, so the task is not left looking taken.
    pub(crate) fn work(&self, job: Assignment, claim: &mut impl Claim<F::Error>) -> Visit {
        let task = job.task;
        self.try_work(job, claim).unwrap_or_else(|trouble| {
            // The first failure is the one to tell of. A hold that stays will run out.
            let _ = claim.tell(&Message::GivenBack, None);
            self.note_trouble(task, trouble, true)
        })
    }

    fn try_work(&self, job: Assignment, claim: &mut impl Claim<F::Error>) -> Step<Visit, F> {
        let Assignment { task, ticket, mut brief, tally } = job;
        brief.needs_approval |= self.options.settings.approve_plan == Some(true);
        if let Some(question) = tally.limit(self.options.attempts) {
            return with_retries::<_, F>(|| claim.tell(&Message::Question(question.clone()), None))
                .map(|()| Visit::Moved);
        }
        let (workspace, secrets) = (self.workspace()?, self.means.agent.secrets());
        let mut job = Begun {
            crew: self,
            workspace,
            claim,
            tree: workspace.take_tree(&secrets)?,
            saved: Saved::new(random(), unix_time(), &brief, "", None),
            entry: Launched::new(task, brief.job, Outcome::Error),
            changes: Changes::default(),
            pushed: None,
            ticket: Some(ticket),
            given: 0,
            has_broken_a_guard: false,
            repairs: 0,
            objection: None,
            brief,
            tally,
            secrets,
        };
        let visit = job.run();
        if job.entry.log.is_some() || job.entry.is_resumed {
            job.entry.kept = job.kept();
            self.record(job.entry);
        }
        visit
    }
}

impl<F: Forge> Begun<'_, '_, F> {
    pub(super) fn number(&self) -> u64 {
        self.entry.task.number
    }

    fn kept(&self) -> Option<PathBuf> {
        let (store, tree) = (&self.workspace.store, &self.tree);
        let diff = store.load(self.number()).and_then(|saved| store.diff(self.number(), &saved));
        if tree.holds_work() { Some(tree.room(false).folder.into()) } else { diff }
    }

    fn run(&mut self) -> Step<Visit, F> {
        let earlier = self.workspace.store.load(self.number()).filter(|saved| saved.is_for(&self.brief));
        self.prepare(earlier.as_ref())?;
        if self.brief.head.as_ref().is_some_and(|head| *head != self.tree.footing.head) {
            return self.end(Outcome::Lost, Message::GivenBack);
        }
        let ruling = match self.resume(earlier.as_ref())? {
            Some(ruling) => ruling,
            None => {
                if self.tree.footing.conflicts.is_some() != self.brief.merges_base {
                    self.prepare(None)?;
                }
                if let Some(question) = self.persons_paths()?.or_else(|| self.tally.repetition(&self.brief)) {
                    return self.end(Outcome::Question, Message::Question(question)).map(|_| Visit::Moved);
                }
                self.describe_clone()?;
                self.hand_over(earlier.as_ref())?;
                self.launch(true)?
            }
        };
        self.conclude(ruling)
    }

    /// What the tool has found takes the place of its earlier finding of that kind.
    pub(super) fn tell_agent(&mut self, feedback: Feedback) {
        self.brief.feedback.retain(|it| it.kind != feedback.kind || it.kind == FeedbackKind::Review);
        self.brief.feedback.push(feedback);
    }

    pub(super) fn describe_clone(&mut self) -> Step<(), F> {
        let (settings, tree, brief) = (&self.crew.options.settings, &self.tree, &mut self.brief);
        brief.feedback.iter_mut().for_each(|it| tree.add_code(it));
        let conflicts = tree.footing.conflicts.as_ref();
        brief.feedback.extend(conflicts.map(|paths| Feedback::of_paths(FeedbackKind::Conflict, paths)));
        (brief.has_submodules, brief.has_filters) =
            (!tree.footing.submodules.is_empty(), tree.has_filters()?);
        brief.commands = brief.job.permissions(&settings.commands()).commands;
        brief.verify = settings.verify.as_ref().map(ToString::to_string);
        let is_there = |name: &&str| tree.room(false).folder.join(name).symlink_metadata().is_ok();
        brief.guides = GUIDES.split_whitespace().filter(is_there).map(String::from).collect();
        self.given = brief.feedback.len();
        Ok(())
    }

    /// Saved work that can be handed in stands on the same merge as it did.
    pub(super) fn prepare(&mut self, earlier: Option<&Saved>) -> Step<(), F> {
        let earlier = earlier.filter(|saved| saved.returned(&self.brief, &self.secrets).is_some());
        let (mut brief, merged) = (self.brief.clone(), earlier.and_then(|saved| saved.merged.as_deref()));
        brief.merges_base = earlier.map_or(brief.merges_base, |_| merged.is_some());
        Ok(self.workspace.prepare(&mut self.tree, &brief, merged)?)
    }

    /// The ruling on work that needs no launch: it is saved here and still fits, or some machine has pushed it.
    pub(super) fn resume(&mut self, earlier: Option<&Saved>) -> Step<Option<Ruling>, F> {
        let commits = if self.brief.job.edits() { self.tree.commits()? } else { Vec::new() };
        let returned = earlier.and_then(|saved| Some((saved, saved.returned(&self.brief, &self.secrets)?)));
        let own = returned.as_ref().and_then(|(saved, _)| commits.iter().find(|commit| commit.is_of(saved)));
        let unreported = commits.iter().find_map(|it| Some((it, it.unreported(self.number(), &self.brief)?)));
        let returned = match (returned, unreported) {
            (_, Some((commit, seen))) if own.is_none() => {
                (self.pushed, self.saved.seen, self.saved.launches) = (Some(commit.id.clone()), seen, 1);
                End::Exited(Some(0)).into()
            }
            (Some((saved, returned)), _) => {
                let diff = self
                    .workspace
                    .store
                    .diff(self.number(), saved)
                    .filter(|_| own.is_none() && !saved.flaws.is_stranded);
                if !diff.map_or(Ok(true), |diff| self.tree.apply(&diff))? {
                    return Ok(None);
                }
                (self.pushed, self.saved) = (own.map(|commit| commit.id.clone()), saved.clone());
                self.saved.flaws.leaking.extend(self.tree.leaking(&self.secrets)?);
                returned
            }
            _ => return Ok(None),
        };
        self.entry.is_resumed = self.entry.launches == 0;
        self.changes = match &self.pushed {
            Some(_) => Changes { is_pushed: true, ..Changes::default() },
            None => self.inspect()?,
        };
        let ruling = Ruling::of(&self.brief, &returned, &self.changes);
        // An agent must not be told to undo what a person has committed.
        let question = if ruling.repair().is_some() { self.persons_paths()? } else { None };
        Ok(Some(question.map_or(ruling, |question| Ruling::Ask { question, pushes: false })))
    }

    fn inspect(&self) -> Step<Changes, F> {
        Ok(if self.brief.job.edits() { self.tree.changes(&self.saved.flaws)? } else { Changes::default() })
    }

    fn persons_paths(&self) -> Step<Option<Question>, F> {
        if self.brief.scope.is_none() {
            return Ok(None);
        }
        Ok(Question::about_commits(&self.brief, &self.tree.branch_paths()?, &self.tree.commits()?))
    }

    /// Gives the agent the work that an earlier one has left.
    fn hand_over(&mut self, earlier: Option<&Saved>) -> Step<(), F> {
        let footing = self.tree.footing.clone();
        let conflicts = footing.conflicts.as_ref();
        self.saved =
            Saved::new(random(), unix_time(), &self.brief, &footing.head, conflicts.map(|_| &*footing.base));
        let Some((earlier, diff)) =
            earlier.and_then(|it| Some((it, self.workspace.store.diff(self.number(), it)?)))
        else {
            return Ok(());
        };
        if self.tree.commits()?.iter().any(|commit| commit.is_of(earlier)) {
            return Ok(());
        }
        let feedback = if earlier.may_continue(&self.brief, &footing.head) && self.tree.apply(&diff)? {
            let withheld = self.tree.changes(&earlier.flaws)?.withheld(&self.brief, &self.secrets);
            self.tree.lay_out(&self.brief.branch, &withheld)?;
            Feedback::of_applied_work(&withheld)
        } else {
            let mut shown = Vec::new();
            fs_err::File::open(diff)?.take(SHOWN_BYTES).read_to_end(&mut shown)?;
            Feedback::of_shown_work(&String::from_utf8_lossy(&shown))
        };
        self.brief.feedback.push(feedback);
        Ok(())
    }

    /// A launch that `is_counted` counts toward the task's limit.
    pub(super) fn launch(&mut self, is_counted: bool) -> Step<Ruling, F> {
        let (edits, number) = (self.brief.job.edits(), self.number());
        if let Some(ruling) = edits.then(|| self.set_up()).transpose()?.flatten() {
            return Ok(ruling);
        }
        (self.saved.stage, self.saved.measures) = (gtp_core::run::Stage::Unfinished, None);
        self.saved.launches += u32::from(is_counted);
        self.tree.note_launch(number, &self.saved)?;
        let (ticket, brief) = (self.ticket.take().expect("each launch has its ticket"), self.brief.clone());
        let is_set_up = edits && self.crew.options.settings.setup.is_some();
        let returned = self.run_agent(self.crew.means.agent, &brief, ticket, is_set_up)?;
        let Some(mut returned) = returned else {
            return Ok(self.tree.forget_launch().map(|()| Ruling::Lost)?);
        };
        self.saved.note(&mut returned);
        self.tree.note_launch(number, &self.saved)?;
        self.tree.save(&self.workspace.store, number, &mut self.saved, &returned.secrets)?;
        self.changes = self.inspect()?;
        Ok(Ruling::of(&self.brief, &returned, &self.changes))
    }

    /// Nothing, if the task is lost.
    pub(super) fn run_agent(
        &mut self,
        agent: &Agent,
        brief: &Brief,
        ticket: Ticket,
        keeps_home: bool,
    ) -> Step<Option<Returned>, F> {
        let Some(held) = self.claim.hold()? else { return Ok(None) };
        let (Crew { means, options, .. }, log) = (self.crew, self.log()?);
        (means.watcher)(&self.entry, Stage::Agent(brief.job), &log);
        ticket.spend();
        self.entry.launches += 1;
        let room = Room { keeps_home, ..self.tree.room(brief.job.edits()) };
        let reporting = if agent.preset().is_some() { Reporting::ByMessage } else { Reporting::ByFile };
        let (json, prompt) = brief.render(&result_file(&room).to_string_lossy(), reporting);
        let returned = agent.launch(&Launch {
            room,
            confinement: means.confinement,
            brief: &json,
            prompt: &prompt,
            permissions: &brief.job.permissions(&options.settings.commands()),
            log: &log,
            timeout: options.timeout.min(held),
        });
        self.crew.note_tokens(returned.usage.tokens());
        self.entry.usage += returned.usage;
        self.saved.usage += returned.usage;
        Ok(Some(returned))
    }

    pub(super) fn fail(&mut self, failure: Failure) -> Step<Visit, F> {
        let outcome = Outcome::from(&failure);
        self.entry.failure = Some(failure.clone());
        self.end(outcome, self.tally.report(failure, self.saved.launches, self.crew.options.attempts))
    }

    pub(super) fn end(&mut self, outcome: Outcome, message: Message) -> Step<Visit, F> {
        let offer = message.offer(&self.brief);
        with_retries::<_, F>(|| self.claim.tell(&message, offer.as_ref()))?;
        let store = &self.workspace.store;
        if self.pushed.is_some()
            && !matches!(message, Message::GivenBack | Message::Question(Question::Refused(_)))
        {
            store.remove(self.number())?;
        } else if let Some(mut saved) = store.load(self.number()).filter(|it| it.id == self.saved.id) {
            saved.note_posted(&message);
            store.update(self.number(), &saved)?;
        }
        self.entry.outcome = outcome;
        if let Message::Question(question) = message {
            self.entry.question = Some(question);
        }
        Ok(Visit::SetAside)
    }
}

pub(super) fn with_retries<T, F: Forge>(mut step: impl FnMut() -> Result<T, F::Error>) -> Step<T, F> {
    let mut pauses = PAUSES.into_iter();
    loop {
        match (step(), pauses.next()) {
            (Err(error), Some(time)) if !F::is_fatal(&error) && F::refusal(&error).is_none() => pause(time),
            (outcome, _) => return outcome.map_err(Trouble::Forge),
        }
    }
}
