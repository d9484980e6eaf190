//! The `gl` command.

mod args;
mod clone;
mod commands;
mod config;
mod context;
mod exit;
mod input;
mod output;
mod report;
mod words;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let code = args::Gl::parse().run().unwrap_or_else(|words::Failure(problem)| {
        problem.report();
        exit::FAILED
    });
    code.into()
}
