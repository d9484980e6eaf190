//! What posting a comment would do: the one verdict, with the comment appended after every fact read.

use super::forge::{Comment, PullRequest};
use super::ledger::DRAFT_ID;
use super::next::NextStep;
use super::no_state::NoState;
use super::notice::NoticeKind;
use super::query::{Answer, Query};
use super::reads::Reads;
use super::verdict::{Posted, State, Verdict};
use super::wire::record::{Content, Record};
use super::wire::url::{CommentUrl, EvidenceUrl, PullUrl};
use super::wire::version::Version;
use crate::Time;
use crate::macros::coded_enum;

/// A comment that is not posted yet comes last, both in Server Order and in time.
pub(super) fn unposted(body: &str) -> Comment {
    Comment::new(DRAFT_ID, Time::END, body)
}

/// The task as it is, and as it would be with a draft posted. See [`Facts::with_draft`](super::Facts::with_draft).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Preflight {
    pub clearance: Clearance,
    /// The verdict without the draft.
    pub current: Result<Verdict, NoState>,
    /// The verdict with it. Diagnostics call the draft `ISSUE_URL#draft`.
    pub projected: Result<Verdict, NoState>,
    /// What could still go wrong after a draft that passes.
    pub cautions: Vec<Caution>,
    /// A standing Record and its author, if it says just what the draft says and nothing calls for
    /// saying that again. Whoever meant to post the draft has probably done so already.
    pub repeats: Option<(CommentUrl, Option<String>)>,
}

coded_enum! {
    /// Whether a draft is safe to post.
    Clearance {
        Passed = "passed",
        /// It is no valid Carrier, or the task would halt, or is done, or is halted and this does not lift that.
        Failed = "failed",
        /// Something could not be read.
        Incomplete = "incomplete",
    }
}

/// A risk that a draft leaves open.
#[derive(Debug, Clone, PartialEq, Eq)]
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
    /// The task with the draft, if that is safe to post.
    pub fn passed(&self) -> Option<&Verdict> {
        self.projected.as_ref().ok().filter(|_| self.clearance == Clearance::Passed)
    }

    /// The halt that fails the draft: the one that it would lead to, else the one that stands.
    pub fn halt(&self) -> Option<&Verdict> {
        let both = [&self.projected, &self.current].into_iter().flatten();
        both.filter(|_| self.clearance == Clearance::Failed).find(|verdict| verdict.state == State::Halt)
    }

    /// The halt that stands, if it has to be dealt with before the draft's own faults. That is not so when the
    /// draft is the Record that was meant to escape it.
    pub fn halt_to_mend_first(&self) -> Option<&Verdict> {
        let (now, then) = (self.current.as_ref().ok().filter(|now| now.state == State::Halt)?, self.halt()?);
        let is_lifted = now.diagnostics.iter().all(|fault| !then.diagnostics.contains(fault));
        let is_escape = now.stop.is_none() && (then.stop.is_some() || is_lifted);
        (!is_escape || now.completed_at.is_some()).then_some(now)
    }

    /// The unfinished check that keeps a Done from being drafted, unless its author accepts the risk.
    pub fn pending_check(&self) -> Option<&Caution> {
        self.cautions.iter().find(|it| matches!(it, Caution::PendingCheck(_)))
    }

    /// The kinds of notice that bear on a draft of this content, if it passes.
    pub fn notices(&self, content: &Content) -> Vec<NoticeKind> {
        let then = self.passed().filter(|_| matches!(content, Content::Done(_)));
        let notices = then.iter().flat_map(|then| &then.notices);
        let mut kinds = Vec::from_iter(notices.map(|it| it.kind).filter(|kind| kind.concerns_a_done()));
        kinds.dedup();
        kinds
    }

    /// What could not be read, if that is why the draft does not pass.
    pub fn unread(&self) -> Option<&NoState> {
        let no_state = self.projected.as_ref().err().or(self.current.as_ref().err());
        no_state.filter(|_| self.clearance == Clearance::Incomplete)
    }

    /// The Record that the draft [repeats](Self::repeats), unless that is known to be by another than `login`.
    pub fn posted_already(&self, login: Option<&str>) -> Option<(&CommentUrl, Option<&str>)> {
        let (url, author) = self.repeats.as_ref()?;
        let is_own =
            author.as_deref().zip(login).is_none_or(|(author, own)| author.eq_ignore_ascii_case(own));
        is_own.then_some((url, author.as_deref()))
    }

    /// Whose Start a draft by `login` would take over, if it is a Start.
    pub fn other_worker(&self, content: &Content, login: &str) -> Option<&str> {
        let worker = self.current.as_ref().ok()?.start.as_ref()?.author.as_deref();
        worker.filter(|worker| matches!(content, Content::Start(_)) && !worker.eq_ignore_ascii_case(login))
    }

    pub(super) fn new(
        reads: &Reads,
        draft: Option<&Comment>,
        current: Result<Verdict, NoState>,
        projected: Result<Verdict, NoState>,
    ) -> Self {
        let record = draft.and_then(Comment::record);
        let is_stop = record.is_some_and(|record| matches!(&record.content, Content::Stop(_)));
        // A 1.0 Done could lift a halt by accident, such as that of two PRs.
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
            current.as_ref().ok().zip(record).and_then(|(now, record)| repeated(now, &record.content));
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
        diagnostic.rename_carrier(DRAFT_ID, &name);
    }
    for url in verdict.next.urls.iter_mut().filter(|url| **url == placeholder) {
        url.clone_from(&name);
    }
    verdict
}

