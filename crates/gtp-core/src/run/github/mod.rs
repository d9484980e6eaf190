//! What a run does for a task on GitHub. The task's [`NextStep`] decides, and this adds only what an
//! unattended run must leave to a person.
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/task.rs")); }
//! use gtp_core::run::Selection;
//! use gtp_core::run::github::{self, Due, Hold};
//!
//! let mut verdict = example::ready_task(); // It has a Contract, and no Start.
//! assert_eq!(github::due(&verdict, &Selection::default()), Ok(Due::Start));
//! verdict.issue.is_open = false;
//! assert_eq!(github::due(&verdict, &Selection::default()), Err(Hold::Closed));
//! ```

mod offers;

use std::fmt;

pub use self::offers::{addressee, awaits_yes, carry_out, on_yes, retry_comment};
use super::brief::{Brief, Feedback, FeedbackKind};
use super::job::{Action, Errand, Job};
use super::measures::{Measured, listed};
use super::message::{Message, paragraphs};
use super::outsiders::Unvouched;
use super::selection::Selection;
use super::talk::{Evidence, evidence, marked, seen};
pub use super::talk::{History, Lines, Place, Said, Talk, signed};
use super::text::{cut, inert, quoted, without_markup};
use crate::Language;
use crate::handoff::Concern;
use crate::talk::offers::Retry;
use crate::task::draft::{self, Refusal};
use crate::task::{
    Authors, BranchName, Check, ConditionId, Content, Done, EvidenceKind, Hindrance, Mark, NextStep,
    NoticeKind, Offer, State, Text, Verdict, WaitsFor, is_trusted,
};

/// What a run does next for a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Due {
    /// Launch an agent.
    Launch(Job),
    /// Make the branch, and post the Start.
    Start,
    /// Post the Done.
    Done,
    /// Offer another try.
    Offer,
    /// Carry out an offer.
    Accept,
}

impl From<Due> for Action {
    fn from(due: Due) -> Self {
        match due {
            Due::Launch(job) => Self::Launch(job),
            Due::Start => Self::Launch(Job::Work),
            Due::Done => Self::Errand(Errand::Done),
            Due::Offer => Self::Errand(Errand::Offer),
            Due::Accept => Self::Errand(Errand::Accept),
        }
    }
}

/// Why a run leaves a task alone. It is shown as its code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// Its next step is not an agent's.
    Step(NextStep),
    /// A check waits for a person, since no edit can cure it.
    StuckChecks,
    /// It has no Contract and is neither named nor labelled, or it has lost its label.
    NoGoAhead,
    /// The same, where a label hands Issues over and no agent has had this one.
    NotATask,
    /// The Issue is closed.
    Closed,
    /// A [dependency](super::dependencies) is not met yet.
    Blocked,
    /// One never will be, or cannot be read.
    BrokenDependency,
    /// Its conversation is locked, and the run is an App, which then cannot comment.
    IssueLocked,
    /// Its scope is the whole repository, or reaches `.github/`.
    HighRisk,
    /// Auto-merge is set on its PR, so a push or a Done could cause a merge.
    AutoMerge,
    /// It has a broken Carrier, which no run has posted.
    BrokenRecord,
    /// Some of its PR could not be read, and a Done would pass for the answer to any review in that.
    Unread,
    /// An outsider opened it, and no member is known to have seen its text.
    Unvouched(Unvouched),
    /// Its lock claims more time than any run asks for.
    OverlongLock,
}

