//! What follows from a launch: from how it ended, what it returned and which files it changed.

use std::collections::BTreeMap;

use super::brief::{Brief, Feedback, FeedbackKind};
use super::changes::{Changes, outside};
use super::end::{End, MAX_RESULT_BYTES, Returned, Unusable};
use super::message::{Failure, Question};
use super::outcome::Outcome;
use super::report::Report;
use super::secrets::Secrets;
use crate::task::{ConditionId, Contract, Text};

/// What the tool does after a launch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling {
    /// Push what is new, and hand the job in.
    Deliver(Delivery),
    /// Ask a person, after pushing what is new if `pushes`.
    Ask {
        /// What to ask.
        question: Question,
        /// Whether the work so far may be pushed.
        pushes: bool,
    },
    /// These paths are outside the scope. The agent gets one more try, and then a person is asked.
    OutsideScope(Vec<String>),
    /// These new files are too many or too large, with the same consequence.
    TooLarge(Vec<String>),
    /// Count an attempt.
    Fail(Failure),
    /// Give the task back, and count nothing.
    GiveBack,
    /// The same, and end the pass.
    Halt(Halt),
    /// The task went to someone else before the launch.
    Lost,
}

/// What is no fault of the task, and would meet every other. Each has the words that tell why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    NotStarted(String),
    ModelRefused(String),
    /// `setup` fails on the base.
    Setup(String),
}

/// A job that an agent has done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Delivery {
    /// A Contract to post.
    Contract(Box<Contract>),
    /// Work to hand in.
    Work {
        /// The summary, which is also the reply to the feedback.
        text: String,
        /// For the commit and the PR.
        title: Option<String>,
        /// Takes the place of the PR's.
        description: Option<String>,
        /// The answer to each thread, by its id in the brief.
        replies: BTreeMap<String, String>,
        /// The check or the file that shows each condition.
        evidence: BTreeMap<ConditionId, Text>,
    },
    /// A verdict on a change.
    Verdict {
        /// False for rework.
        approves: bool,
        /// Why.
        text: String,
    },
}

impl From<&Delivery> for Outcome {
    fn from(delivery: &Delivery) -> Self {
        match delivery {
            Delivery::Verdict { approves: true, .. } => Self::Approve,
            Delivery::Verdict { .. } => Self::Rework,
            Delivery::Contract(_) | Delivery::Work { .. } => Self::Finished,
        }
    }
}

impl Ruling {
    pub fn of(brief: &Brief, Returned { end, result, secrets, .. }: &Returned, changes: &Changes) -> Self {
        match end {
            End::Exited(Some(0)) => {}
            End::Exited(code) => return Self::Fail(Failure::Crashed(*code)),
            End::NotStarted(words) => return Self::Halt(Halt::NotStarted(words.clone())),
            End::ModelRefused(words) => return Self::Halt(Halt::ModelRefused(words.clone())),
            End::TimedOut => return Self::Fail(Failure::TimedOut),
            End::Interrupted => return Self::GiveBack,
        }
        let read = |json: &str| Report::read(brief.job, &secrets.mask_json(json));
        let report = result.as_ref().map(|result| read(result.as_ref().map_err(unusable)?));
        let ruling = report.transpose().and_then(|report| Self::of_report(brief, report, changes, secrets));
        ruling.unwrap_or_else(|flaw| Self::Fail(Failure::BadResult(secrets.mask(&flaw))))
    }

    /// What the agent is told, if another launch could mend this.
    pub fn repair(&self) -> Option<Feedback> {
        match self {
            Self::OutsideScope(paths) => Some(Feedback::of_paths(FeedbackKind::Scope, paths)),
            Self::TooLarge(paths) => Some(Feedback::of_paths(FeedbackKind::Size, paths)),
            _ => None,
        }
    }

    /// A person is not asked about what no agent has yet tried to mend.
    #[must_use]
    pub fn with_no_launch_left(self) -> Self {
        match self {
            Self::OutsideScope(paths) => Self::Fail(Failure::OutsideScope(paths)),
            Self::TooLarge(paths) => Self::Fail(Failure::TooLarge(paths)),
            ruling => ruling,
        }
    }

    /// Whether what is new in the clone is pushed.
    pub fn pushes(&self) -> bool {
        matches!(self, Self::Deliver(_) | Self::Ask { pushes: true, .. })
    }

