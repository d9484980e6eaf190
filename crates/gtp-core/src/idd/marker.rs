//! The HTML comments by which nodes leave facts in descriptions and notes. These are a stored format.

use std::fmt;
use std::ops::Range;

use pulldown_cmark::Event;

use crate::prose::structure::{own_words, shallow};

pub(super) const NAMESPACE: &str = "gitlab-idd:";

/// One `<!-- gitlab-idd:NAME -->`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Marker {
    /// This node posted the issue.
    Creator(String),
    /// The issue is this `PLAN/ID`.
    PlanTask(String),
    /// A run posted the issue for this feedback on a final MR.
    FinalMr(String),
    /// This node takes the issue, and a work cycle starts.
    Worker(String),
    /// A question waits for an answer.
    Question,
    /// A choice waits for an answer.
    Proposal,
    /// The worker's map of what the change touches.
    ScoutMap,
    /// The requester approved, from this node.
    Approved(String),
    ApprovedSha(String),
    /// This node has advised.
    Advised(String),
    /// The work was sent back.
    Rework,
    /// The branch that a claim chose.
    WorkBranch(String),
    /// The worker's summary at handing in.
    Submitted,
    /// The issue has been told which dependencies it waits for.
    DependencyWait,
    /// A name that this version gives no meaning.
    Other(String),
    /// The issue was given back, or taken from its worker.
    Released,
    /// This node asked the question or made the proposal.
    AskedBy(String),
    /// The node that asked wrote this too, so it is no answer.
    WorkerNote,
    /// A worker's reply in a thread of the MR.
    Reply,
    /// The work needs no change to the code.
    NoChanges,
    ReworkSha(String),
    /// The work was sent back for a conflict alone, which is no round of rework.
    Conflict,
    /// Digests of what a plan last wrote in the issue.
    PlanWrote(String),
    /// `gl run` wrote this, in the launch with this id.
    Run(String),
    /// That launch holds the issue for this many seconds.
    Lease(u32),
    /// Its agent has finished.
    Launched,
    /// Its agent has failed.
    Failed,
    /// Its agent was shown the feedback with these ids, and it answers no other.
    Seen(Vec<String>),
    /// What a run has measured of a commit.
    Proof(String),
    /// The value of the offer that the note makes.
    Offer(String),
    /// A digest of the note's words, by which an edit shows.
    Seal(String),
    /// The value of the offer that the note carries out, or of the terms that needed no yes.
    Agreed(String),
}

impl Marker {
    /// The markers of a description or a note. One in code or in a quote is only talked about.
    pub fn all_in(text: &str) -> Vec<Self> {
        Self::located(text).into_iter().map(|(marker, _)| marker).collect()
    }

    /// A text without its markers.
    pub(super) fn removed_from(text: &str) -> String {
        let mut text = text.replace('\r', "");
        for (_, place) in Self::located(&text).into_iter().rev() {
            text.replace_range(place, "");
        }
        text
    }

    pub(super) fn sealing(text: &str) -> Self {
        Self::Seal(crate::run::digest(Self::removed_from(text).split_whitespace()))
    }

    pub(super) fn located(text: &str) -> Vec<(Self, Range<usize>)> {
        let mut markers = Vec::new();
        if !text.contains(NAMESPACE) {
            return markers;
        }
        for (_, place) in
            own_words(&shallow(text)).filter(|(it, _)| matches!(it, Event::Html(_) | Event::InlineHtml(_)))
        {
            let html = &text[place.clone()];
            let mut start = 0;
            for comment in html.split_inclusive("-->") {
                let end = start + comment.len();
                if let Some((before, inner)) =
                    comment.strip_suffix("-->").and_then(|it| it.rsplit_once("<!--"))
                    && let Some(name) = inner.trim().strip_prefix(NAMESPACE)
                    && !name.contains(['\n', '\r'])
                {
                    markers.push((Self::named(name), place.start + start + before.len()..place.start + end));
                }
                start = end;
            }
        }
        markers
    }

