//! `gl doctor`

use clap::Args;
use gtp_term::{Exit, Problem};

use crate::args::Context;
use crate::words::Failure;

/// Not built yet
#[derive(Args)]
pub(crate) struct Doctor {}

impl Doctor {
    pub(crate) fn run(self, _: &Context) -> Result<Exit, Failure> {
        Err(Problem::new("not built yet").into())
    }
}
