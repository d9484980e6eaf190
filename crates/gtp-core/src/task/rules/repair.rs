//! Which Record lifts a halt, and whether the worker may post it without asking.

use super::earlier::last_start;
use super::work::Work;
use crate::task::diagnostic::{Cause, Diagnostic};
use crate::task::forge::Comment;
use crate::task::ledger::Ledger;
use crate::task::lookup::Lookup;
use crate::task::next::Repair;
use crate::task::query::{Answer, Query};
use crate::task::verdict::{Posted, State, Verdict};
use crate::task::wire::record;
use crate::task::wire::url::CommentUrl;
use crate::task::wire::version::RecordType::{self, Contract, Done, Start, Stop};

/// A Record replaces those of later types too, so the earliest type that any fault calls for lifts them all.
pub(super) fn of(lookup: &Lookup, ledger: &Ledger, work: Option<&Work>, verdict: &Verdict) -> Option<Repair> {
    // An outsider's Record that has replaced something stays in the way even once it is replaced.
    let is_lasting = |it: &Comment| !lookup.trusts_author_of(it) && ledger.has_replaced_any(it.id);
    if verdict.state != State::Halt
        || ledger.standing().any(|it| it.record_type() == Some(Stop) || is_lasting(it))
    {
        return None;
    }
    let latest_possible = match (work, &verdict.contract) {
        (Some(work), _) if verdict.done.is_some() || work.pull.merged_at.is_some() => Done,
        (_, Some(_)) => Start,
        (_, None) => Contract,
    };
    let is_others = |url: &&CommentUrl| {
        ledger.comment(url.id).is_some_and(|it| it.is_edited() || !is_the_workers(ledger, it))
    };
    // No Done holds over a change outside the scope, whichever fault the rules met first.
    let outside = work.map(|work| work.outside_scope.clone()).unwrap_or_default();
    let mut repair = Repair {
        record_type: if outside.is_empty() { Done } else { Contract },
        replaces: false,
        also_replace: verdict.earlier.broken.iter().map(|(url, _)| url).filter(is_others).cloned().collect(),
        add_scope: outside,
        needs_other_branch: false,
    };
    for fault in &verdict.diagnostics {
        let of_carrier = |comment: &Comment| match comment.record_type() {
            Some(Done) if work.is_some() => Done,
            Some(Contract) => Contract,
            Some(Start) => Start.min(latest_possible),
            _ => latest_possible,
        };
        let needed = match fault.cause() {
            Cause::InvalidCarrier { .. } | Cause::Edited { .. } | Cause::SecondRecord { .. } => {
                of_carrier(carriers(ledger, fault).next()?)
            }
            Cause::IdReused { .. } => carriers(ledger, fault).skip(1).map(of_carrier).min()?,
            Cause::ContractAfterStart | Cause::StartNeedsOneContract { .. } => Contract,
            Cause::OutOfScope { paths } => {
                repair.add_scope.clone_from(paths);
                Contract
            }
            Cause::DoneBeforeStart | Cause::WrongContractRef => Start.min(latest_possible),
            Cause::PrNotAfterStart { .. } | Cause::SeveralPrs { .. } => Start,
            Cause::DefaultBranch { .. } => {
                repair.needs_other_branch = true;
                Start
            }
            Cause::PrFromOtherRepository | Cause::PrFromOtherBranch { .. } | Cause::PrEndedBeforeStart => {
                repair.needs_other_branch = verdict.bound_pr.is_none();
                latest_possible
            }
            Cause::EvidenceKeys { .. }
            | Cause::EvidenceOfWrongKind { .. }
            | Cause::EvidenceFromOtherRepository { .. }
            | Cause::EvidenceOfOtherName { .. }
            | Cause::EvidenceOfOtherCommit { .. }
            | Cause::ArtifactNotAFile { .. }
            | Cause::CheckNotSuccessful { .. }
            | Cause::HeadMoved { .. }
            | Cause::MergedBeforeDone { .. }
            | Cause::MergedWithoutDone { .. } => {
                if work.is_some() {
                    Done
                } else {
                    latest_possible
                }
            }
            Cause::RecordAfterCompletion { .. } => {
                let late = carriers(ledger, fault).next().filter(|it| Done.can_replace(it.record_type()))?;
                if late.sound_record().is_some() && late.record_type() != Some(Done) {
                    repair
                        .also_replace
                        .push(verdict.repository.name.issue(verdict.issue.url.number).comment(late.id));
                }
                Done
            }
            Cause::MergedUnderReplacedStart { .. }
            | Cause::MergedAfterStop { .. }
            | Cause::RecordAfterStop { .. }
            | Cause::StopAfterCompletion { .. }
            | Cause::SuccessorIsSelf
            | Cause::SuccessorIsPr
            | Cause::SuccessorInOtherRepository
            | Cause::SuccessorTooOld
            | Cause::SuccessorAfterStop => return None,
        };
        repair.record_type = repair.record_type.min(needed);
        repair.replaces |= !matches!(fault.cause(), Cause::MergedWithoutDone { .. });
    }
    (repair.record_type == Done || !is_merged(lookup, work, verdict)).then_some(repair)
}

/// Once a PR of its branch is merged, even one that does not fit it, a Start can no longer be replaced.
fn is_merged(lookup: &Lookup, work: Option<&Work>, verdict: &Verdict) -> bool {
    let by_the_list = |start: &Posted<record::Start>| match lookup
        .glance(&Query::PullsFrom(start.content.branch.clone()))
    {
        Some(Answer::Pulls(pulls)) => pulls.iter().any(|pull| {
            pull.is_from(&verdict.repository, &start.content.branch) && pull.merged_at > Some(start.posted_at)
        }),
        _ => false,
    };
    let start =
        verdict.start.as_ref().filter(|it| it.content.branch.as_str() != verdict.repository.default_branch);
    work.is_some_and(|work| work.pull.merged_at.is_some()) || start.is_some_and(by_the_list)
}

/// Whether a fault is one that GTP.md lets a worker mend alone.
pub(super) fn is_for_the_worker(ledger: &Ledger, fault: &Diagnostic) -> bool {
    match fault.cause() {
        Cause::HeadMoved { .. }
        | Cause::EvidenceOfOtherCommit { .. }
        | Cause::MergedWithoutDone { .. }
        | Cause::MergedBeforeDone { .. }
        | Cause::CheckNotSuccessful { .. }
        | Cause::OutOfScope { .. } => true,
        // An edited one is for a person: its author need not be its editor, and its first text is gone.
        Cause::InvalidCarrier { .. } => carriers(ledger, fault).all(|broken| is_the_workers(ledger, broken)),
        _ => false,
    }
}

/// A broken Contract is not the worker's to replace once there are terms, and before any Start only an
/// attempt at the Record that is due tells who the worker is.
fn is_the_workers(ledger: &Ledger, broken: &Comment) -> bool {
    let has = |wanted: RecordType| {
        ledger.standing().any(|it| it.record().is_some() && it.record_type() == Some(wanted))
    };
    match broken.record_type() {
        Some(Contract) => !has(Contract),
        Some(Start) if !has(Start) => true,
        _ => last_start(ledger).is_some_and(|start| broken.is_by(start.author.as_deref())),
    }
}

fn carriers<'a>(ledger: &Ledger<'a>, fault: &Diagnostic) -> impl Iterator<Item = &'a Comment> {
    fault.carriers().filter_map(|id| ledger.comment(id))
}
