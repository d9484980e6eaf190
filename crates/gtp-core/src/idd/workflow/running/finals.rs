//! What a worker's pass does for an integration branch whose issues are done: it opens the final MR, and posts an
//! issue for that MR's feedback, which is then a task like any other.

use std::collections::{BTreeMap, BTreeSet};

use super::brief::tally;
use super::scan::Sighting;
use crate::idd::mending::Mending;
use crate::idd::status::OFFERED;
use crate::idd::workflow::facts::{Facts, Stop, each, if_readable};
use crate::idd::workflow::feedback::Condition;
use crate::idd::workflow::run::Run;
use crate::idd::workflow::task::Task;
use crate::idd::workflow::terms::Terms;
use crate::idd::workflow::{Read, Step, Write, integration, mending, notes, outsiders, words};
use crate::idd::{
    Feedback, Markdown, Marker, MergeRequest, MrState, NewIssue, Role, Sections, Status, Wait, WaitReason,
};
use crate::run::{Action, Job};
use crate::task::WaitsFor;
use crate::turn::Turn;

/// In place of a node, so that none leaves the issue to the others.
const CREATOR: &str = "gl-run";
/// How many issues [`Read::RecentlyDone`] gives.
const RECENTLY_DONE: usize = 100;

/// An integration branch whose issues are done, and whose work has not arrived.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Final {
    /// [`open_for`] has something to open, under the lock of the branch's first issue.
    Due { branch: String, lock: u64, write: Box<Write> },
    /// The number, the page and the title are those of its final MR.
    Waits(Box<Sighting>),
}

/// Those that a task of a worker's selection targets.
pub fn finals(facts: &Facts) -> Result<Vec<Final>, Stop> {
    let Some(run) = facts.run.as_ref().filter(|run| run.job == Job::Work) else { return Ok(Vec::new()) };
    let named = each(run.selection.numbers.iter().map(|iid| facts.task(*iid)))?;
    if !named.is_empty()
        && !named.iter().any(|it| it.issue.is_complete() && it.sections.target_branch.is_some())
    {
        return Ok(Vec::new());
    }
    facts.anticipate(Read::OpenIssues);
    let done =
        facts.issues(Read::RecentlyDone)?.filter(|(it, _)| !it.is_open && it.status() == Some(Status::Done));
    // Older issues are read for one branch, and must not bring up others.
    let mut times = Vec::from_iter(done.map(|(it, _)| it.updated_at));
    times.sort();
    let horizon = times.into_iter().nth_back(RECENTLY_DONE - 1).filter(|_| named.is_empty());
    let mut branches = integration::by_branch(facts, Read::OpenIssues)?;
    branches.retain(|branch, tasks| {
        // Any other target, such as a release branch, is not meant to reach the default branch.
        branch.starts_with("feature/")
            && run.base.as_deref() != Some(*branch)
            && tasks.iter().any(|it| Some(it.issue.updated_at) >= horizon)
            && tasks.iter().any(|it| run.selection.includes(it.iid(), &it.issue.labels))
    });
    let found = branches.iter().map(|(branch, tasks)| if_readable(standing(facts, branch, tasks)));
    Ok(each(found)?.into_iter().flatten().flatten().collect())
}

/// Opens what is due for a branch. Only facts that were all read under the lock of `iid` show that nobody else has.
pub fn open_for(facts: &Facts, iid: u64, branch: &str) -> Result<Step, Stop> {
    let (task, tasks) = (facts.task(iid), all_tasks(facts, branch));
    let mut step = Step::keeping(task?.issue, Status::Done);
    if let Some(Final::Due { write, .. }) = standing(facts, branch, &tasks?)? {
        facts.require_role(Role::DEVELOPER)?;
        step.writes.push(*write);
    }
    Ok(step)
}

/// The page of what a write of [`open_for`] has opened.
pub fn page_of(facts: &Facts, iid: u64, write: &Write) -> Result<Option<String>, Stop> {
    Ok(match write {
        Write::OpenMr(new) => {
            let mrs = facts.mrs_since(facts.task(iid)?.issue.created_at)?;
            mrs.iter().find(|mr| new.is_open_as(mr)).map(|mr| mr.url.clone())
        }
        Write::OpenIssue { new, .. } => facts
            .issues(Read::AllIssues)?
            .filter(|(it, _)| new.is_posted_as(it))
            .last()
            .map(|(it, _)| it.url.clone()),
        _ => None,
    })
}

