//! The steps that a launch takes for its agent: beginning a review, and delivering a result.

use crate::idd::workflow::facts::each;
use crate::idd::workflow::feedback::Condition;
use crate::idd::workflow::hold::{obstacle, tell};
use crate::idd::workflow::notes::{Kind, Note};
use crate::idd::workflow::review_queue::{self, Capacity, Review};
use crate::idd::workflow::task::Task;
use crate::idd::workflow::{Facts, Step, Stop, Write, candidates, offers, verdicts, words, work};
use crate::idd::{Event, Markdown, Marker, MrChange, Refusal, Role, Wait, WaitReason};
use crate::run::{self, Message, Question, Revision};
use crate::task::{Contract, Offer};

/// How a run's advice against a commit begins. It is read back.
const OBJECTIONS: [&str; 2] = ["The agent would send it back", "エージェントの判定は差し戻しです"];

/// Whether a run has advised against the head of the issue's MR.
pub(super) fn has_objection(task: Task) -> Result<bool, Stop> {
    let Some(head) = task.open_mr()?.and_then(|mr| mr.sha.as_deref()) else { return Ok(false) };
    let (lines, thread) = (OBJECTIONS.map(|words| format!("{words}: {head}")), task.thread()?);
    let mut of_runs =
        thread.cycle().iter().filter(|it| it.run().is_some()).flat_map(|it| it.note.body.lines());
    Ok(of_runs.any(|line| lines.iter().any(|it| it == line)))
}

/// A judge that could only send work back, whatever the agent found, launches none.
pub(super) fn review(task: Task) -> Result<Result<Review, Wait>, Stop> {
    let (review, obstacle) = (review_queue::offer(task, false), obstacle(task));
    Ok(match (obstacle?, review?) {
        (Some(wait), _) | (_, Err(wait)) => Err(wait),
        (_, Ok(review))
            if review.mr.is_none() || review.role == Capacity::Requester && !review.can_approve =>
        {
            Err(WaitReason::NotApprovable.of(task.iid()))
        }
        (_, Ok(review)) => Ok(review),
    })
}

/// Takes an issue for this launch's review. No label changes, so a note holds the lease.
pub fn begin_review(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    task.status_after(Event::Approve)?;
    review(task)?.map_err(Refusal::NotCandidate)?;
    facts.require_role(Role::PLANNER)?;
    let note = Note { kind: Kind::Reviewing, task, body: "" }.unless_among(task.thread()?.cycle())?;
    Ok(task.nothing_left()?.preceded_by(note).under_lock(true))
}

/// Takes an issue of the backlog for this launch, as a review does.
pub fn begin_contract(facts: &Facts, iid: u64) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    if let Some(wait) = candidates::obstacle_to_intake(task)? {
        return Err(Refusal::NotCandidate(wait).into());
    }
    facts.require_role(Role::DEVELOPER)?;
    let note = Note { kind: Kind::Defining, task, body: "" }.unless_among(task.thread()?.cycle())?;
    Ok(task.nothing_left()?.preceded_by(note).under_lock(true))
}

/// Posts the terms that need no yes, and puts the issue in the queue.
pub fn define(facts: &Facts, iid: u64, contract: &Contract) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    if !task.is_for_intake() {
        return task.nothing_left();
    }
    offers::agree(task, &Offer::of_terms(contract.clone().into(), &task.subject()))
}

/// Answers the thread that has the note `seen`, if there is one. Whatever was written in it since stays open.
pub fn reply(facts: &Facts, iid: u64, seen: &str, text: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let text = match run::text::quoted(text) {
        blank if blank.is_empty() => {
            facts.language.pick("An agent has worked on this.", "エージェントが対応しました。")
        }
        text => text,
    };
    let (discussions, list) = (task.discussions()?, Marker::Seen(vec![seen.to_owned()]));
    let thread = discussions
        .iter()
        .map(|(_, it)| it)
        .find(|it| it.is_unresolved && it.notes.iter().any(|it| words::id_of(it.id) == seen));
    match thread.filter(|it| !it.notes.iter().any(|note| Marker::all_in(&note.body).contains(&list))) {
        Some(thread) => work::reply_with(task, &thread.id, &text, &[Marker::Reply, list]),
        None => task.nothing_left(),
    }
}

