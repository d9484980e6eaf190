//! Starting the runner, with no shell.

use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};

use gtp_core::handoff::Launch;

pub(super) fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

/// Runs it to its end. What it prints goes to stderr, so that stdout holds the result alone.
pub(super) fn run(launch: &Launch) -> io::Result<ExitStatus> {
    // On Windows, this also finds the `.cmd` that npm installs.
    let program = which::which(&launch.argv[0]).map_err(io::Error::other)?;
    let stdin = if launch.stdin.is_some() { Stdio::piped() } else { Stdio::null() };
    let mut child =
        Command::new(program).args(&launch.argv[1..]).stdin(stdin).stdout(io::stderr()).spawn()?;
    if let Some((mut pipe, data)) = child.stdin.take().zip(launch.stdin.as_ref()) {
        // A runner need not read it.
        let _ = pipe.write_all(data.as_bytes());
    }
    child.wait()
}
