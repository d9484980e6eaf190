//! The reference CLI as a black box: installed from PyPI, and able to reach only the simulator.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::ours::{Answer, Stage};
use crate::venv::Venv;
use crate::workspace;

const VERSION: &str = "1.0.3.post1";

pub(crate) struct Reference {
    python: PathBuf,
}

impl Reference {
    pub(crate) fn install() -> Result<Self> {
        let venv = Venv::with(&[&format!("github-task-protocol=={VERSION}")])?;
        Ok(Self { python: venv.program("python") })
    }

    pub(crate) fn command(&self, stage: &Stage) -> Command {
        let mut command = Command::new(&self.python);
        command.env_clear().env("PATH", stage.folder.path()).args(["-I", "-X", "utf8"]);
        command.arg(workspace::script("reference.py")).arg(stage.server.port().to_string());
        command
    }

    /// One process for many inputs, which saves Python's start-up each time.
    pub(crate) fn resident(&self, stage: &Stage) -> Result<Resident> {
        let mut child = self.command(stage).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("no pipe from the reference")?);
        Ok(Resident { child, answers })
    }
}

pub(crate) struct Resident {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Resident {
    /// The answer has no exit code if the reference crashed.
    pub(crate) fn ask(&mut self, args: &[String]) -> Result<Answer> {
        writeln!(self.child.stdin.as_mut().context("no pipe to the reference")?, "{}", json!(args))?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let reply: Value = serde_json::from_str(&line).context("the reference stopped answering")?;
        let code = serde_json::from_value(reply["code"].clone())?;
        Ok(Answer::new(code, reply["stdout"].as_str().unwrap_or_default()))
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        // `wait` closes stdin first, which ends the launcher's loop.
        let _ = self.child.wait();
    }
}
