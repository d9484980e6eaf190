//! The commands, a family to a file: their arguments and their `run`.

pub(crate) mod checks;
pub(crate) mod issues;
pub(crate) mod merge_requests;
pub(crate) mod names;
pub(crate) mod setup;

#[derive(clap::Args)]
pub(crate) struct Issue {
    /// The issue's number
    #[arg(value_name = "N", value_parser = crate::input::iid)]
    iid: u64,
}
