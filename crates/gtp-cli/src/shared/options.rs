//! The options that several commands share.

use clap::Args;
use gtp_core::task::Authors;
use gtp_term::{Page, Problem, print_json, variable};
use serde::Serialize;

#[derive(Args)]
pub(crate) struct AuthorsArg {
    /// Read Records by anyone but these logins as ordinary comments. @members is every owner, member and collaborator [env: GTP_AUTHORS]
    #[arg(long, value_name = "LOGIN,…")]
    authors: Vec<String>,
}

impl AuthorsArg {
    pub(crate) fn get(&self) -> Option<Authors> {
        self.typed().or_else(|| logins(&variable("GTP_AUTHORS")?))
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
fn logins<'a>(list: &'a str) -> Option<Authors> {
    let words = list.split(|c: char| ",、".contains(c) || c.is_whitespace());
    let login = |word: &'a str| {
        if Authors::MEMBERS.eq_ignore_ascii_case(word) {
            Authors::MEMBERS
        } else {
            word.trim_start_matches('@')
        }
    };
    let logins = Vec::from_iter(words.map(login).filter(|login| !login.is_empty()));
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
