//! What the agent of a launch is told.

use super::steps::review;
use crate::idd::workflow::facts::each;
use crate::idd::workflow::links::linked;
use crate::idd::workflow::task::Task;
use crate::idd::workflow::terms::Terms;
use crate::idd::workflow::{Facts, Said, Stop, ci, claim, outsiders, words, work};
use crate::idd::{Feedback, Marker, MrState, Note, Refusal, Sections, Thread};
use crate::run::{self, Brief, FeedbackKind, Job, Side, TRIES_SHOWN, Tally, visible};

/// The brief of an issue that this launch is to define.
pub fn contract_brief(facts: &Facts, iid: u64) -> Result<Brief, Stop> {
    let task = facts.task(iid)?;
    let (issue, base, thread) = (task.issue, task.target_branch()?, task.thread()?);
    let mut brief = Brief::new(Job::Contract, [&issue.url, &issue.title, &issue.description], base, base);
    brief.feedback = feedback(task, &Said::digest(thread.questions_and_comments()).0, &[])?;
    brief.feedback.extend(earlier_tries(task, base)?.into_iter().chain(last_failure(&thread)));
    brief.needs_approval = thread.terms().is_some_and(|(_, has_yes)| has_yes);
    (brief.reports, brief.linked) = (reports(task)?, linked(task)?);
    Ok(brief)
}

/// The brief of an issue that this launch has claimed. The claim read its text anew, so that is checked again.
pub fn work_brief(facts: &Facts, claimed: &claim::Brief) -> Result<Brief, Stop> {
    let claim::Brief { iid, url, branch, target_branch, .. } = claimed;
    let task = facts.task(*iid)?;
    if let Some(wait) = outsiders::wait(task)? {
        return Err(Refusal::NotCandidate(wait).into());
    }
    // A person may have given the MR another target than the issue's.
    let base = task.open_mr()?.map_or(target_branch, |mr| &mr.target_branch);
    let mut brief = Brief::new(Job::Work, [url, &task.issue.title, &task.issue.description], branch, base);
    add_terms(task, &mut brief)?;
    brief.feedback = feedback(task, &claimed.notes, &claimed.feedback)?;
    brief.feedback.extend(earlier_tries(task, branch)?.into_iter().chain(last_failure(&task.thread()?)));
    brief.merges_base = claimed.feedback.iter().any(|it| matches!(it, Feedback::Conflict { .. }));
    (brief.reports, brief.linked) = (reports(task)?, linked(task)?);
    let tip = task.open_mr()?.map(|mr| format!("{} {}", mr.iid, mr.sha.as_deref().unwrap_or_default()));
    brief.is_described =
        task.open_mr()?.map_or(Ok(false), |mr| task.thread().map(|it| !work::is_first(&it, mr)))?;
    for_final_mr(task, &mut brief)?;
    brief.name_faults(&tip.unwrap_or_default());
    Ok(brief)
}

/// The brief of the review that this launch has begun.
pub fn review_brief(facts: &Facts, iid: u64) -> Result<Brief, Stop> {
    let task = facts.task(iid)?;
    let review = review(task)?.map_err(Refusal::NotCandidate)?;
    let mr = task.required_mr()?;
    let subject = [&*review.url, &review.title, &review.description];
    let mut brief = Brief::new(Job::Review, subject, &mr.source_branch, &mr.target_branch);
    let answered = review.answered_threads.into_iter().map(Feedback::Thread);
    brief.feedback = feedback(task, &review.notes, &Vec::from_iter(answered.chain(review.feedback)))?;
    brief.feedback.extend(earlier_tries(task, &mr.source_branch)?);
    (brief.head, brief.reports) = (mr.sha.clone(), reports(task)?);
    add_terms(task, &mut brief)?;
    brief.linked = linked(task)?;
    for_final_mr(task, &mut brief)?;
    Ok(brief)
}

/// The launches for an issue since a person's last word, on it or on its MR.
pub fn tally(facts: &Facts, iid: u64) -> Result<Tally, Stop> {
    let task = facts.task(iid)?;
    let (thread, on_mr) = (task.thread(), task.discussions());
    words::tally(facts, task.issue, &thread?, on_mr?.into_iter().map(|(_, it)| it))
}

