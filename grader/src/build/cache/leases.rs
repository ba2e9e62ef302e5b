//! Which folders of the cache are in use, by this grader or by any other.
//!
//! Each grader lists its folders in one file, which it keeps locked. A lock on each folder would
//! need a descriptor for each, and one run may hold thousands of programs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

use crate::base::cleanup::{self, Cleanup};
use crate::base::disk;

pub struct Leases {
    cache: PathBuf,
    /// `None` if the cache cannot be written. Then it cannot be pruned either.
    own_list: OnceLock<Option<(Mutex<File>, Cleanup)>>,
}

/// While this lives, no lease can begin.
pub struct InUse {
    pub folders: HashSet<PathBuf>,
    _lock: File,
}

impl Leases {
    pub fn new(cache: &Path) -> Self {
        Self { cache: cache.to_owned(), own_list: OnceLock::new() }
    }

    fn lists(&self) -> PathBuf {
        self.cache.join("in-use")
    }

    fn lock(&self) -> std::io::Result<File> {
        fs::create_dir_all(self.lists())?;
        disk::lock(&self.lists().with_extension("lock"))
    }

    /// From now on the folder is not pruned, and nor are those above it.
    pub fn take(&self, folder: &Path) {
        let Ok(_lock) = self.lock() else { return };
        if let Some((list, _)) = self.own_list.get_or_init(|| self.start_list().ok()) {
            let line =
                format!("{}\n", folder.strip_prefix(&self.cache).unwrap_or(folder).display());
            let _ = cleanup::lock(list).write_all(line.as_bytes());
        }
    }

    fn start_list(&self) -> Result<(Mutex<File>, Cleanup)> {
        cleanup::make(|| {
            let (list, path) = tempfile::NamedTempFile::new_in(self.lists())?.keep()?;
            let _ = list.lock();
            Ok((Mutex::new(list), move || _ = fs::remove_file(path)))
        })
    }

    /// `None` if that cannot be known.
    pub fn in_use(&self) -> Option<InUse> {
        let lock = self.lock().ok()?;
        let mut folders = HashSet::new();
        for list in fs::read_dir(self.lists()).ok()?.flatten() {
            let was_killed = File::open(list.path()).is_ok_and(|list| list.try_lock().is_ok());
            if was_killed {
                let _ = fs::remove_file(list.path());
            }
            for line in fs::read_to_string(list.path()).unwrap_or_default().lines() {
                folders.extend(Path::new(line).ancestors().map(|folder| self.cache.join(folder)));
            }
        }
        Some(InUse { folders, _lock: lock })
    }
}
