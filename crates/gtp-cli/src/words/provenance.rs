//! Whether facts were read just now or replayed, which changes what a report may claim.

use gtp_core::Time;
use gtp_github::GitHub;

/// Where the facts came from.
#[derive(Clone, Copy)]
pub(crate) enum Provenance {
    Live { has_token: bool },
    Replay { taken_at: Time },
}

impl Provenance {
    pub(crate) fn live(github: &GitHub) -> Self {
        Self::Live { has_token: github.has_token() }
    }
}
