//! One issue with the facts around it: the questions that several rules ask of it.

use super::facts::{Facts, Stop, each};
use super::feedback::{self, Condition};
use super::mending::{self, FinalMr};
use super::read::Read;
use super::step::Step;
use super::words;
use crate::Time;
use crate::idd::branch::is_work_branch_of;
use crate::idd::labels::Standing;
use crate::idd::status::STATUS;
use crate::idd::thread::Entry;
use crate::idd::{
    Discussion, Event, Issue, Marker, MergeRequest, MrState, Priority, Refusal, Role, Sections, Status,
    Thread, User, Wait, WaitReason, defer,
};
use crate::run::{Job, Subject};

/// How long a question or a proposal waits for its answer.
pub(super) const ANSWER_MINUTES: f64 = 24.0 * 60.0;

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) facts: &'a Facts,
    pub(super) me: &'a User,
    pub(super) issue: &'a Issue,
    pub(super) sections: &'a Sections,
}

impl Facts {
    /// Every issue known once `list` has been read, by number.
    pub(super) fn tasks(&self, list: Read) -> Result<impl Iterator<Item = Task<'_>>, Stop> {
        let (issues, me) = (self.issues(list)?, self.me()?);
        Ok(issues.map(move |(issue, sections)| Task { facts: self, me, issue, sections }))
    }

    pub(super) fn find(&self, iid: u64) -> Result<Option<Task<'_>>, Stop> {
        let (found, me) = (self.issue(iid)?, self.me()?);
        Ok(found.map(|(issue, sections)| Task { facts: self, me, issue, sections }))
    }

    pub(super) fn task(&self, iid: u64) -> Result<Task<'_>, Stop> {
        Ok(self.find(iid)?.ok_or(Refusal::NoIssue { iid })?)
    }
}

impl<'a> Task<'a> {
    pub(super) fn subject(self) -> Subject {
        Subject::new([&self.issue.url, &self.issue.title, &self.issue.description])
    }

    pub(super) fn iid(self) -> u64 {
        self.issue.iid
    }

    /// Whether it is open in GitLab, with this status alone.
    pub(super) fn is(self, status: Status) -> bool {
        self.issue.is_open && self.issue.status() == Some(status)
    }

    /// Whether this account is its requester, or may do all that the requester may.
    pub(super) fn is_my_request(self) -> bool {
        self.issue.is_judged_by(self.me, self.sections)
    }

    pub(super) fn require_requester(self) -> Result<(), Refusal> {
        self.status()?;
        self.issue.require_requester(self.me, self.sections)
    }

    /// By priority, then oldest first.
    pub(super) fn order(self) -> (Priority, Time, u64) {
        (self.issue.priority(), self.issue.created_at, self.iid())
    }

    pub(super) fn status(self) -> Result<Status, Refusal> {
        match self.issue.standing() {
            Standing::Is(status) => Ok(status),
            Standing::Unmanaged => Err(Refusal::Unmanaged { iid: self.iid() }),
            Standing::Conflict => Err(Refusal::Conflict { iid: self.iid() }),
        }
    }

    pub(super) fn status_after(self, event: Event) -> Result<Status, Refusal> {
        let (iid, status) = (self.iid(), self.status()?);
        let is_possible = self.issue.is_open || matches!(event, Event::Rework | Event::Finish | Event::Retry);
        match status.after(event) {
            Some(to) if is_possible => Ok(to),
            // The status of a closed issue is no longer the reason, unless it says how the issue ended.
            None if self.issue.is_open || status == Status::Done => {
                Err(Refusal::WrongStatus { iid, status, event })
            }
            _ => Err(Refusal::Closed { iid }),
        }
    }

    /// The step that makes an event happen, if the table allows it. Other writes are added to it.
    pub(super) fn transition(self, event: Event) -> Result<Step, Stop> {
        let to = self.status_after(event)?;
        self.facts.require_role(Role::PLANNER)?;
        Ok(Step::changing(self.issue, to, event.change(self.issue, to, self.me)))
    }

    /// The step that is left when everything has been done.
    pub(super) fn nothing_left(self) -> Result<Step, Stop> {
        Ok(Step::keeping(self.issue, if self.is_for_intake() { Status::Open } else { self.status()? }))
    }

