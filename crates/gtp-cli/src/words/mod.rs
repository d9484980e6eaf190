//! What the core's values mean, in English and Japanese side by side.

pub(crate) mod authors;
pub(crate) mod cause;
pub(crate) mod changes;
pub(crate) mod flaw;
pub(crate) mod limits;
pub(crate) mod next;
pub(crate) mod no_state;
pub(crate) mod refusal;
pub(crate) mod remedy;
pub(crate) mod state;
pub(crate) mod stop;

use std::fmt::Display;

pub(crate) use gtp_term::quoted;
use gtp_term::t;

/// The code and the text of a remark beside a Record that is not posted yet.
pub(crate) type Note = (&'static str, String);

/// A commit, by its first twelve digits.
pub(crate) fn short(sha: &impl Display) -> String {
    format!("{sha:.12}")
}

/// The first few items, and how many more there are.
pub(crate) fn some_of(items: &[impl Display]) -> String {
    const SHOWN: usize = 10;
    let shown = Vec::from_iter(items.iter().take(SHOWN).map(ToString::to_string)).join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => t!("{shown} and {more} more", "{shown} ほか {more} 件"),
    }
}

pub(crate) fn author(login: Option<&str>) -> String {
    login.map_or_else(|| t!("a deleted account", "削除済みアカウント"), str::to_owned)
}
