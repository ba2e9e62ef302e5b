//! Whether a folder has room. A program that meets a full disk may say nothing, or seem to crash.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Result, anyhow};

use super::text::shown;

/// Less than this is worth a closer look.
const LOW: u64 = 64 << 20;
/// A folder that cannot take this much is full.
const PROBE: usize = 256 << 10;

/// In bytes, if the system tells. It does not know of quotas.
pub fn free_space(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// A quick look, for when nothing has gone wrong.
pub fn is_low(folder: &Path) -> bool {
    free_space(folder).is_none_or(|free| free < LOW)
}

/// Fails, and names the folder, if a file cannot be written there.
pub fn ensure_room(folder: &Path) -> Result<()> {
    match tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&vec![0; PROBE])) {
        Err(error) if is_full(&error) => Err(full(folder)),
        _ => Ok(()),
    }
}

/// Puts the folder's name in place of an error that came of its being full.
pub fn explain(error: anyhow::Error, folder: &Path) -> anyhow::Error {
    let came_of_it = error.chain().any(|cause| cause.downcast_ref().is_some_and(is_full));
    if came_of_it { full(folder) } else { error }
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

fn full(folder: &Path) -> anyhow::Error {
    let name = shown(folder);
    if folder == std::env::temp_dir() {
        anyhow!("the temporary folder {name} is full; make room, or name another in $TMPDIR")
    } else {
        anyhow!("the folder {name} is full; make room on its disk")
    }
}
