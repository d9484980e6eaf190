//! On which trees `verify` is run, and what its exit statuses prove.

use super::brief::Feedback;
use super::measures::{Measures, Size};
use super::message::Failure;
use super::proof::Proof;
use super::ruling::{Halt, Ruling};
use super::settings::Settings;

/// A change, and the trees that mix it with its base.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trials {
    pub size: Size,
    /// As in [`Measures`].
    pub tests: Vec<String>,
    /// As in [`Measures`].
    pub altered: Vec<String>,
    /// The base with the change's tests, if any of those could run there.
    pub without: Option<String>,
    /// Whether some could not, so that a pass there shows nothing.
    pub lacks_tests: bool,
    /// The change with the base's tests, and that with the base's configuration too. The first is what is set up,
    /// since the change may need a package that the base does not list.
    pub old_tests: Option<[String; 2]>,
}

/// What `setup` and `verify` are to be run on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tested<'a> {
    Change,
    /// [`Trials::without`]
    Without(&'a str),
    /// [`Trials::old_tests`]
    OldTests([&'a str; 2]),
    /// The bare base. It is asked for after each failure, and an earlier answer will do.
    Base,
}

/// How they went on one tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trial {
    Passed,
    /// With the end of the output.
    SetupFailed(String),
    Failed(String),
    /// A signal came, or the task is lost. This is what follows.
    Cut(Ruling),
}

/// What the stages of a job have found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    Nothing,
    /// An agent could mend this. If none does, that ruling stands, or else the work goes on as it is.
    Flaw(Box<Feedback>, Option<Ruling>),
    Cut(Ruling),
}

impl Trials {
    /// Has `run` make each trial that can still show something.
    pub fn judge<E>(
        &self,
        settings: &Settings,
        run: impl FnMut(Tested) -> Result<Trial, E>,
    ) -> Result<(Measures, Finding), E> {
        let (tests, altered) = (self.tests.clone(), self.altered.clone());
        let mut measures = Measures { size: self.size, tests, altered, ..Measures::default() };
        let finding = self.prove(settings, &mut measures, run)?;
        Ok((measures, finding))
    }

    fn prove<E>(
        &self,
        settings: &Settings,
        measures: &mut Measures,
        mut run: impl FnMut(Tested) -> Result<Trial, E>,
    ) -> Result<Finding, E> {
        let Some(verify) = &settings.verify else { return Ok(Finding::Nothing) };
        let is_proved = settings.proof != Some(false);
        let all = [
            Some(Tested::Change),
            self.without.as_deref().filter(|_| is_proved).map(Tested::Without),
            self.old_tests.as_ref().filter(|_| is_proved).map(|[a, b]| Tested::OldTests([a, b])),
        ];
        let mut passes = [None; 3];
        for (at, tested) in all.into_iter().enumerate() {
            let Some(tested) = tested else { continue };
            let is_change = tested == Tested::Change;
            let (command, output, is_setup) = match run(tested)? {
                Trial::Cut(ruling) => return Ok(Finding::Cut(ruling)),
                Trial::Passed => {
                    passes[at] = (!matches!(tested, Tested::Without(_)) || !self.lacks_tests).then_some(true);
                    continue;
                }
                Trial::SetupFailed(output) => (settings.setup.as_ref().unwrap_or(verify), output, true),
                Trial::Failed(output) => (verify, output, false),
            };
            measures.base_fails = match run(Tested::Base)? {
                Trial::Cut(ruling) => return Ok(Finding::Cut(ruling)),
                Trial::SetupFailed(output) => return Ok(Finding::Cut(Ruling::Halt(Halt::Setup(output)))),
                base => base != Trial::Passed,
            };
            if is_setup && !is_change {
                // No test has run, and a registry may merely have been down.
                continue;
            }
            passes[at] = Some(false);
            if is_change && (is_setup || !measures.base_fails) {
                measures.proof.verified = Some(false);
                let failure = Ruling::Fail(Failure::Unverified(output.clone()));
                return Ok(Finding::Flaw(
                    Feedback::of_command(command.as_str(), &output).into(),
                    Some(failure),
                ));
            }
            measures.outputs[at] = Some(output).filter(|_| is_change || !measures.base_fails);
            if measures.base_fails {
                passes[1..].fill(None);
                break;
            }
        }
        let [verified, without, old_tests_pass] = passes;
        measures.proof = Proof { verified, fails_without: without.map(|passes| !passes), old_tests_pass };
        Ok(match measures.outputs[2].as_ref().filter(|_| measures.proof.is_weakened()) {
            Some(output) => Finding::Flaw(Feedback::of_weakened(&measures.altered, output).into(), None),
            None => Finding::Nothing,
        })
    }
}
