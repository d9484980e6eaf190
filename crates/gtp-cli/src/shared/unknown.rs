//! A missing state, as every report takes it.

use gtp_core::task::status::AcquisitionError;
use gtp_core::task::{IssueUrl, NoState};
use gtp_term::Problem;

use crate::words;
use crate::words::provenance::Provenance;

/// Why there is no state, in the user's language.
pub(crate) struct Unknown {
    pub(crate) issue_url: Option<String>,
    pub(crate) error: AcquisitionError,
}

impl Unknown {
    pub(crate) fn of(issue: &IssueUrl, no_state: &NoState, source: Provenance) -> Self {
        Self::worded(
            Some(issue.to_string()),
            no_state.into(),
            words::no_state::explain(issue, no_state, source),
        )
    }

    pub(crate) fn invalid_url(typed: &str, problem: Problem) -> Self {
        Self::worded(Some(typed.to_owned()), AcquisitionError::invalid_url(typed, String::new()), problem)
    }

    pub(crate) fn before_reading(issue: Option<&IssueUrl>, resource: &str, problem: Problem) -> Self {
        Self::worded(
            issue.map(IssueUrl::to_string),
            AcquisitionError::incomplete(resource, String::new()),
            problem,
        )
    }

    pub(crate) fn problem(&self) -> Problem {
        Problem { message: self.error.message.clone(), hint: self.error.hint.clone() }
    }

    fn worded(issue_url: Option<String>, mut error: AcquisitionError, problem: Problem) -> Self {
        (error.message, error.hint) = (problem.message, problem.hint);
        Self { issue_url, error }
    }
}