    /// Whether it is an issue of the backlog, and a person has handed it to this worker's run.
    pub(super) fn is_for_intake(self) -> bool {
        let run = self.facts.run.as_ref().filter(|run| run.job != Job::Review);
        self.issue.is_open
            && !self.issue.labels.iter().any(|it| it.starts_with(STATUS))
            && run.is_some_and(|run| run.selection.numbers.contains(&self.iid()) || self.has_intake_label())
    }

    pub(super) fn has_intake_label(self) -> bool {
        self.facts.run.iter().any(|run| self.issue.labels.iter().any(|it| run.selection.is_intake(it)))
    }

    pub(super) fn thread(self) -> Result<Thread, Stop> {
        Ok(self.facts.thread(self.issue)?.judged_by(|user| self.issue.is_judged_by(user, self.sections)))
    }

    /// Whether the list of issues says that it has no notes, and they have not been read since.
    pub(super) fn is_listed_without_notes(self) -> bool {
        self.issue.note_count == Some(0) && !self.facts.has_read(&Read::Notes(self.iid()))
    }

    /// Its thread, at no request if it is listed without notes. That will do for choosing an
    /// issue, but not for claiming it.
    pub(super) fn listed_thread(self) -> Result<Thread, Stop> {
        if self.is_listed_without_notes() { Ok(Thread::default()) } else { self.thread() }
    }

