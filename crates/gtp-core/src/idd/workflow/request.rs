//! A requester's steps after the plan: an answer, and the final MR of an integration branch.

use super::claim::MrLink;
use super::facts::{Facts, Stop, each};
use super::notes::{Kind, Note, without_closing_patterns};
use super::read::Read;
use super::step::{Step, Write};
use crate::idd::labels::Standing;
use crate::idd::{Event, Language, Markdown, MrState, NewMr, Refusal, Status};

/// Answers a question, and offers the issue again, perhaps with a new description.
pub fn clarify(facts: &Facts, iid: u64, body: &str, description: Option<&str>) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    task.status()?;
    task.issue.require_requester(task.me)?;
    let thread = task.thread()?;
    let note = Note { kind: Kind::Answer, task, body }.unless_among(thread.since_question())?;
    if task.is(Status::Open) && note.is_none() {
        return task.nothing_left();
    }
    let mut step = task.transition(Event::Clarify)?;
    if let [Write::Issue { change, .. }] = &mut step.writes[..] {
        change.description =
            description.map(|new| Markdown::replacing(new, &task.issue.description)).transpose()?;
    }
    Ok(step.preceded_by(note).under_lock(true))
}

/// The final MR of an integration branch.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Integration {
    /// The branch that it merges into.
    pub target_branch: String,
    /// The issues that target the integration branch.
    pub issues: Vec<u64>,
    /// Those of them that ended with nothing merged.
    pub unmerged: Vec<u64>,
    /// The MR, once there is one.
    pub mr: Option<MrLink>,
    /// Its opening, until then.
    pub writes: Vec<Write>,
}

/// The final MR of `branch`, once every issue that targets it has ended.
pub fn integrate(facts: &Facts, branch: &str) -> Result<Integration, Stop> {
    let head = facts.branch(branch);
    let tasks = facts.tasks(Read::AllIssues)?.filter(|task| {
        task.issue.standing() != Standing::Unmanaged && task.sections.target_branch.as_deref() == Some(branch)
    });
    let (tasks, name, default) = (Vec::from_iter(tasks), branch.to_owned(), facts.default_branch()?);
    let head = head?.ok_or_else(|| Refusal::NoBranch { name: name.clone() })?;
    let Some(since) = tasks.iter().map(|task| task.issue.created_at).min().filter(|_| branch != default)
    else {
        return Err(Refusal::NotAnIntegrationBranch { name }.into());
    };
    let unfinished =
        Vec::from_iter(tasks.iter().filter(|task| !task.issue.is_complete()).map(|task| task.iid()));
    if !unfinished.is_empty() {
        return Err(Refusal::Unfinished { iids: unfinished }.into());
    }

    let mrs = facts.mrs_since(since)?;
    let is_merged =
        each(tasks.iter().map(|task| Ok(task.mrs()?.iter().any(|mr| mr.state == MrState::Merged))))?;
    let issues = Vec::from_iter(tasks.iter().map(|task| task.iid()));
    let unmerged =
        Vec::from_iter(issues.iter().zip(is_merged).filter(|(_, is_merged)| !is_merged).map(|(iid, _)| *iid));
    let new = final_mr(facts.language, branch, default, &issues, &unmerged)?;
    let mr = mrs.iter().find(|mr| {
        let has_arrived =
            mr.state == MrState::Merged && mr.target_branch == default && mr.sha.as_deref() == Some(head);
        new.is_open_as(mr) || has_arrived
    });
    let writes = if mr.is_none() { vec![Write::OpenMr(new)] } else { Vec::new() };
    Ok(Integration { target_branch: default.to_owned(), issues, unmerged, mr: mr.map(Into::into), writes })
}

fn final_mr(
    language: Language,
    from: &str,
    to: &str,
    issues: &[u64],
    unmerged: &[u64],
) -> Result<NewMr, Refusal> {
    let (title, heading, remark) = match language {
        Language::Ja => (format!("{from} の統合"), "含まれるイシュー", "（マージされずに終了）"),
        Language::En => (format!("Integrate {from}"), "Issues", " (ended with nothing merged)"),
    };
    let line = |iid| format!("- #{iid}{}\n", if unmerged.contains(iid) { remark } else { "" });
    Ok(NewMr {
        title: without_closing_patterns(&title),
        description: Markdown::new(&format!(
            "## {heading}\n\n{}",
            String::from_iter(issues.iter().map(line))
        ))?,
        source_branch: from.to_owned(),
        target_branch: to.to_owned(),
        remove_source_branch: true,
    })
}
