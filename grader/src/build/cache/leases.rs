//! Which folders of the cache are in use, by this grader or by any other.
//!
//! Each grader lists its folders in one file, and keeps a file beside that locked: Windows lets
//! nobody read a locked file. A lock on each folder would need a descriptor for each, and one run
//! may hold thousands of programs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

use crate::base::cleanup::{self, Cleanup};
use crate::base::disk;

/// The extension of a list. Its locked file has none.
const LIST: &str = "list";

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
            let (sign, path) = tempfile::NamedTempFile::new_in(self.lists())?.keep()?;
            let _ = sign.lock();
            let list = File::create(path.with_extension(LIST))?;
            Ok((Mutex::new(list), move || {
                remove_list(&path);
                drop(sign);
            }))
        })
    }

    /// `None` if that cannot be known.
    pub fn in_use(&self) -> Option<InUse> {
        let lock = self.lock().ok()?;
        let mut folders = HashSet::new();
        let files = fs::read_dir(self.lists()).ok()?.flatten().map(|entry| entry.path());
        for sign in files.filter(|file| file.extension().is_none()) {
            let was_killed = File::open(&sign).is_ok_and(|sign| sign.try_lock().is_ok());
            if was_killed {
                remove_list(&sign);
            }
            for line in fs::read_to_string(sign.with_extension(LIST)).unwrap_or_default().lines() {
                folders.extend(Path::new(line).ancestors().map(|folder| self.cache.join(folder)));
            }
        }
        Some(InUse { folders, _lock: lock })
    }
}

fn remove_list(sign: &Path) {
    let _ = fs::remove_file(sign.with_extension(LIST));
    let _ = fs::remove_file(sign);
}
