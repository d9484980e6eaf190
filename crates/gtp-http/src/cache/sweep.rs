//! Keeping the cache's folder within its size, whichever tokens filled it.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const MAX_BYTES: u64 = 256 << 20;
/// A sweep leaves this much room, and the next is due when it has been filled.
const ROOM: u64 = 32 << 20;
/// What a file counts for at least, which bounds their number too.
const LEAST_BYTES: u64 = 8 << 10;
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);

/// The room that is left. There is none at first, so a process sweeps at its first write.
#[derive(Default)]
pub(super) struct Sweeper(Mutex<u64>);

impl Sweeper {
    pub(super) fn after_writing(&self, folder: &Path, length: u64) {
        let mut room = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *room = room.checked_sub(length.max(LEAST_BYTES)).unwrap_or_else(|| {
            sweep(folder);
            ROOM
        });
    }
}

/// Removes the files that were used longest ago, among them any draft that a killed process left.
fn sweep(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|file| {
        let metadata = file.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), file.file_name()))
    });
    let mut files = Vec::from_iter(files);
    files.sort_unstable_by_key(|(used, ..)| Reverse(*used));
    let mut total = 0_u64;
    for (used, length, name) in files {
        total = total.saturating_add(length.max(LEAST_BYTES));
        if total > MAX_BYTES - ROOM || used.elapsed().is_ok_and(|age| age > MAX_AGE) {
            let _ = fs::remove_file(folder.join(name));
        }
    }
}
