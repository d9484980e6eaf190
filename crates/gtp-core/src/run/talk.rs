//! The prose around a task on GitHub, which no verdict reads: what people said, and what the tool posted.

mod links;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::brief::{CONTEXT_LINES, Feedback, FeedbackKind, Side, TRIES_SHOWN};
use super::outsiders::{self, Labelling, Past, Unvouched};
use super::selection::Selection;
use super::tally::Tally;
use super::text::cut;
use super::visible;
use crate::Time;
use crate::talk::{self, Entry};
use crate::task::{
    Answer, Authors, ConditionId, DETAILS, MARKER, MAX_DOUBTS, Mark, Offer, Query, Text, Verdict, correct,
    doubt, is_trusted,
};

/// What is kept of one comment.
const KEPT_BYTES: usize = 64 << 10;

/// The check's name or the file's path for each condition.
pub(super) type Evidence = BTreeMap<ConditionId, Text>;

/// Where something was said.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// On the Issue.
    Issue,
    /// In the PR's conversation.
    Pull,
    /// As the text of a review.
    Review,
    /// In a thread of the PR, by the id of its first comment.
    Thread(u64),
}

/// Where in the PR's diff a comment is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lines {
    pub path: String,
    pub start: Option<u64>,
    pub end: Option<u64>,
    pub is_old: bool,
    /// The diff down to its last line.
    pub hunk: String,
}

/// A comment or a review.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Said {
    /// As for a [`Comment`](crate::task::Comment).
    pub author: Option<String>,
    /// As for a [`Comment`](crate::task::Comment).
    pub association: Option<String>,
    /// When it last changed. GitHub does not say that of a review.
    pub updated_at: Option<Time>,
    pub is_by_bot: bool,
    pub lines: Option<Lines>,
    /// When others could first read it.
    pub at: Time,
    place: Place,
    id: u64,
    text: String,
    /// What a reader sees of it.
    shown: String,
}

impl Said {
    /// By an unknown author.
    pub fn new(place: Place, id: u64, at: Time, text: &str) -> Self {
        let (text, shown) = (cut(text, KEPT_BYTES), cut(visible::markdown(text).trim(), KEPT_BYTES));
        Self {
            author: None,
            association: None,
            updated_at: None,
            is_by_bot: false,
            lines: None,
            place,
            id,
            at,
            text,
            shown,
        }
    }

    /// Settles which of those who are shown as outsiders count all the same. `ask` answers all of these
    /// queries, with nothing for one that GitHub refuses.
    pub fn identify<E>(
        all: &mut [Self],
        authors: Option<&Authors>,
        ask: impl FnOnce(&[Query]) -> Result<Vec<Option<Answer>>, E>,
    ) -> Result<(), E> {
        let doubt = |it: &Self| {
            doubt(authors, it.author.as_deref(), it.association.as_deref()).filter(|_| !it.is_by_bot)
        };
        let queries = Vec::from_iter(
            IndexSet::<_>::from_iter(all.iter().rev().filter_map(doubt)).into_iter().take(MAX_DOUBTS),
        );
        let answers = BTreeMap::from_iter(queries.iter().zip(ask(&queries)?));
        for said in all {
            let permission = doubt(said).and_then(|query| answers.get(&query)?.as_ref());
            correct(&mut said.association, permission);
        }
        Ok(())
    }

    pub fn counts(&self, authors: Option<&Authors>) -> bool {
        is_trusted(authors, self.author.as_deref(), self.association.as_deref())
    }

    /// Whether a person wrote it, and neither the tool nor a bot.
    fn is_word(&self) -> bool {
        self.mark().is_none() && !self.is_by_bot && !self.is_record()
    }

    fn mark(&self) -> Option<Mark> {
        Mark::of(&self.text)
    }

    fn is_plan(&self) -> bool {
        matches!(Mark::offer(&self.text), Some((Offer::Terms { .. }, _)))
    }

