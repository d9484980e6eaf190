//! The `gl` command.

mod args;
mod clone;
mod commands;
mod config;
mod input;
mod output;
mod report;
mod words;

use std::process::ExitCode;

use clap::Parser;
use gtp_term::Exit;

const DONE: Exit = Exit(0);
const FAILED: Exit = Exit(1);
const NOTHING_TO_DO: Exit = Exit(3);

fn main() -> ExitCode {
    let exit = args::Gl::parse().run().unwrap_or_else(|words::Failure(problem)| {
        problem.report();
        FAILED
    });
    exit.into()
}
