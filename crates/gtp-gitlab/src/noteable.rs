//! An issue or a merge request, where the API treats them alike.

use std::fmt::{self, Display};

/// What a note is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noteable {
    /// The issue with this number.
    Issue(u64),
    /// The merge request with this number.
    Mr(u64),
}

/// Its path below the project.
impl Display for Noteable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Issue(iid) => write!(f, "issues/{iid}"),
            Self::Mr(iid) => write!(f, "merge_requests/{iid}"),
        }
    }
}