    /// Whether it tells how a job ended.
    fn is_report(&self) -> bool {
        self.mark().is_some_and(|mark| mark != Mark::Note)
    }

    fn is_record(&self) -> bool {
        self.place == Place::Issue && self.text.lines().any(|line| line == MARKER)
    }

    /// The anchor of its page.
    fn anchor(&self) -> String {
        let kind = match self.place {
            Place::Issue | Place::Pull => "issuecomment-",
            Place::Review => "pullrequestreview-",
            Place::Thread(_) => "discussion_r",
        };
        format!("{kind}{}", self.id)
    }

    fn entry(&self) -> Entry<'_> {
        let place = match self.place {
            Place::Issue => talk::Place::Issue,
            Place::Pull | Place::Review => talk::Place::Change,
            Place::Thread(id) => talk::Place::Thread(id),
        };
        let (act, answers) = Mark::meaning(&self.text, self.is_by_bot);
        Entry { id: self.anchor(), place, author: self.author.as_deref(), act, answers }
    }

    fn as_feedback(&self, kind: FeedbackKind) -> Feedback {
        let mut feedback = Feedback::new(kind, Vec::from_iter(self.shown.lines()).join("\n"));
        feedback.author = self.author.clone().filter(|_| self.mark().is_none());
        if let Some(Lines { path, start, end, is_old, .. }) = &self.lines {
            (feedback.path, feedback.start_line, feedback.line) = (Some(path.clone()), *start, *end);
            feedback.side = end.map(|_| if *is_old { Side::Old } else { Side::New });
        }
        feedback
    }
}

impl Lines {
    fn code(&self) -> Option<String> {
        let own = self.end?.saturating_sub(self.start.or(self.end)?).saturating_add(1 + CONTEXT_LINES);
        // The lines of the other side stand between them.
        let (other, mut count) = (if self.is_old { '+' } else { '-' }, 0);
        let mut lines = Vec::from_iter(self.hunk.lines().rev().take_while(|line| {
            count += u64::from(!line.starts_with(other));
            count <= own
        }));
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

/// An Issue's text, with what had happened to it by then.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct History {
    pub title: String,
    pub description: String,
    /// Of either, by anyone.
    pub last_edit: Option<Time>,
    /// Each label that a person or a bot put on it, as if they had said its name. Oldest first.
    pub labellings: Vec<Said>,
}

/// An Issue's text, and what was said on it and on its PR.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Talk {
    title: String,
    description: String,
    /// Who opened the Issue, if a reply of theirs would count.
    pub author: Option<String>,
    is_by_member: bool,
    opened_at: Time,
    /// What counts, oldest first.
    said: Vec<Said>,
    /// What those whose Records would not count have said, oldest first. It can only be shown.
    outside: Vec<Said>,
    /// What counts of the comments on the PRs of earlier tries. They can only be shown too.
    closed: Vec<Said>,
}

impl Talk {
    /// `opening` tells who opened the Issue.
    pub fn new(
        [title, description]: [&str; 2],
        opening: Said,
        mut said: Vec<Said>,
        authors: Option<&Authors>,
    ) -> Self {
        said.sort_by_key(|it| (it.at, it.id));
        let (said, outside): (Vec<_>, _) = said.into_iter().partition(|it| it.counts(authors));
        let is_by_member = opening.counts(authors);
        let author = opening.author.filter(|_| is_by_member);
        Self {
            title: title.into(),
            description: description.into(),
            author,
            is_by_member,
            opened_at: opening.at,
            said,
            outside,
            closed: Vec::new(),
        }
    }

    /// The closed PRs whose comments an agent is shown.
    pub fn earlier_tries(verdict: &Verdict) -> &[u64] {
        let all = &verdict.offers.earlier_tries;
        &all[all.len().saturating_sub(TRIES_SHOWN)..]
    }

    /// The same, with what was said on those.
    #[must_use]
    pub fn after(self, mut closed: Vec<Said>, authors: Option<&Authors>) -> Self {
        closed.retain(|it| it.counts(authors));
        closed.sort_by_key(|it| (it.at, it.id));
        Self { closed, ..self }
    }

