//! What must be undone however the grader ends: by returning, or by Ctrl-C.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::base::text::shown;

type Action = Box<dyn FnOnce() + Send>;

static PENDING: Mutex<BTreeMap<u64, Action>> = Mutex::new(BTreeMap::new());

/// Does its action when it is dropped, or when the grader exits before that.
pub struct Cleanup(u64);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn register(action: impl FnOnce() + Send + 'static) -> Cleanup {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let key = NEXT.fetch_add(1, Relaxed);
    lock(&PENDING).insert(key, Box::new(action));
    Cleanup(key)
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let mut pending = lock(&PENDING);
        if let Some(action) = pending.remove(&self.0) {
            action();
        }
    }
}

/// Does every pending action, newest first, and exits. The lock is never released, so a thread
/// whose program was stopped under it blocks before it can report a verdict.
pub fn exit(code: i32) -> ! {
    let mut pending = lock(&PENDING);
    while let Some((_, action)) = pending.pop_last() {
        action();
    }
    std::process::exit(code)
}

pub fn exit_on_signals() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().next().map(|signal| exit(128 + signal)));
    Ok(())
}

/// A hidden folder in which files are made ready, to be moved into its parent by rename.
pub struct Staging {
    pub path: PathBuf,
    _cleanup: Cleanup,
}

impl Staging {
    /// `parent` is made if need be, and then removed again if it stays empty.
    pub fn inside(parent: &Path) -> Result<Self> {
        let made = (!parent.exists()).then(|| parent.to_owned());
        let folder = std::fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .with_context(|| format!("cannot write to {}", shown(parent)))?;
        let path = folder.path().to_owned();
        let _cleanup = register(move || {
            drop(folder);
            made.map(std::fs::remove_dir);
        });
        Ok(Self { path, _cleanup })
    }

    /// Puts a file of the grader's own in place whole, over the one that may be there.
    pub fn place(path: &Path, write: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
        let staging = Self::inside(path.parent().unwrap_or(path))?;
        let draft = staging.path.join("draft");
        let placed = write(&draft).and_then(|()| std::fs::rename(&draft, path));
        placed.with_context(|| format!("cannot write {}", shown(path)))
    }
}
