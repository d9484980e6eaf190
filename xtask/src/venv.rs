//! Tools from PyPI, each set in a Python environment of its own under `target/`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::workspace;

pub(crate) struct Venv(PathBuf);

impl Venv {
    /// Installs packages, each given as `NAME==VERSION`, unless an earlier run has.
    pub(crate) fn with(packages: &[&str]) -> Result<Self> {
        let venv = Self(workspace::scratch(&packages.join("-").replace("==", "-"))?);
        let finished = venv.0.join("installed");
        if !finished.exists() {
            let python = if cfg!(windows) { "python" } else { "python3" };
            workspace::run(Command::new(python).args(["-m", "venv"]).arg(&venv.0))?;
            let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
            workspace::run(Command::new(venv.program("python")).args(pip).args(packages))?;
            fs::write(finished, "")?;
        }
        Ok(venv)
    }

    pub(crate) fn program(&self, name: &str) -> PathBuf {
        self.0.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(format!("{name}{EXE_SUFFIX}"))
    }
}
