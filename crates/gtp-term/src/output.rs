//! The process's two output streams. A closed pipe ends output quietly.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write};

use serde::Serialize;

use crate::page::is_unsafe;
use crate::{Problem, t};

/// Prints one JSON document on stdout.
pub fn print_json(value: &impl Serialize) -> Result<(), Problem> {
    let json = serde_json::to_string_pretty(value).map_err(cannot_write)?;
    // JSON escapes only C0 controls. The others can stand only inside strings, where `\u` means the same.
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars().chain(['\n']) {
        if c != '\n' && is_unsafe(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    print_verbatim(&safe)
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
