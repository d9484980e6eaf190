//! `cargo xtask demo`: real commands against the simulator, printed as they run. It fails if one of them
//! ends otherwise than the story says.

mod args;
mod controller;
mod gl_run;
mod gtp_run;
mod hosted;
mod queue;
mod show;
mod task;

use anyhow::Result;
use clap::ValueEnum;

pub(crate) use self::args::Args;
use self::args::Part;
use self::show::Show;

pub(crate) fn run(args: &Args) -> Result<()> {
    args.lang.choose();
    for part in Part::value_variants().iter().filter(|part| args.part.is_none_or(|wanted| wanted == **part)) {
        let play = match part {
            Part::Run => gtp_run::run,
            Part::Task => task::run,
            Part::Loop => controller::run,
            Part::Queue => queue::run,
            Part::GlRun => gl_run::run,
        };
        play(&mut Show::new()?, args)?;
    }
    Ok(())
}
