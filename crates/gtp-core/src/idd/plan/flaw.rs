//! What can be wrong with a plan file.

use super::Size;

/// A problem and its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The line, from 1.
    pub line: usize,
    pub flaw: Flaw,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    Syntax { cause: String },
    SecondDocument,
    Commented { text: String },
    Split { text: String },
    PastLimit { limit: Limit },
    UnknownKey { key: String, known: &'static [&'static str] },
    DuplicateKey { key: String },
    Missing { key: &'static str },
    NotKeys { known: &'static [&'static str] },
    NotText { key: &'static str },
    NotNumber { key: &'static str, typed: String },
    BadPriority { typed: String },
    BadPath { typed: String },
    BadId { typed: String },
    BadFeature { typed: String },
    FeatureAndParent,
    DuplicateId { id: String, first_line: usize },
    TooLarge { size: Size },
    UnknownDependency { typed: String },
    NoIssue { iid: u64 },
    Cycle { ids: Vec<String> },
    BadAccount { typed: String },
    NoAccount { name: String },
    SeveralAssignees,
    BadLabel { typed: String },
    ReservedLabel { typed: String },
}

impl Flaw {
    pub(super) fn at(self, line: usize) -> Finding {
        Finding { line, flaw: self }
    }

    /// The stable code that stands for it in JSON.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Syntax { .. } | Self::SecondDocument => "syntax",
            Self::Commented { .. } => "unquoted_hash",
            Self::Split { .. } => "unquoted_comma",
            Self::PastLimit { .. } => "past_limit",
            Self::UnknownKey { .. } => "unknown_key",
            Self::DuplicateKey { .. } => "duplicate_key",
            Self::Missing { .. } => "missing",
            Self::NotKeys { .. }
            | Self::NotText { .. }
            | Self::NotNumber { .. }
            | Self::BadPriority { .. }
            | Self::BadPath { .. }
            | Self::BadId { .. }
            | Self::BadAccount { .. }
            | Self::SeveralAssignees
            | Self::BadLabel { .. }
            | Self::BadFeature { .. } => "bad_value",
            Self::FeatureAndParent => "feature_and_derived_from",
            Self::DuplicateId { .. } => "duplicate_id",
            Self::TooLarge { .. } => "too_large",
            Self::UnknownDependency { .. } => "unknown_dependency",
            Self::NoIssue { .. } => "unknown_issue",
            Self::Cycle { .. } => "cycle",
            Self::NoAccount { .. } => "unknown_account",
            Self::ReservedLabel { .. } => "reserved_label",
        }
    }
}

/// What a plan can have too much of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// Bytes of the file, with its aliases written out.
    Bytes,
    /// Keys, values and comments, with its aliases written out.
    Values,
    /// Levels of nesting.
    Depth,
    Tasks,
    /// Existing issues that it names.
    Issues,
    /// Dependencies of all tasks together.
    Dependencies,
    /// Characters of a title.
    Title,
    /// Acceptance criteria of one task.
    Criteria,
    /// Bytes of one task's body and criteria. Escaped, they still fit a description.
    TaskBytes,
    /// Accounts that it names, and names in one list of accounts, labels or paths.
    Names,
}

impl Limit {
    /// The most that is accepted.
    pub fn most(self) -> usize {
        match self {
            Self::Bytes => 2 << 20,
            Self::Values => 50_000,
            Self::Depth => 16,
            Self::Tasks | Self::Issues | Self::Criteria | Self::Names => 200,
            Self::Dependencies => 20_000,
            Self::Title => 255,
            Self::TaskBytes => 100_000,
        }
    }

    pub(super) fn check(self, count: usize, line: usize) -> Result<(), Finding> {
        if count > self.most() { Err(Flaw::PastLimit { limit: self }.at(line)) } else { Ok(()) }
    }
}
