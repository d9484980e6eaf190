//! What a bound Contract and Start ask of a PR.

use crate::task::diagnostic::Cause;
use crate::task::forge::{PullRequest, Repository};
use crate::task::lookup::Lookup;
use crate::task::no_state::NoState;
use crate::task::verdict::Posted;
use crate::task::wire::record::{Contract, Start};

/// A Contract and a Start that are both bound.
pub(super) struct Task {
    pub(super) contract: Posted<Contract>,
    pub(super) start: Posted<Start>,
}

impl Task {
    /// Why a PR cannot be this task's.
    pub(super) fn misfit(&self, repository: &Repository, pull: &PullRequest) -> Option<Cause> {
        if pull.head.repo_id != Some(repository.id) {
            Some(Cause::PrFromOtherRepository)
        } else if pull.head.branch != self.start.content.branch.as_str() {
            Some(Cause::PrFromOtherBranch { branch: pull.head.branch.clone() })
        } else if pull.created_at <= self.start.posted_at {
            Some(Cause::PrNotAfterStart { created_at: pull.created_at })
        } else {
            None
        }
    }

    /// What a PR changes outside the scope.
    pub(super) fn scope_breach(&self, lookup: &Lookup, pull: &PullRequest) -> Result<Option<Cause>, NoState> {
        let files = lookup.files(pull.number)?;
        let touched = files.iter().flat_map(|file| [&file.path].into_iter().chain(&file.previous_path));
        let paths = self.contract.content.outside_scope(touched.map(String::as_str));
        Ok((!paths.is_empty()).then_some(Cause::OutOfScope { paths }))
    }
}
