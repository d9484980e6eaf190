//! The process's two output streams. A closed pipe ends output quietly.

use std::io::{self, ErrorKind, Write};

use serde::Serialize;

use crate::environment::variable;
use crate::escape::{inert_in_logs, json_text};
use crate::problem::Problem;
use crate::t;

/// Prints one JSON document on stdout.
pub fn print_json(value: &impl Serialize) -> Result<(), Problem> {
    print_verbatim(&json_text(value))
}

/// Prints on stdout a document that the program itself has made safe for a terminal.
///
/// Scripts read it back, so it goes byte for byte, except for the runner's commands in GitHub Actions.
pub fn print_verbatim(text: &str) -> Result<(), Problem> {
    let text = if variable("GITHUB_ACTIONS").is_some() { inert_in_logs(text.into()) } else { text.into() };
    write(io::stdout().lock(), &text)
}

/// Ends the process with the argument parser's message, which may quote an argument.
pub fn exit_with_usage(error: &clap::Error) -> ! {
    let text = error.render().to_string();
    let safe = inert_in_logs(text.as_str().into());
    if safe == text || !error.use_stderr() {
        error.exit()
    }
    let _ = write(io::stderr().lock(), &safe);
    std::process::exit(error.exit_code())
}

pub(crate) fn write(mut stream: impl Write, text: &str) -> Result<(), Problem> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(cannot_write(error)),
        _ => Ok(()),
    }
}

fn cannot_write(error: impl std::fmt::Display) -> Problem {
    Problem::new(t!("The output could not be written: {error}", "出力を書き込めません: {error}"))
}
