//! What a task must achieve and may change: its description's sections, and what its notes have added.

use super::task::Task;
use crate::idd::Thread;
use crate::task::Offer;

#[derive(Debug, Default)]
pub(super) struct Terms {
    pub(super) criteria: Vec<String>,
    /// Empty if nothing limits it.
    pub(super) scope: Vec<String>,
}

impl Terms {
    /// `criteria` are the description's.
    pub(super) fn of(task: Task, thread: &Thread, criteria: &[String]) -> Self {
        let mut added = Self::default();
        for (offer, _) in thread.agreed() {
            if let Offer::Terms { contract, .. } = &offer {
                let conditions = contract.done_conditions.iter().map(|(_, it)| it.text.to_string());
                let criteria = [format!("Goal: {}", contract.goal)].into_iter().chain(conditions).collect();
                added = Self { criteria, scope: Vec::new() };
            }
            added.scope.extend(offer.paths().iter().map(ToString::to_string));
        }
        // A wider scope must not become the whole of one that a person has since removed.
        let is_limited = !task.sections.scope.is_empty() || thread.has_terms();
        let scope = task.sections.scope.iter().cloned().chain(added.scope).filter(|_| is_limited);
        Self { criteria: [criteria, &added.criteria].concat(), scope: scope.collect() }
    }
}
