//! What the runs of one user on one machine share: a folder, and a lock for each issue.

use std::fs::{DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};
use std::{env, io};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

/// Makes and gives `gtp` in `XDG_STATE_HOME`, else in `~/.local/state`, or on Windows in `%LOCALAPPDATA%`.
/// Only the user can enter it.
pub fn state_folder() -> io::Result<PathBuf> {
    let home = match env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute()) {
        Some(home) => home,
        None => {
            let usual = etcetera::choose_base_strategy().map_err(io::Error::other)?;
            usual.state_dir().unwrap_or_else(|| usual.cache_dir())
        }
    };
    let folder = home.join("gtp");
    make_private(&folder).map_err(at(&folder))?;
    Ok(folder)
}

fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(folder)?;
    #[cfg(unix)]
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// Puts the path into an error, which the system leaves out.
pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// One agent to an issue on this machine. The system frees it however the process ends.
#[derive(Debug)]
pub struct LocalLock(File);

impl LocalLock {
    /// Gives `None` if it is held. `key` is an issue's URL, and is compared without case.
    pub fn take(key: &str) -> io::Result<Option<Self>> {
        let folder = state_folder()?.join("locks");
        make_private(&folder).map_err(at(&folder))?;
        let name: String = Sha256::digest(key.to_lowercase()).iter().map(|it| format!("{it:02x}")).collect();
        // The file stays, since removing it would let two processes lock two files of one name.
        let path = folder.join(name);
        let file = File::options().write(true).create(true).truncate(false).open(&path).map_err(at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(at(&path)(error)),
        }
    }
}

impl Drop for LocalLock {
    /// Closing is not enough while another thread's child, not yet past its `exec`, shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
