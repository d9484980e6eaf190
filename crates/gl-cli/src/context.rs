//! What every command is given: the connection that was chosen, and the form of its output.

use clap::Args;
use gtp_gitlab::GitLab;
use gtp_http::Sender;
use gtp_term::{Problem, network, quoted};

use crate::config;
use crate::output::Output;
use crate::words::{self, Failure};

/// The options that every command takes.
#[derive(Args)]
pub(crate) struct Context {
    /// The entry of connections.yaml to use [default: default]
    #[arg(long, global = true, value_name = "LABEL", display_order = 100)]
    pub(crate) label_conn: Option<String>,
    #[command(flatten)]
    pub(crate) output: Output,
}

impl Context {
    /// The client, made when a command first needs it.
    pub(crate) fn gitlab(&self) -> Result<GitLab, Problem> {
        let connection = config::connection(self.label_conn.as_deref())?;
        let sender = Sender::new(connection.project.api, connection.token).with_observer(network::show);
        Ok(GitLab::new(sender, &connection.project.path))
    }

    /// A failure in words, which name the project and the source of the token where those matter.
    pub(crate) fn explain(&self, failure: impl Into<Failure>) -> Problem {
        let problem = match failure.into() {
            Failure::Said(problem) => problem,
            Failure::OfGitLab(error) => match config::connection(self.label_conn.as_deref()) {
                Ok(connection) => words::failed(&error, &connection),
                Err(_) => Problem::new(error.to_string()),
            },
        };
        Problem { hint: problem.hint.map(|hint| self.aimed(&hint)), ..problem }
    }

    /// Advice whose commands use this run's connection. Pasted without it, they would act on another project.
    pub(crate) fn aimed(&self, advice: &str) -> String {
        match self.label_conn.as_ref().filter(|_| !advice.contains("--label-conn")) {
            Some(label) => advice.replace("`gl ", &format!("`gl --label-conn {} ", quoted(label))),
            None => advice.to_owned(),
        }
    }
}
