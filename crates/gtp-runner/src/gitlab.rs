//! A pass on GitLab, as a worker or as a reviewer.
//!
//! ```no_run
//! use gtp_core::idd::{Node, Settings};
//! use gtp_core::run::{Job, Outcome};
//! use gtp_runner::gitlab::{Source, run};
//! use gtp_runner::pass::Options;
//!
//! # fn example(gitlab: &gtp_gitlab::GitLab) {
//! let node = &Node::unique("laptop".parse().unwrap());
//! let source = Source { gitlab, node, settings: &Settings::default(), host: "laptop", job: Job::Work };
//! let dry_run = run(source, &Options::default(), None);
//! assert!(dry_run.launches.iter().all(|launch| launch.outcome == Outcome::Planned));
//! # }
//! ```

mod chores;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use gtp_core::idd::workflow::Facts;
use gtp_core::idd::workflow::candidates::Wish;
use gtp_core::idd::workflow::running::{self, Run, Sighting};
use gtp_core::idd::{Node, Refusal, Settings, Wait};
use gtp_core::run::{
    Action, Brief, Delivery, FeedbackKind, Job, LONGEST_TIMEOUT, Message, Named, Revision, Saved, hold_for,
};
use gtp_core::task::Offer;
use gtp_gitlab::{Error, GitLab, Session, Swept};

use self::chores::Chores;
use crate::pass::{
    self, Assignment, Claim, Crew, Forge, Means, Options, Scan, Standing, Summary, Task, Trouble, Visit,
    locked, random,
};
use crate::workspace::{Mirror, Update};
use gtp_local::git::GitError;

/// The project that a pass works on, and as whom.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// The project.
    pub gitlab: &'a GitLab,
    /// This machine's node.
    pub node: &'a Node,
    /// The team's periods.
    pub settings: &'a Settings,
    /// This machine's name, for a branch whose plain name is taken.
    pub host: &'a str,
    /// [`Job::Work`] for a worker, and [`Job::Review`] for a reviewer.
    pub job: Job,
}

/// Makes one pass. Without `means` it is a dry run.
pub fn run(source: Source, options: &Options, means: Option<Means>) -> Summary<Wait, Error> {
    let (has_history, named, swept, chores) = Default::default();
    let forge =
        GitLabForge { source, options, is_dry_run: means.is_none(), has_history, named, swept, chores };
    let mut summary = pass::run(&forge, options, means);
    locked(&forge.chores).add_to(&mut summary);
    let swept =
        locked(&forge.swept).drain(..).map(|(iid, to, why)| (iid, to.to_string(), why.to_string())).collect();
    let unused_intake = summary.unused_intake.take().filter(|_| source.job != Job::Review);
    Summary { swept: (source.job == Job::Review).then_some(swept), unused_intake, ..summary }
}

/// GitLab, as the loop of a pass sees it.
struct GitLabForge<'a> {
    source: Source<'a>,
    options: &'a Options,
    is_dry_run: bool,
    /// Whether the default branch has been fetched in this pass.
    has_history: AtomicBool,
    named: OnceLock<Named>,
    swept: Mutex<Swept>,
    chores: Mutex<Chores>,
}

impl GitLabForge<'_> {
    fn new_run(&self) -> Run {
        self.run_for(self.source.job)
    }

    fn run_for(&self, job: Job) -> Run {
        let named = self.named.get().cloned().unwrap_or_default();
        Run::new(random(), job, self.options.selection.clone())
            .naming(named)
            .based_on(self.options.settings.base())
    }

    /// A session that has read nothing yet.
    fn session(&self, run: &Run) -> Session<'_> {
        let Source { gitlab, node, settings, .. } = self.source;
        let facts = Facts::new(node.clone(), settings.clone(), self.options.language).for_run(run.clone());
        Session::new(gitlab, facts, random(), self.is_dry_run)
    }

    fn standings(&self, sightings: Vec<Sighting>) -> Scan<Self> {
        let standing = |it: Sighting| {
            let standing = it.wait.map_or(Standing::Due(it.due), |(who, wait)| Standing::Waits(who, wait));
            (
                Task { number: it.iid, url: it.url, title: it.title, pull: it.mr, awaits_yes: it.awaits_yes },
                standing,
            )
        };
        sightings.into_iter().map(standing).collect()
    }

    fn run_errand(&self, iid: u64) -> Result<Visit, Error> {
        match self.session(&self.new_run()).step(iid, running::errand) {
            Err(Error::Refused(refusal)) if refusal.is_locked() => Ok(Visit::Busy),
            step => step.map(|_| Visit::Moved),
        }
    }

    /// Takes an issue for a job, and gives the brief.
    fn take(&self, session: &mut Session, iid: u64, job: Job) -> Result<Brief, Error> {
        if job == Job::Contract {
            session.step(iid, running::begin_contract)?;
            return session.decide(|facts| running::contract_brief(facts, iid));
        } else if job == Job::Review {
            session.step(iid, running::begin_review)?;
            return session.decide(|facts| running::review_brief(facts, iid));
        }
        let (pick, claimed) =
            session.claim(Wish { only: Some(iid), labels: Vec::new() }, self.source.host)?;
        let missed = || pick.skipped.first().cloned().map_or(Refusal::NoIssue { iid }, Refusal::NotCandidate);
        let claimed = claimed.ok_or_else(missed)?;
        session.decide(|facts| running::work_brief(facts, &claimed))
    }
}

