//! Taking an issue: the marker, the labels, the branch and the draft MR, and what the worker must read.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::Status;
//! use gtp_core::idd::workflow::{Write, candidates, claim};
//!
//! let issue = example::issue(&["status:open", "assignee:any"]);
//! let pick = example::decide(&issue, |facts| candidates::pick(facts, &Default::default())).unwrap();
//! let step = example::decide(&issue, |facts| claim::step(facts, 1, &pick, "laptop")).unwrap();
//! assert_eq!((step.status, step.needs_lock), (Status::InProgress, true));
//! assert!(matches!(step.follow_up(), [Write::OpenMr(mr)] if mr.title == "Draft: Export as CSV"));
//! ```

use serde::Serialize;

use super::candidates::{self, Pick, Wish};
use super::facts::{Facts, Stop, if_readable};
use super::notes::{Kind, Note};
use super::read::Read;
use super::shown::{MrLink, Said};
use super::step::{Step, Write};
use super::task::Task;
use super::terms::Terms;
use super::{hold, lock, offers};
use crate::idd::branch::{host_branch, is_work_branch_of};
use crate::idd::{
    Event, Feedback, Markdown, Marker, NewMr, Refusal, Role, Status, Thread, Wait, WaitReason, work_branch,
};
use crate::run::Message;
use crate::run::text::subject;

/// A marker this young is taken for one that a crashed run of the same claim posted.
const FRESH_MINUTES: f64 = 10.0;

/// What a worker needs to know of an issue. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Brief {
    pub iid: u64,
    pub title: String,
    pub url: String,
    pub description: String,
    pub acceptance: Vec<String>,
    /// The paths that may change, if they are limited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Vec<String>>,
    pub branch: String,
    pub target_branch: String,
    pub mr: Option<MrLink>,
    /// The questions, proposals, answers, rework and scout maps, and the MR's comments, oldest first.
    pub notes: Vec<Said>,
    /// How many older ones are left out of those.
    pub notes_left_out: usize,
    /// What the MR needs.
    pub feedback: Vec<Feedback>,
    /// Whether the branch holds commits of another node, or from before a release.
    pub has_earlier_work: bool,
}

/// What a worker on the machine `host` needs to know of an issue.
pub fn brief(facts: &Facts, iid: u64, host: &str) -> Result<Brief, Stop> {
    let task = facts.task(iid)?;
    let (branch, thread, condition) = (branch(task, host), task.thread(), task.full_condition());
    let (branch, thread) = (branch?, thread?);
    let is_handed_on = thread.count(&Marker::Released) > 0
        || thread
            .entries()
            .iter()
            .filter_map(|entry| entry.worker())
            .any(|node| node != facts.node.id.as_str());
    let has_earlier_work = match task.open_mr()? {
        Some(mr) if is_handed_on => if_readable(facts.has_changes(mr))?.unwrap_or(true),
        _ => false,
    };
    let is_for_worker = |marker: &Marker| {
        use Marker::*;
        matches!(marker, Question | Proposal | Rework | Conflict | ScoutMap | WorkerNote | Agreed(_))
    };
    let notes =
        thread.entries().iter().filter(|entry| entry.is_answer() || entry.markers.iter().any(is_for_worker));
    let condition = condition?;
    let (notes, notes_left_out) = Said::digest(notes.map(|entry| &entry.note).chain(condition.comments));
    let Terms { criteria: acceptance, scope } = Terms::of(task, &thread, &task.sections.acceptance);
    Ok(Brief {
        iid,
        title: task.issue.title.clone(),
        url: task.issue.url.clone(),
        description: task.issue.description.clone(),
        acceptance,
        scope,
        branch,
        target_branch: task.target_branch()?.to_owned(),
        mr: task.open_mr()?.map(Into::into),
        notes,
        notes_left_out,
        feedback: condition.feedback,
        has_earlier_work,
    })
}

/// One run's search for an issue. It goes on to another candidate after each race that it loses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Search {
    wish: Wish,
    nonce: u64,
    /// The issues that this run has lost, or has seen locked.
    lost: Vec<Wait>,
    /// The issues that this run has told of their dependencies.
    told: Vec<u64>,
}

/// One try of a [`Search`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attempt {
    /// The issue to claim: take its lock, read it again, and carry out its [`step`].
    pub pick: Pick,
    /// The notes for issues that wait for a dependency. One that fails is posted by the next claim.
    pub notices: Vec<Step>,
}

impl Search {
    /// `nonce` is random.
    pub fn new(wish: Wish, nonce: u64) -> Self {
        Self { wish, nonce, lost: Vec::new(), told: Vec::new() }
    }

    /// What to try next. The first bid is what `work next` showed.
    ///
    /// Nodes that began together have all bid for the first candidate, so its losers
    /// each go on from a different candidate of the same rank. A node that loses again has many rivals,
    /// and reads the locks before it bids.
    pub fn attempt(&self, facts: &Facts) -> Result<Attempt, Stop> {
        let mut pick = Pick { skipped: self.lost.clone(), ..Pick::default() };
        if self.lost.len() > 1 {
            pick.skipped.extend(lock::held(facts)?.into_iter().filter(|wait| !self.has_lost(wait.iid)));
        }
        let offset = self.nonce.rotate_right(8 * self.lost.len() as u32) as usize;
        let found =
            candidates::search(facts, &self.wish, if self.lost.is_empty() { 0 } else { offset }, &mut pick);
        let notices = candidates::dependency_notices(facts, &pick.skipped);
        if found == Err(Stop::Unread) {
            facts.prefetch(|facts| facts.require_role(Role::DEVELOPER));
        }
        found?;
        if pick.iid.is_some() {
            facts.require_role(Role::DEVELOPER)?;
        }
        let mut notices = notices?;
        notices.retain(|step| !self.told.contains(&step.iid));
        Ok(Attempt { pick, notices })
    }

