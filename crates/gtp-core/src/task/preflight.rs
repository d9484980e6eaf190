//! What posting a comment would do: the one verdict, with the comment appended after every fact read.

use super::forge::{Comment, PullRequest};
use super::no_state::NoState;
use super::query::{Answer, Query};
use super::reads::Reads;
use super::verdict::{State, Verdict};
use super::wire::carrier::Carrier;
use super::wire::record::{Content, Record};
use super::wire::url::{CommentUrl, EvidenceUrl, PullUrl};
use crate::Time;
use crate::macros::coded_enum;

const DRAFT_ID: u64 = u64::MAX;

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
}

coded_enum! {
    /// Whether a draft is safe to post.
    Clearance {
        /// It is.
        Passed = "passed",
        /// It is no valid Carrier, or the task would halt, or is halted and this is no Stop that escapes.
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
        let record = match draft.map(Comment::carrier) {
            Some(Carrier::Valid(record)) => Some(&**record),
            _ => None,
        };
        let is_stop = record.is_some_and(|record| matches!(record.content, Content::Stop(_)));
        let state = |verdict: &Result<Verdict, NoState>| verdict.as_ref().ok().map(|verdict| verdict.state);
        let clearance = match (state(&current), state(&projected)) {
            _ if record.is_none() => Clearance::Failed,
            (_, Some(State::Halt)) => Clearance::Failed,
            (Some(State::Halt), _) if !is_stop => Clearance::Failed,
            (None, _) if !is_stop => Clearance::Incomplete,
            (_, None) => Clearance::Incomplete,
            (_, Some(_)) => Clearance::Passed,
        };
        let cautions = match (&projected, record, clearance) {
            (Ok(verdict), Some(record), Clearance::Passed) => cautions(reads, verdict, record),
            _ => Vec::new(),
        };
        Self { clearance, current, projected: projected.map(name_the_draft), cautions }
    }
}

fn name_the_draft(mut verdict: Verdict) -> Verdict {
    let issue = verdict.repository.name.issue(verdict.issue.url.number);
    let (placeholder, name) = (issue.comment(DRAFT_ID).to_string(), format!("{issue}#draft"));
    for diagnostic in &mut verdict.diagnostics {
        diagnostic.replace_url(&placeholder, &name);
    }
    verdict
}

fn cautions(reads: &Reads, verdict: &Verdict, record: &Record) -> Vec<Caution> {
    let posted = match &record.content {
        Content::Contract(_) => verdict.contract.as_ref().map(|it| &it.url),
        Content::Start(_) => verdict.start.as_ref().map(|it| &it.url),
        Content::Done(_) => verdict.done.as_ref().map(|it| &it.url),
        Content::Stop(_) => verdict.stop.as_ref().map(|it| &it.url),
    };
    let retry = posted.filter(|url| url.id != DRAFT_ID).cloned().map(Caution::AlreadyPosted);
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