    /// Its MRs, oldest first.
    pub(super) fn mrs(self) -> Result<Vec<&'a MergeRequest>, Stop> {
        let all = self.facts.mrs_since(self.issue.created_at)?.iter();
        let mut own = Vec::from_iter(
            all.filter(|mr| !mr.is_from_fork && is_work_branch_of(&mr.source_branch, self.iid())),
        );
        own.sort_by_key(|mr| mr.iid);
        Ok(own)
    }

    pub(super) fn open_mr(self) -> Result<Option<&'a MergeRequest>, Stop> {
        Ok(self.mrs()?.into_iter().rfind(|mr| mr.state == MrState::Open))
    }

    pub(super) fn required_mr(self) -> Result<&'a MergeRequest, Stop> {
        let (iid, status, newest) =
            (self.iid(), self.status()?, self.mrs()?.pop().map(|mr| (mr.iid, mr.state)));
        Ok(self.open_mr()?.ok_or(Refusal::NoOpenMr { iid, status, newest })?)
    }

    /// The open final MR that it was posted for.
    pub(super) fn final_mr(self) -> Result<Option<FinalMr<'a>>, Stop> {
        FinalMr::of(self.facts, self.issue, self.sections)
    }

    /// The MRs whose threads its worker answers.
    pub(super) fn discussed_mrs(self) -> Result<Vec<&'a MergeRequest>, Stop> {
        let (own, last) = (self.open_mr(), self.final_mr());
        Ok(own?.into_iter().chain(last?.map(|it| it.mr)).collect())
    }

    /// Theirs, each with its MR.
    pub(super) fn discussions(self) -> Result<Vec<(&'a MergeRequest, &'a Discussion)>, Stop> {
        let of = |mr| Ok(self.facts.discussions(mr)?.iter().map(move |it| (mr, it)));
        Ok(each(self.discussed_mrs()?.into_iter().map(of))?.into_iter().flatten().collect())
    }

    /// Whether it was posted to merge a final MR's target into that MR's branch.
    pub(super) fn is_for_conflict(self) -> Result<bool, Stop> {
        Ok(self.final_mr()?.is_some_and(|it| it.mending.has_conflict()))
    }

    /// What is said of its open MR, if it has one, and in the threads of a final MR that it is for.
    pub(super) fn condition(self) -> Result<Condition<'a>, Stop> {
        let (own, last) = (self.own_condition(), self.final_mr());
        let mut condition = own?;
        last?.map(|it| it.add_threads(&mut condition)).transpose()?;
        Ok(condition)
    }

    fn own_condition(self) -> Result<Condition<'a>, Stop> {
        let Some(mr) = self.open_mr()? else { return Ok(Condition::default()) };
        let (condition, thread) = (Condition::of(self.facts, mr, Some(self.issue)), self.listed_thread());
        let mut condition = condition?;
        for (note, is_on_issue) in words::open_comments(self.facts, &thread?, &condition.comments)? {
            condition
                .feedback
                .push(feedback::of_comment(note, if is_on_issue { &self.issue.url } else { &mr.url }));
        }
        Ok(condition)
    }

    /// The same, with the logs of the failed jobs.
    pub(super) fn full_condition(self) -> Result<Condition<'a>, Stop> {
        let mut condition = self.condition()?;
        if let Some(mr) = self.open_mr()? {
            condition = condition.with_jobs(self.facts, mr)?;
        }
        if let Some(last) = self.final_mr()? {
            condition.feedback.extend(last.faults(&self.thread()?)?.with_jobs(self.facts, last.mr)?.feedback);
        }
        Ok(condition)
    }

    /// What keeps a run from an issue for a final MR, if its cause has gone before any work was done.
    pub(super) fn lack_of_cause(self) -> Result<Option<Wait>, Stop> {
        if mending::trusted(self.facts, self.issue)?.is_none() {
            return Ok(None);
        }
        let thread = self.listed_thread()?;
        let faults = self.final_mr()?.map(|it| it.faults(&thread)).transpose()?.unwrap_or_default();
        let has_cause = !faults.feedback.is_empty()
            || thread.entries().iter().any(|it| it.is_answer() || it.markers.contains(&Marker::Submitted))
            || !self.condition()?.feedback.is_empty()
            || self.open_mr()?.map_or(Ok(false), |mr| self.facts.has_changes(mr))?;
        let reason =
            if faults.ci.is_unsettled { WaitReason::PipelineRunning } else { WaitReason::NothingToMend };
        Ok((!has_cause).then(|| reason.of(self.iid())))
    }

    /// Whether its open MR changes a file or, for a final MR's conflict, has a commit. A merge may keep every file as it is.
    pub(super) fn has_work(self) -> Result<bool, Stop> {
        let Some(mr) = self.open_mr()? else { return Ok(false) };
        Ok(self.facts.has_changes(mr)?
            || self.is_for_conflict()? && mr.sha.as_deref() != self.facts.branch(&mr.target_branch)?)
    }

    /// Whether it was handed in as needing no code, and has none.
    pub(super) fn needs_no_changes(self, thread: &Thread) -> Result<bool, Stop> {
        Ok(thread.needs_no_changes()
            && !self.open_mr()?.map_or(Ok(false), |mr| self.facts.has_changes(mr))?)
    }

    pub(super) fn has_merged_mr(self) -> Result<bool, Stop> {
        Ok(self.mrs()?.iter().any(|mr| mr.state == MrState::Merged))
    }

    /// Its newest MR, if a person has closed that and has merged no other since it was opened.
    pub(super) fn rejected_mr(self) -> Result<Option<&'a MergeRequest>, Stop> {
        let mut mrs = self.mrs()?;
        let merged_at = mrs.iter().filter(|mr| mr.state == MrState::Merged).map(|mr| mr.ended_at).max();
        Ok(mrs.pop().filter(|mr| mr.state == MrState::Closed && Some(mr.created_at) >= merged_at))
    }

    /// Whether it has had an MR, has none open, and nobody has taken it up again since the last one ended.
    pub(super) fn has_ended(self) -> Result<bool, Stop> {
        let ended_at = self.mrs()?.iter().map(|mr| mr.ended_at).max();
        let (Some(ended_at), None) = (ended_at, self.open_mr()?) else { return Ok(false) };
        let (thread, reopenings) = (self.thread(), self.facts.reopenings(self.iid()));
        let thread = thread?;
        let notes = thread.newest(&Marker::Rework).into_iter().chain(thread.worker().map(|(_, note)| note));
        let notes = notes.chain(thread.fresh_start());
        Ok(notes.map(|note| note.created_at).chain(reopenings?.iter().copied()).all(|at| at < ended_at))
    }

    pub(super) fn is_approved_without_changes(self) -> Result<bool, Stop> {
        let thread = self.thread()?;
        Ok(!thread.since_approval().is_empty() && self.needs_no_changes(&thread)?)
    }

    pub(super) fn target_branch(self) -> Result<&'a str, Stop> {
        let base = self.facts.run.as_ref().and_then(|run| run.base.as_deref());
        self.sections.target_branch.as_deref().or(base).map_or_else(|| self.facts.default_branch(), Ok)
    }

    pub(super) fn lacks_target_branch(self) -> Result<bool, Stop> {
        let name = self.target_branch()?;
        Ok(name != self.facts.default_branch()?
            && (!is_branch_name(name) || self.facts.branch(name)?.is_none()))
    }

    /// A node writes its marker before it assigns itself, so an assignee without one is a person, whose team may use the
    /// same labels. They can claim the issue themselves. A run on their account does not, unless a node has begun it.
    pub(super) fn is_a_persons(self, thread: &Thread) -> bool {
        let is_handed_to_me =
            self.issue.is_assigned_to(self.me) && (self.facts.run.is_none() || thread.claim().is_some());
        let is_claiming = self.is_my_work(thread) && self.lease(thread).is_some();
        !(self.is_a_nodes(thread) || is_handed_to_me || is_claiming)
    }

    /// Whether it is assigned to nobody, or to an account that has claimed it.
    pub(super) fn is_a_nodes(self, thread: &Thread) -> bool {
        self.issue.assignees.is_empty() || self.issue.assignees.iter().any(|user| thread.has_worker(user))
    }

    /// Whether this node took it last.
    pub(super) fn is_my_work(self, thread: &Thread) -> bool {
        thread.worker().is_some_and(|(node, _)| node == self.facts.node.id.as_str())
    }

    /// Whether this node took it last, in this launch of a run or else in none.
    pub(super) fn is_my_claim(self, thread: &Thread) -> bool {
        self.is_my_work(thread) && thread.claim().and_then(Entry::run) == self.facts.run_id()
    }

    /// When the lease ends, while it runs.
    pub(super) fn lease(self, thread: &Thread) -> Option<Time> {
        self.running(self.leased_at(thread)?, self.lease_minutes(thread))
    }

    fn lease_minutes(self, thread: &Thread) -> f64 {
        thread.claim().and_then(Entry::lease_minutes).unwrap_or(self.facts.settings.assigned_lock_minutes)
    }

    /// The wait of everyone else, while the lease runs.
    pub(super) fn lease_wait(self, thread: &Thread) -> Option<Wait> {
        let holder = thread.worker().map(|(node, _)| node.to_owned());
        let wait = match thread.claim().and_then(Entry::run) {
            Some(_) => self.wait_for_run(self.lease(thread)),
            None => WaitReason::Lease.until(self.iid(), self.lease(thread)),
        };
        wait.map(|wait| Wait { holder, ..wait })
    }

    /// The wait for a launch whose lease ends at this time.
    pub(super) fn wait_for_run(self, until: Option<Time>) -> Option<Wait> {
        let is_overlong = crate::run::is_overlong(until?.unix() - self.facts.now.unix());
        if is_overlong { WaitReason::OverlongLease } else { WaitReason::Lease }.until(self.iid(), until)
    }

    /// When the lease ended, once it has.
    pub(super) fn expired_lease(self, thread: &Thread) -> Option<Time> {
        let end = self.leased_at(thread)?.plus_minutes(self.lease_minutes(thread));
        self.lease(thread).is_none().then_some(end)
    }

    /// With no worker marker, someone may be at work on an issue in progress, but not on one that was sent back.
    /// Nor is the launch of a run that handed it in.
    fn leased_at(self, thread: &Thread) -> Option<Time> {
        match (thread.claim(), self.is(Status::NeedsRework)) {
            (Some(claim), true) => claim.run().is_none().then_some(claim.note.created_at),
            (Some(claim), false) => Some(claim.note.created_at),
            (None, is_sent_back) => (!is_sent_back).then_some(self.issue.updated_at),
        }
    }

    /// When the wait for an answer to something asked at this time ends, while it runs.
    pub(super) fn answer_due(self, asked_at: Time) -> Option<Time> {
        self.running(asked_at, ANSWER_MINUTES)
    }

    /// Until when this node leaves the issue to others because it posted it.
    pub(super) fn self_defer(self) -> Option<Time> {
        let Facts { node, settings, now, .. } = self.facts;
        self.unless_urgent(defer::own_issue(self.issue, self.me, &node.id, settings.self_defer_minutes, *now))
    }

    /// Until when this node may not review the work because it did it.
    pub(super) fn self_review_lock(self, thread: &Thread) -> Option<Time> {
        let Facts { node, settings, now, .. } = self.facts;
        self.unless_urgent(defer::own_work(thread, &node.id, settings.self_review_lock_minutes, *now))
    }

    fn unless_urgent(self, check: defer::Check) -> Option<Time> {
        check.until.filter(|_| self.issue.priority() != Priority::High)
    }

    fn running(self, since: Time, minutes: f64) -> Option<Time> {
        (self.facts.now.minutes_since(since) < minutes).then(|| since.plus_minutes(minutes))
    }
}

/// git has no branch of these names, and no URL could ask for one.
fn is_branch_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
}
