//! The `completions` command of both programs.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::output::print_verbatim;
use crate::problem::Problem;

/// Print the completion script for a shell
#[derive(Debug, Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    /// Prints the script for a program's command line.
    pub fn print(&self, mut program: Command) -> Result<(), Problem> {
        let (name, mut script) = (program.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut program, name, &mut script);
        print_verbatim(&String::from_utf8_lossy(&script))
    }
}
