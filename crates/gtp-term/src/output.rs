//! The process's two output streams. A closed pipe ends output quietly.

use std::io::{self, ErrorKind, Write};

use serde::Serialize;

use crate::escape::json_text;
use crate::problem::Problem;
use crate::t;

/// Prints one JSON document on stdout.
pub fn print_json(value: &impl Serialize) -> Result<(), Problem> {
    print_verbatim(&json_text(value))
}

/// Prints on stdout, byte for byte, a document that the program itself has made safe.
pub fn print_verbatim(text: &str) -> Result<(), Problem> {
    write(io::stdout().lock(), text)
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
