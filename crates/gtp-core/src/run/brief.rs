//! What an agent is told.

use std::ops::Range;

use serde::Serialize;

use super::job::Job;
use super::links::Linked;
use super::text::{cut, digest};
use super::visible;
use crate::macros::coded_enum;

const TITLE_BYTES: usize = 1024;
const DESCRIPTION_BYTES: usize = 24 << 10;
/// For all the entries of one list together.
const LIST_BYTES: usize = 12 << 10;
const FEEDBACK_BYTES: usize = 48 << 10;
const MAX_ENTRIES: usize = 100;
/// How much of those the words that wait for an answer may take. The rest is for logs and for what went before.
const OPEN_BYTES: usize = 40 << 10;
const MAX_OPEN: usize = 80;
/// Of how many closed PRs the comments are read.
pub(crate) const TRIES_SHOWN: usize = 3;
const EARLIER_TRIES: &str = "A person closed these earlier tries, and this one began anew without their changes. What was said on them follows, and still holds:";
/// How many lines of code are shown above a thread's own.
pub(super) const CONTEXT_LINES: u64 = 3;

coded_enum! {
    /// Which version of a file a line is in.
    Side {
        Old = "old",
        New = "new",
    }
}

coded_enum! {
    /// The sorts of [`Feedback`].
    FeedbackKind {
        /// A review, or a request for rework.
        Review = "review",
        /// A thread, or a comment on a line.
        Thread = "thread",
        /// Any other comment.
        Comment = "comment",
        /// What was said after a question.
        Answer = "answer",
        /// A failed check, with its log up to the failure.
        Check = "check",
        /// The files in which the base branch conflicts.
        Conflict = "conflict",
        /// The changed paths that are outside the scope.
        Scope = "scope",
        /// The new files that are too many or too large.
        Size = "size",
        /// A command of the repository's that has failed, with the end of its output.
        Verify = "verify",
        /// The conditions that have no Evidence.
        Evidence = "evidence",
        /// What the tool posted after an earlier launch. It asks for nothing.
        Earlier = "earlier",
    }
}

/// One thing for an agent to deal with, or to know.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Feedback {
    /// What stands for it while it waits for an agent. No two launches finish with the same ones alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub kind: FeedbackKind,
    /// What it says.
    pub text: String,
    /// Who said it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// The check's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The file that it is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The line that it is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The first line, if it is on several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    /// Those lines and a few above, as they were when it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The commit that has them, if the forge gives no code.
    #[serde(skip)]
    pub commit: Option<String>,
    /// Whether the forge hides it from guests, so that its words must not be repeated.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub internal: bool,
    /// Whether an outsider wrote it, so that it asks for nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
}

impl Feedback {
    /// By nobody, and on no file.
    pub fn new(kind: FeedbackKind, text: impl Into<String>) -> Self {
        Self {
            id: None,
            kind,
            text: text.into(),
            author: None,
            name: None,
            path: None,
            line: None,
            start_line: None,
            side: None,
            code: None,
            commit: None,
            internal: false,
            untrusted: false,
        }
    }

    /// A failed check, with what it said.
    pub fn of_check(name: &str, output: impl Into<String>) -> Self {
        Self { name: Some(name.to_owned()), ..Self::new(FeedbackKind::Check, output) }
    }

    /// `withheld` are the paths whose changes were left out.
    pub fn of_applied_work(withheld: &[String]) -> Self {
        let rest = String::from_iter(
            withheld.iter().map(|path| format!("\nLeft out, since it cannot be pushed: {path}")),
        );
        let text = "An earlier agent's work was not pushed. It is in the files now, and `git diff HEAD` shows it. Keep what is right, and undo the rest.";
        Self::new(FeedbackKind::Earlier, format!("{text}{rest}"))
    }

    /// It goes before the comments on these PRs or MRs, such as `#7`.
    pub(crate) fn of_earlier_tries(closed: impl Iterator<Item = String>) -> Option<Self> {
        let closed = Vec::from_iter(closed).join(", ");
        (!closed.is_empty()).then(|| Self::new(FeedbackKind::Earlier, format!("{EARLIER_TRIES} {closed}")))
    }

    pub fn of_command(command: &str, output: &str) -> Self {
        Self::new(
            FeedbackKind::Verify,
            format!("`{command}` fails on the branch with the work so far:\n{output}"),
        )
    }

    pub fn of_weakened(altered: &[String], output: &str) -> Self {
        let text = "The change alters what existing tests expect, and none of its own tests fails without it. Restore them and fix the code, or add a test that fails without the change.";
        Self::new(
            FeedbackKind::Verify,
            format!("{text} It alters: {}\nAs they were, the tests print:\n{output}", altered.join(", ")),
        )
    }

