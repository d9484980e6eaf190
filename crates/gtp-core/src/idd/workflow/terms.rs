//! What a task must achieve and may change: its description's sections, and what its notes have added.

use super::task::Task;
use crate::idd::Thread;
use crate::task::Offer;

pub(super) struct Terms {
    pub(super) criteria: Vec<String>,
    pub(super) scope: Option<Vec<String>>,
}

impl Terms {
    /// `criteria` are the description's.
    pub(super) fn of(task: Task, thread: &Thread, criteria: &[String]) -> Self {
        let (own, mut added, mut paths) = (&task.sections.scope, Vec::new(), Vec::new());
        // A claim carries out a wider scope that has its yes.
        let pending =
            thread.deals().pop().filter(|it| it.is_accepted() && matches!(it.offer, Offer::Scope { .. }));
        for (offer, _, has_yes) in
            thread.agreed().into_iter().chain(pending.map(|it| (it.offer, it.made, true)))
        {
            if let Offer::Terms { contract, .. } = &offer {
                let conditions = contract.done_conditions.iter().map(|(_, it)| it.text.to_string());
                added = [format!("Goal: {}", contract.goal)].into_iter().chain(conditions).collect();
                paths.clear();
            }
            // Only a person widens what a person has written.
            paths.extend(offer.paths().iter().filter(|_| has_yes || own.is_empty()).map(ToString::to_string));
        }
        if thread.has_lost_terms() {
            (added, paths) = Default::default();
        }
        let is_limited = !own.is_empty() || thread.has_terms();
        Self { criteria: [criteria, &added].concat(), scope: is_limited.then(|| [&own[..], &paths].concat()) }
    }
}
