//! The commands, a family to a file: their arguments and their `run`.

pub(crate) mod board;
pub(crate) mod checks;
pub(crate) mod doctor;
pub(crate) mod init;
pub(crate) mod issues;
pub(crate) mod merge_requests;
pub(crate) mod names;
mod plan;
pub(crate) mod request;
pub(crate) mod review;
mod role;
pub(crate) mod run;
pub(crate) mod setup;
pub(crate) mod work;

#[derive(clap::Args)]
pub(crate) struct Issue {
    /// The issue's number
    #[arg(value_name = "N", value_parser = crate::input::iid)]
    iid: u64,
}