    /// For an agent that mends the work of one whose result is `said`.
    pub fn of_earlier_result(said: &str) -> Self {
        let text = "The work so far is in the files, and `git diff HEAD` shows it. Your result is about the whole of it. The last was:";
        Self::new(FeedbackKind::Earlier, format!("{text}\n{said}"))
    }

    pub fn of_shown_work(diff: &str) -> Self {
        Self::new(
            FeedbackKind::Earlier,
            format!("An earlier agent's work was not pushed, and is not in the files:\n{diff}"),
        )
    }

    /// Where its code is to be read: a blob as git names it, and lines of that, counted from 0.
    pub fn source(&self) -> Option<(String, Range<usize>)> {
        let commit =
            self.commit.as_ref().filter(|it| !it.is_empty() && it.chars().all(|c| c.is_ascii_hexdigit()))?;
        let first = self.start_line.or(self.line)?.saturating_sub(CONTEXT_LINES + 1);
        Some((format!("{commit}:{}", self.path.as_ref()?), first as usize..self.line? as usize))
    }

    /// Whether someone said it, and waits for an answer.
    fn is_open_word(&self) -> bool {
        use FeedbackKind::*;
        self.id.is_some() && matches!(self.kind, Review | Thread | Comment | Answer)
    }

    /// A list of paths, one on each line.
    pub fn of_paths(kind: FeedbackKind, paths: &[String]) -> Self {
        Self::new(kind, paths.join("\n"))
    }
}

/// The issue of a [`Brief`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Subject {
    /// Its page.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Its description.
    pub description: String,
}

impl Subject {
    /// With only what a reader sees of the title and description.
    pub(crate) fn new([url, title, description]: [&str; 3]) -> Self {
        Self {
            url: url.into(),
            title: visible::characters(title),
            description: visible::markdown(description),
        }
    }
}

/// All that an agent is told of a task, and where its clone comes from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Brief {
    /// What it is launched for.
    pub job: Job,
    /// The issue.
    pub issue: Subject,
    /// The other issues that it points to.
    pub linked: Vec<Linked>,
    /// What must hold.
    pub criteria: Vec<String>,
    /// The paths that may change, if the task limits them.
    pub scope: Option<Vec<String>>,
    /// Oldest first.
    pub feedback: Vec<Feedback>,
    /// The names of the checks that the repository runs, where Evidence has to name them.
    pub checks: Vec<String>,
    /// The branch that is checked out.
    pub branch: String,
    /// The branch that the work is to be merged into.
    pub base: String,
    /// The commit that the forge showed for `branch`, if all this is about that commit alone.
    #[serde(skip)]
    pub head: Option<String>,
    /// Whether `base` is merged into `branch` before the launch.
    #[serde(skip)]
    pub merges_base: bool,
    /// Whether its PR has a description already.
    #[serde(skip)]
    pub(crate) is_described: bool,
    /// Whether a person has to agree to the terms that its agent writes.
    #[serde(skip)]
    pub needs_approval: bool,
    /// Whether each condition is shown by a check or a file, as on GitHub.
    #[serde(skip)]
    pub needs_evidence: bool,
    /// Whether its threads are about work that is in `base` already, so that replies may be all that is needed.
    #[serde(skip)]
    pub(crate) may_only_reply: bool,
    /// How many of the tool's comments on the task report a launch or ask a question.
    #[serde(skip)]
    pub reports: u32,
    /// The id of a conflict, whose feedback only the merge in the clone can give.
    #[serde(skip)]
    conflict: Option<String>,
    /// Those that a preset may run.
    #[serde(skip)]
    pub commands: Vec<String>,
    #[serde(skip)]
    pub verify: Option<String>,
    /// Those of [`GUIDES`](super::GUIDES) that the clone has.
    #[serde(skip)]
    pub guides: Vec<String>,
    #[serde(skip)]
    pub has_submodules: bool,
    /// Whether some paths are under a git filter, such as LFS.
    #[serde(skip)]
    pub has_filters: bool,
    /// The project's own place for its CI configuration.
    #[serde(skip)]
    pub(crate) ci_path: Option<String>,
}

impl Brief {
    /// With no criteria, scope or feedback.
    pub fn new(job: Job, issue: [&str; 3], branch: &str, base: &str) -> Self {
        Self {
            job,
            issue: Subject::new(issue),
            criteria: Vec::new(),
            scope: None,
            feedback: Vec::new(),
            checks: Vec::new(),
            branch: branch.to_owned(),
            base: base.to_owned(),
            head: None,
            merges_base: false,
            is_described: false,
            needs_approval: false,
            needs_evidence: false,
            may_only_reply: false,
            reports: 0,
            conflict: None,
            linked: Vec::new(),
            commands: Vec::new(),
            verify: None,
            guides: Vec::new(),
            has_submodules: false,
            has_filters: false,
            ci_path: None,
        }
    }

