//! Text on its way into GitLab, which would run a line such as `/close` with the rights of the token.

use std::mem::discriminant;

use super::forge::Note;
use super::marker::{Marker, NAMESPACE};
use super::node::NodeId;
use super::refusal::Refusal;

/// GitLab's limit for a note. That for a description is a little higher.
const MAX_BYTES: usize = 1_000_000;

/// A description or a note in which no line is a quick action, in the form in which GitLab stores it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Markdown(String);

impl Markdown {
    /// Puts a space before each line that could be a quick action, which renders the same in a paragraph.
    /// Code blocks get it too, since GitLab's versions differ on what is one. Markers stay markers.
    pub fn new(text: &str) -> Result<Self, Refusal> {
        // GitLab deletes every `\r` first, which could turn `\r/close` into a command.
        let text = text.replace('\r', "");
        let mut safe = String::with_capacity(text.len());
        for line in text.trim_end().split_inclusive('\n') {
            safe.extend([if could_be_command(line) { " " } else { "" }, line]);
        }
        if safe.len() > MAX_BYTES { Err(Refusal::TooLong { limit: MAX_BYTES }) } else { Ok(Self(safe)) }
    }

    /// The description of an issue that this node posts.
    pub fn created_by(text: &str, node: &NodeId) -> Result<Self, Refusal> {
        Self::marked(text, &[Marker::Creator(node.to_string())])
    }

    /// A comment by `node` on an issue with these notes. If that node asked the newest question or made the
    /// newest proposal, it is marked so as not to pass for the answer. Marking every comment would keep an agent
    /// from answering another's question.
    pub fn comment_by(self, node: &NodeId, notes: &[Note]) -> Result<Self, Refusal> {
        let asks = |markers: &Vec<Marker>| {
            markers.iter().any(|it| matches!(it, Marker::Question | Marker::Proposal))
        };
        let asked = notes.iter().map(|note| (note.id, Marker::all_in(&note.body))).filter(|(_, it)| asks(it));
        let is_asker = asked
            .max_by_key(|(id, _)| *id)
            .is_some_and(|(_, it)| it.contains(&Marker::AskedBy(node.to_string())));
        if is_asker && Marker::all_in(&self.0).is_empty() {
            Self::marked(&self.0, &[Marker::WorkerNote])
        } else {
            Ok(self)
        }
    }

    /// A description that takes the place of `old`, and still says where the issue came from.
    pub fn replacing(text: &str, old: &str) -> Result<Self, Refusal> {
        let mut origin = Marker::all_in(old);
        origin
            .retain(|marker| matches!(marker, Marker::Creator(_) | Marker::PlanTask(_) | Marker::FinalMr(_)));
        Self::marked(text, &origin)
    }

    /// The text with these markers, in place of any of the same kinds that it had.
    pub(super) fn marked(text: &str, markers: &[Marker]) -> Result<Self, Refusal> {
        let is_replaced = |old: &Marker| markers.iter().any(|new| discriminant(new) == discriminant(old));
        let given = Self::new(text)?.0;
        let (mut text, mut copied) = (String::new(), 0);
        for (_, place) in Marker::located(&given).into_iter().filter(|(old, _)| is_replaced(old)) {
            text.push_str(&given[copied..place.start]);
            copied = place.end;
        }
        text.push_str(&given[copied..]);
        let lines = Vec::from_iter(markers.iter().map(Marker::to_string)).join("\n");
        let text = text.trim_end();
        let after = if text.is_empty() { lines.clone() } else { format!("{text}\n\n{lines}") };
        // A code fence or a quote that the text leaves open would swallow what follows it.
        for candidate in [after, format!("{lines}\n\n{text}")] {
            let candidate = Self::new(&candidate)?;
            if Marker::all_in(&candidate.0).iter().filter(|it| is_replaced(it)).eq(markers) {
                return Ok(candidate);
            }
        }
        // Taking a marker out has made a new one of what stood around it.
        Self::new(&format!("{lines}\n\n{}", Self::inert(text)))
    }

    /// A user's text in which nothing is a marker.
    pub(super) fn inert(text: &str) -> String {
        let text = text.replace('\r', "");
        let mut parts = text.split("<!--");
        let first = parts.next().unwrap_or_default();
        let opening = |rest: &str| if rest.trim_start().starts_with(NAMESPACE) { "&lt;!--" } else { "<!--" };
        [first].into_iter().chain(parts.flat_map(|rest| [opening(rest), rest])).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `stored` is what GitLab keeps of this.
    pub fn is_stored_as(&self, stored: &str) -> bool {
        self.0.trim() == stored.replace('\r', "").trim()
    }
}

/// The list of commands changes, so any one word counts. `/usr/bin` and `/**` are none.
fn could_be_command(line: &str) -> bool {
    let word = line.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
    word.is_some_and(|word| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)))
}
