//! What the core's values and GitLab's errors mean, in English and Japanese side by side.

mod failure;
pub(crate) mod feedback;
pub(crate) mod refusal;
mod request;
mod status;
pub(crate) mod step;
pub(crate) mod wait;
pub(crate) mod write;

use gtp_core::idd::Language;
use gtp_term::Lang;

pub(crate) use self::failure::{Failure, failed};

/// The language of what is written to GitLab.
pub(crate) fn language() -> Language {
    Lang::current().into()
}

/// `#1, #2`
pub(crate) fn numbers(iids: &[u64]) -> String {
    Vec::from_iter(iids.iter().map(|iid| format!("#{iid}"))).join(", ")
}
