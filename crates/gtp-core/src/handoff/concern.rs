//! What speaks against launching an agent with nobody watching. `run` holds a task for the same reasons.

use crate::macros::coded_enum;
use crate::task::{ScopeEntry, Verdict};

coded_enum! {
    /// Something about a source that a person should weigh before a launch.
    Concern {
        /// The Issue has no Contract.
        NoContract = "no_contract",
        /// It has none that counts, and the list of authors left Records out.
        IgnoredRecords = "ignored_records",
        /// A Record is by an outside author whom nobody has vouched for.
        OutsideAuthor = "outside_author",
        /// The Issue or the PR is closed, which is how a person calls work off even with no Stop.
        Closed = "closed",
        /// The PR is from a fork.
        Fork = "fork",
        /// The scope is the whole repository.
        WholeRepository = "whole_repository",
        /// The scope reaches `.github/`, whose workflows run with the repository's secrets.
        Automation = "automation",
        /// Auto-merge is set on the PR, so a push or a Done could cause a merge.
        AutoMerge = "auto_merge",
        /// An open Issue blocks the task.
        Blocked = "blocked",
    }
}

impl Concern {
    pub(crate) fn of_task(verdict: &Verdict) -> impl Iterator<Item = Self> + use<> {
        let scope = verdict.contract.as_ref().map(|contract| contract.content.scope());
        let entries = || scope.into_iter().flatten();
        let is_cut = verdict.ignored.iter().any(|it| it.is_by_list);
        let all = [
            (Self::NoContract, scope.is_none() && !is_cut),
            (Self::IgnoredRecords, scope.is_none() && is_cut),
            (Self::OutsideAuthor, verdict.unvouched().next().is_some()),
            (Self::Closed, !verdict.issue.is_open),
            (Self::WholeRepository, entries().any(ScopeEntry::is_everything)),
            (Self::Automation, entries().any(ScopeEntry::reaches_automation)),
            (
                Self::AutoMerge,
                verdict.work_pull.as_ref().is_some_and(|it| it.is_open && it.activity.has_auto_merge),
            ),
            (Self::Blocked, verdict.issue.open_blockers > 0),
        ];
        all.into_iter().filter_map(|(concern, applies)| applies.then_some(concern))
    }

    /// Whether only a change on GitHub lifts it, and no edit of a state.
    pub(super) fn is_firm(self) -> bool {
        matches!(self, Self::AutoMerge | Self::Blocked)
    }

    /// Whether it makes the risk high. The others call for confirmation.
    pub(super) fn is_risk(self) -> bool {
        matches!(self, Self::WholeRepository | Self::Automation)
    }
}