impl Hold {
    /// Who has to act, unless the task has ended or is none.
    pub fn waits_for(self) -> Option<WaitsFor> {
        match self {
            Self::Step(step) => step.waits_for(),
            Self::NotATask => None,
            _ => Some(WaitsFor::Person),
        }
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Step(step) => step.code(),
            Self::StuckChecks => "check_stuck",
            Self::NoGoAhead | Self::NotATask => "no_contract",
            Self::Closed => "closed",
            Self::Blocked => "blocked",
            Self::BrokenDependency => "dependency_broken",
            Self::IssueLocked => "issue_locked",
            Self::HighRisk => "high_risk",
            Self::AutoMerge => "auto_merge",
            Self::Unread => "unreadable",
            Self::OverlongLock => "lock_too_long",
            Self::Unvouched(why) => why.code(),
            Self::BrokenRecord => NextStep::MendRecord.code(),
        })
    }
}

/// What is due for a task, once its [dependencies](super::dependencies) are met.
pub fn due(verdict: &Verdict, selection: &Selection) -> Result<Due, Hold> {
    use NextStep::*;
    let is_chosen = selection.is_chosen() || verdict.issue.labels.iter().any(|it| selection.is_intake(it));
    let is_accepted = verdict.offers.accepted.is_some();
    let due = match verdict.next.step {
        Inspect if verdict.next.hindrance != Some(Hindrance::StuckChecks) => return Err(Hold::Step(Inspect)),
        MendRecord => return Err(Hold::BrokenRecord),
        step if is_accepted && step != None => Due::Accept,
        PostContract if !is_chosen && selection.intake.is_some() && !verdict.offers.was_attended => {
            return Err(Hold::NotATask);
        }
        PostContract if !is_chosen => return Err(Hold::NoGoAhead),
        ReopenOrStop if matches!(verdict.offers.retry, Some(Retry::Offer | Retry::Remind)) => Due::Offer,
        WaitForChecks | PostDone | Merge if verdict.has_unread_answer => Due::Launch(Job::Work),
        Inspect if verdict.has_unread_answer => Due::Launch(Job::Work),
        Inspect => return Err(Hold::StuckChecks),
        Work | ResolveConflict | AddressReview | FixChecks => Due::Launch(Job::Work),
        PostContract => Due::Launch(Job::Contract),
        PostStart => Due::Start,
        PostDone => Due::Done,
        step => return Err(Hold::Step(step)),
    };
    if !selection.includes(verdict.issue.url.number, &verdict.issue.labels) {
        return Err(Hold::NoGoAhead);
    }
    let hold = Concern::of_task(verdict).find_map(|concern| match concern {
        Concern::Closed => Some(Hold::Closed),
        Concern::WholeRepository | Concern::Automation => Some(Hold::HighRisk),
        Concern::AutoMerge => Some(Hold::AutoMerge),
        // An open blocker may be met all the same, which only its own task shows.
        Concern::Blocked => Option::None,
        // The next step has weighed these.
        Concern::NoContract | Concern::IgnoredRecords | Concern::OutsideAuthor | Concern::Fork => {
            Option::None
        }
    });
    let is_unread = due == Due::Done && may_lack_feedback(verdict);
    match hold.or(is_unread.then_some(Hold::Unread)) {
        Some(_) if due == Due::Offer => Err(Hold::Step(ReopenOrStop)),
        hold => hold.map_or(Ok(due), Err),
    }
}

/// Whether the Issue's author is shown as an outsider. Its [`Talk`] settles that.
pub fn may_be_outsiders(verdict: &Verdict) -> bool {
    !is_trusted(
        verdict.authors.as_ref(),
        verdict.issue.author.as_deref(),
        verdict.issue.association.as_deref(),
    )
}

/// Whether what a run posts can count. `login` is its account, and is unknown only for an App.
pub fn may_count(login: Option<&str>, authors: Option<&Authors>) -> bool {
    crate::task::may_count(login, authors)
}

fn may_lack_feedback(verdict: &Verdict) -> bool {
    verdict.has_notice(NoticeKind::PrUnread) || verdict.has_notice(NoticeKind::PermissionUnread)
}

/// Whether an agent may work on the task's branch, which is no longer so once its PR has ended.
pub fn is_workable(verdict: &Verdict) -> bool {
    verdict.work_pull.as_ref().is_none_or(|pull| pull.is_open)
}

