//! One task from step to step, under its lock, until it waits for someone else.

use std::time::Duration;

use gtp_core::run::github::{self as rules, Due};
use gtp_core::run::{Feedback, Job, hold_for, is_overlong};
use gtp_core::task::{CommentUrl, Content, Facts, RecordType, Replacing, Start, Verdict, draft};
use gtp_http::join;

use super::claim::Held;
use super::lock::RefLock;
use super::post::Posting;
use super::{Error, GitHubForge, verdict_of};
use crate::pass::{Assignment, Crew, Task, Trouble, Visit, locked, pause};
use crate::workspace::{Update, Workspace};

/// An offer, a Contract, a Start, five launches and their Dones take no more.
const MAX_STEPS: usize = 13;
/// How long to wait, each time, for a PR to show a push.
const CATCH_UP_MS: [u64; 5] = [300, 700, 1000, 2000, 4000];
/// How many failed checks have their output read.
const OUTPUTS: usize = 8;

/// `left` is given the task as the visit leaves it, where that is known.
pub(super) fn attend(
    forge: &GitHubForge,
    task: &Task,
    crew: &Crew<GitHubForge>,
    left: &mut Option<Verdict>,
) -> Result<Visit, Trouble<Error>> {
    forge.login().map_err(Trouble::Forge)?;
    let mut lock = match RefLock::take(crew.mirror()?, task.number, hold_for(forge.options.timeout))? {
        Ok(lock) => lock,
        Err(seconds) if is_overlong(seconds) => {
            locked(&forge.overlong).insert(task.number);
            return Ok(Visit::Moved);
        }
        Err(_) => return Ok(Visit::Busy),
    };
    let (mut known, mut pushed) = (None, None);
    for step in 0..MAX_STEPS {
        if crew.cut().is_some() {
            break;
        }
        let (verdict, reading) = match known.take() {
            Some(verdict) => (verdict, None),
            None => {
                let reading = forge.read_after(task, pushed.take());
                (verdict_of(&reading).map_err(Trouble::Forge)?, Some(reading))
            }
        };
        let (job, lacking) = match forge.next(&verdict).map_err(Trouble::Forge)? {
            Err(_) => {
                *left = Some(verdict);
                return Ok(Visit::Moved);
            }
            Ok(_) if forge.blocked(&verdict).map_err(Trouble::Forge)?.is_some() => return Ok(Visit::Moved),
            Ok(Due::Launch(job)) => (job, None),
            Ok(Due::Start) => {
                known = forge.start(task, crew, &verdict, &mut lock)?;
                continue;
            }
            Ok(Due::Offer) => return forge.offer_retry(&verdict).map_err(Trouble::Forge),
            Ok(Due::Accept) => {
                known = forge.accept(task, crew, &verdict, &mut lock)?;
                continue;
            }
            Ok(Due::Done) if forge.owes_report(task, crew, &verdict)? => (Job::Work, None),
            Ok(Due::Done) => {
                match forge.done(task, crew, &verdict, reading, left).map_err(Trouble::Forge)? {
                    Some(lacking) => (Job::Work, Some(lacking)),
                    None => return Ok(Visit::Moved),
                }
            }
        };
        if !rules::is_workable(&verdict) {
            break;
        }
        let Some(ticket) = crew.ticket() else {
            return Ok(if step == 0 { Visit::NotReached } else { Visit::Moved });
        };
        let github = forge.source.github;
        let seen = || {
            (job == Job::Contract)
                .then(|| github.recent_checks(&verdict.repository, forge.options.settings.base()))
                .transpose()
        };
        let (seen, talk) = join(seen, || forge.talk(&verdict));
        let Ok(talk) = talk.map_err(Trouble::Forge)? else { return Ok(Visit::Moved) };
        let seen = seen.map_err(|it| Trouble::Forge(Error::Read(it)))?.unwrap_or_default();
        let checks = rules::failed_checks(&verdict).enumerate().map(|(at, check)| {
            let run = check.run_id.filter(|_| at < OUTPUTS);
            let output =
                run.map(|run| github.check_output(&verdict.repository.name, run)).unwrap_or_default();
            Feedback { id: Some(check.attempt.clone()), ..Feedback::of_check(&check.name, output) }
        });
        let mut brief =
            rules::brief(job, &verdict, forge.base(&verdict), &talk, &seen, checks.chain(lacking).collect());
        brief.linked = github.linked(&verdict, &talk);
        let assignment = Assignment { task, ticket, brief, tally: talk.tally() };
        let mut held = Held::new(forge, &mut lock, verdict, talk);
        if crew.work(assignment, &mut held) != Visit::Moved {
            break;
        }
        (known, pushed) = (held.defined, held.pushed);
        known.iter().for_each(|_| crew.note_record(task, RecordType::Contract));
    }
    Ok(Visit::SetAside)
}