fn all_tasks<'a>(facts: &'a Facts, branch: &str) -> Result<Vec<Task<'a>>, Stop> {
    Ok(integration::by_branch(facts, Read::AllIssues)?.remove(branch).unwrap_or_default())
}

/// `tasks` are the branch's open ones and some of the rest. The others are read only if something may be due, and the
/// rule is then run again with them.
fn standing(facts: &Facts, branch: &str, tasks: &[Task]) -> Result<Option<Final>, Stop> {
    let Some(first) = tasks.first().filter(|_| tasks.iter().all(|it| it.issue.is_complete())) else {
        return Ok(None);
    };
    let Some(pending) = integration::pending_of(facts, branch, tasks)? else { return Ok(None) };
    let since = tasks.iter().map(|it| it.issue.created_at).min().unwrap_or_default();
    let own = facts.mrs_since(since)?.iter().filter(|mr| !mr.is_from_fork && mr.source_branch == branch);
    let is_final = |mr: &&MergeRequest| mr.target_branch == pending.target_branch;
    let due = |write: Write| Final::Due { branch: branch.to_owned(), lock: first.iid(), write: write.into() };
    if let Some(mr) = own.clone().filter(is_final).find(|mr| mr.state == MrState::Open) {
        let need = if_readable(need(facts, mr, tasks))?.unwrap_or(Err(WaitReason::Unreadable.of(mr.iid)));
        return Ok(Some(need.map_or_else(|wait| waits(mr, wait), due)));
    }
    Ok(match own.max_by_key(|mr| mr.iid) {
        Some(mr) if mr.state == MrState::Closed => Some(waits(mr, WaitReason::FinalClosed.of(mr.iid))),
        // A person has sent the branch somewhere else.
        Some(mr) if !is_final(&mr) => None,
        _ => integration::integrate(facts, branch)?.writes.pop().map(due),
    })
}

fn waits(mr: &MergeRequest, wait: Wait) -> Final {
    let is_unsettled = matches!(wait.reason, WaitReason::PipelineRunning | WaitReason::MergeUnknown);
    Final::Waits(Box::new(Sighting {
        awaits_yes: false,
        due: Action::Launch(Job::Work),
        iid: mr.iid,
        url: mr.url.clone(),
        title: mr.title.clone(),
        mr: Some((mr.url.clone(), None)),
        wait: Some((if is_unsettled { WaitsFor::Ci } else { WaitsFor::Person }, wait)),
    }))
}

/// The issue for the feedback that none has been posted for, or else what the MR waits for.
fn need(facts: &Facts, mr: &MergeRequest, tasks: &[Task]) -> Result<Result<Write, Wait>, Stop> {
    let condition = Condition::of(facts, mr, None)?;
    if condition.feedback.is_empty() {
        let reason = if condition.turn == Turn::MergeUnknown {
            WaitReason::MergeUnknown
        } else {
            WaitReason::FinalMerge
        };
        return Ok(Err(condition.wait_for_ci(mr.iid).unwrap_or_else(|| condition.wait(reason, mr.iid))));
    }
    let after = facts.issues(Read::AllIssues)?.map(|(issue, _)| issue.iid).max().unwrap_or(0);
    let marked =
        each(tasks.iter().map(|task| Ok(mending::trusted(facts, task.issue)?.map(|it| (*task, it)))))?;
    let earlier = Vec::from_iter(marked.into_iter().flatten().filter(|(_, it)| it.mr == mr.iid));
    // A squash drops the merge that had resolved the conflict, and would drop the next one too.
    let last_merge =
        earlier.iter().rfind(|(_, it)| it.has_conflict()).map(|(task, _)| task.mrs()).transpose()?;
    let is_futile = last_merge.into_iter().flatten().any(|it| it.is_squashed);

    let (mut new, mut causes, mut reason) = (Vec::new(), Vec::new(), WaitReason::FinalFeedback);
    for feedback in condition.feedback {
        let cause = match &feedback {
            Feedback::Thread(it) | Feedback::Comment(it) => words::id_of(it.open_note.unwrap_or_default()),
            Feedback::Pipeline { url, .. } => Mending::pipeline(mr, url.as_deref()),
            Feedback::Conflict { .. } if is_futile => {
                reason = WaitReason::FinalSquashed;
                continue;
            }
            Feedback::Conflict { .. } => Mending::conflict(mr),
        };
        if !earlier.iter().any(|(_, it)| it.causes.contains(&cause)) {
            new.push(feedback);
            causes.push(cause);
        }
    }
    if causes.is_empty() {
        return Ok(Err(reason.of(mr.iid)));
    }
    let launches =
        earlier.last().map(|(task, _)| tally(facts, task.iid())).transpose()?.map_or(0, |it| it.launches);
    let new = issue(facts, mr, tasks, &new, &Mending { mr: mr.iid, launches, causes })?;
    Ok(Ok(Write::OpenIssue { new, after }))
}

