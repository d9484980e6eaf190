//! Which project to use, with which token, as which node.

mod connections;
mod places;
mod project;
mod registry;
mod save;
mod token;
mod yaml;

use gtp_http::Token;
use gtp_term::Problem;

use connections::Entry;
pub(crate) use project::Project;
pub(crate) use registry::{node, settings};
pub(crate) use save::save_entry;

pub(crate) struct Connection {
    pub(crate) project: Project,
    pub(crate) token: Token,
    pub(crate) token_source: token::Source,
}

pub(crate) fn connection(label: Option<&str>) -> Result<Connection, Problem> {
    let entry = Entry::chosen(label)?;
    let project = Project::locate(&entry)?;
    let (token, token_source) = token::find(&entry, &project)?;
    Ok(Connection { project, token, token_source })
}

/// The project alone, which takes no token.
pub(crate) fn project(label: Option<&str>) -> Result<Project, Problem> {
    Project::locate(&Entry::chosen(label)?)
}

/// The environment variables to keep from other programs, since the token may be in them.
pub(crate) fn token_variables(label: Option<&str>) -> Result<Vec<String>, Problem> {
    Ok(token::variables(&Entry::chosen(label)?))
}