impl GitHubForge<'_> {
    /// GitHub updates a PR some time after a push. Until then it shows the checks of the commit before.
    fn read_after(&self, task: &Task, pushed: Option<String>) -> Facts {
        let mut pauses = CATCH_UP_MS.into_iter().filter(|_| pushed.is_some());
        loop {
            let facts = self.read(&self.blank(task.number));
            let verdict = facts.verdict();
            let head = verdict.as_ref().ok().and_then(|it| Some(it.work_pull.as_ref()?.head.sha.as_str()));
            match pauses.next().filter(|_| head != pushed.as_deref()) {
                Some(time) => pause(Duration::from_millis(time)),
                None => return facts,
            }
        }
    }

    /// Gives the task with its Start, unless it has moved on by itself.
    fn start(
        &self,
        task: &Task,
        crew: &Crew<GitHubForge>,
        verdict: &Verdict,
        lock: &mut RefLock,
    ) -> Result<Option<Verdict>, Trouble<Error>> {
        let start = draft::start(verdict, rules::branch(verdict));
        let start = start.map_err(|_| Trouble::Forge(Error::Unsafe(RecordType::Start)))?;
        self.record(task, crew, verdict, Content::Start(start), Vec::new(), lock)
    }

    /// Posts a Contract, or a Start with its branch. Gives the task with it, unless that has moved on by itself.
    pub(super) fn record(
        &self,
        task: &Task,
        crew: &Crew<GitHubForge>,
        verdict: &Verdict,
        content: Content,
        replaces: Vec<CommentUrl>,
        lock: &mut RefLock,
    ) -> Result<Option<Verdict>, Trouble<Error>> {
        if let Content::Start(Start { branch, .. }) = &content {
            // The base of a closed PR may be gone, and binds no new one.
            let base = self.options.settings.base().unwrap_or(&verdict.repository.default_branch);
            let [base] = crew.mirror()?.fetch([&format!("refs/heads/{base}")])?;
            // A branch of that name may be left from an interrupted run, and is then taken as it is.
            let made =
                Update { name: &format!("refs/heads/{branch}"), from: None, to: Some(&base), source: None };
            if !lock.renew(Some(made))? && !lock.renew(None)? {
                return Ok(None);
            }
        }
        let record_type = content.record_type();
        match self.post(verdict, content, replaces).map_err(Trouble::Forge)? {
            Posting::Posted(then) => {
                crew.note_record(task, record_type);
                Ok(Some(*then))
            }
            Posting::Overtaken => Ok(None),
            Posting::Unsafe => Err(Trouble::Forge(Error::Unsafe(record_type))),
        }
    }

    /// Whether this machine has pushed the branch's head, and was cut short before its comment or question.
    fn owes_report(
        &self,
        task: &Task,
        crew: &Crew<GitHubForge>,
        verdict: &Verdict,
    ) -> Result<bool, Trouble<Error>> {
        let Workspace { store, mirror, .. } = crew.workspace()?;
        let Some(saved) = store.load(task.number) else { return Ok(false) };
        let Ok(talk) = self.talk(verdict).map_err(Trouble::Forge)? else { return Ok(false) };
        let brief = rules::brief(Job::Work, verdict, self.base(verdict), &talk, &[], Vec::new());
        let [head] = mirror.fetch([&format!("refs/heads/{}", brief.branch)])?;
        Ok(saved.is_unreported(&brief, &mirror.message(&head)?))
    }

    /// Posts the Done, or gives what an agent has to mend first.
    fn done(
        &self,
        task: &Task,
        crew: &Crew<GitHubForge>,
        verdict: &Verdict,
        reading: Option<Facts>,
        left: &mut Option<Verdict>,
    ) -> Result<Option<Feedback>, Error> {
        let (replacing, is_unsafe) = (Replacing::new(RecordType::Done), || Error::Unsafe(RecordType::Done));
        let making_way = rules::done_replaces(verdict)
            .then(|| self.judge(&self.blank(task.number).making_way_for(replacing.clone())))
            .transpose()?;
        let basis = making_way.as_ref().unwrap_or(verdict);
        let replaces = draft::replacement(basis, &replacing).map_err(|_| is_unsafe())?.named;
        let is_pinned = basis.contract.as_ref().is_some_and(|it| it.content.pins_all_evidence());
        let done = match is_pinned {
            true => draft::done_by_name(basis, &[]),
            false => rules::done(basis, &self.source.github.talk(verdict).map_err(Error::Read)?),
        };
        let done = match done {
            Ok(done) => done,
            Err(refusals) => return rules::lacking_evidence(&refusals).map(Some).ok_or_else(is_unsafe),
        };
        let rejected = rules::rejected_evidence(&done);
        let reading = reading.filter(|_| is_pinned && making_way.is_none());
        match self.post_after(reading, verdict, Content::Done(done), replaces)? {
            Posting::Posted(then) => {
                crew.note_record(task, RecordType::Done);
                *left = Some(*then);
            }
            Posting::Overtaken => {}
            Posting::Unsafe => return Ok(Some(rejected)),
        }
        Ok(None)
    }
}
