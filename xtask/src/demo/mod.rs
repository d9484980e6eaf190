//! `cargo xtask demo`: real commands against the simulator, printed as they run. It fails if one of them
//! ends otherwise than the story says.
//!
//! A part is a function of a [`Show`], listed in [`PARTS`].

mod controller;
mod hosted;
mod queue;
mod show;
mod task;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use gtp_term::Lang;

use self::show::Show;

type Part = fn(&mut Show, &Args) -> Result<()>;

const PARTS: &[(&str, Part)] = &[("task", task::run), ("loop", controller::run), ("queue", queue::run)];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The part to show; all of them if none is named
    #[arg(value_parser = PossibleValuesParser::new(PARTS.iter().map(|part| part.0)))]
    part: Option<String>,
    /// The language of the story and of the commands' output
    #[arg(long, ignore_case = true, default_value = "en")]
    lang: Lang,
    /// Also require the reference CLI to read the task as done (needs Python 3 and PyPI)
    #[arg(long)]
    reference: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    args.lang.choose();
    for (name, part) in PARTS {
        if args.part.as_ref().is_none_or(|wanted| wanted == name) {
            part(&mut Show::new()?, args)?;
        }
    }
    Ok(())
}
