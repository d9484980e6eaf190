//! Work that an agent has done and the tool has not yet handed in, and when it needs no second launch.
//!
//! [`Saved`] and the trailer of the tool's commits are stored formats.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::brief::Brief;
use super::changes::{Flaws, outside};
use super::end::{End, Returned};
use super::job::Job;
use super::measures::{Measures, Usage};
use super::message::{Message, Question};
use super::secrets::Secrets;
use super::text::{digest, subject};
use crate::macros::coded_enum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Schema {
    #[serde(rename = "gtp-saved-work.v1")]
    V1,
}

coded_enum! {
    /// How far a job has come.
    Stage {
        /// Its work is for the next agent to finish.
        Unfinished = "unfinished",
        /// Its agent has ended with a result, and only the tool's own steps are left.
        Returned = "returned",
    }
}

/// One job's state, beside its diff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    schema: Schema,
    pub id: String,
    /// In Unix time.
    pub began: i64,
    pub job: Job,
    pub stage: Stage,
    /// The name of its diff, if it has changed anything.
    pub diff: Option<String>,
    /// Those that no comment stands for yet.
    pub launches: u32,
    #[serde(default)]
    branch: Option<String>,
    /// Where the branch was.
    pub(super) head: String,
    /// The commit of the base that it has merged.
    pub merged: Option<String>,
    /// A digest of what the task was.
    terms: String,
    /// As in its [`Brief`].
    pub reports: u32,
    pub seen: Vec<String>,
    /// With no secret in it.
    pub result: Option<String>,
    pub flaws: Flaws,
    #[serde(default)]
    pub usage: Usage,
    #[serde(default)]
    pub measures: Option<Measures>,
}

impl Saved {
    pub fn new(id: u64, began: i64, brief: &Brief, head: &str, merged: Option<&str>) -> Self {
        Self {
            schema: Schema::V1,
            id: format!("{id:016x}"),
            began,
            job: brief.job,
            stage: Stage::Unfinished,
            diff: None,
            launches: 0,
            branch: Some(brief.branch.clone()),
            head: head.to_owned(),
            merged: merged.map(str::to_owned),
            terms: terms(brief),
            reports: brief.reports,
            seen: brief.seen(),
            result: None,
            flaws: Flaws::default(),
            usage: Usage::default(),
            measures: None,
        }
    }

    /// Another try owes nothing to the work of the last.
    pub fn is_for(&self, brief: &Brief) -> bool {
        self.job == brief.job && self.branch.as_ref().is_none_or(|branch| *branch == brief.branch)
    }

    /// An agent that has mended finished work need not repeat what stays true, so `returned` gains that.
    pub fn note(&mut self, returned: &mut Returned) {
        let finished = |json: &str| {
            let all = serde_json::from_str::<Map<_, _>>(json.trim_start_matches('\u{feff}')).ok()?;
            (all.get("outcome")? == "finished").then_some(all)
        };
        let now = returned.result.clone().map_or(Some(Map::new()), |json| finished(&json.ok()?));
        if let Some((mut all, now)) = self.result.as_deref().and_then(finished).zip(now) {
            all.extend(now);
            returned.result = Some(Ok(Value::Object(all).to_string()));
        }
        let result =
            returned.result.clone().transpose().ok().filter(|_| returned.end == End::Exited(Some(0)));
        self.stage = if result.is_some() { Stage::Returned } else { Stage::Unfinished };
        self.result = result.flatten().map(|json| returned.secrets.mask_json(&json));
    }

    /// Once a comment stands for it, it is handed in as it is only if nothing was wrong with the work itself.
    pub fn note_posted(&mut self, message: &Message) {
        match message {
            Message::GivenBack => return,
            Message::Question(Question::Scope(_) | Question::PersonsPaths(_) | Question::Refused(_)) => {}
            Message::Question(_) | Message::Failure { .. } => self.stage = Stage::Unfinished,
        }
        (self.reports, self.launches) = (self.reports + 1, 0);
    }

    /// What its agent returned, if that still answers the brief: the task is the same, and no other launch has been
    /// posted since.
    pub fn returned(&self, brief: &Brief, secrets: &Secrets) -> Option<Returned> {
        let is_same = (self.job, &self.terms, self.reports) == (brief.job, &terms(brief), brief.reports);
        let result = self.result.clone().map(Ok);
        (is_same && self.stage == Stage::Returned).then(|| Returned {
            end: End::Exited(Some(0)),
            result,
            secrets: secrets.clone(),
            usage: Usage::default(),
        })
    }

    /// Whether the commit with this message is its work, and only the comment on that is missing.
    pub fn is_unreported(&self, brief: &Brief, message: &str) -> bool {
        self.is_named_by(message.trim_end()) && self.returned(brief, &Secrets::default()).is_some()
    }

    fn is_named_by(&self, trailer: &str) -> bool {
        trailer.ends_with(&format!(" job={}", self.id))
    }

    /// Whether the next agent may go on from its changes, and is not merely shown them.
    pub fn may_continue(&self, brief: &Brief, head: &str) -> bool {
        !self.flaws.is_stranded && (self.head == head || self.reports == brief.reports)
    }

    /// The message of the one commit that it becomes. The trailer tells another machine that this work is pushed.
    pub fn commit_message(&self, title: &str, issue: u64, is_finished: bool) -> String {
        let state =
            if is_finished { state(issue, self.reports) } else { format!("unfinished issue={issue}") };
        format!(
            "{}\n\nRefs #{issue}\n\nGtp-Work: {state} seen={} job={}\n",
            subject(title),
            digest(&self.seen),
            self.id
        )
    }
}

/// A review is of one commit.
fn terms(brief: &Brief) -> String {
    let head = brief.head.iter().filter(|_| !brief.job.edits());
    digest([&brief.issue.title, &brief.issue.description].into_iter().chain(&brief.criteria).chain(head))
}

fn state(issue: u64, reports: u32) -> String {
    format!("finished issue={issue} reports={reports}")
}

/// One of a branch's own commits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    /// The value of its `Gtp-Work`. A person's has none.
    pub trailer: String,
    pub paths: Vec<String>,
}

impl Commit {
    pub fn is_of(&self, saved: &Saved) -> bool {
        saved.is_named_by(&self.trailer)
    }

    /// Whether it was pushed with a question, and so never measured.
    pub fn is_unfinished(&self) -> bool {
        self.trailer.starts_with("unfinished ")
    }

    /// If it is finished work that no comment has reported yet: the feedback of the brief that its agent is known to
    /// have seen.
    pub fn unreported(&self, issue: u64, brief: &Brief) -> Option<Vec<String>> {
        let rest = self.trailer.strip_prefix(&state(issue, brief.reports))?.strip_prefix(" seen=")?;
        Some(Some(brief.seen()).filter(|seen| rest.starts_with(&digest(seen))).unwrap_or_default())
    }
}

impl Question {
    /// If the branch differs from its base outside the scope, where not only the tool has committed. `paths` are
    /// all those in which it differs.
    pub fn about_commits(brief: &Brief, paths: &[String], commits: &[Commit]) -> Option<Self> {
        let is_tools = |path: &&String| {
            let mut touching = commits.iter().filter(|commit| commit.paths.contains(path)).peekable();
            touching.peek().is_some() && touching.all(|commit| !commit.trailer.is_empty())
        };
        let theirs = Vec::from_iter(outside(brief, paths).iter().filter(|path| !is_tools(path)).cloned());
        (!theirs.is_empty()).then_some(Self::PersonsPaths(theirs))
    }
}
