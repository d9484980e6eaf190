//! `gtp loop`

mod args;
mod next;
mod notes;
mod process;
mod source;
mod store;

use gtp_core::handoff::{LoopState, Ruling, Source, Stop, build, decide};
use gtp_core::task::Verdict;
use gtp_term::{Exit, Problem, print_verbatim, quoted};

pub(crate) use self::args::Loop;
use self::next::Next;
use self::source::Built;
use self::store::Store;
use crate::exit::{CANNOT_TELL, NO, YES};
use crate::reader::Reader;
use crate::report::looping::{Entry, Outcome, Report};
use crate::words::authors;

impl Loop {
    pub(crate) fn run(mut self) -> Result<Exit, Problem> {
        self.read_words()?;
        let source = source::named_by(&self)?;
        let store = Store::open(&self, source.as_ref())?;
        let next = Next::new(&self, &store, source.as_ref());
        let mut report = Report::new(&store.state);

        let exit = match self.read_state(&store, source.as_ref(), &mut report) {
            Ok(state) => {
                report.notes.extend(notes::about(&self, &state, &store.state));
                self.control(&state, &store, &next, &mut report)?
            }
            Err(problem) => {
                report.unreadable(problem, next.after_unreadable());
                CANNOT_TELL
            }
        };
        report.is_finished = true;
        let rendered = report.render();
        let published = store.publish(&rendered);
        if self.json { print_verbatim(&rendered.json) } else { rendered.page.print() }?;
        published.map(|()| exit)
    }

    fn read_state(
        &self,
        store: &Store,
        source: Option<&Source>,
        report: &mut Report,
    ) -> Result<LoopState, Problem> {
        let Some(source) = source else { return store.load() };
        if !store.is_building {
            let state = store.load()?;
            if !source.fits(&state) {
                let unused = notes::unused_source(&source::words(source).join(" "));
                if self.request(false).would_launch() {
                    return Err(unused);
                }
                report.notes.push(unused.message);
            }
            return Ok(state);
        }
        let Built { mut state, waiting, ignored } = source::read(source, &self.authors)?;
        for workflow in &mut state.workflows {
            workflow.resume_command =
                Some(format!("gtp loop state={} target={} yes", quoted(&store.state.display()), workflow.id));
        }
        report.waiting = waiting;
        report.notes.extend(authors::ignored(&ignored));
        report.notes.extend(store.save(&state)?.as_deref().map(notes::replaced));
        Ok(state)
    }

    fn control(
        &self,
        state: &LoopState,
        store: &Store,
        next: &Next,
        report: &mut Report,
    ) -> Result<Exit, Problem> {
        let decision = decide(state, &self.request(store.is_already_running));
        if !decision.stops.is_empty() {
            report.stopped(&decision.stops, state, next.after_run_stops(&decision.stops, state));
        }
        let entry = |ruling: &Ruling, outcome: Outcome| {
            let command = match &outcome {
                Outcome::Stopped(stops, _) => next.after_stops(stops, ruling, state),
                _ => next.after_launch(ruling),
            };
            Entry::new(ruling, outcome, next.offer.clone(), command)
        };
        let flaw = self.runner.as_deref().and_then(process::flaw);
        report.entries.extend(decision.rulings.iter().map(|ruling| match ruling.stops() {
            [] => entry(ruling, Outcome::NotReached),
            stops => {
                let cause = flaw.clone().filter(|_| stops.contains(&Stop::RuntimeUnavailable));
                entry(ruling, Outcome::Stopped(stops.to_vec(), cause))
            }
        }));

        for (at, ruling) in
            decision.rulings.iter().enumerate().filter(|(_, ruling)| ruling.stops().is_empty())
        {
            let before = self.read_task(ruling);
            let seen = before.as_ref().and_then(|read| read.as_ref().ok());
            // A state that was built just now has had this note.
            report
                .notes
                .extend(seen.filter(|_| !store.is_building).and_then(|it| authors::ignored(&it.ignored)));
            let outcome = match ruling.launch(seen) {
                Ok(launch) => {
                    // This, with the outcomes so far, is what stays if the controller is killed.
                    report.entries[at] = entry(ruling, Outcome::Unfinished);
                    store.publish(&report.render())?;
                    match process::run(launch) {
                        Ok(status) => {
                            let after = self.read_task(ruling);
                            let both = seen.zip(after.as_ref().and_then(|read| read.as_ref().ok()));
                            let progress = both.map(|(before, after)| build::has_progressed(before, after));
                            Outcome::Ended { status, after: after.map(|read| read.map(Box::new)), progress }
                        }
                        Err(error) => Outcome::Stopped(
                            vec![Stop::RuntimeUnavailable],
                            Some(process::refusal(&launch.argv[0], &error)),
                        ),
                    }
                }
                Err(stops) => Outcome::Stopped(stops, before.and_then(Result::err)),
            };
            report.entries[at] = entry(ruling, outcome);
        }
        Ok(if decision.stops.is_empty() && report.entries.iter().all(Entry::is_good) { YES } else { NO })
    }

    /// Where the workflow's task stands, if it has one.
    fn read_task(&self, ruling: &Ruling) -> Option<Result<Verdict, Problem>> {
        let issue = ruling.workflow().issue()?;
        Some(Reader::of(&issue, &self.authors).and_then(|reader| reader.verdict()))
    }
}
