//! The `gtp` command.

mod args;
mod cache;
mod commands;
mod exit;
mod git;
mod github;
mod options;
mod output_file;
mod provenance;
mod reader;
mod report;
mod slips;
mod target;
mod words;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let gtp = args::Gtp::try_parse().unwrap_or_else(|error| gtp_term::exit_with_usage(&error));
    let code = gtp.run().unwrap_or_else(|problem| {
        problem.report();
        exit::CANNOT_TELL
    });
    code.into()
}
