//! Where GitHub's replies are kept between runs.

use std::env;
use std::path::PathBuf;

use gtp_http::Getter;
use gtp_term::variable;

/// `getter` with the cache that the environment asks for.
pub(crate) fn attach(getter: Getter) -> Getter {
    match folder() {
        Some(folder) => getter.with_cache(&folder),
        None => getter,
    }
}

/// Only variables are asked, never the user database, so a run in an emptied environment writes nowhere.
fn folder() -> Option<PathBuf> {
    if let Some(chosen) = variable("GTP_CACHE") {
        return (!chosen.eq_ignore_ascii_case("off")).then(|| chosen.into());
    }
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = absolute("XDG_CACHE_HOME")
        .or_else(|| absolute("LOCALAPPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(absolute("HOME")?.join(".cache")));
    Some(caches?.join("gtp"))
}
