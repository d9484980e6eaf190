//! How the task's PR stands with its reviewers, its base and its checks. No state depends on these reads,
//! so each may be missing.

use super::ci::Head;
use super::feedback::Said;
use super::offers::Deals;
use super::task::Task;
use crate::task::NoticeKind;
use crate::task::forge::{ChangedFile, Comment, LineComment, PullRequest, Review};
use crate::task::ledger::Ledger;
use crate::task::lookup::Lookup;
use crate::task::query::{Answer, Query};
use crate::task::verdict::{State, Verdict};
use crate::task::wire::mark::Mark;
use crate::task::wire::url::PullUrl;
use crate::task::wire::version::RecordType;

pub(super) struct Work<'a> {
    pub(super) url: PullUrl,
    /// As it was last seen.
    pub(super) pull: &'a PullRequest,
    pub(super) files: Option<&'a [ChangedFile]>,
    pub(super) outside_scope: Vec<String>,
    pub(super) head: Head,
    /// The pages of the feedback that has no answer.
    pub(super) feedback: Vec<String>,
    pub(super) has_unread_answer: bool,
    pub(super) stamp: Option<Box<str>>,
    /// What was asked for and could not be read.
    pub(super) unread: Vec<NoticeKind>,
}

/// The answer to a read, if it is in and of this variant.
macro_rules! glance {
    ($lookup:ident, $query:expr, $variant:ident) => {
        match $lookup.glance(&$query) {
            Some(Answer::$variant(fact)) => Some(fact),
            _ => None,
        }
    };
}

impl<'a> Work<'a> {
    /// `said` is every comment of the Issue.
    pub(super) fn read(
        lookup: &Lookup<'a>,
        task: &Task,
        ledger: &Ledger,
        said: &[&Comment],
        deals: &Deals,
        verdict: &Verdict,
    ) -> Option<Self> {
        let listed = find(lookup, task, verdict)?;
        let (number, sha) = (listed.number, &listed.head.sha);
        let whole = glance!(lookup, Query::Pull(number), Pull);
        let pull = whole.filter(|pull| pull.head.sha == *sha).unwrap_or(listed);
        let url = verdict.repository.name.pull(number);
        let mut work = Self {
            url,
            pull,
            files: None,
            outside_scope: Vec::new(),
            head: Head::default(),
            feedback: Vec::new(),
            has_unread_answer: false,
            stamp: None,
            unread: Vec::new(),
        };
        if pull.is_abandoned() {
            return Some(work);
        }
        work.files = glance!(lookup, Query::Files(number), Files).map(Vec::as_slice);
        work.outside_scope = task.outside_scope(work.files.unwrap_or_default());
        if pull.merged_at.is_some() && verdict.state != State::Halt {
            return Some(work);
        }

        work.head = Head::read(lookup, task, verdict, pull);

        // The PR's own page says which of its lists are empty, so those wait for it.
        if pull.is_open && (whole.is_some() || lookup.has_failed(&Query::Pull(number))) {
            let assents = deals.assents();
            let is_news = |it: &&Comment| !assents.contains(&it.id) && !deals.is_about_commit(it);
            let said = &Vec::from_iter(said.iter().copied().filter(is_news));
            work.feedback = work.said(lookup, said).unanswered(lookup, ledger, &verdict.issue.url, &work.url);
            work.stamp = work.find_stamp(lookup);
            work.has_unread_answer = work.has_asked_last(lookup, said);
        }
        let of_pull = [Query::Pull, Query::Files, Query::Reviews, Query::LineComments, Query::Comments]
            .map(|it| it(number));
        work.unread.extend(work.head.is_partial.then_some(NoticeKind::ChecksUnread));
        work.unread.extend(of_pull.iter().any(|it| lookup.has_failed(it)).then_some(NoticeKind::PrUnread));
        Some(work)
    }

    fn conversation<'l>(&self, lookup: &Lookup<'l>) -> &'l [Comment] {
        match self.pull.activity.comment_count {
            Some(0) => &[],
            _ => glance!(lookup, Query::Comments(self.pull.number), Comments).map_or(&[], |it| it),
        }
    }

    fn find_stamp(&self, lookup: &Lookup) -> Option<Box<str>> {
        self.conversation(lookup).iter().rev().filter(|it| !it.is_edited()).find_map(|it| {
            let stamp = Mark::detail(it.text(), "proof")?;
            (stamp.starts_with(self.pull.head.sha.as_str()) && lookup.trusts_author_of(it))
                .then(|| stamp.into())
        })
    }

    /// The comments of an Issue and of a PR's conversation take their ids from one sequence.
    fn has_asked_last(&self, lookup: &Lookup, said: &[&Comment]) -> bool {
        let is_of_worker = |it: &&Comment| {
            (it.mark().is_some_and(|mark| !matches!(mark, Mark::Failure | Mark::Note))
                || it.record_type() == Some(RecordType::Done))
                && lookup.trusts_author_of(it)
        };
        let of_worker = self.conversation(lookup).iter().chain(said.iter().copied()).filter(is_of_worker);
        of_worker.max_by_key(|it| it.id).is_some_and(|last| last.mark() == Some(Mark::Question))
    }

    fn said<'s>(&self, lookup: &Lookup<'a>, on_issue: &'s [&'s Comment]) -> Said<'s>
    where
        'a: 's,
    {
        let number = self.pull.number;
        let reviews: &[Review] = glance!(lookup, Query::Reviews(number), Reviews).map_or(&[], |it| it);
        let on_lines: &[LineComment] = match self.pull.activity.line_comment_count {
            Some(0) => &[],
            _ => glance!(lookup, Query::LineComments(number), LineComments).map_or(&[], |it| it),
        };
        Said { on_issue, on_pull: self.conversation(lookup), on_lines, reviews }
    }
}

/// The PR that the rules judged. A fault in the Records halts them before that, so then it is looked for.
fn find<'a>(lookup: &Lookup<'a>, task: &Task, verdict: &Verdict) -> Option<&'a PullRequest> {
    let is_own = |pull: &&PullRequest| task.misfit(&verdict.repository, pull).is_none();
    let claimed = verdict.pull.as_ref().filter(|pull| verdict.bound_pr.is_some() && is_own(pull));
    match claimed {
        Some(pull) => glance!(lookup, Query::Pull(pull.number), Pull),
        None => {
            glance!(lookup, Query::PullsFrom(task.start.content.branch.clone()), Pulls)?.iter().find(is_own)
        }
    }
}
