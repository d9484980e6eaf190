//! The `gtp` command.

mod args;
mod commands;
mod git;
mod github;
mod reader;
mod report;
mod target;
mod words;

use std::process::ExitCode;

use clap::Parser;
use gtp_term::Exit;

const YES: Exit = Exit(0);
const NO: Exit = Exit(1);
const CANNOT_TELL: Exit = Exit(2);

fn main() -> ExitCode {
    let exit = args::Gtp::parse().run().unwrap_or_else(|problem| {
        problem.report();
        CANNOT_TELL
    });
    exit.into()
}
