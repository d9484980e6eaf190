//! The command line, and the options that several commands share.

use clap::{Args, Parser, Subcommand};
use gtp_core::task::Authors;
use gtp_term::{Exit, Lang, Page, Problem, print_json};
use serde::Serialize;

use crate::commands::{check, completions, draft, gate, init, list, looping, scope, status};

/// Where a task handed to an agent stands, from facts on GitHub. It only ever sends GET.
#[derive(Parser)]
#[command(name = "gtp", version, max_term_width = 110, after_help = AFTER_HELP)]
pub(crate) struct Gtp {
    /// The language of the output [default: GTP_LANG, else the locale's]
    #[arg(long, global = true, ignore_case = true, display_order = 100)]
    lang: Option<Lang>,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Exit codes: 0 yes, 1 no, 2 could not tell.
The token is GITHUB_TOKEN, else GH_TOKEN, else that of `gh auth token`.
GTP_API_URL replaces https://api.github.com.";

#[derive(Subcommand)]
enum Command {
    Status(status::Status),
    Check(check::Check),
    Draft(draft::Draft),
    Scope(scope::Scope),
    Gate(gate::Gate),
    List(list::List),
    Loop(Box<looping::Loop>),
    Init(init::Init),
    Completions(completions::Completions),
}

impl Gtp {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        if let Some(lang) = self.lang {
            lang.choose();
        }
        match self.command {
            Command::Status(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Draft(command) => command.run(),
            Command::Scope(command) => command.run(),
            Command::Gate(command) => command.run(),
            Command::List(command) => command.run(),
            Command::Loop(command) => command.run(),
            Command::Init(command) => command.run(),
            Command::Completions(command) => command.run(),
        }
    }
}

#[derive(Args)]
pub(crate) struct AuthorsArg {
    /// Read Records by anyone but these logins as ordinary comments [env: GTP_AUTHORS]
    #[arg(long, value_name = "LOGIN,…")]
    authors: Vec<String>,
}

impl AuthorsArg {
    pub(crate) fn get(&self) -> Option<Authors> {
        self.typed().or_else(|| logins(&std::env::var_os("GTP_AUTHORS")?.to_string_lossy()))
    }

    /// The option alone, whatever the environment says.
    pub(crate) fn typed(&self) -> Option<Authors> {
        logins(&self.as_typed()?)
    }

    pub(crate) fn as_typed(&self) -> Option<String> {
        (!self.authors.is_empty()).then(|| self.authors.join(","))
    }

    pub(crate) fn add(&mut self, logins: &str) {
        self.authors.push(logins.to_owned());
    }
}

/// An empty list, as a variable that is set but blank gives, is no list.
fn logins(list: &str) -> Option<Authors> {
    let words = list.split(|c: char| ",、".contains(c) || c.is_whitespace());
    let logins =
        Vec::from_iter(words.map(|word| word.trim_start_matches('@')).filter(|login| !login.is_empty()));
    (!logins.is_empty()).then(|| logins.into_iter().collect())
}

/// The protocol's output: text, then JSON from the first line that is exactly `{`.
#[derive(Args)]
pub(crate) struct TextAndJson {
    /// Print the JSON alone
    #[arg(long, conflicts_with = "brief")]
    json: bool,
    /// Print the text alone
    #[arg(long)]
    brief: bool,
}

impl TextAndJson {
    pub(crate) fn print(&self, text: &Page, json: &impl Serialize) -> Result<(), Problem> {
        if !self.json {
            text.print()?;
        }
        if self.brief { Ok(()) } else { print_json(json) }
    }
}
