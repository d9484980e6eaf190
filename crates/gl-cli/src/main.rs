//! The `gl` command.

mod args;
mod clone;
mod commands;
mod config;
mod context;
mod exit;
mod help;
mod input;
mod output;
mod report;
mod words;

use std::process::ExitCode;

fn main() -> ExitCode {
    args::Gl::read().run().into()
}