/// Whether the work of a launch that began at `before` may be pushed `now`. A check or a review that has
/// come meanwhile is no obstacle, but other terms are, and so is anything that waits for a person.
pub fn may_push(before: &Verdict, now: &Verdict, selection: &Selection) -> bool {
    let terms = |it: &Verdict| (it.contract.as_ref().map(|it| it.url.id), it.branch.clone());
    let is_going_on = matches!(
        due(now, selection),
        Ok(_) | Err(Hold::Step(NextStep::WaitForChecks | NextStep::Merge) | Hold::StuckChecks | Hold::Unread)
    );
    is_going_on
        && is_workable(now)
        && Concern::of_task(now).all(|it| it != Concern::AutoMerge)
        && terms(before) == terms(now)
}

/// Whether a Record that was due `before` has come too late `now`, since the turn or the PR's head has changed.
pub fn is_overtaken(before: &Verdict, now: &Verdict, selection: &Selection) -> bool {
    let standing = |it: &Verdict| (due(it, selection), it.work_pull.as_ref().map(|it| it.head.sha.clone()));
    standing(before) != standing(now) || before.offers.accepted != now.offers.accepted
}

/// Whether the next Done has to replace something: an earlier Done, or what halts the task.
pub fn done_replaces(verdict: &Verdict) -> bool {
    verdict.state == State::Halt || verdict.done.is_some()
}

/// The branch for a task's Start.
pub fn branch(verdict: &Verdict) -> BranchName {
    let own = || format!("gtp/issue-{}", verdict.issue.url.number).parse().expect("it is a short name");
    verdict.branch.clone().or_else(|| verdict.earlier.branch.clone()).unwrap_or_else(own)
}

/// The branch that a task is merged into. `wanted` is the setting, which holds until there is a PR.
pub fn base<'a>(verdict: &'a Verdict, wanted: Option<&'a str>) -> &'a str {
    let of_pull = verdict.work_pull.as_ref().map(|pull| &*pull.base.branch);
    of_pull.or(wanted).unwrap_or(&verdict.repository.default_branch)
}

/// The checks whose output belongs in the brief.
pub fn failed_checks(verdict: &Verdict) -> impl Iterator<Item = &Check> {
    verdict.checks.iter().flatten().filter(|check| verdict.ci.failed.iter().any(|it| it.name == check.name))
}

/// The brief of a job. `seen` are checks of the repository, and `more` is feedback that no comment holds.
pub fn brief(
    job: Job,
    verdict: &Verdict,
    base: &str,
    talk: &Talk,
    seen: &[Check],
    more: Vec<Feedback>,
) -> Brief {
    let (pull, url) = (verdict.work_pull.as_ref(), verdict.issue.url.to_string());
    let branch = verdict.branch.as_ref().map_or(base, BranchName::as_str);
    let [title, description] = talk.text();
    let mut brief = Brief::new(job, [&url, title, description], branch, base);
    if let Some(contract) = verdict.contract.as_ref().map(|it| &it.content) {
        let conditions = contract.done_conditions.iter().map(|(id, condition)| {
            let kind = if condition.evidence_kind == EvidenceKind::Check { "check" } else { "file" };
            let name = contract
                .evidence_name(id)
                .map_or_else(|| format!("a {kind}"), |it| format!("the {kind} {it}"));
            format!("{id}: {} (shown by {name})", condition.text)
        });
        brief.criteria = [format!("Goal: {}", contract.goal)].into_iter().chain(conditions).collect();
        brief.scope = Some(contract.scope().iter().map(ToString::to_string).collect());
    }
    let checks = seen.iter().chain(verdict.checks.iter().flatten()).filter(|check| !check.is_the_gate());
    brief.checks = Vec::from_iter(std::collections::BTreeSet::from_iter(checks.map(|it| it.name.clone())));
    brief.feedback = [talk.feedback(verdict), more].concat();
    if !verdict.outside_scope.is_empty() {
        brief.feedback.push(Feedback::of_paths(FeedbackKind::Scope, &verdict.outside_scope));
    }
    (brief.reports, brief.needs_evidence) = (talk.reports(), true);
    brief.is_described = pull.is_some();
    brief.head = pull.map(|pull| pull.head.sha.to_string());
    brief.merges_base = pull.is_some_and(|pull| pull.activity.is_mergeable == Some(false));
    brief.name_faults(pull.map_or("", |pull| pull.head.sha.as_str()));
    brief
}

