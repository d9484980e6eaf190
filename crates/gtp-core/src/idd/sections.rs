//! The sections of an issue's description that the rules read.

/// The language of the headings and notes that are written. Both are always read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Japanese.
    Ja,
    /// English.
    En,
}

/// What a description says about the work.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sections {
    /// The acceptance criteria.
    pub acceptance: Vec<String>,
    /// The issues of this project that must be complete first, each once.
    pub dependencies: Vec<u64>,
    /// References to issues of other projects, as they were typed.
    pub foreign_dependencies: Vec<String>,
    /// The branch that the work merges into, unless that is the project's default.
    pub target_branch: Option<String>,
}

impl Sections {
    /// Reads a description of the project whose page is `project_url`.
    pub fn read(_description: &str, _project_url: &str) -> Self {
        Self::default()
    }
}