/// The ids of the judges' requests for rework since the work was last handed in. A sweep only points at other causes.
fn rejections(task: Task) -> Result<Vec<u64>, Stop> {
    let thread = task.thread()?;
    let since = thread.entries().iter().rev().take_while(|it| !it.markers.contains(&Marker::Submitted));
    let own =
        since.filter(|it| it.is_verdict() && (it.run().is_none() || it.markers.contains(&Marker::Launched)));
    Ok(own.map(|it| it.note.id).collect())
}

fn reports(task: Task) -> Result<u32, Stop> {
    let is_report = |it: &Marker| matches!(it, Marker::Launched | Marker::Failed | Marker::Question);
    Ok(task.thread()?.entries().iter().filter(|entry| entry.markers.iter().any(is_report)).count() as u32)
}

/// The criteria are read from what a reader sees of the description.
pub(super) fn add_terms(task: Task, brief: &mut Brief) -> Result<(), Stop> {
    let described = Sections::read(&visible::markdown(&task.issue.description), "").acceptance;
    let Terms { criteria, scope } = Terms::of(task, &task.thread()?, &described);
    (brief.criteria, brief.scope) = (criteria, scope);
    brief.ci_path.clone_from(&task.facts.project()?.ci_config_path);
    Ok(())
}

/// What was posted about the last launch, if that failed.
fn last_failure(thread: &Thread) -> Option<run::Feedback> {
    let is_end = |it: &Marker| matches!(it, Marker::Launched | Marker::Failed | Marker::Agreed(_));
    let last = thread.entries().iter().rfind(|it| it.markers.iter().any(is_end))?;
    last.markers
        .contains(&Marker::Failed)
        .then(|| run::Feedback::new(FeedbackKind::Earlier, shown(&last.note.body)))
}

/// What members have said on the closed MRs of other branches than the task's.
fn earlier_tries(task: Task, branch: &str) -> Result<Vec<run::Feedback>, Stop> {
    let mut mrs = task.mrs()?;
    mrs.retain(|mr| mr.state == MrState::Closed && mr.source_branch != branch);
    let mrs = &mrs[mrs.len().saturating_sub(TRIES_SHOWN)..];
    let threads = each(mrs.iter().map(|mr| task.facts.discussions(mr)))?;
    let notes = threads.into_iter().flatten().flat_map(|it| it.notes.iter().map(move |note| (it, note)));
    let said =
        each(notes.filter(|(_, note)| Marker::all_in(&note.body).is_empty()).map(|(thread, note)| {
            let said = run::Feedback {
                path: thread.path.clone(),
                line: thread.line,
                commit: thread.commit.clone(),
                untrusted: false,
                ..untrusted(note)
            };
            Ok(outsiders::is_member(task.facts, &note.author, task.issue)?.then_some(said))
        }))?;
    let heading = run::Feedback::of_earlier_tries(mrs.iter().map(|mr| format!("!{}", mr.iid)));
    Ok(heading.into_iter().chain(said.into_iter().flatten()).collect())
}