/// The comment that holds this very Record already.
fn posted_as<'a>(projected: &'a Verdict, record: &Record) -> Option<&'a CommentUrl> {
    let (url, aliases) = match &record.content {
        Content::Contract(_) => projected.contract.as_ref().map(|it| (&it.url, &it.aliases)),
        Content::Start(_) => projected.start.as_ref().map(|it| (&it.url, &it.aliases)),
        Content::Done(_) => projected.done.as_ref().map(|it| (&it.url, &it.aliases)),
        Content::Stop(_) => projected.stop.as_ref().map(|it| (&it.url, &it.aliases)),
    }?;
    (url.id != DRAFT_ID && aliases.iter().any(|alias| alias.id == DRAFT_ID)).then_some(url)
}

fn repeated(now: &Verdict, content: &Content) -> Option<(CommentUrl, Option<String>)> {
    /// The comment and its author, and whether it is the last Carrier.
    fn same<T: PartialEq>(
        now: &Verdict,
        posted: &Option<Posted<T>>,
        content: &T,
    ) -> Option<((CommentUrl, Option<String>), bool)> {
        let posted = posted.as_ref().filter(|it| it.content == *content)?;
        Some((
            (posted.url.clone(), posted.author.clone()),
            posted.aliases.last() == now.earlier.last_carrier.as_ref(),
        ))
    }
    // The worker may have gone on since a change of Contract, and must not be set back by its second run.
    let is_settled_change =
        !now.contract_changes.is_empty() && !now.is_contract_changed_by_worker && now.in_doubt().is_none();
    // A new Start leaves a closed PR behind, and a new Done answers a review.
    let found = match content {
        Content::Contract(it) => {
            same(now, &now.contract, it).filter(|(_, is_last)| *is_last || is_settled_change)
        }
        Content::Start(it) => same(now, &now.start, it)
            .filter(|(_, is_last)| *is_last && now.next.step != NextStep::ReopenOrStop),
        Content::Done(it) => same(now, &now.done, it)
            .filter(|(_, is_last)| *is_last && now.next.step != NextStep::AddressReview),
        Content::Stop(it) => same(now, &now.stop, it),
    };
    found.filter(|_| now.state != State::Halt).map(|(posted, _)| posted)
}

fn cautions(reads: &Reads, verdict: &Verdict, record: &Record) -> Vec<Caution> {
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