impl Forge for GitLabForge<'_> {
    type Wait = Wait;
    type Error = Error;

    fn scan(&self) -> Result<Scan<Self>, Error> {
        let mut session = self.session(&self.new_run());
        let cut_short = |facts: &Facts| {
            Chores::prefetch(facts);
            running::cut_short(facts)
        };
        for iid in session.decide(cut_short)? {
            match session.step(iid, running::complete) {
                // Its run may be alive, and then holds the lock.
                Ok(_) | Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let named = session.decide(running::named)?;
        self.named.get_or_init(|| named);
        if self.source.job == Job::Review {
            let swept = session.sweep()?;
            locked(&self.swept).extend(swept);
        }
        Ok(self.standings(self.do_chores(session)?.decide(running::scan)?))
    }

    fn poll(&self, numbers: &[u64]) -> Result<Scan<Self>, Error> {
        Ok(self.standings(self.session(&self.new_run()).decide(|facts| running::scan_again(facts, numbers))?))
    }

    fn attend(&self, task: &Task, due: Action, crew: &Crew<Self>) -> Result<Visit, Trouble<Error>> {
        let Action::Launch(job) = due else { return self.run_errand(task.number).map_err(Trouble::Forge) };
        let (Some(ticket), iid) = (crew.ticket(), task.number) else { return Ok(Visit::NotReached) };
        // The history comes before the claim, so that it uses up none of the lease.
        let mirror = crew.mirror()?;
        if !self.has_history.load(Relaxed) {
            let branch = self.source.gitlab.default_branch().map_err(Trouble::Forge)?;
            mirror.fetch([&format!("refs/heads/{branch}")])?;
            if self.source.job.edits() {
                mirror.try_push()?;
            }
            self.has_history.store(true, Relaxed);
        }
        let lease = hold_for(self.options.timeout);
        let (run, since) = (self.run_for(job).leasing(lease), Instant::now());
        let mut session = self.session(&run);
        let taken = self
            .take(&mut session, iid, job)
            .and_then(|it| Ok((it, session.decide(|facts| running::tally(facts, iid))?)));
        let mut held = HeldIssue {
            forge: self,
            mirror,
            run,
            iid,
            job,
            lease,
            since,
            head: None,
            unthreaded: Vec::new(),
            pushed: None,
            not_added: None,
        };
        match taken {
            Ok((brief, tally)) => {
                held.head.clone_from(&brief.head);
                let others = brief.feedback.iter().filter(|it| it.kind != FeedbackKind::Thread);
                held.unthreaded = others.filter_map(|it| it.id.clone()).collect();
                Ok(crew.work(Assignment { task, ticket, brief, tally }, &mut held))
            }
            Err(Error::Refused(refusal)) if refusal.is_locked() => Ok(Visit::Busy),
            Err(Error::Refused(refusal)) if running::is_unvouched(&refusal) => {
                held.tell(&Message::GivenBack, None).map(|()| Visit::Moved).map_err(Trouble::Forge)
            }
            Err(Error::Refused(refusal)) if running::is_overtaken(&refusal) => Ok(Visit::Moved),
            Err(error) => {
                let _ = held.tell(&Message::GivenBack, None);
                Err(Trouble::Forge(error))
            }
        }
    }

    fn refusal(error: &Error) -> Option<String> {
        let Error::Request { cause: gtp_http::Error::Status { status: 400 | 403 | 422, message }, .. } =
            error
        else {
            return None;
        };
        Some(message.clone())
    }

    fn has_ended(&self, number: u64) -> Option<bool> {
        self.session(&self.new_run()).decide(|facts| running::has_ended(facts, number)).ok()
    }

    fn is_fatal(error: &Error) -> bool {
        error.is_about_the_token()
    }
}

/// An issue that one launch has claimed, or is defining or reviewing.
struct HeldIssue<'a> {
    forge: &'a GitLabForge<'a>,
    mirror: &'a Mirror<'a>,
    run: Run,
    iid: u64,
    job: Job,
    lease: Duration,
    since: Instant,
    /// The commit that a review is about.
    head: Option<String>,
    /// The ids of the feedback that has no thread to reply in.
    unthreaded: Vec<String>,
    pushed: Option<String>,
    /// The labels and reviewers that the MR did not take, once that was tried.
    not_added: Option<Vec<String>>,
}

