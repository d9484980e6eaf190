//! A fresh clone for a worker.

use std::path::PathBuf;

use gtp_core::idd::Project;
use gtp_term::Problem;

use crate::args::Context;

pub(crate) fn fresh(_: &Context, _: &Project, _branch: &str) -> Result<PathBuf, Problem> {
    Err(Problem::new("not built yet"))
}
