//! `gtp completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use gtp_term::{Exit, Problem, print_verbatim};

use crate::YES;
use crate::args::Gtp;

/// Print the completion script for a shell
#[derive(Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Gtp::command(), "gtp", &mut script);
        print_verbatim(&String::from_utf8_lossy(&script)).map(|()| YES)
    }
}
