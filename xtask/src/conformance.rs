//! `cargo xtask conformance`: case files through the real binary and HTTP, exit codes included.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use forge_sim::cases;

use crate::ours::{Gtp, Stage};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files of histories or comment bodies, one case a line
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (gtp, stage) = (Gtp::build()?, Stage::new()?);
    let mut all_failed = 0;
    for file in &args.files {
        let cases = cases::load(file)?;
        ensure!(!cases.is_empty(), "{} holds no case", file.display());
        let mut failed = 0;
        for case in &cases {
            let answer = gtp.ask(&stage, &stage.set(&case.input)?)?;
            let differences = case.judge(answer.code, &answer.json);
            if !differences.is_empty() {
                failed += 1;
                println!("FAIL {}\n    {}", case.name, differences.join("\n    "));
            }
        }
        println!("{}: {} of {} match", file.display(), cases.len() - failed, cases.len());
        all_failed += failed;
    }
    ensure!(all_failed == 0, "{all_failed} cases do not match");
    Ok(())
}