    /// Takes the refusal of an attempt's claim, and says whether to make another attempt.
    pub fn goes_on_after(&mut self, attempt: &Attempt, refusal: &Refusal) -> bool {
        self.told.extend(attempt.notices.iter().map(|step| step.iid));
        // A lock is gone once its claim is made, so one that was seen is remembered.
        for wait in &attempt.pick.skipped {
            if wait.reason == WaitReason::Locked && !self.has_lost(wait.iid) {
                self.lost.push(wait.clone());
            }
        }
        match (refusal, attempt.pick.iid) {
            (Refusal::NotCandidate(wait), _) => self.lost.push(wait.clone()),
            (Refusal::Unreadable, Some(iid)) if self.wish.only.is_none() => {
                self.lost.push(WaitReason::Unreadable.of(iid))
            }
            _ => return false,
        }
        true
    }

    fn has_lost(&self, iid: u64) -> bool {
        self.lost.iter().any(|wait| wait.iid == iid)
    }
}

/// The claim of the picked issue, if that is still a candidate.
pub fn step(facts: &Facts, iid: u64, pick: &Pick, host: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let branch = branch(task, host);
    if let Some(wait) = candidates::obstacle(task, pick.may_resume)? {
        return Err(Refusal::NotCandidate(wait).into());
    }
    let (branch, target, thread) = (branch?, task.target_branch()?, task.thread()?);
    let marker = Note { kind: Kind::Claim { branch: &branch }, task, body: "" }.unless_among(&[])?;
    // No claim is begun whose worker could not be told what the MR needs.
    task.full_condition()?;
    let event = if task.status_after(Event::TakeBack).is_ok() { Event::TakeBack } else { Event::Claim };
    let mut step = task.transition(event)?.preceded_by(marker.filter(|_| !has_fresh_marker(task, &thread)));

    // The claim would end an offer that has its yes. A run has carried that out before it claims.
    step = step.preceded_by(offers::widening(task, &thread)?);

    if task.open_mr()?.is_none() {
        if facts.branch(&branch)?.is_none() {
            step.alongside = Some(Write::Branch { name: branch.clone(), from: target.to_owned() });
        }
        let keeps_commits = task.is_for_conflict()?;
        let (en, ja) = (
            "**Merge this without squashing.** A squash drops the merge that resolves the final MR's conflict.",
            "**スカッシュせずにマージしてください。** スカッシュすると、最終 MR のコンフリクトを解消するマージが失われます。",
        );
        let caution = if keeps_commits { facts.language.pick(en, ja) } else { String::new() };
        let mut mr = NewMr {
            title: subject(&task.issue.title),
            description: Markdown::new(&format!("Closes #{iid}\n\n{caution}"))?,
            source_branch: branch,
            target_branch: target.to_owned(),
            remove_source_branch: true,
            keeps_commits,
        };
        mr.make_draft();
        step.follow_up.push(Write::OpenMr(mr));
    }
    Ok(step.under_lock(true))
}

/// Gives back an issue whose claim could not be finished, if that claim got as far as taking it.
/// That counts as a release, or every claim would pick the same issue and fail again.
pub fn undo(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    if facts.run.is_some() {
        hold::tell(facts, iid, &Message::GivenBack, None)
    } else if task.is(Status::InProgress) && task.is_my_work(&task.thread()?) {
        super::work::release(facts, iid)
    } else {
        task.nothing_left()
    }
}

fn has_fresh_marker(task: Task, thread: &Thread) -> bool {
    let fresh = FRESH_MINUTES.min(task.facts.settings.assigned_lock_minutes / 2.0);
    task.is_my_claim(thread)
        && matches!(thread.cycle(), [last] if task.facts.now.minutes_since(last.note.created_at) < fresh)
}

/// The claim's note records the name, so that a run after a crash does not take its own branch for a stranger's.
fn branch(task: Task, host: &str) -> Result<String, Stop> {
    let (facts, plain) = (task.facts, work_branch(task.issue));
    facts.anticipate(Read::Branch(plain.clone()));
    // The target's name is anyone's text. This asks for it only if it could be a branch.
    facts.prefetch(|_| task.lacks_target_branch());
    let (mrs, thread) = (task.mrs(), task.thread());
    let (mrs, thread) = (mrs?, thread?);
    let recorded =
        thread.entries().iter().flat_map(|entry| &entry.markers).rev().find_map(|marker| match marker {
            Marker::WorkBranch(name) if is_work_branch_of(name, task.iid()) => Some(name),
            _ => None,
        });
    let known =
        task.open_mr()?.map(|mr| &mr.source_branch).or(recorded).or(mrs.last().map(|mr| &mr.source_branch));
    if let Some(name) = known {
        return Ok(name.clone());
    }
    let head = facts.branch(&plain)?;
    let is_free =
        head.is_none() || thread.worker().is_some() || head == facts.branch(task.target_branch()?)?;
    Ok(if is_free { plain } else { host_branch(task.issue, host) })
}
