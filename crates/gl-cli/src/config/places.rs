//! Where the configuration files are, and their text.

use std::env;
use std::path::{Path, PathBuf};

use gtp_term::{Problem, files, t};

const CONNECTIONS: &str = "connections.yaml";
const WORKSPACE_FOLDERS: [&str; 5] = [".github", ".claude", ".codex", ".kiro", ".copilot"];
const USER_FOLDERS: [&str; 4] = [".claude", ".copilot", ".kiro", ".codex"];
pub(super) const MAX_MIB: u64 = 1;

pub(super) fn home() -> Option<PathBuf> {
    let names = if cfg!(windows) { ["USERPROFILE", "HOME"] } else { ["HOME", "USERPROFILE"] };
    names.into_iter().find_map(path_variable)
}

/// Every `connections.yaml` that counts, in order.
pub(super) fn connections() -> Result<Vec<PathBuf>, Problem> {
    if let Some(named) = named_connections() {
        return Ok(Vec::from_iter(Some(named).filter(|file| file.exists())));
    }
    let here = env::current_dir().map_err(|error| {
        Problem::new(t!(
            "The current directory cannot be read: {error}",
            "カレントディレクトリを取得できません: {error}"
        ))
    })?;
    let mut nearest = here.ancestors().map(|folder| existing(folder, &WORKSPACE_FOLDERS, CONNECTIONS));
    let mut files = nearest.find(|files| !files.is_empty()).unwrap_or_default();
    // The home folder is an ancestor of most workspaces, and its files have an order of their own.
    files.retain(|file| !is_users(file));
    files.extend(users(CONNECTIONS));
    Ok(files)
}

/// The file that stands in for all the others.
pub(super) fn named_connections() -> Option<PathBuf> {
    path_variable("SKILL_CONNECTIONS_FILE")
}

/// Where an entry with a new label goes.
pub(super) fn own_connections() -> Result<PathBuf, Problem> {
    named_connections().map_or_else(|| own(CONNECTIONS), Ok)
}

/// Whether this `connections.yaml` is one of the user's, under whatever name.
pub(super) fn is_users(file: &Path) -> bool {
    let real = file.canonicalize().ok();
    users(CONNECTIONS).iter().any(|own| own.canonicalize().ok() == real)
}

/// The user's files of this name, in order.
pub(super) fn users(name: &str) -> Vec<PathBuf> {
    home().map(|home| existing(&home, &USER_FOLDERS, name)).unwrap_or_default()
}

/// The user's first file of this name, or where to make it.
pub(super) fn own(name: &str) -> Result<PathBuf, Problem> {
    let new = || Some(home()?.join(USER_FOLDERS[0]).join(name));
    users(name).into_iter().next().or_else(new).ok_or_else(|| {
        Problem::new(t!(
            "There is no home folder to keep {name} in.",
            "{name} を置くホームディレクトリが見つかりません。"
        ))
        .hint(t!("Set HOME or USERPROFILE.", "HOME か USERPROFILE を設定してください。"))
    })
}

/// A file that is not there yet is empty.
pub(super) fn read(file: &Path) -> Result<String, Problem> {
    if file.exists() { files::read_text(file, MAX_MIB) } else { Ok(String::new()) }
}

/// Writes a file for its owner alone, unless [`read`] would then refuse it.
pub(super) fn write(file: &Path, text: &str) -> Result<(), Problem> {
    files::check_size(file, text, MAX_MIB)?;
    files::write_private(file, text)
}

/// New text, with the line endings of the text that it goes into.
pub(super) fn with_line_endings_of(old: &str, new: &str) -> String {
    if old.contains("\r\n") { new.replace('\n', "\r\n") } else { new.to_owned() }
}

fn existing(parent: &Path, folders: &[&str], name: &str) -> Vec<PathBuf> {
    folders.iter().map(|folder| parent.join(folder).join(name)).filter(|file| file.is_file()).collect()
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}