    fn named(name: &str) -> Self {
        let (kind, value) = name.split_once(':').unwrap_or((name, ""));
        let value = value.trim().to_owned();
        match (kind, value.is_empty()) {
            ("creator-node-id", false) => Self::Creator(value),
            ("plan-task", false) => Self::PlanTask(value),
            ("final-mr", false) => Self::FinalMr(value),
            ("plan-wrote", false) => Self::PlanWrote(value),
            ("worker-node-id", false) => Self::Worker(value),
            ("clarification-requested", _) => Self::Question,
            ("approach-proposed", _) => Self::Proposal,
            ("scout-map", _) => Self::ScoutMap,
            ("requester-approved", _) => Self::Approved(value),
            ("approved-sha", false) => Self::ApprovedSha(value),
            ("non-requester-reviewed", false) => Self::Advised(value),
            ("rework", _) => Self::Rework,
            ("work-branch", false) => Self::WorkBranch(value),
            ("submitted", _) => Self::Submitted,
            ("dependency-wait", _) => Self::DependencyWait,
            ("released", _) => Self::Released,
            ("asked-by", false) => Self::AskedBy(value),
            ("worker-note", _) => Self::WorkerNote,
            ("worker-reply", _) => Self::Reply,
            ("no-changes", _) => Self::NoChanges,
            ("rework-sha", false) => Self::ReworkSha(value),
            ("conflict", _) => Self::Conflict,
            ("run", false) => Self::Run(value),
            ("lease-seconds", false) => {
                value.parse().map_or_else(|_| Self::Other(name.to_owned()), Self::Lease)
            }
            ("launch-finished", _) => Self::Launched,
            ("seen", _) => Self::Seen(crate::talk::ids(&value)),
            ("proof", false) => Self::Proof(value),
            ("offer", false) => Self::Offer(value),
            ("seal", false) => Self::Seal(value),
            ("agreed", false) => Self::Agreed(value),
            ("launch-failed", _) => Self::Failed,
            _ => Self::Other(name.to_owned()),
        }
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, value) = match self {
            Self::Creator(node) => ("creator-node-id:", &**node),
            Self::PlanTask(task) => ("plan-task:", &**task),
            Self::FinalMr(feedback) => ("final-mr:", &**feedback),
            Self::PlanWrote(digests) => ("plan-wrote:", &**digests),
            Self::Worker(node) => ("worker-node-id:", &**node),
            Self::Question => ("clarification-requested:", "24h-timeout"),
            Self::Proposal => ("approach-proposed:", "24h-timeout"),
            Self::ScoutMap => ("scout-map", ""),
            Self::Approved(node) => ("requester-approved:", &**node),
            Self::ApprovedSha(sha) => ("approved-sha:", &**sha),
            Self::Advised(node) => ("non-requester-reviewed:", &**node),
            Self::Rework => ("rework", ""),
            Self::WorkBranch(name) => ("work-branch:", &**name),
            Self::Submitted => ("submitted", ""),
            Self::DependencyWait => ("dependency-wait", ""),
            Self::Released => ("released", ""),
            Self::AskedBy(node) => ("asked-by:", &**node),
            Self::WorkerNote => ("worker-note", ""),
            Self::Reply => ("worker-reply", ""),
            Self::NoChanges => ("no-changes", ""),
            Self::ReworkSha(sha) => ("rework-sha:", &**sha),
            Self::Conflict => ("conflict", ""),
            Self::Run(id) => ("run:", &**id),
            Self::Lease(seconds) => ("lease-seconds:", &*seconds.to_string()),
            Self::Launched => ("launch-finished", ""),
            Self::Proof(stamp) => ("proof:", &**stamp),
            Self::Offer(value) => ("offer:", &**value),
            Self::Seal(digest) => ("seal:", &**digest),
            Self::Agreed(value) => ("agreed:", &**value),
            Self::Failed => ("launch-failed", ""),
            Self::Seen(ids) => ("seen:", &*ids.join(",")),
            Self::Other(name) => (&**name, ""),
        };
        write!(f, "<!-- {NAMESPACE}{kind}{value} -->")
    }
}
