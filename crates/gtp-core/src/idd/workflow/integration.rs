//! Integration branches: which of them have work that waits, and the final MR of one.
//!
//! `example` is defined in [the parent module](super).
//!
//! ```
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support/queue.rs")); }
//! use gtp_core::idd::Refusal;
//! use gtp_core::idd::workflow::{Stop, integration};
//!
//! let mut issue = example::issue(&["status:open", "assignee:any"]);
//! issue.description = "## Target branch\n\nfeature/export".into();
//!
//! // The issue is to be merged into a branch that the project does not have.
//! let result = example::decide(&issue, |facts| integration::integrate(facts, "feature/export"));
//! let gone = Refusal::IntegrationBranchGone { name: "feature/export".into() };
//! assert_eq!(result.err(), Some(Stop::Refused(gone)));
//! ```

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::facts::{Facts, Stop, each, if_readable};
use super::feedback::Condition;
use super::read::Read;
use super::shown::MrLink;
use super::step::Write;
use super::task::Task;
use crate::idd::labels::Standing;
use crate::idd::{Feedback, Language, Markdown, MergeRequest, MrState, NewMr, Refusal};
use crate::run::pull;
use crate::run::text::{cut, quoted, subject, without_closing_patterns, without_markup};

/// How much a final MR says of what its tasks did.
const SUMMARIES_BYTES: usize = 100 << 10;

/// An integration branch with work that has not reached the default branch. It serialises as `gl` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Pending {
    pub branch: String,
    pub target_branch: String,
    /// The issues whose work it holds.
    pub merged: Vec<u64>,
    /// The issues that it still waits for.
    pub unfinished: Vec<u64>,
    /// The final MR, while that is open.
    pub mr: Option<MrLink>,
    /// Whether only opening or merging the final MR is left.
    pub needs_person: bool,
    /// What the final MR needs.
    pub feedback: Vec<Feedback>,
}

/// The branches of the issues that were done most recently, by name.
pub(super) fn pending(facts: &Facts) -> Result<Vec<Pending>, Stop> {
    let branches = by_branch(facts, Read::RecentlyDone)?;
    let found = each(branches.into_iter().map(|(branch, tasks)| pending_of(facts, branch, &tasks)))?;
    Ok(found.into_iter().flatten().collect())
}

pub(super) fn pending_of(facts: &Facts, branch: &str, tasks: &[Task]) -> Result<Option<Pending>, Stop> {
    let (ended, unfinished): (Vec<Task>, _) = tasks.iter().partition(|task| task.issue.is_complete());
    let Some(since) = ended.iter().map(|task| task.issue.created_at).min() else { return Ok(None) };
    let default = facts.default_branch()?;
    let finals = facts.mrs_since(since)?.iter();
    let finals =
        finals.filter(|mr| !mr.is_from_fork && mr.source_branch == branch && mr.target_branch == default);
    let merged_at = |mr: &MergeRequest| (mr.state == MrState::Merged).then_some(mr.ended_at);
    let arrived_at = finals.clone().filter_map(merged_at).max();
    let mut merged = Vec::new();
    for task in ended {
        if task.mrs()?.into_iter().any(|mr| mr.target_branch == branch && merged_at(mr) > arrived_at) {
            merged.push(task.iid());
        }
    }
    let mr = finals.clone().find(|mr| mr.state == MrState::Open);
    if mr.is_none() && (merged.is_empty() || tasks[0].lacks_target_branch()?) {
        return Ok(None);
    }
    let condition = mr.map(|mr| if_readable(Condition::of(facts, mr, None))).transpose()?.flatten();
    Ok(Some(Pending {
        feedback: condition.unwrap_or_default().feedback,
        branch: branch.to_owned(),
        target_branch: default.to_owned(),
        merged,
        needs_person: unfinished.is_empty(),
        unfinished: unfinished.iter().map(|task| task.iid()).collect(),
        mr: mr.map(Into::into),
    }))
}

/// The branches that have no issue left now that these are done. After a sweep, it needs no new read.
pub fn completed_by(facts: &Facts, done: &BTreeSet<u64>) -> Result<Vec<String>, Stop> {
    let is_just_done = |task: &Task| done.contains(&task.iid());
    let mut branches = by_branch(facts, Read::OpenIssues)?;
    branches.retain(|_, tasks| {
        tasks.iter().any(is_just_done)
            && tasks.iter().all(|task| is_just_done(task) || task.issue.is_complete())
    });
    Ok(branches.into_keys().map(str::to_owned).collect())
}

