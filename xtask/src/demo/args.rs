//! The options of the demo.

use gtp_term::Lang;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Part {
    Run,
    Task,
    Loop,
    Queue,
    GlRun,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The part to show; all of them if none is named
    pub(super) part: Option<Part>,
    /// The language of the story and of the commands' output
    #[arg(long, ignore_case = true, default_value = "en")]
    pub(super) lang: Lang,
    /// Also require the reference CLI to read the loop's task as done (needs Python 3 and PyPI)
    #[arg(long)]
    pub(super) reference: bool,
}
