//! `gtp list`

use clap::Args;
use gtp_term::{Exit, Problem};

/// Not built yet
#[derive(Args)]
pub(crate) struct List {}

impl List {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        Err(Problem::new("not built yet"))
    }
}
