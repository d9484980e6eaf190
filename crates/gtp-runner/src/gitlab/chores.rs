//! What a pass writes with no launch: verdicts on their MRs, final MRs, and the issues for their feedback.

use gtp_core::idd::Wait;
use gtp_core::idd::workflow::running::{self, Final};
use gtp_core::idd::workflow::{Facts, Write};
use gtp_gitlab::{Error, Session};

use super::GitLabForge;
use crate::pass::{Opened, Summary, Task, Trouble, Waiting, Why, locked};

/// A final MR may need an issue as soon as it is open.
const OPENINGS: usize = 2;

#[derive(Default)]
pub(super) struct Chores {
    opened: Vec<Opened>,
    /// As the last look found them, like `errors`.
    waiting: Vec<Waiting<Wait>>,
    /// They hold up no task, and the next look tries again.
    errors: Vec<Error>,
}

impl Chores {
    /// Has their reads join those of a scan.
    pub(super) fn prefetch(facts: &Facts) {
        facts.prefetch(running::unshown_verdicts);
        facts.prefetch(running::finals);
    }

    pub(super) fn add_to(&mut self, summary: &mut Summary<Wait, Error>) {
        summary.opened = Some(std::mem::take(&mut self.opened));
        if summary.cut.is_none() {
            summary.waiting.append(&mut self.waiting);
        }
        summary.troubles.extend(self.errors.drain(..).map(|error| (None, Trouble::Forge(error))));
    }

    fn note(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        match outcome {
            Ok(()) => {}
            Err(Error::Refused(refusal)) if refusal.is_locked() => {}
            Err(error) if error.is_about_the_token() => return Err(error),
            Err(error) => self.errors.push(error),
        }
        Ok(())
    }
}

impl GitLabForge<'_> {
    /// Gives a session to go on with, which knows of what was opened.
    pub(super) fn do_chores<'a>(&'a self, mut session: Session<'a>) -> Result<Session<'a>, Error> {
        let mut chores = locked(&self.chores);
        chores.waiting.clear();
        chores.errors.clear();
        for iid in session.decide(running::unshown_verdicts)? {
            chores.note(self.show_verdicts(iid))?;
        }
        let mut finals = session.decide(running::finals)?;
        for _ in 0..OPENINGS {
            let mut has_tried = false;
            for it in &finals {
                let Final::Due { branch, lock, write } = it else { continue };
                if self.is_dry_run {
                    chores.opened.push(opened(branch, write, None));
                } else {
                    let outcome = self.open(branch, *lock).map(|it| chores.opened.extend(it));
                    chores.note(outcome)?;
                    has_tried = true;
                }
            }
            if !has_tried || !chores.errors.is_empty() {
                break;
            }
            session = self.session(&self.new_run());
            finals = session.decide(|facts| {
                facts.prefetch(running::scan);
                running::finals(facts)
            })?;
        }
        chores.waiting.extend(finals.into_iter().filter_map(|it| {
            let Final::Waits(it) = it else { return None };
            let task =
                Task { number: it.iid, url: it.url, title: it.title, pull: it.mr, awaits_yes: it.awaits_yes };
            it.wait.map(|(waits_for, wait)| Waiting { task, waits_for, why: Why::NotDue(wait) })
        }));
        Ok(session)
    }

    pub(super) fn show_verdicts(&self, iid: u64) -> Result<(), Error> {
        self.session(&self.new_run()).step_under_lock(iid, running::show_verdicts)
    }

    fn open(&self, branch: &str, lock: u64) -> Result<Option<Opened>, Error> {
        let mut session = self.session(&self.new_run());
        session.step_under_lock(lock, |facts, iid| running::open_for(facts, iid, branch))?;
        let Some(write) = session.written().last().cloned() else { return Ok(None) };
        Ok(Some(opened(branch, &write, session.decide(|facts| running::page_of(facts, lock, &write))?)))
    }
}

fn opened(branch: &str, write: &Write, url: Option<String>) -> Opened {
    Opened { branch: branch.to_owned(), is_issue: matches!(write, Write::OpenIssue { .. }), url }
}
