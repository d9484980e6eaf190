//! GitHub's published schemas, examples and recordings.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

const PACKAGES: [&str; 4] = ["@octokit/openapi@24.0.0", "@octokit/fixtures@23.1.2", "ajv@8", "ajv-formats@3"];

/// The npm packages, in a scratch folder.
pub(super) struct Octokit {
    pub(super) folder: PathBuf,
}

impl Octokit {
    pub(super) fn install() -> Result<Self> {
        let folder = workspace::scratch("octokit")?;
        let install =
            ["install", "--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"];
        workspace::run(Command::new("npm").args(install).arg(&folder).args(PACKAGES).stdout(Stdio::null()))?;
        Ok(Self { folder })
    }

    /// Runs `schemas.cjs`, which prints a JSON array.
    pub(super) fn ask(&self, args: &[&OsStr]) -> Result<Vec<Value>> {
        let mut node = Command::new("node");
        node.env("NODE_PATH", self.folder.join("node_modules"))
            .arg(workspace::script("schemas.cjs"))
            .args(args);
        let output = node.stderr(Stdio::inherit()).output().context("cannot start node; is it installed?")?;
        ensure!(output.status.success(), "schemas.cjs failed ({})", output.status);
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