/// Hands in the work of this launch, with the agent's summary.
pub fn submit(
    facts: &Facts,
    iid: u64,
    text: &str,
    revision: Revision,
    not_added: &[String],
) -> Result<Step, Stop> {
    let body = format!("{}\n\n{}", run::text::quoted(text), run::not_added(not_added, facts.language));
    let task = facts.task(iid)?;
    let has_only_replied = revision.head.is_empty() && task.final_mr()?.is_some() && !task.has_work()?;
    work::hand_in(task, body.trim(), has_only_replied, Some(revision))
}

/// The issue's MR, unless work has been handed in with it.
pub fn new_mr(facts: &Facts, iid: u64) -> Result<Option<u64>, Stop> {
    let task = facts.task(iid)?;
    let (thread, mr) = (task.thread(), task.open_mr());
    let (thread, mr) = (thread?, mr?);
    Ok(mr.filter(|mr| work::is_first(&thread, mr)).map(|mr| mr.iid))
}

/// Keeps the MR's block from passing for that of `head`, which was pushed and not handed in.
pub fn note_push(facts: &Facts, iid: u64, head: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let mr = task.required_mr()?;
    let text = Revision { head, ..Revision::default() }.of(
        &mr.text(),
        (iid, &task.issue.title),
        false,
        facts.language,
    );
    let change = MrChange::new(Some(Markdown::new(&text.body)?), None);
    Ok(task
        .nothing_left()?
        .preceded_by((!change.is_applied(mr)).then_some(Write::Mr { iid: mr.iid, change })))
}

/// Shows a question about the MR's feedback on the MR too.
pub fn echo(facts: &Facts, iid: u64, message: &Message) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let Some((text, run)) = message.echo(iid, facts.language).zip(facts.run_id()) else {
        return task.nothing_left();
    };
    let asks = |mr| Ok((!Condition::said(facts, mr, Some(task.issue))?.feedback.is_empty()).then_some(mr));
    let Some(mr) = each(task.discussed_mrs()?.into_iter().map(asks))?.into_iter().flatten().next() else {
        return task.nothing_left();
    };
    let text = Markdown::marked(&text, &[Marker::Run(run.to_owned())])?;
    let notes = Vec::from_iter(facts.discussions(mr)?.iter().flat_map(|it| &it.notes));
    let (is_posted, after) =
        (notes.iter().any(|it| text.is_stored_as(&it.body)), notes.iter().map(|it| it.id).max());
    let write = Write::MrNote { iid: mr.iid, text, after: after.unwrap_or(0) };
    Ok(task.nothing_left()?.preceded_by((!is_posted).then_some(write)))
}

/// The agent's verdict on the commit `shown`, or its advice where this account may not judge.
pub fn judge(facts: &Facts, iid: u64, shown: &str, approves: bool, text: &str) -> Result<Step, Stop> {
    let task = facts.task(iid)?;
    let (mr, findings, text) = (task.required_mr()?, text, run::text::quoted(text));
    if mr.sha.as_deref() != Some(shown) {
        return Err(Refusal::OtherHead { url: mr.url.clone(), head: mr.sha.clone() }.into());
    }
    match (task.is_my_request(), approves) {
        (true, true) => verdicts::approve(facts, iid, Some(shown), &text),
        (true, false) => match verdicts::rework(facts, iid, &text) {
            Err(Stop::Refused(Refusal::TooManyRounds { .. })) => {
                tell(facts, iid, &Message::Question(Question::Rounds(findings.to_owned())), None)
            }
            Ok(step) if !step.is_empty() => Ok(step.under_lock(true)),
            step => step,
        },
        (false, _) => {
            let advice = match approves {
                true => facts.language.pick("The agent would approve", "エージェントの判定は承認です"),
                false => facts.language.pick(OBJECTIONS[0], OBJECTIONS[1]),
            };
            verdicts::advise(facts, iid, &format!("{advice}: {shown}\n\n{text}"))
        }
    }
}

/// Whether a refusal to deliver an agent's result means that the result is no longer wanted. If not, the
/// delivery has failed: a lock in the way is someone's sweep, or is left from a write whose reply was lost.
pub fn is_unwanted(refusal: &Refusal) -> bool {
    !matches!(refusal, Refusal::NotCandidate(_) | Refusal::MovedOn { .. })
}

pub fn has_ended(facts: &Facts, iid: u64) -> Result<bool, Stop> {
    Ok(!facts.task(iid)?.issue.is_open)
}
