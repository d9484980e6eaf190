//! Installs the built files as a user would, and runs them.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use tempfile::TempDir;

use super::{Built, VERSION};
use crate::venv::Venv;
use crate::workspace;

const INSTALLERS: &[&str] = &["uv==0.13.15", "pipx==1.21.8"];

/// Installs a command, and returns what starts it.
type Install = fn(&Machine, &Venv, &Built) -> Result<Command>;

pub(super) fn run(built: &[Built]) -> Result<()> {
    let tools = Venv::with(INSTALLERS)?;
    let ways: [(&str, Install); 3] = [("uvx", uvx), ("pipx install", pipx), ("archive", unpack)];
    println!("Seconds to install and run, with no Rust on PATH:");
    for (way, install) in ways {
        let machine = Machine::new()?;
        for built in built {
            // Neither needs the network.
            let (args, expected): (&[&str], _) = match built.command {
                "gtp" => (&["status", "--from", "task.json", "--json"], r#""state": "in_progress""#.into()),
                other => (&["--version"], format!("{other} {VERSION}")),
            };
            let start = Instant::now();
            let printed = stdout(install(&machine, &tools, built)?.args(args))?;
            let seconds = start.elapsed().as_secs_f64();
            ensure!(printed.contains(&expected), "{way}: expected {expected}, and got:\n{printed}");
            println!("{seconds:>6.2}  {way}: {} {}", built.command, args.join(" "));
        }
    }
    Ok(())
}

fn uvx(machine: &Machine, tools: &Venv, built: &Built) -> Result<Command> {
    let mut uvx = machine.command(tools.program("uvx"));
    uvx.args(["--offline", "--python"]).arg(tools.program("python"));
    uvx.arg("--from").arg(&built.wheel).arg(built.command);
    Ok(uvx)
}

fn pipx(machine: &Machine, tools: &Venv, built: &Built) -> Result<Command> {
    // Left to choose, pipx would use the uv beside it, which most of its users do not have.
    let mut pipx = machine.command(tools.program("pipx"));
    stdout(pipx.args(["install", "--backend", "pip"]).arg(&built.wheel))?;
    Ok(machine.installed(built.command))
}

fn unpack(machine: &Machine, _: &Venv, built: &Built) -> Result<Command> {
    tar::Archive::new(GzDecoder::new(File::open(&built.archive)?)).unpack(machine.bin())?;
    Ok(machine.installed(built.command))
}

/// A temporary folder that holds a saved task, the installers' empty caches, and the only folder on `PATH`.
struct Machine(TempDir);

impl Machine {
    fn new() -> Result<Self> {
        let machine = Self(TempDir::new()?);
        fs::create_dir(machine.bin())?;
        let task = workspace::root().join("acceptance/examples/await-merge.json");
        fs::copy(task, machine.0.path().join("task.json"))?;
        Ok(machine)
    }

    fn bin(&self) -> PathBuf {
        self.0.path().join("bin")
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("PATH", self.bin()).env("PIPX_BIN_DIR", self.bin());
        for name in ["UV_CACHE_DIR", "UV_TOOL_DIR", "PIP_CACHE_DIR", "PIPX_HOME", "PIPX_MAN_DIR"] {
            command.env(name, self.0.path().join(name));
        }
        command
    }

    fn installed(&self, name: &str) -> Command {
        self.command(self.bin().join(format!("{name}{EXE_SUFFIX}")))
    }
}

fn stdout(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({}):\n{stderr}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