    /// The Issue's title and description.
    pub fn text(&self) -> [&str; 2] {
        [&self.title, &self.description]
    }

    pub fn is_by_member(&self) -> bool {
        self.is_by_member
    }

    /// An outsider's Issue with the text of its `history`, if a member has handed that text over.
    pub fn vouched(
        self,
        history: Option<History>,
        verdict: &Verdict,
        selection: &Selection,
    ) -> Result<Self, Unvouched> {
        let History { title, description, last_edit, labellings } = history.ok_or(Unvouched::Unread)?;
        let labellings = labellings.iter().filter(|it| selection.hands_over(&it.text));
        let labellings = labellings.map(|it| Labelling {
            label: &it.text,
            at: it.at,
            is_by_member: it.counts(verdict.authors.as_ref()),
        });
        let words = self.said.iter().filter(|it| it.place == Place::Issue && it.is_word());
        let (last_word, is_begun) = (words.map(|it| it.at).max(), verdict.contract.is_some());
        Past { labellings: labellings.collect(), last_word, is_begun, last_edit }.vouch()?;
        Ok(Self { title, description, ..self })
    }

    /// The launches since a person's last word.
    pub fn tally(&self) -> Tally {
        Tally::of(&Vec::from_iter(self.said.iter().filter(|it| !it.is_record()).map(Said::entry)))
    }

    pub(super) fn reports(&self) -> u32 {
        self.said.iter().filter(|said| said.is_report()).count() as u32
    }

    /// Whether work has been handed in on the PR.
    pub fn has_handed_in(&self) -> bool {
        self.said.iter().any(|it| it.place == Place::Pull && it.is_report())
    }

    /// The first comment of the thread with this `id` in a brief, and whether the tool has answered that there.
    pub fn thread_of(&self, id: &str) -> Option<(u64, bool)> {
        let said = self.said.iter().find(|it| it.anchor() == id)?;
        let Place::Thread(first) = said.place else { return None };
        Some((
            first,
            self.said.iter().any(|it| it.place == said.place && Mark::detail(&it.text, "seen") == Some(id)),
        ))
    }

    /// What agents have named as Evidence. The newest name for a condition stands.
    pub(super) fn evidence(&self) -> Evidence {
        let decode =
            |text| serde_json::from_slice::<Evidence>(&Vec::from_iter(percent_decode_str(text))).ok();
        self.said.iter().filter_map(|said| decode(Mark::detail(&said.text, "evidence")?)).flatten().collect()
    }

