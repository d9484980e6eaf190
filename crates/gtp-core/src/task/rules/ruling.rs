//! What a path through the rules ends in.

use std::sync::Arc;

use crate::task::diagnostic::Diagnostic;
use crate::task::verdict::State;

/// A state and its diagnostics.
pub(super) type Ruling = (State, Vec<Diagnostic>);

pub(super) fn halt_or(state: State, diagnostics: Vec<Diagnostic>) -> Ruling {
    (if diagnostics.is_empty() { state } else { State::Halt }, diagnostics)
}

pub(super) fn link(url: &impl ToString) -> Arc<str> {
    url.to_string().into()
}
