//! Keeps the cache from growing without bound. What is in use always stays.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::leases::InUse;
use super::{Kind, Slot};
use crate::base::files;

const LONGEST_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// How many of those last used are kept.
struct Kept {
    slots: usize,
    entries_in_a_slot: usize,
}

impl Kind {
    fn kept(self) -> Kept {
        match self {
            Self::Program => Kept { slots: 2000, entries_in_a_slot: 3 },
            // One takes over 100 MB.
            Self::PrecompiledHeader => Kept { slots: 4, entries_in_a_slot: 1 },
            Self::Crates => Kept { slots: 32, entries_in_a_slot: 2 },
            Self::CargoFolder => Kept { slots: 4, entries_in_a_slot: usize::MAX },
        }
    }
}

impl Slot<'_> {
    /// Removes old entries of this slot, and old slots of its kind.
    pub fn prune(&self) {
        let kept = self.kind.kept();
        let mut old = all_but_latest(&self.folder, kept.entries_in_a_slot);
        old.extend(all_but_latest(&self.folder.with_file_name(""), kept.slots));
        if old.is_empty() {
            return;
        }
        if let Some(in_use) = self.builder.leases.in_use() {
            old.iter().for_each(|folder| remove(folder, &in_use));
        }
    }
}

/// The folders in `parent` that are not among the `count` last used, or have long been unused.
fn all_but_latest(parent: &Path, count: usize) -> Vec<PathBuf> {
    if count == usize::MAX {
        return Vec::new();
    }
    let mut folders = Vec::new();
    for (_, folder) in files::entries(parent).unwrap_or_default() {
        let used = folder.metadata().and_then(|data| data.modified());
        folders.push((used.unwrap_or(SystemTime::UNIX_EPOCH), folder));
    }
    folders.sort_by_key(|&(used, _)| Reverse(used));
    let is_recent = |used: &SystemTime| used.elapsed().unwrap_or_default() < LONGEST_UNUSED;
    let recent = folders.iter().take_while(|(used, _)| is_recent(used)).count();
    folders.into_iter().skip(recent.min(count)).map(|(_, folder)| folder).collect()
}

/// It is renamed first, so that half an entry is never found.
fn remove(folder: &Path, in_use: &InUse) {
    let doomed = folder.with_extension("old");
    if !in_use.contains(folder) {
        let _ = fs::rename(folder, &doomed);
        let _ = fs::remove_dir_all(doomed);
    }
}
