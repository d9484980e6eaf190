//! Which issues a run is about.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

/// The issues that a person asked for. With neither numbers nor labels, that is every task.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// Only these.
    pub numbers: Vec<u64>,
    /// Only those that have all of these labels, in any letter case and Unicode form.
    pub labels: Vec<String>,
    /// This label makes an issue a task, and leaves no other task out.
    pub intake: Option<String>,
}

impl Selection {
    /// Whether it holds the issue with this number and these labels.
    pub fn includes<'a>(&self, number: u64, labels: impl IntoIterator<Item = &'a String>) -> bool {
        let labels = Vec::from_iter(labels.into_iter().map(|label| folded(label)));
        (self.numbers.is_empty() || self.numbers.contains(&number))
            && self.labels.iter().all(|wanted| labels.contains(&folded(wanted)))
    }

    /// As [`includes`](Self::includes), and a closed issue only if it is named.
    pub fn keeps<'a>(
        &self,
        number: u64,
        is_open: bool,
        labels: impl IntoIterator<Item = &'a String>,
    ) -> bool {
        (is_open || !self.numbers.is_empty()) && self.includes(number, labels)
    }

    pub(crate) fn has_label(&self, label: &str) -> bool {
        self.labels.iter().any(|wanted| folded(wanted) == folded(label))
    }

    pub(crate) fn is_intake(&self, label: &str) -> bool {
        self.intake.as_ref().is_some_and(|intake| folded(intake) == folded(label))
    }

    /// Whether a member who puts this label on an Issue hands it over. Where none is named, any label does.
    pub(crate) fn hands_over(&self, label: &str) -> bool {
        self.labels.is_empty() && self.intake.is_none() || self.has_label(label) || self.is_intake(label)
    }

    /// Its labels as typed, composed and decomposed, for a forge's filter, which may tell those apart. Most have one spelling.
    pub fn spellings(&self) -> BTreeSet<Vec<String>> {
        let forms: [fn(&String) -> String; 3] =
            [String::clone, |it| it.nfc().collect(), |it| it.nfd().collect()];
        forms.map(|form| self.labels.iter().map(form).collect()).into()
    }

    /// Whether a person chose its issues, by number or by label.
    pub fn is_chosen(&self) -> bool {
        !self.numbers.is_empty() || !self.labels.is_empty()
    }
}

fn folded(label: &str) -> String {
    label.to_lowercase().nfc().collect()
}
