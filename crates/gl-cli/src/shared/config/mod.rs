//! Which project to use, with which token, as which node.

mod clone_record;
mod connections;
mod origin;
mod outline;
mod places;
mod project;
mod registry;
mod save;
mod token;
mod typos;
mod yaml;

use gtp_http::Token;
use gtp_term::Problem;

pub(crate) use clone_record::{CLONE_PREFIX, remember_clone};
use connections::Entry;
pub(crate) use project::Project;
pub(crate) use registry::{node, settings};
pub(crate) use save::save_entry;

pub(crate) struct Connection {
    pub(crate) project: Project,
    pub(crate) token: Token,
    pub(crate) token_source: token::Source,
    /// The environment variables to keep from other programs, since the token may be in them.
    pub(crate) token_variables: Vec<String>,
}

pub(crate) fn connection(label: Option<&str>) -> Result<Connection, Problem> {
    let (entry, project) = locate(label)?;
    let (token, token_source) = token::find(&entry, &project)?;
    Ok(Connection { project, token, token_source, token_variables: token::variables(&entry) })
}

/// The project alone, which takes no token.
pub(crate) fn project(label: Option<&str>) -> Result<Project, Problem> {
    Ok(locate(label)?.1)
}

fn locate(label: Option<&str>) -> Result<(Entry, Project), Problem> {
    let entry = Entry::chosen(label)?;
    entry.require_clear_server()?;
    let project = Project::locate(&entry)?;
    clone_record::require_same(&project, label)?;
    Ok((entry, project))
}

/// This machine's name, which sets a work branch apart when its plain name is taken.
pub(crate) fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