    /// For a second agent, which judges the work on this brief before it is pushed.
    pub fn for_review(&self) -> Self {
        use FeedbackKind::*;
        let feedback = self.feedback.iter().filter(|it| {
            matches!(it.kind, Review | Thread | Comment | Answer) || it.text.starts_with(EARLIER_TRIES)
        });
        let commands = Job::Review.permissions(&[]).commands;
        Self { job: Job::Review, feedback: feedback.cloned().collect(), commands, ..self.clone() }
    }

    /// Gives an id to each fault of the branch at `tip` that the forge has none for.
    pub(crate) fn name_faults(&mut self, tip: &str) {
        use FeedbackKind::*;
        let id = |kind: FeedbackKind, name: &str, text: &str| format!("{kind}-{}", digest([tip, name, text]));
        for it in self.feedback.iter_mut().filter(|it| matches!(it.kind, Check | Scope | Evidence)) {
            it.id.get_or_insert_with(|| id(it.kind, it.name.as_deref().unwrap_or_default(), &it.text));
        }
        self.conflict = self.merges_base.then(|| id(Conflict, "", ""));
    }

    /// The causes of the launch, as its reply lists them: the ids of all that fits in what the agent is given.
    pub fn seen(&self) -> Vec<String> {
        let ids = self.fitting().into_iter().filter_map(|it| it.id.as_ref()).chain(&self.conflict);
        let is_plain = |id: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
        ids.map(|id| if is_plain(id) && !id.contains("--") { id.clone() } else { digest([id]) }).collect()
    }

    /// The open words that fit whole, from the oldest on, and the newest of the rest. A word that is left out stays
    /// open for the next launch.
    fn fitting(&self) -> Vec<&Feedback> {
        let (mut words, rest): (Vec<_>, Vec<_>) =
            self.feedback.iter().enumerate().partition(|(_, it)| it.is_open_word());
        let sums = words.iter().scan(0, |sum, (_, it)| {
            *sum += it.text.len();
            Some(*sum)
        });
        let whole = sums.take_while(|sum| *sum <= OPEN_BYTES).count();
        words.truncate(whole.clamp(1, MAX_OPEN));
        words.extend(&rest[rest.len().saturating_sub(MAX_ENTRIES - words.len())..]);
        words.sort_by_key(|(at, _)| *at);
        words.into_iter().map(|(_, it)| it).collect()
    }

    /// The same within the limits on size, and how many entries of the feedback that leaves out.
    pub(super) fn bounded(&self) -> (Self, usize) {
        let kept = self.fitting();
        let left_out = self.feedback.len() - kept.len();
        let of_words = kept.iter().filter(|it| it.is_open_word()).map(|it| it.text.len()).sum::<usize>();
        let rest = kept.iter().filter(|it| !it.is_open_word()).map(|it| &it.text);
        let each = share(FEEDBACK_BYTES - of_words.min(OPEN_BYTES), rest);
        let each_code = share(LIST_BYTES, kept.iter().flat_map(|it| &it.code));
        let short = |text: &Option<String>| text.as_deref().map(|text| cut(text, 200));
        let feedback = kept.iter().map(|it| Feedback {
            id: short(&it.id),
            text: cut(&it.text, if it.is_open_word() { OPEN_BYTES } else { each }),
            author: short(&it.author),
            name: short(&it.name),
            path: short(&it.path),
            code: it.code.as_ref().map(|code| cut(&visible::code(code), each_code)),
            commit: None,
            ..**it
        });
        let issue = Subject {
            url: self.issue.url.clone(),
            title: cut(&self.issue.title, TITLE_BYTES),
            description: cut(&self.issue.description, DESCRIPTION_BYTES),
        };
        let (criteria, scope, checks) =
            (list(&self.criteria), self.scope.as_deref().map(list), list(&self.checks));
        (Self { issue, criteria, scope, checks, feedback: feedback.collect(), ..self.clone() }, left_out)
    }
}

fn list(entries: &[String]) -> Vec<String> {
    let (kept, rest) = entries.split_at(entries.len().min(MAX_ENTRIES));
    let (each, more) = (share(LIST_BYTES, kept), rest.len());
    kept.iter().map(|it| cut(it, each)).chain((more > 0).then(|| format!("[{more} more]"))).collect()
}

/// The length to cut texts at so that together they fit. What the short ones leave goes to the long ones.
fn share<'a>(mut room: usize, texts: impl IntoIterator<Item = &'a String>) -> usize {
    let mut lengths = Vec::from_iter(texts.into_iter().map(String::len));
    lengths.sort_unstable();
    for (at, length) in lengths.iter().enumerate() {
        let equal = room / (lengths.len() - at);
        if *length > equal {
            return equal;
        }
        room -= length;
    }
    usize::MAX
}
