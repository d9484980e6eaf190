//! A missing state, as every report takes it.

use gtp_core::task::{IssueUrl, NoState};
use gtp_term::Problem;

use crate::provenance::Provenance;
use crate::words;

/// Why there is no state, in words.
pub(crate) struct Unknown {
    pub(crate) issue_url: Option<String>,
    pub(crate) code: &'static str,
    pub(crate) resource: String,
    pub(crate) status: Option<u16>,
    pub(crate) problem: Problem,
}

impl Unknown {
    pub(crate) fn of(issue: &IssueUrl, no_state: &NoState, source: Provenance) -> Self {
        Self {
            issue_url: Some(issue.to_string()),
            code: no_state.code(),
            resource: no_state.resource.clone(),
            status: no_state.failure().and_then(|failure| failure.status),
            problem: words::no_state::explain(issue, no_state, source),
        }
    }

    pub(crate) fn invalid_url(typed: &str, problem: Problem) -> Self {
        Self {
            issue_url: Some(typed.to_owned()),
            code: "invalid_issue_url",
            ..Self::before_reading(None, typed, problem)
        }
    }

    pub(crate) fn before_reading(issue: Option<&IssueUrl>, resource: &str, problem: Problem) -> Self {
        let issue_url = issue.map(IssueUrl::to_string);
        Self {
            issue_url,
            code: "acquisition_incomplete",
            resource: resource.to_owned(),
            status: None,
            problem,
        }
    }
}