impl HeldIssue<'_> {
    /// Gives a new MR its labels and reviewers, and names those that it does not take.
    fn invite(&mut self) -> Result<Vec<String>, Error> {
        let [labels, reviewers] = self.forge.options.for_new_pull();
        if self.not_added.is_none()
            && labels.len() + reviewers.len() > 0
            && let Some(mr) =
                self.forge.session(&self.run).decide(|facts| running::new_mr(facts, self.iid))?
        {
            let lacking = self.forge.source.gitlab.add_to_mr(mr, &labels, &reviewers);
            self.not_added = Some(lacking.unwrap_or_else(|_| [labels, reviewers].concat()));
        }
        Ok(self.not_added.clone().unwrap_or_default())
    }
}

impl Claim<Error> for HeldIssue<'_> {
    fn hold(&mut self) -> Result<Option<Duration>, Trouble<Error>> {
        let (left, timeout) = (self.lease.checked_sub(self.since.elapsed()), self.forge.options.timeout);
        // Any other job has only one stage.
        if !self.job.edits() || left.is_none_or(|left| left >= timeout) {
            return Ok(left);
        }
        // Each renewal is a note, so it is for two stages, and most jobs need no second one.
        let (lease, since) = (hold_for((2 * timeout).min(LONGEST_TIMEOUT)), Instant::now());
        match self.forge.session(&self.run.clone().leasing(lease)).step(self.iid, running::renew) {
            Ok(_) => (self.lease, self.since) = (lease, since),
            Err(Error::Refused(refusal)) if refusal.is_locked() => {}
            Err(Error::Refused(_)) => return Ok(None),
            Err(error) => return Err(Trouble::Forge(error)),
        }
        Ok(self.lease.checked_sub(self.since.elapsed()))
    }

    fn confirm(&mut self) -> Result<bool, Error> {
        self.forge.session(&self.run).decide(|facts| running::is_held(facts, self.iid, self.head.as_deref()))
    }

    fn push(&mut self, update: Option<Update>) -> Result<bool, GitError> {
        let Some(update) = update else { return Ok(true) };
        let commit = update.to.map(str::to_owned);
        let is_pushed = self.mirror.push(&[update])?;
        self.pushed = commit.filter(|_| is_pushed);
        Ok(is_pushed)
    }

    fn deliver(&mut self, delivery: &Delivery, commit: Option<&str>, saved: &Saved) -> Result<bool, Error> {
        let revision = Revision::new(delivery, commit, saved);
        let stamp = revision.measured().map(|it| it.stamp(revision.head));
        let run = self.run.clone().having_seen(saved.seen.clone()).stamping(stamp);
        let not_added = if matches!(delivery, Delivery::Work { .. }) { self.invite()? } else { Vec::new() };
        let (session, iid) = (|| self.forge.session(&run), self.iid);
        let delivered = match (delivery, &self.head) {
            (Delivery::Work { text, replies, .. }, _) => {
                let is_homeless = |id: &String| self.unthreaded.contains(id) || !saved.seen.contains(id);
                let homeless = replies.iter().filter(|(id, _)| is_homeless(id)).map(|(_, it)| &**it);
                let summary = Vec::from_iter([&**text].into_iter().chain(homeless)).join("\n\n");
                let mut replying = session();
                saved
                    .seen
                    .iter()
                    .try_for_each(|it| {
                        let text = replies.get(it).unwrap_or(text);
                        replying.step(iid, |facts, iid| running::reply(facts, iid, it, text)).map(drop)
                    })
                    .and_then(|()| {
                        session()
                            .hand_in(iid, |facts, iid| {
                                running::submit(facts, iid, &summary, revision, &not_added)
                            })
                            .map(drop)
                    })
            }
            (Delivery::Contract(contract), _) => {
                session().step(iid, |facts, iid| running::define(facts, iid, contract)).map(drop)
            }
            (Delivery::Verdict { approves, text }, Some(head)) => {
                let judged =
                    session().step(iid, |facts, iid| running::judge(facts, iid, head, *approves, text));
                // The verdict stands without its copy, which the next scan tries again.
                judged.map(|_| _ = self.forge.show_verdicts(iid))
            }
            _ => return Ok(false),
        };
        match delivered {
            Err(Error::Refused(refusal)) if running::is_unwanted(&refusal) => Ok(false),
            delivered => delivered.map(|()| true),
        }
    }

    fn tell(&mut self, message: &Message, offer: Option<&Offer>) -> Result<(), Error> {
        let (mut session, iid) = (self.forge.session(&self.run), self.iid);
        session.step(iid, |facts, iid| running::tell(facts, iid, message, offer))?;
        // The task's state needs neither of these, so their failure must not undo the job's end.
        if let Some(head) = &self.pushed {
            let _ = session.step(iid, |facts, iid| running::note_push(facts, iid, head));
        }
        if matches!(message, Message::Question(_)) && self.job.edits() {
            let _ = session.step(iid, |facts, iid| running::echo(facts, iid, message));
        }
        Ok(())
    }
}
