//! What no command may do. The referee keeps its own record of owners and approvals, and reads no marker.

use std::collections::{BTreeMap, BTreeSet};

use forge_sim::gitlab::{MergeRequest, State, World};
use test_kit::Run;

use crate::support::{DAY, Story};

pub(super) struct Step<'a> {
    /// `USER/NODE`.
    pub(super) who: &'static str,
    pub(super) command: &'a str,
    pub(super) is_cut: bool,
    pub(super) run: &'a Run,
    pub(super) before: &'a World,
    pub(super) after: &'a World,
}

#[derive(Default)]
pub(super) struct Referee {
    pub(super) dependencies: BTreeMap<u64, u64>,
    /// Each change of status that a command made.
    pub(super) moves: BTreeSet<(String, String)>,
    /// The issues that were sent back, and not taken up since.
    pub(super) rejected: BTreeSet<u64>,
    /// Who last took each issue, and the second at which their lease ends.
    leases: BTreeMap<u64, (&'static str, i64)>,
    /// The head of each issue's MR when it was approved.
    approvals: BTreeMap<u64, Option<String>>,
}

fn require(holds: bool, broken: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken.into()) }
}

fn open_mr(world: &World, issue: u64) -> Option<&MergeRequest> {
    world.mr_of(issue).map(|mr| world.mr(mr)).filter(|mr| mr.state == State::Opened)
}

/// The id of a thread that has only its first note.
pub(super) fn unanswered_thread(world: &World, issue: u64) -> Option<String> {
    let notes = Vec::from_iter(open_mr(world, issue)?.notes.iter().filter(|note| note.thread.is_some()));
    let ids = Vec::from_iter(notes.iter().map(|note| note.discussion_id()));
    ids.iter().find(|id| ids.iter().filter(|other| other == id).count() == 1).cloned()
}

pub(super) fn has_feedback(world: &World, issue: u64) -> bool {
    let is_red = |mr: &MergeRequest| {
        mr.pipelines.last().is_some_and(|it| it.status == "failed" && mr.sha.as_ref() == Some(&it.sha))
    };
    unanswered_thread(world, issue).is_some()
        || open_mr(world, issue).is_some_and(|mr| !mr.diffs.is_empty() && (mr.has_conflicts || is_red(mr)))
}

impl Referee {
    pub(super) fn owner(&self, issue: u64) -> Option<&'static str> {
        self.leases.get(&issue).map(|lease| lease.0)
    }

    pub(super) fn judge(&mut self, step: &Step) -> Result<(), String> {
        self.judge_project(step).map_err(|broken| format!("{broken}\n{}", step.run))
    }

    fn judge_project(&mut self, step: &Step) -> Result<(), String> {
        let Step { before, after, .. } = step;
        require(matches!(step.run.status, Some(0 | 1 | 3)), "it crashed")?;
        require(after.merges == before.merges, "gl merged")?;
        require(after.quick_actions.is_empty(), "a quick action ran")?;
        require(before.mrs.iter().all(|mr| after.mr(mr.iid).state == mr.state), "gl closed an MR")?;
        require(after.issues.len() == before.issues.len(), "an issue came or went")?;
        require(step.is_cut || after.locks() <= before.locks(), "a lock was left")?;
        for issue in before.issues.iter().map(|issue| issue.iid) {
            let broken =
                |what| format!("#{issue}, {} to {}: {what}", before.status(issue), after.status(issue));
            self.judge_issue(step, issue).map_err(broken)?;
        }
        Ok(())
    }

    fn judge_issue(&mut self, step: &Step, issue: u64) -> Result<(), String> {
        let Step { who, command, before, after, .. } = *step;
        let (old, new) = (before.issue(issue), after.issue(issue));
        let (from, to) = (before.status(issue), after.status(issue));
        if from.is_empty() {
            return require(format!("{old:?}") == format!("{new:?}"), "an issue with no status was touched");
        }
        require(!to.is_empty() && !to.contains('+'), "it has not exactly one status")?;
        self.judge_ownership(step, issue)?;

        let is_sweep = ["review sweep", "review next"].contains(&command);
        let is_anyones = [("blocked", "open"), ("approved", "review-ready")].contains(&(&from, &to));
        if !command.starts_with("work") && !who.starts_with(&old.author) {
            let is_same = old.labels == new.labels || is_sweep && is_anyones;
            let rest =
                (old.state, &old.assignee, &old.description) == (new.state, &new.assignee, &new.description);
            require(is_same && rest, "a reviewer who is not the requester changed it")?;
        }

        if to == "needs-rework" {
            self.rejected.insert(issue);
        } else if to == "in-progress" {
            self.rejected.remove(&issue);
        }
        require(to != "approved" || !self.rejected.contains(&issue), "a rejection ended as approved")?;
        require(
            to != "approved" || from == to || !has_feedback(before, issue),
            "it was approved over feedback",
        )?;
        let is_submitted = (&*from, &*to) == ("in-progress", "review-ready");
        require(
            !is_submitted || unanswered_thread(before, issue).is_none(),
            "it was submitted over a thread",
        )?;

        let mr = open_mr(after, issue);
        let head = mr.and_then(|mr| mr.sha.clone());
        if to == "approved"
            && command == "review approve N"
            && (from != to || new.notes.len() > old.notes.len())
        {
            self.approvals.insert(issue, head);
        } else if to == "approved" && is_sweep && !step.is_cut && mr.is_some() && new.state == State::Opened {
            require(self.approvals[&issue] == head, "an approval outlived a push and a sweep")?;
        }
        if from != to {
            self.moves.insert((from, to));
        }
        Ok(())
    }

    fn judge_ownership(&mut self, step: &Step, issue: u64) -> Result<(), String> {
        let Step { who, command, before, after, .. } = *step;
        let (from, to, now) = (before.status(issue), after.status(issue), before.now.as_second());
        let holder = self.leases.get(&issue).filter(|lease| now < lease.1).map(|lease| lease.0);
        let is_claim = command.starts_with("work claim");
        let has_won = is_claim && step.run.status == Some(0) && step.run.json()["issue"]["iid"] == issue;
        let has_noted = after.notes_with(issue, "") > before.notes_with(issue, "");
        // A claim that is cut short may have taken the issue without saying so.
        if has_won || to == "in-progress" && (from != to || is_claim && has_noted) {
            let is_free = from != "in-progress" || holder.is_none_or(|holder| holder == who);
            require(is_free && to == "in-progress", "it has two owners")?;
            let is_handed_in = ["review-ready", "approved"].contains(&&*from);
            let may_take_back = self.owner(issue) == Some(who) && has_feedback(before, issue);
            require(!is_handed_in || may_take_back, "it was taken out of review")?;
            let dependency = self.dependencies.get(&issue).map(|&iid| before.issue(iid));
            let is_merged = |iid| before.mr_of(iid).is_some_and(|mr| before.mr(mr).state == State::Merged);
            let is_ready = dependency.is_none_or(|it| {
                it.state == State::Closed || it.has_label("status:done") || is_merged(it.iid)
            });
            require(is_ready, "work began before its dependency")?;
            if has_noted || holder != Some(who) {
                self.leases.insert(issue, (who, now + DAY * 60));
            }
        } else if from == "in-progress" && !["in-progress", "done"].contains(&&*to) {
            let is_freed = command == "request release N" && to == "open";
            require(is_freed || self.owner(issue) == Some(who), "a node moved the work of another")?;
            require(to != "review-ready" || holder.is_some(), "it was submitted without a lease")?;
        }
        Ok(())
    }
}
