//! Tells whether the files in a folder of the cache are still as the grader left them.
//!
//! A power cut or a full disk can cut a file short, and a cleaner can remove one. A compiler that
//! meets such a file blames the source, so a damaged folder is made again.

use std::fs;
use std::io;
use std::path::Path;

use crate::base::{digest, files};

const SEAL: &str = ".seal";

/// Records each file that is in the folder now.
pub fn put_on(folder: &Path) -> io::Result<()> {
    let mut states = Vec::new();
    for file in files::walk(folder, |name| name != SEAL).flatten() {
        if let Some(name) = file.path().strip_prefix(folder).ok().and_then(Path::to_str) {
            states.push((name.to_owned(), state_of(file.path())));
        }
    }
    fs::write(folder.join(SEAL), serde_json::to_vec(&states)?)
}

/// A file that has been added since does no harm.
pub fn is_intact(folder: &Path) -> bool {
    let json = fs::read(folder.join(SEAL)).unwrap_or_default();
    let Ok(states) = serde_json::from_slice::<Vec<(String, Option<String>)>>(&json) else {
        return false;
    };
    states.iter().all(|(name, state)| state_of(&folder.join(name)) == *state)
}

/// Opens a folder for changes. Returns whether it was sealed, and has been damaged.
pub fn take_off(folder: &Path) -> bool {
    let was_intact = is_intact(folder);
    let was_sealed = fs::remove_file(folder.join(SEAL)).is_ok();
    was_sealed && !was_intact
}

/// Made without reading the file, which may be huge. Unlike a stamp, it outlasts a new hard link.
fn state_of(file: &Path) -> Option<String> {
    let data = file.metadata().ok()?;
    Some(digest(&(data.len(), data.modified().ok(), format!("{:?}", data.permissions()))))
}