/// It only points at a thread, which may be an internal one.
fn issue(
    facts: &Facts,
    mr: &MergeRequest,
    tasks: &[Task],
    feedback: &[Feedback],
    mending: &Mending,
) -> Result<NewIssue, Stop> {
    let tasks = Vec::from_iter(tasks.iter().copied().filter(|it| !it.issue.is_for_final_mr()));
    let (language, iid) = (facts.language, mr.iid);
    let held = Vec::from_iter(tasks.iter().map(|it| format!("#{}", it.iid()))).join(", ");
    let opening = language.pick(
        format!("The final MR !{iid} holds the work of {held}, and needs more. This issue's MR goes into its branch."),
        format!("{held} の作業を含む最終 MR !{iid} に対応が必要です。このイシューの MR は、そのブランチにマージします。"),
    );
    let mut acceptance = vec![language.pick(
        format!("What is listed above is dealt with, and every thread of !{iid} has an answer"),
        format!("上記の項目に対応し、!{iid} のすべてのスレッドに返信している"),
    )];
    acceptance.extend(mending.has_conflict().then(|| {
        language.pick(
            format!("The target branch of !{iid} is merged in, and what both sides meant is kept"),
            format!("!{iid} のターゲットブランチをマージし、双方の変更の意図を保っている"),
        )
    }));
    let target_branch = Some(mr.source_branch.clone());
    // A merge of the default branch is measured with all that the branch holds, people's commits included.
    let scopes = each(tasks.iter().map(|task| Ok(Terms::of(*task, &task.listed_thread()?, &[]).scope)))?;
    let scopes = scopes.into_iter().collect::<Option<Vec<_>>>().filter(|_| !mending.has_conflict());
    let scope = Vec::from_iter(BTreeSet::from_iter(scopes.unwrap_or_default().concat()));
    let sections =
        Sections { acceptance, target_branch, scope, reviewers: judges(&tasks)?, ..Sections::default() };
    let text = sections.write(&format!("{opening}\n\n{}", notes::about(feedback, language)), language);
    Ok(NewIssue {
        title: language.pick(format!("Mend the final MR !{iid}"), format!("最終 MR !{iid} への対応")),
        description: Markdown::marked(&text, &[Marker::Creator(CREATOR.to_owned()), mending.marker()])?,
        labels: labels(facts.run.as_ref(), &tasks),
        assignee: None,
    })
}

/// The members who have asked for the branch's work, and whom they have named.
fn judges(tasks: &[Task]) -> Result<Vec<String>, Stop> {
    let of_each = tasks.iter().map(|Task { facts, issue, sections, .. }| {
        let names = sections.reviewers.iter().chain([&issue.author.username]);
        Ok(outsiders::is_member(facts, &issue.author, issue)?.then_some(names))
    });
    Ok(BTreeSet::from_iter(each(of_each)?.into_iter().flatten().flatten().cloned()).into_iter().collect())
}

/// With those that all of the tasks have or that have selected one, so that the same passes take it.
fn labels(run: Option<&Run>, tasks: &[Task]) -> Vec<String> {
    let mut counts = BTreeMap::<&String, usize>::new();
    tasks.iter().flat_map(|it| &it.issue.labels).for_each(|label| *counts.entry(label).or_default() += 1);
    counts.retain(|label, count| {
        !outsiders::is_set_by_tool(label)
            && (*count == tasks.len() || run.is_some_and(|run| run.selection.has_label(label)))
    });
    [Status::Open.label(), OFFERED.to_owned()].into_iter().chain(counts.into_keys().cloned()).collect()
}