    fn of_report(
        brief: &Brief,
        report: Option<Report>,
        changes: &Changes,
        secrets: &Secrets,
    ) -> Result<Self, String> {
        let objection = objection(brief, changes, secrets);
        let Some(report) = report else {
            return match brief.job {
                job if job.edits() => Ok(objection.unwrap_or_else(|| Self::of_work(brief, None, changes))),
                job => Err(format!("a {job} job needs a result, and there is none")),
            };
        };
        let text = report.text.clone().unwrap_or_default();
        Ok(match report.outcome {
            Some(Outcome::GaveUp) => Self::Fail(Failure::GaveUp(text)),
            Some(Outcome::Question) => {
                let pushes = brief.job.edits() && objection.is_none();
                Self::Ask { question: Question::OfAgent(text, report.paths.unwrap_or_default()), pushes }
            }
            Some(Outcome::NoChange) => Self::Ask { question: Question::NoChange(text), pushes: false },
            Some(Outcome::Approve) => Self::Deliver(Delivery::Verdict { approves: true, text }),
            Some(Outcome::Rework) => Self::Deliver(Delivery::Verdict { approves: false, text }),
            _ if !brief.job.edits() => match report.contract(brief)?.into() {
                plan if brief.needs_approval => Self::Ask { question: Question::Plan(plan), pushes: false },
                contract => Self::Deliver(Delivery::Contract(contract)),
            },
            _ => objection.unwrap_or_else(|| Self::of_work(brief, Some(report), changes)),
        })
    }

    fn of_work(brief: &Brief, said: Option<Report>, changes: &Changes) -> Self {
        // A conflict in a binary file has no markers, so silence does not resolve it.
        let is_merged = changes.is_merge && (changes.conflicts.is_empty() || said.is_some());
        let Report { text, title, description, replies, evidence, .. } = said.unwrap_or_default();
        let (text, evidence, mut replies) =
            (text.unwrap_or_default(), evidence.unwrap_or_default(), replies.unwrap_or_default());
        let is_filled = |text: &str| text.contains(|c: char| !c.is_whitespace() && !c.is_control());
        let [title, description] = [title, description].map(|it| it.filter(|it| is_filled(it)));
        replies.retain(|_, it| is_filled(it));
        let has_replied = is_filled(&text)
            || !evidence.is_empty()
            || !replies.is_empty()
            || title.is_some()
            || description.is_some();
        // Work that nobody has objected to may be on the branch already.
        let needs_nothing = brief.feedback.iter().all(|it| it.kind == FeedbackKind::Earlier || it.untrusted);
        let has_acted = !changes.edited.is_empty() || is_merged || has_replied || needs_nothing;
        if changes.is_pushed || !changes.whole.is_empty() && has_acted || brief.may_only_reply && has_replied
        {
            Self::Deliver(Delivery::Work { text, title, description, replies, evidence })
        } else {
            Self::Fail(Failure::NothingDone(text))
        }
    }
}

/// Why these changes are never pushed.
fn objection(brief: &Brief, changes: &Changes, secrets: &Secrets) -> Option<Ruling> {
    fn ask(question: Question) -> Ruling {
        Ruling::Ask { question, pushes: false }
    }
    let leaking = Vec::from_iter(changes.leaking(secrets).iter().map(|path| secrets.mask(path)));
    if changes.flaws.is_stranded {
        return Some(Ruling::Fail(Failure::Stranded));
    }
    let rules: [(_, fn(_) -> _); 8] = [
        (leaking, |paths| Ruling::Fail(Failure::Secret(paths))),
        (changes.guarded(brief), |paths| ask(Question::CiConfiguration(paths))),
        (changes.opaque.clone(), |paths| ask(Question::Opaque(paths))),
        (changes.flaws.left_out.clone(), |paths| Ruling::Fail(Failure::LeftOut(paths))),
        (changes.too_large(), Ruling::TooLarge),
        (outside(brief, &changes.whole), Ruling::OutsideScope),
        (changes.unresolved.clone(), |paths| Ruling::Fail(Failure::Unresolved(paths))),
        (changes.flaws.nested.clone(), |paths| Ruling::Fail(Failure::NestedRepository(paths))),
    ];
    rules.into_iter().find(|(paths, _)| !paths.is_empty()).map(|(paths, rule)| rule(paths))
}

fn unusable(why: &Unusable) -> String {
    match why {
        Unusable::TooLarge => format!("it is past the limit of {MAX_RESULT_BYTES} bytes"),
        Unusable::NotAFile => "it is not a plain file".to_owned(),
        Unusable::NotText => "it is not UTF-8".to_owned(),
        Unusable::Missing => "the last message does not end with one".to_owned(),
        Unusable::NotLast => "more text follows it".to_owned(),
    }
}
