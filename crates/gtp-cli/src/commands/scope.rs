//! `gtp scope`

use clap::Args;
use gtp_term::{Exit, Problem};

/// Not built yet
#[derive(Args)]
pub(crate) struct Scope {}

impl Scope {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        Err(Problem::new("not built yet"))
    }
}
