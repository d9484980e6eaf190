//! What a bound Contract and Start ask of a PR.

use crate::task::diagnostic::Cause;
use crate::task::forge::{ChangedFile, PullRequest, Repository};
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
        } else if self.start.disregards(pull) {
            Some(Cause::PrEndedBeforeStart)
        } else if !self.start.precedes(pull) {
            Some(Cause::PrNotAfterStart { created_at: pull.created_at })
        } else {
            None
        }
    }

    /// What a PR changes outside the scope.
    pub(super) fn scope_breach(&self, lookup: &Lookup, pull: &PullRequest) -> Result<Option<Cause>, NoState> {
        let paths = self.outside_scope(lookup.files(pull.number)?);
        Ok((!paths.is_empty()).then_some(Cause::OutOfScope { paths }))
    }

    pub(super) fn outside_scope(&self, files: &[ChangedFile]) -> Vec<String> {
        let touched = files.iter().flat_map(|file| [&file.path].into_iter().chain(&file.previous_path));
        self.contract.content.outside_scope(touched.map(String::as_str))
    }
}
