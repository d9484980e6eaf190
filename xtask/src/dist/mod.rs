//! `cargo xtask dist`: a wheel and an archive of each command for this system, and their checksums.

mod check;

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::venv::Venv;
use crate::workspace;

const COMMANDS: [&str; 2] = ["gtp", "gl"];
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MATURIN: &str = "maturin==1.17.1";
/// Links against an old glibc, so that a Linux build also runs on systems older than the builder's.
const ZIG: &str = "ziglang==0.17.1";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Then install each file outside the checkout, with no Rust on PATH, run it, and print the seconds
    #[arg(long)]
    check: bool,
}

/// The files of one command.
struct Built {
    command: &'static str,
    wheel: PathBuf,
    archive: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let triple = host_triple()?;
    let tools = Venv::with(if cfg!(target_os = "linux") { &[MATURIN, ZIG] } else { &[MATURIN] })?;
    let out = workspace::target()?.join("dist");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    let mut built = Vec::new();
    for command in COMMANDS {
        let wheel = wheel(&tools, command, &triple, &out)?;
        built.push(Built { command, wheel, archive: archive(command, &triple, &out)? });
    }
    let files = built.iter().flat_map(|built| [&built.archive, &built.wheel]);
    let sums = files.map(|file| checksum_line(file)).collect::<Result<String>>()?;
    fs::write(out.join("SHA256SUMS"), &sums)?;
    print!("In {}:\n{sums}", out.display());
    if args.check { check::run(&built) } else { Ok(()) }
}

/// Rust's name for this system, such as `x86_64-unknown-linux-gnu`.
fn host_triple() -> Result<String> {
    let about = String::from_utf8(workspace::cargo().args(["--version", "--verbose"]).output()?.stdout)?;
    Ok(about.lines().find_map(|line| line.strip_prefix("host: ")).context("cargo names no host")?.into())
}

/// Compiles the command, and packs it into a wheel.
fn wheel(tools: &Venv, command: &str, triple: &str, out: &Path) -> Result<PathBuf> {
    let mut maturin = Command::new(tools.program("maturin"));
    maturin.current_dir(workspace::root());
    maturin.args(["build", "--release", "--locked", "--target", triple]);
    maturin.arg("--manifest-path").arg(format!("crates/{command}-cli/Cargo.toml")).arg("--out").arg(out);
    if cfg!(target_os = "linux") {
        maturin.args(["--zig", "--compatibility", "manylinux2014"]);
        maturin.env("CARGO_ZIGBUILD_PYTHON_PATH", tools.program("python"));
    }
    workspace::run(&mut maturin)?;

    for entry in fs::read_dir(out)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(&format!("{command}_cli-")) {
            return Ok(entry.path());
        }
    }
    bail!("maturin left no wheel of {command} in {}", out.display())
}

/// Packs the binary that maturin compiled. `action/install.sh` relies on the name and the layout.
fn archive(command: &str, triple: &str, out: &Path) -> Result<PathBuf> {
    let name = format!("{command}{EXE_SUFFIX}");
    let binary = workspace::target()?.join(triple).join("release").join(&name);
    ensure!(binary.exists(), "maturin left no {}", binary.display());
    let path = out.join(format!("{command}-{VERSION}-{triple}.tar.gz"));
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default()));
    tar.mode(tar::HeaderMode::Deterministic);
    tar.append_path_with_name(binary, name)?;
    tar.append_path_with_name(workspace::root().join("LICENSE"), "LICENSE")?;
    tar.into_inner()?.finish()?;
    Ok(path)
}

/// A line as `sha256sum` prints it.
fn checksum_line(file: &Path) -> Result<String> {
    let digest = Sha256::digest(fs::read(file)?);
    let hex = Vec::from_iter(digest.iter().map(|byte| format!("{byte:02x}"))).concat();
    Ok(format!("{hex}  {}\n", file.file_name().context("a file has no name")?.display()))
}
