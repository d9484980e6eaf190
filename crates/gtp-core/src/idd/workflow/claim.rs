//! Taking an issue: the marker, the labels, the branch and the draft MR, and what the worker must read.

use serde::Serialize;

use super::candidates::{self, Pick};
use super::facts::{Facts, Stop};
use super::notes::{Kind, Note, without_closing_patterns};
use super::read::Read;
use super::step::{Step, Write};
use super::task::Task;
use crate::idd::branch::{host_branch, is_work_branch_of};
use crate::idd::{
    Event, Markdown, Marker, MergeRequest, NewMr, Refusal, Role, Status, Thread, Wait, work_branch,
};

/// A marker this young is taken for one that a crashed run of the same claim posted.
const FRESH_MINUTES: f64 = 10.0;
/// What GitLab's 255 characters leave after `Draft: `.
const MAX_TITLE: usize = 248;

/// What a worker needs to know of an issue. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GitLab's")]
pub struct Brief {
    pub iid: u64,
    pub title: String,
    pub url: String,
    pub description: String,
    pub acceptance: Vec<String>,
    pub branch: String,
    pub target_branch: String,
    pub mr: Option<MrLink>,
    /// The questions, proposals, answers, rework and scout maps, oldest first.
    pub notes: Vec<Said>,
}

/// A merge request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GitLab's")]
pub struct MrLink {
    pub iid: u64,
    pub url: String,
}

impl From<&MergeRequest> for MrLink {
    fn from(mr: &MergeRequest) -> Self {
        Self { iid: mr.iid, url: mr.url.clone() }
    }
}

/// A note.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GitLab's")]
pub struct Said {
    pub author: String,
    pub body: String,
}

impl Said {
    pub(super) fn of(note: &crate::idd::Note) -> Self {
        Self { author: note.author.username.clone(), body: note.body.clone() }
    }
}

/// What a worker on the machine `host` needs to know of an issue.
pub fn brief(facts: &Facts, iid: u64, host: &str) -> Result<Brief, Stop> {
    let task = facts.task(iid)?;
    let (branch, thread) = (branch(task, host)?, task.thread()?);
    let is_for_worker = |marker: &Marker| {
        matches!(marker, Marker::Question | Marker::Proposal | Marker::Rework | Marker::ScoutMap)
    };
    let notes =
        thread.entries().iter().filter(|entry| entry.is_answer() || entry.markers.iter().any(is_for_worker));
    Ok(Brief {
        iid,
        title: task.issue.title.clone(),
        url: task.issue.url.clone(),
        description: task.issue.description.clone(),
        acceptance: task.sections.acceptance.clone(),
        branch,
        target_branch: task.target_branch()?.to_owned(),
        mr: task.open_mr()?.map(Into::into),
        notes: notes.map(|it| Said::of(&it.note)).collect(),
    })
}

/// The first candidate, or the issue `only` if that is one, and the steps to take: first its claim, then
/// the notes for issues that wait for a dependency. `lost` are the races that this run has lost.
///
/// The claim has no writes yet. [`step`] gives them once its lock is held.
pub fn plan(facts: &Facts, only: Option<u64>, lost: &[Wait]) -> Result<(Pick, Vec<Step>), Stop> {
    let mut pick = Pick { skipped: lost.to_vec(), ..Pick::default() };
    let found = candidates::search(facts, only, &mut pick);
    let notices = candidates::dependency_notices(facts, &pick.skipped);
    if found == Err(Stop::Unread) {
        // Another round is coming anyway.
        let _ = facts.require_role(Role::DEVELOPER);
    }
    found?;
    let claim = pick.iid.map(|iid| {
        facts.require_role(Role::DEVELOPER)?;
        Ok::<_, Stop>(Step::keeping(facts.task(iid)?.issue, Status::InProgress).under_lock(true))
    });
    Ok((pick, Vec::from_iter(claim.transpose()?.into_iter().chain(notices?))))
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
    let mut step =
        task.transition(Event::Claim)?.preceded_by(marker.filter(|_| !has_fresh_marker(task, &thread)));

    if task.open_mr()?.is_none() {
        if facts.branch(&branch)?.is_none() {
            step.alongside = Some(Write::Branch { name: branch.clone(), from: target.to_owned() });
        }
        let mut mr = NewMr {
            title: without_closing_patterns(&task.issue.title).chars().take(MAX_TITLE).collect(),
            description: Markdown::new(&format!("Closes #{iid}"))?,
            source_branch: branch,
            target_branch: target.to_owned(),
            remove_source_branch: true,
        };
        mr.make_draft();
        step.follow_up.push(Write::OpenMr(mr));
    }
    Ok(step.under_lock(true))
}

fn has_fresh_marker(task: Task, thread: &Thread) -> bool {
    let fresh = FRESH_MINUTES.min(task.facts.settings.assigned_lock_minutes / 2.0);
    task.is_my_work(thread)
        && matches!(thread.cycle(), [last] if task.facts.now.minutes_since(last.note.created_at) < fresh)
}

/// The claim's note records the name, so that a run after a crash does not take its own branch for a stranger's.
fn branch(task: Task, host: &str) -> Result<String, Stop> {
    let (facts, plain) = (task.facts, work_branch(task.issue));
    facts.anticipate(Read::Branch(plain.clone()));
    // The target's name is anyone's text. This asks for it only if it could be a branch.
    let _ = task.lacks_target_branch();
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