/// The Done, with the Evidence that agents have named. `verdict` has made way for it.
pub fn done(verdict: &Verdict, talk: &Talk) -> Result<Done, Vec<Refusal>> {
    let is_open = |id: &ConditionId| {
        let contract = verdict.contract.as_ref().map(|it| &it.content);
        contract.is_some_and(|it| it.done_conditions.get(id).is_some() && it.evidence_name(id).is_none())
    };
    let offers = talk.evidence().into_iter().filter(|(id, _)| is_open(id));
    draft::done_by_name(verdict, &Vec::from_iter(offers.map(|(id, name)| (id, name.to_string()))))
}

/// What an agent is told of a Done that cannot be drafted, if naming Evidence would help.
pub fn lacking_evidence(refusals: &[Refusal]) -> Option<Feedback> {
    let lines = refusals.iter().map(|refusal| match refusal {
        Refusal::NoCheck(id) | Refusal::SeveralNames(id, _) => {
            Some(format!("{id}: name the one check that shows it"))
        }
        Refusal::NoFile(id) | Refusal::FileOfOtherBranch(id) => {
            Some(format!("{id}: name the file that shows it"))
        }
        _ => None,
    });
    Some(Feedback::new(FeedbackKind::Evidence, lines.collect::<Option<Vec<_>>>()?.join("\n")))
}

/// What an agent is told of a Done that would not hold.
pub fn rejected_evidence(done: &Done) -> Feedback {
    let lines = String::from_iter(done.evidence.iter().map(|(id, url)| format!("\n{id}: {url}")));
    Feedback::new(
        FeedbackKind::Evidence,
        format!("A file is missing, or a check has not passed, among these:{lines}"),
    )
}

/// The line above a Record that a run posts for the task of `verdict`. A Carrier has room for no other prose.
pub fn summary(content: &Content, verdict: &Verdict, language: Language) -> Text {
    let contract = match (content, &verdict.contract) {
        (Content::Contract(contract), _) => contract,
        (_, Some(posted)) => &posted.content,
        _ => return draft::summary(content, language),
    };
    let quote = |text: &Text| format!("“{}”", inert(&cut(text.as_str(), 1 << 10)));
    let goal = quote(&contract.goal);
    let line = match content {
        Content::Contract(_) => {
            let scope = contract.scope().iter().map(|it| listed(&[it.to_string()]));
            let scope = Vec::from_iter(scope).join(", ");
            let all =
                Vec::from_iter(contract.done_conditions.iter().map(|(_, it)| quote(&it.text))).join(", ");
            language.pick(
                format!("Contract: {goal}. It may change {scope}. It is done when: {all}."),
                format!("Contract: {goal}。変更範囲: {scope}。完了条件: {all}。"),
            )
        }
        Content::Start(_) => {
            language.pick(format!("Start: work begins on {goal}."), format!("Start: {goal} に着手します。"))
        }
        Content::Done(Done { pr_ref, head_sha, .. }) => {
            let facts = contract.done_conditions.iter().map(|(id, it)| {
                let name = listed(&[contract.evidence_name(id).map_or(id.to_string(), |it| it.to_string())]);
                match it.evidence_kind {
                    EvidenceKind::Check => language
                        .pick(format!("the check for {name} passed"), format!("{name} のチェックが成功")),
                    _ => language
                        .pick(format!("the file for {name} exists"), format!("{name} のファイルが存在")),
                }
            });
            let (number, sha, facts) =
                (pr_ref.number, &head_sha.as_str()[..7], Vec::from_iter(facts).join(", "));
            language.pick(
                format!("Done: {goal}. In #{number} at {sha}, {facts}."),
                format!("Done: {goal}。#{number} の {sha} で、{facts}。"),
            )
        }
        Content::Stop(_) => return draft::summary(content, language),
    };
    without_markup(&line).parse().unwrap_or_else(|_| draft::summary(content, language))
}