/// The workflow's issues that are known once `list` has been read, under the integration branch that they target.
pub(super) fn by_branch(facts: &Facts, list: Read) -> Result<BTreeMap<&str, Vec<Task<'_>>>, Stop> {
    let mut branches: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for task in facts.tasks(list)?.filter(|task| task.issue.standing() != Standing::Unmanaged) {
        let default = facts.project()?.default_branch.as_deref();
        if let Some(branch) = task.sections.target_branch.as_deref().filter(|name| Some(*name) != default) {
            branches.entry(branch).or_default().push(task);
        }
    }
    Ok(branches)
}

/// The final MR of an integration branch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Integration {
    pub target_branch: String,
    /// The issues that target the integration branch.
    pub issues: Vec<u64>,
    /// Those of them that ended with nothing merged.
    pub unmerged: Vec<u64>,
    /// The MR, once there is one.
    pub mr: Option<MrLink>,
    pub is_merged: bool,
    /// Its opening, until then.
    pub writes: Vec<Write>,
}

/// The final MR of `branch`, once every issue that targets it has ended.
pub fn integrate(facts: &Facts, branch: &str) -> Result<Integration, Stop> {
    let head = facts.branch(branch);
    let tasks = by_branch(facts, Read::AllIssues)?.remove(branch).unwrap_or_default();
    let (name, default) = (branch.to_owned(), facts.default_branch()?);
    let Some(since) = tasks.iter().map(|task| task.issue.created_at).min() else {
        return Err(Refusal::NotAnIntegrationBranch { name }.into());
    };
    let head = head?.ok_or(Refusal::IntegrationBranchGone { name })?;
    let unfinished =
        Vec::from_iter(tasks.iter().filter(|task| !task.issue.is_complete()).map(|task| task.iid()));
    if !unfinished.is_empty() {
        return Err(Refusal::Unfinished { iids: unfinished }.into());
    }

    let mrs = facts.mrs_since(since)?;
    let is_merged = each(tasks.iter().map(|task| task.has_merged_mr()))?;
    let issues = Vec::from_iter(tasks.iter().map(|task| task.iid()));
    let unmerged =
        Vec::from_iter(issues.iter().zip(is_merged).filter(|(_, is_merged)| !is_merged).map(|(iid, _)| *iid));
    let new = final_mr(facts.language, branch, default, &tasks)?;
    let mr = mrs.iter().find(|mr| {
        let has_arrived =
            mr.state == MrState::Merged && mr.target_branch == default && mr.sha.as_deref() == Some(head);
        new.is_open_as(mr) || has_arrived
    });
    let writes = if mr.is_none() { vec![Write::OpenMr(new)] } else { Vec::new() };
    let is_merged = mr.is_some_and(|mr| mr.state == MrState::Merged);
    Ok(Integration {
        is_merged,
        target_branch: default.to_owned(),
        issues,
        unmerged,
        mr: mr.map(Into::into),
        writes,
    })
}

/// What a task did comes from its MRs, which everyone who sees this one can read. Its issue may be confidential.
fn final_mr(language: Language, from: &str, to: &str, tasks: &[Task]) -> Result<NewMr, Stop> {
    let (title, heading, remark) = match language {
        Language::Ja => (format!("{from} の統合"), "含まれるイシュー", "（マージせずに終了）"),
        Language::En => (format!("Integrate {from}"), "Issues", " (ended with nothing merged)"),
    };
    let (mut text, share) = (format!("## {heading}\n\n"), SUMMARIES_BYTES / tasks.len().max(1));
    for task in tasks {
        let merged = Vec::from_iter(task.mrs()?.into_iter().filter(|mr| mr.state == MrState::Merged));
        if merged.is_empty() {
            text += &format!("- #{}{remark}\n", task.iid());
        }
        for mr in &merged {
            text += &format!("- #{} {} (!{})\n", task.iid(), without_markup(&subject(&mr.title)), mr.iid);
            let summary = quoted(&cut(&pull::description(&mr.description), share / merged.len()));
            text.extend(summary.lines().map(|line| format!("  {line}\n")));
        }
    }
    Ok(NewMr {
        title: without_closing_patterns(&title),
        description: Markdown::new(&text)?,
        source_branch: from.to_owned(),
        target_branch: to.to_owned(),
        remove_source_branch: true,
        keeps_commits: false,
    })
}