fn feedback(task: Task, notes: &[Said], of_mr: &[Feedback]) -> Result<Vec<run::Feedback>, Stop> {
    let discussions = Vec::from_iter(task.discussions()?.into_iter().map(|(_, it)| it));
    let on_mr = discussions.iter().filter(|it| !it.is_resolvable).flat_map(|it| &it.notes);
    let outside = [outsiders::seen(task, task.facts.notes(task.iid())?)?, outsiders::seen(task, on_mr)?];
    let mut all = Vec::from_iter(outside.concat().into_iter().map(|note| (note.id, untrusted(note))));
    let comments = of_mr.iter().filter_map(|it| if let Feedback::Comment(it) = it { Some(it) } else { None });
    let open = Vec::from_iter(comments.clone().filter_map(|it| it.open_note).chain(rejections(task)?));
    // `notes` has only the newest comments.
    let older = comments.filter_map(|it| {
        let id = it.open_note.filter(|id| notes.iter().all(|note| note.id != *id))?;
        Some(Said { id, author: it.author.clone(), body: it.text.clone(), internal: it.internal })
    });
    let thread = task.thread()?;
    let (older, mut is_asked, assents) = (Vec::from_iter(older), false, thread.assents());
    // Once there are terms, the criteria and the scope say what was agreed.
    let defined = thread.notes_of_terms().last().map(|it| it.id);
    let spent = thread
        .entries()
        .iter()
        .filter(|it| it.agreed().is_some() || it.is_plan() && Some(it.note.id) < defined);
    let spent = Vec::from_iter(spent.map(|it| it.note.id));
    for Said { id, author, body, internal } in older.iter().chain(notes) {
        if spent.contains(id) {
            is_asked = false;
            continue;
        }
        let markers = Marker::all_in(body);
        let has = |wanted: fn(&Marker) -> bool| markers.iter().any(wanted);
        let kind = match markers[..] {
            [] if is_asked => FeedbackKind::Answer,
            [] if assents.contains(id) => continue,
            [] => FeedbackKind::Comment,
            _ if has(|it| matches!(it, Marker::Rework | Marker::Advised(_))) => FeedbackKind::Review,
            _ => FeedbackKind::Earlier,
        };
        is_asked =
            kind == FeedbackKind::Answer || has(|it| matches!(it, Marker::Question | Marker::Proposal));
        let mut said = run::Feedback::new(kind, shown(body));
        said.id = open.contains(id).then(|| words::id_of(*id));
        all.push((*id, run::Feedback { author: Some(author.clone()), internal: *internal, ..said }));
    }
    all.sort_by_key(|(id, _)| *id);
    let mut all = Vec::from_iter(all.into_iter().map(|(_, feedback)| feedback));
    for feedback in of_mr {
        match feedback {
            Feedback::Thread(thread) => {
                let Some(whole) = discussions.iter().find(|it| it.id == thread.id) else { continue };
                let outside = outsiders::seen(task, &whole.notes)?.into_iter().map(untrusted);
                let own = run::Feedback {
                    id: thread.open_note.map(words::id_of),
                    start_line: whole.start_line,
                    side: whole.line.map(|_| if whole.is_on_old_side { Side::Old } else { Side::New }),
                    commit: whole.commit.clone(),
                    ..run::Feedback::new(FeedbackKind::Thread, &thread.text)
                };
                all.extend(outside.chain([own]).map(|it| run::Feedback {
                    path: thread.path.clone(),
                    line: thread.line,
                    internal: thread.internal,
                    ..it
                }));
            }
            Feedback::Pipeline { jobs, url } if jobs.is_empty() => {
                all.push(run::Feedback { id: url.clone(), ..run::Feedback::of_check(ci::PIPELINE, "") })
            }
            Feedback::Pipeline { jobs, .. } => all.extend(jobs.iter().map(|job| run::Feedback {
                id: Some(format!("job:{}", job.id)),
                ..run::Feedback::of_check(&job.name, job.log.clone().unwrap_or_default())
            })),
            Feedback::Comment(_) => {}
            // The merge in the clone tells which files conflict.
            Feedback::Conflict { .. } => {}
        }
    }
    Ok(all)
}

/// Where the final MR's target is merged in, the change is measured from that, so that what it brings is not the agent's.
fn for_final_mr(task: Task, brief: &mut Brief) -> Result<(), Stop> {
    let Some(last) = task.final_mr()? else { return Ok(()) };
    brief.may_only_reply = brief.feedback.iter().any(|it| it.kind == FeedbackKind::Thread && it.id.is_some());
    let conflicts = task.condition()?.feedback.iter().any(|it| matches!(it, Feedback::Conflict { .. }));
    if last.mending.has_conflict() && !conflicts {
        brief.base.clone_from(&last.mr.target_branch);
    }
    Ok(())
}

fn untrusted(note: &Note) -> run::Feedback {
    let said = run::Feedback::new(FeedbackKind::Comment, shown(&note.body));
    let author = Some(note.author.username.clone());
    run::Feedback { author, internal: note.is_internal, untrusted: true, ..said }
}

/// A marker is an HTML comment, so it goes too.
fn shown(body: &str) -> String {
    visible::markdown(body).trim().to_owned()
}
