//! What posting a comment would do: the one verdict, with the comment appended after every fact read.

use super::forge::{Comment, PullRequest};
use super::ledger::DRAFT_ID;
use super::next::NextStep;
use super::no_state::NoState;
use super::query::{Answer, Query};
use super::reads::Reads;
use super::verdict::{Posted, State, Verdict};
use super::wire::record::Content;
use super::wire::url::{CommentUrl, EvidenceUrl, PullUrl};
use super::wire::version::{AnyRecord, Version};
use crate::Time;
use crate::macros::coded_enum;

/// A comment that is not posted yet comes last, both in Server Order and in time.
pub(super) fn unposted(body: &str) -> Comment {
    Comment::new(DRAFT_ID, Time::END, body)
}

/// The task as it is, and as it would be with a draft posted. See [`Facts::with_draft`](super::Facts::with_draft).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preflight {
    /// Whether to post it.
    pub clearance: Clearance,
    /// The verdict without the draft.
    pub current: Result<Verdict, NoState>,
    /// The verdict with it. Diagnostics call the draft `ISSUE_URL#draft`.
    pub projected: Result<Verdict, NoState>,
    /// What could still go wrong after a draft that passes.
    pub cautions: Vec<Caution>,
    /// The Issue's last Record and its author, if it says just what the draft says and nothing calls for
    /// saying that again. Whoever meant to post the draft has probably done so already.
    pub repeats: Option<(CommentUrl, Option<String>)>,
}

coded_enum! {
    /// Whether a draft is safe to post.
    Clearance {
        /// It is.
        Passed = "passed",
        /// It is no valid Carrier, or the task would halt, or is done, or is halted and this does not lift that.
        Failed = "failed",
        /// Something could not be read.
        Incomplete = "incomplete",
    }
}

/// A risk that a draft leaves open.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caution {
    /// The Done rests on this unfinished check. If that fails, the task halts.
    PendingCheck(EvidenceUrl),
    /// The Stop leaves this PR open. Merging it later is a violation.
    OpenPr(PullUrl),
    /// This comment carries the same Record already, so posting is a safe retry that changes nothing.
    AlreadyPosted(CommentUrl),
    /// The task rests on this Record, one of [`Verdict::unvouched`].
    Unvouched(String),
}

impl Preflight {
    pub(super) fn new(
        reads: &Reads,
        draft: Option<&Comment>,
        current: Result<Verdict, NoState>,
        projected: Result<Verdict, NoState>,
    ) -> Self {
        let record = draft.and_then(Comment::record);
        let is_stop = record.is_some_and(|record| matches!(record.content(), Content::Stop(_)));
        let can_lift = is_stop || record.is_some_and(|record| record.version() != Version::V1_0);
        let is_retry = |verdict| record.is_some_and(|record| posted_as(verdict, record).is_some());
        let clearance = match (&current, &projected) {
            _ if record.is_none() => Clearance::Failed,
            (_, Ok(then)) if then.state == State::Halt => Clearance::Failed,
            (Ok(now), _) if now.state == State::Halt && !can_lift => Clearance::Failed,
            (Ok(now), Ok(then)) if now.state == State::Done && !is_retry(then) => Clearance::Failed,
            (Err(unread), _) if !(is_stop || can_lift && unread.is_lasting()) => Clearance::Incomplete,
            (_, Err(_)) => Clearance::Incomplete,
            (_, Ok(_)) => Clearance::Passed,
        };
        let repeats =
            current.as_ref().ok().zip(record).and_then(|(now, record)| repeated(now, record.content()));
        let cautions = match (&projected, record, clearance) {
            (Ok(verdict), Some(record), Clearance::Passed) => cautions(reads, verdict, record),
            _ => Vec::new(),
        };
        Self { clearance, current, projected: projected.map(name_the_draft), cautions, repeats }
    }
}

fn name_the_draft(mut verdict: Verdict) -> Verdict {
    let issue = verdict.repository.name.issue(verdict.issue.url.number);
    let (placeholder, name) = (issue.comment(DRAFT_ID).to_string(), format!("{issue}#draft"));
    for diagnostic in &mut verdict.diagnostics {
        diagnostic.replace_url(&placeholder, &name);
    }
    for url in verdict.next.urls.iter_mut().filter(|url| **url == placeholder) {
        url.clone_from(&name);
    }
    verdict
}

/// The comment that holds this very Record already.
fn posted_as<'a>(projected: &'a Verdict, record: &AnyRecord) -> Option<&'a CommentUrl> {
    let (url, aliases) = match record.content() {
        Content::Contract(_) => projected.contract.as_ref().map(|it| (&it.url, &it.aliases)),
        Content::Start(_) => projected.start.as_ref().map(|it| (&it.url, &it.aliases)),
        Content::Done(_) => projected.done.as_ref().map(|it| (&it.url, &it.aliases)),
        Content::Stop(_) => projected.stop.as_ref().map(|it| (&it.url, &it.aliases)),
    }?;
    (url.id != DRAFT_ID && aliases.iter().any(|alias| alias.id == DRAFT_ID)).then_some(url)
}

fn repeated(now: &Verdict, content: &Content) -> Option<(CommentUrl, Option<String>)> {
    fn same<T: PartialEq>(
        now: &Verdict,
        posted: &Option<Posted<T>>,
        content: &T,
    ) -> Option<(CommentUrl, Option<String>)> {
        let posted = posted.as_ref().filter(|it| it.content == *content)?;
        (posted.aliases.last() == now.earlier.last_carrier.as_ref())
            .then(|| (posted.url.clone(), posted.author.clone()))
    }
    // A new Start leaves a closed PR behind, and a new Done answers a review.
    let (found, is_called_for) = match content {
        Content::Contract(contract) => (same(now, &now.contract, contract), false),
        Content::Start(start) => (same(now, &now.start, start), now.next.step == NextStep::ReopenOrStop),
        Content::Done(done) => (same(now, &now.done, done), now.next.step == NextStep::AddressReview),
        Content::Stop(stop) => (same(now, &now.stop, stop), false),
    };
    found.filter(|_| now.state != State::Halt && !is_called_for)
}

fn cautions(reads: &Reads, verdict: &Verdict, record: &AnyRecord) -> Vec<Caution> {
    let retry = posted_as(verdict, record).cloned().map(Caution::AlreadyPosted);
    let pending = verdict.pending_checks().cloned().map(Caution::PendingCheck);
    let left_open = pulls_of_stopped(reads, verdict)
        .iter()
        .filter(|pull| pull.is_open && pull.head.repo_id == Some(verdict.repository.id))
        .map(|pull| Caution::OpenPr(verdict.repository.name.pull(pull.number)));
    let unvouched = verdict.unvouched().take(1).map(|url| Caution::Unvouched(url.to_owned()));
    retry.into_iter().chain(unvouched).chain(pending).chain(left_open).collect()
}

fn pulls_of_stopped<'a>(reads: &'a Reads, verdict: &Verdict) -> &'a [PullRequest] {
    let start = verdict.start.as_ref().filter(|_| verdict.state == State::Stopped);
    match start.and_then(|start| reads.answer(&Query::PullsFrom(start.content.branch.clone()))) {
        Some(Answer::Pulls(pulls)) => pulls,
        _ => &[],
    }
}