    /// All of the Issue's conversation, since an agent remembers nothing, and of the PR's what is open.
    pub(super) fn feedback(&self, verdict: &Verdict) -> Vec<Feedback> {
        let last_report = self.said.iter().rposition(Said::is_report);
        let contract = self.said.iter().find(|it| it.is_record()).map_or(u64::MAX, |it| it.id);
        let is_open = |said: &Said| {
            // The verdict has no feedback before there is a PR, and was read before this.
            let is_unjudged = verdict.work_pull.is_none() || said.at > verdict.issue.updated_at;
            let anchor = format!("#{}", said.anchor());
            verdict.feedback.iter().any(|url| url.ends_with(&anchor))
                || is_unjudged
                    && said.place == Place::Issue
                    && said.id > contract
                    && said.mark().is_none()
                    && !said.is_record()
                    && !verdict.offers.assents.contains(&said.id)
        };
        let (mut chosen, mut is_asked) = (Vec::<(&Said, Feedback)>::new(), false);
        // Once there is a Contract, the criteria and the scope say what was agreed.
        let is_spent =
            |it: &Said| it.mark() == Some(Mark::Note) || it.is_plan() && verdict.contract.is_some();
        for (at, said) in self.said.iter().enumerate().filter(|(_, it)| !is_spent(it)) {
            is_asked = said.mark().map_or(is_asked && !said.is_record(), |mark| mark == Mark::Question);
            let is_open = is_open(said);
            let kind = match said.place {
                _ if said.mark().is_some() => {
                    (is_asked || Some(at) == last_report).then_some(FeedbackKind::Earlier)
                }
                _ if said.is_record() && !is_open => None,
                Place::Issue if is_asked => Some(FeedbackKind::Answer),
                Place::Issue => Some(FeedbackKind::Comment),
                _ if !is_open => None,
                Place::Pull => Some(FeedbackKind::Comment),
                Place::Review => Some(FeedbackKind::Review),
                Place::Thread(_) => Some(FeedbackKind::Thread),
            };
            let feedback = match kind {
                Some(FeedbackKind::Thread) => {
                    chosen.retain(|(it, feedback)| it.place != said.place || feedback.id.is_none());
                    self.thread(said)
                }
                Some(kind) => said.as_feedback(kind),
                None => continue,
            };
            // Its offer is not shown.
            if verdict.offers.assents.contains(&said.id) && kind == Some(FeedbackKind::Comment) {
                continue;
            }
            chosen.push((said, Feedback { id: is_open.then(|| said.anchor()), ..feedback }));
        }
        let last_word = |place: &Place| {
            chosen.iter().filter(|(it, _)| it.is_word() && it.place == *place).map(|(it, _)| it.at).max()
        };
        let seen = outsiders::seen(self.outside.iter().map(|it| (it, it.updated_at, last_word(&it.place))));
        chosen.extend(seen.into_iter().map(|said| {
            let feedback = said.as_feedback(FeedbackKind::Comment);
            (said, Feedback { author: said.author.clone(), untrusted: true, ..feedback })
        }));
        chosen.sort_by_key(|(said, _)| (said.at, said.id));
        let tries = Self::earlier_tries(verdict).iter().map(|number| format!("#{number}"));
        let closed =
            self.closed.iter().filter(|it| it.is_word() && !it.shown.is_empty()).map(|it| Feedback {
                code: it.lines.as_ref().and_then(Lines::code),
                ..it.as_feedback(FeedbackKind::Comment)
            });
        let all = chosen.into_iter().map(|(_, feedback)| feedback);
        all.chain(Feedback::of_earlier_tries(tries)).chain(closed).collect()
    }

    /// All that counts of the thread that `open` is in.
    fn thread(&self, open: &Said) -> Feedback {
        let mut feedback = open.as_feedback(FeedbackKind::Thread);
        feedback.code = open.lines.as_ref().and_then(Lines::code);
        let all = Vec::from_iter(self.said.iter().filter(|it| it.place == open.place));
        if all.len() > 1 {
            let signed = |it: &&Said| format!("@{}: {}", it.author.as_deref().unwrap_or_default(), it.shown);
            feedback.text = Vec::from_iter(all.iter().map(signed)).join("\n\n");
        }
        feedback
    }
}

/// One of the tool's comments, made unlike any other by the id of its job.
pub fn signed(comment: &str, id: u64) -> String {
    comment.replacen(DETAILS, &format!("{DETAILS}job={id:016x} "), 1)
}

/// A comment of the tool's, which stands for this many launches.
pub(super) fn marked(mark: Mark, launches: u32, details: &[(&str, String)], text: &str) -> String {
    let details = String::from_iter(details.iter().map(|(key, value)| format!(" {key}={value}")));
    format!("{}\n{DETAILS}launches={launches}{details} -->\n\n{text}\n", mark.line())
}

/// The detail that lists the causes which a comment answers.
pub(super) fn seen(ids: &[String]) -> (&'static str, String) {
    ("seen", ids.join(","))
}

pub(super) fn evidence(evidence: &Evidence) -> Option<(&'static str, String)> {
    let json = serde_json::json!(evidence).to_string();
    (!evidence.is_empty()).then(|| ("evidence", utf8_percent_encode(&json, NON_ALPHANUMERIC).to_string()))
}
