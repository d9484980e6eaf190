//! The one rule for what an open MR needs. Claims, verdicts, sweeps and the board all go by it.

use super::ci;
use super::facts::{Facts, Stop, each, if_readable};
use super::words;
use crate::Time;
use crate::idd::{
    Discussion, Feedback, HeadPipeline, Issue, Marker, MergeRequest, Note, OpenThread, Role, Wait, WaitReason,
};
use crate::run::visible;
use crate::turn::{Ci, Turn};

/// What people and GitLab have to say about an open MR.
#[derive(Debug, Default)]
pub(super) struct Condition<'a> {
    /// Threads first, then the pipeline, then a conflict.
    pub(super) feedback: Vec<Feedback>,
    /// The threads that a worker has answered, and that a person has yet to resolve.
    pub(super) answered: Vec<OpenThread>,
    /// The comments that stand alone, by those whose notes count.
    pub(super) comments: Vec<&'a Note>,
    /// When anyone last wrote in it.
    pub(super) noted_at: Option<Time>,
    pub(super) ci: Ci,
    pub(super) turn: Turn,
}

impl<'a> Condition<'a> {
    /// `issue` is the one that the MR is for.
    pub(super) fn of(facts: &'a Facts, mr: &MergeRequest, issue: Option<&Issue>) -> Result<Self, Stop> {
        let (said, ci, is_mergeable) =
            (Self::said(facts, mr, issue), ci::of(facts, mr, issue), ci::is_mergeable(facts, mr));
        let (mut condition, ci, is_mergeable) = (said?, ci?, is_mergeable?);
        condition.turn = Turn::of(&ci, is_mergeable, condition.feedback.len());
        if let (HeadPipeline::Ran(pipeline), [_, ..]) =
            (mr.head_pipeline(facts.pipelines(mr.iid)?), &ci.failed[..])
        {
            condition.feedback.push(Feedback::Pipeline { url: pipeline.url.clone(), jobs: Vec::new() });
        }
        if is_mergeable == Some(false) {
            condition.feedback.push(Feedback::Conflict { target_branch: mr.target_branch.clone() });
        }
        Ok(Self { ci, ..condition })
    }

    /// The wait of an issue that is handed in, if its pipeline is what holds it.
    pub(super) fn wait_for_ci(&self, iid: u64) -> Option<Wait> {
        match Turn::of_ci(&self.ci) {
            Turn::Unsettled => Some(WaitReason::PipelineRunning.of(iid)),
            Turn::Stuck if self.turn == Turn::Stuck => Some(self.wait(WaitReason::CheckStuck, iid)),
            _ => None,
        }
    }

    /// With the checks that a person is told of.
    pub(super) fn wait(&self, reason: WaitReason, iid: u64) -> Wait {
        Wait { checks: self.ci.reported(), ..reason.of(iid) }
    }

    /// Adds the failed jobs and their logs, for whoever has to act on them.
    pub(super) fn with_jobs(mut self, facts: &Facts, mr: &MergeRequest) -> Result<Self, Stop> {
        for feedback in &mut self.feedback {
            if let Feedback::Pipeline { jobs, .. } = feedback
                && let HeadPipeline::Ran(pipeline) = mr.head_pipeline(facts.pipelines(mr.iid)?)
            {
                *jobs = if_readable(facts.failed_jobs(pipeline.id))?.unwrap_or_default().to_vec();
                let of_base = self.ci.reported();
                jobs.retain(|job| of_base.iter().all(|it| it.url != job.url));
            }
        }
        Ok(self)
    }

    /// The threads and comments alone.
    pub(super) fn said(facts: &'a Facts, mr: &MergeRequest, issue: Option<&Issue>) -> Result<Self, Stop> {
        let current = facts.discussions(mr)?.iter().filter(|it| it.is_unresolved || !it.is_resolvable);
        let counts = |note: &Note| Ok(facts.role_on(&note.author, issue)? >= Role::PLANNER);
        each(current.clone().flat_map(|it| &it.notes).map(counts))?;

        let noted_at = facts.discussions(mr)?.iter().flat_map(|it| &it.notes).map(|it| it.created_at).max();
        let mut condition = Self { noted_at, ..Self::default() };
        for discussion in current {
            let own = discussion.notes.iter().filter(|note| !is_copy(note));
            let counting = Vec::from_iter(own.filter(|note| counts(note) == Ok(true)));
            if !discussion.is_resolvable {
                condition.comments.extend(counting);
            } else if !counting.is_empty() {
                // A run shows outsiders' notes apart, and none of them may keep it from replying.
                let is_shown = |note: &&Note| facts.run.is_none() || counts(note) == Ok(true);
                let said = discussion.notes.iter().filter(is_shown).map(|note| {
                    let body = match facts.run {
                        Some(_) => visible::markdown(&note.body),
                        None => note.body.replace(&Marker::Reply.to_string(), ""),
                    };
                    format!("@{}: {}", note.author.username, body.trim())
                });
                let mut thread = open_thread(mr, discussion, Vec::from_iter(said).join("\n\n"));
                thread.open_note = words::open_in_thread(&counting).map(|note| note.id);
                if thread.open_note.is_none() {
                    condition.answered.push(thread);
                } else {
                    condition.feedback.push(Feedback::Thread(thread));
                }
            }
        }
        Ok(condition)
    }
}

/// Whether it only shows on the MR what a run has said on the issue.
fn is_copy(note: &Note) -> bool {
    matches!(Marker::all_in(&note.body)[..], [Marker::Run(_)])
}

fn open_thread(mr: &MergeRequest, discussion: &Discussion, text: String) -> OpenThread {
    let notes = &discussion.notes;
    OpenThread {
        id: discussion.id.clone(),
        author: notes[0].author.username.clone(),
        text,
        path: discussion.path.clone(),
        line: discussion.line,
        url: format!("{}#note_{}", mr.url, notes[0].id),
        internal: notes.iter().any(|note| note.is_internal),
        open_note: None,
    }
}

/// `page` is that of the issue or the MR that it is on.
pub(super) fn of_comment(note: Note, page: &str) -> Feedback {
    Feedback::Comment(OpenThread {
        id: words::id_of(note.id),
        url: format!("{page}#{}", words::id_of(note.id)),
        author: note.author.username,
        text: note.body,
        path: None,
        line: None,
        internal: note.is_internal,
        open_note: Some(note.id),
    })
}