/// What a run has measured of the PR's head.
pub fn measured(verdict: &Verdict) -> Option<Measured> {
    Measured::read(verdict.stamp.as_ref()?, verdict.work_pull.as_ref()?.head.sha.as_str())
}

/// An agent's answer in the thread with this `id` in its brief.
pub fn reply(id: &str, text: &str) -> String {
    marked(Mark::Note, 0, &[seen(&[id.to_owned()])], &quoted(text))
}

/// The comment for the PR, if the message is a question about its feedback.
pub fn echo(message: &Message, verdict: &Verdict, language: Language) -> Option<(u64, String)> {
    let pull = verdict.repository.name.pull(verdict.work_pull.as_ref()?.number);
    let is_about_it = verdict.feedback.iter().any(|url| url.starts_with(&format!("{pull}#")));
    let text = message.echo(verdict.issue.url.number, language).filter(|_| is_about_it)?;
    Some((pull.number, marked(Mark::Note, 0, &[], &text)))
}

/// What a launch hands in.
#[derive(Debug, Clone, Copy)]
pub struct Handed<'a> {
    /// What the agent has said that the PR shows nowhere else.
    pub text: &'a str,
    /// The Evidence that it named.
    pub evidence: &'a Evidence,
    /// The commit that was pushed, if any was.
    pub commit: Option<&'a str>,
    /// With the commit that it is of.
    pub measured: Option<(Measured, &'a str)>,
    /// The labels and reviewers that the PR did not take.
    pub not_added: &'a [String],
    /// How many launches it took.
    pub launches: u32,
    /// The feedback that its agent was shown.
    pub seen: &'a [String],
}

impl Handed<'_> {
    /// The comment for the PR. It answers what the agent has seen, and no more.
    pub fn comment(&self, language: Language) -> String {
        let mark = if self.seen.is_empty() { Mark::Launch } else { Mark::Reply };
        let sentence = match self.commit {
            Some(sha) => language.pick(
                format!("An agent's work is in {sha}."),
                format!("エージェントの作業を {sha} として push しました。"),
            ),
            None => language.pick(
                "An agent has finished, with no new commit.",
                "エージェントが終了しました。新しいコミットはありません。",
            ),
        };
        let measured = self.measured.map(|(it, _)| format!(" ({})", it.words(language))).unwrap_or_default();
        let text =
            paragraphs([sentence + &measured, quoted(self.text), super::not_added(self.not_added, language)]);
        let proof = self.measured.map(|(it, commit)| ("proof", it.stamp(commit)));
        let details = [Some(seen(self.seen)), proof, evidence(self.evidence)];
        marked(mark, self.launches, &Vec::from_iter(details.into_iter().flatten()), &text)
    }
}

/// The comment for the Issue, if the message needs one. Giving a task back is a matter of its lock alone.
pub fn comment(
    message: &Message,
    offer: Option<&Offer>,
    to: Option<&str>,
    language: Language,
) -> Option<String> {
    let (mark, launches) = match message {
        Message::Question(_) => (Mark::Question, 0),
        Message::Failure { launches, .. } => (Mark::Failure, *launches),
        Message::GivenBack => return None,
    };
    let details = Vec::from_iter(offer.map(|offer| ("offer", offer.value())));
    Some(marked(mark, launches, &details, &message.text(offer, to, language)))
}
