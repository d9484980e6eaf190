//! The stages that run the repository's own commands, and the review.

use std::path::PathBuf;

use gtp_agent::Script;
use gtp_core::run::{
    Delivery, Feedback, FeedbackKind, Filled, Finding, Halt, Measures, Review, Ruling, Tested, Trial, digest,
};

use super::Forge;
use super::job::{Begun, Step};
use super::summary::Stage;

impl<F: Forge> Begun<'_, '_, F> {
    /// Runs `setup` or `verify` in the clone as it is. The first command on a tree gets a new home.
    fn script(&mut self, stage: Stage, command: &Filled, is_first: bool) -> Step<Trial, F> {
        let Some(held) = self.claim.hold()? else { return Ok(Trial::Cut(Ruling::Lost)) };
        let (log, means) = (self.log()?, self.crew.means);
        (means.watcher)(&self.entry, stage, &log);
        let room = gtp_agent::Room { keeps_home: !is_first, ..self.tree.room(true) };
        let timeout = self.crew.options.timeout.min(held);
        let script =
            Script { command: command.as_str(), room, confinement: means.confinement, log: &log, timeout };
        Ok(match means.agent.run_script(&script)? {
            None => Trial::Cut(Ruling::GiveBack),
            Some(Ok(())) => Trial::Passed,
            Some(Err(output)) if stage == Stage::Setup => Trial::SetupFailed(output),
            Some(Err(output)) => Trial::Failed(output),
        })
    }

    /// On a clean tree, so that no cache or ignored file of the agent's has a say. After `setup`, the tracked files
    /// become those of `tested`.
    fn trial(&mut self, stage: Stage, [set_up, tested]: [&str; 2]) -> Step<Trial, F> {
        let settings = &self.crew.options.settings;
        self.tree.show(&self.brief.branch, set_up, None)?;
        let trial = settings
            .setup
            .as_ref()
            .map_or(Ok(Trial::Passed), |setup| self.script(Stage::Setup, setup, true))?;
        let Some(verify) = settings.verify.as_ref().filter(|_| trial == Trial::Passed) else {
            return Ok(trial);
        };
        if tested != set_up {
            self.tree.swap(tested)?;
        }
        self.script(stage, verify, settings.setup.is_none())
    }

    /// It is tried once for each commit, and the answer is shared by the passes of a day.
    fn bare_base(&mut self) -> Step<Trial, F> {
        let (base, crew) = (self.tree.footing.fork.clone(), self.crew);
        let commands = [&crew.options.settings.setup, &crew.options.settings.verify];
        let key =
            digest([format!("{base}{commands:?}{:?}{:?}", crew.means.confinement, crew.options.timeout)]);
        if let Some(passes) = self.workspace.store.base(&key) {
            return Ok(if passes { Trial::Passed } else { Trial::Failed(String::new()) });
        }
        let trial = self.trial(Stage::Base, [&base, &base])?;
        if matches!(trial, Trial::Passed | Trial::Failed(_)) {
            self.workspace.store.note_base(&key, trial == Trial::Passed)?;
        }
        Ok(trial)
    }

    /// Makes the clone ready for an agent. Gives the ruling that ends the job, if one does.
    pub(super) fn set_up(&mut self) -> Step<Option<Ruling>, F> {
        let Some(setup) = &self.crew.options.settings.setup else { return Ok(None) };
        let output = match self.script(Stage::Setup, setup, true)? {
            Trial::Cut(ruling) => return Ok(Some(ruling)),
            Trial::SetupFailed(output) => output,
            _ => return Ok(self.tree.settle().map(|()| None)?),
        };
        if self.tree.footing.work == self.tree.footing.fork {
            return Ok(Some(Ruling::Halt(Halt::Setup(output))));
        }
        // What has just failed may be the machine, so an earlier answer for the base will not do.
        let base = self.tree.footing.fork.clone();
        self.tree.show(&self.brief.branch, &base, None)?;
        match self.script(Stage::Setup, setup, true)? {
            Trial::Cut(ruling) => return Ok(Some(ruling)),
            Trial::SetupFailed(output) => return Ok(Some(Ruling::Halt(Halt::Setup(output)))),
            _ => self.tell_agent(Feedback::of_command(setup.as_str(), &output)),
        }
        self.tree.lay_out(&self.brief.branch, &[])?;
        Ok(None)
    }

    /// Verify, proof and review, as far as the first flaw that another launch is left for.
    pub(super) fn measure(&mut self) -> Step<Finding, F> {
        let (settings, footing) = (&self.crew.options.settings, self.tree.footing.clone());
        let basis = digest([format!(
            "{}{}{settings:?}{}",
            footing.fork,
            footing.work,
            self.crew.means.reviewer.is_some()
        )]);
        if let Some(measures) = self.saved.measures.as_ref().filter(|measures| measures.basis == basis) {
            self.entry.proof = Some(measures.proof);
            return Ok(Finding::Nothing);
        }
        let trials = self.tree.trials(settings.tests.as_deref())?;
        let (mut measures, mut finding) = trials.judge(settings, |tested| match tested {
            Tested::Change => self.trial(Stage::Verify, [&footing.work; 2].map(String::as_str)),
            Tested::Without(tree) => self.trial(Stage::Without, [tree; 2]),
            Tested::OldTests(trees) => self.trial(Stage::OldTests, trees),
            Tested::Base => self.bare_base(),
        })?;
        measures.review.clone_from(&self.objection);
        if self.lets_work_go_on(&finding) {
            finding = self.review(&mut measures)?;
        }
        self.entry.proof = Some(measures.proof);
        if self.lets_work_go_on(&finding) {
            measures.basis = basis;
        }
        self.saved.measures = Some(measures);
        self.workspace.store.update(self.number(), &self.saved)?;
        Ok(finding)
    }

    fn lets_work_go_on(&mut self, finding: &Finding) -> bool {
        matches!(finding, Finding::Nothing) || matches!(finding, Finding::Flaw(_, None)) && !self.may_repair()
    }

    /// A review that fails, or that no launch is left for, holds nothing up. The PR then shows the last objection.
    fn review(&mut self, measures: &mut Measures) -> Step<Finding, F> {
        let Some((reviewer, ticket)) =
            self.crew.means.reviewer.and_then(|it| Some((it, self.crew.ticket()?)))
        else {
            return Ok(Finding::Nothing);
        };
        let (commit, work) =
            (self.tree.commit("The change under review", false)?, self.tree.footing.work.clone());
        self.tree.show(&self.brief.branch, &work, Some(&commit))?;
        let brief = self.brief.for_review();
        let Some(returned) = self.run_agent(reviewer, &brief, ticket, false)? else {
            return Ok(Finding::Cut(Ruling::Lost));
        };
        Ok(match Ruling::of(&brief, &returned, &Default::default()) {
            Ruling::Deliver(Delivery::Verdict { approves, text }) => {
                measures.review = Some(Review { approves, text: text.clone() });
                self.objection = measures.review.clone().filter(|_| !approves);
                if approves {
                    Finding::Nothing
                } else {
                    Finding::Flaw(Feedback::new(FeedbackKind::Review, text).into(), None)
                }
            }
            ruling @ (Ruling::GiveBack | Ruling::Halt(_)) => Finding::Cut(ruling),
            _ => Finding::Nothing,
        })
    }

    /// The one file for all that the job's processes print.
    pub(super) fn log(&mut self) -> Step<PathBuf, F> {
        let log = match self.entry.log.take() {
            Some(log) => log,
            None => self.crew.folder_for(&self.entry.task)?.join("agent.log"),
        };
        Ok(self.entry.log.insert(log).clone())
    }
}
