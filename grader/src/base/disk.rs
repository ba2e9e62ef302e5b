//! Temporary folders that leave no litter, and whether a disk has room.
//!
//! Each folder is removed when it is dropped, and on Ctrl-C. For `kill -9`, it is locked while in
//! use and has a link in a register, by which the next run finds it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use tempfile::NamedTempFile;

use super::cleanup::{self, Cleanup};
use super::text::display;

const PREFIX: &str = ".grader-";

static REGISTER: OnceLock<PathBuf> = OnceLock::new();

/// A hidden folder in which files are made ready, to be moved into its parent by rename.
pub struct TempDir {
    pub path: PathBuf,
    _cleanup: Cleanup,
}

impl TempDir {
    /// `parent` is made if need be, and then removed again if it stays empty.
    pub fn inside(parent: &Path) -> Result<Self> {
        let made = cleanup::make(|| {
            let new_parent = (!parent.exists()).then(|| parent.to_owned());
            fs::create_dir_all(parent)?;
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?.keep();
            let in_use = File::open(&folder).and_then(|lock| lock.lock().map(|()| lock));
            // Where there are no locks, the next run could not tell that the folder is in use.
            let link = in_use.as_ref().ok().and_then(|_| register(&folder));
            Ok((folder.clone(), move || {
                remove(&folder);
                link.map(fs::remove_file);
                new_parent.map(fs::remove_dir);
                drop(in_use);
            }))
        });
        let made = made.with_context(|| format!("cannot write to {}", display(parent)));
        let (path, _cleanup) = made.map_err(|error| explain(error, parent))?;
        Ok(Self { path, _cleanup })
    }

    /// Puts a file of the grader's own in place whole, over the one that may be there.
    pub fn place(path: &Path, write: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let temporary = Self::inside(folder)?;
        let draft = temporary.path.join("draft");
        let placed = write(&draft).and_then(|()| fs::rename(&draft, path));
        let placed = placed.with_context(|| format!("cannot write {}", display(path)));
        placed.map_err(|error| explain(error, folder))
    }
}

/// Waits for the lock that this file stands for, and holds it until the result is dropped.
pub fn lock(file: &Path) -> io::Result<File> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let lock = File::options().create(true).write(true).truncate(false).open(file)?;
    lock.lock()?;
    Ok(lock)
}

/// A folder under `$TMPDIR` that lasts until the grader exits.
pub fn scratch() -> Result<&'static Path> {
    static SCRATCH: OnceLock<TempDir> = OnceLock::new();
    if let Some(scratch) = SCRATCH.get() {
        return Ok(&scratch.path);
    }
    let made = TempDir::inside(&std::env::temp_dir())?;
    Ok(&SCRATCH.get_or_init(|| made).path)
}

/// A new file in [`scratch`].
pub fn scratch_file() -> Result<NamedTempFile> {
    NamedTempFile::new_in(scratch()?).context("cannot make a temporary file")
}

/// Removes the folders that killed runs left, and from now on keeps the register in this folder.
pub fn sweep(register: PathBuf) {
    for link in fs::read_dir(&register).into_iter().flatten().flatten() {
        let Ok(folder) = fs::read_link(link.path()) else { continue };
        let is_ours = link.file_name().to_string_lossy().starts_with(PREFIX)
            && folder.file_name() == Some(&link.file_name());
        let is_in_use = File::open(&folder).is_ok_and(|folder| folder.try_lock().is_err());
        if is_ours && !is_in_use {
            remove(&folder);
            let _ = fs::remove_file(link.path());
        }
    }
    REGISTER.get_or_init(|| register);
}

/// Returns the link. A register that cannot be written stops no work.
fn register(folder: &Path) -> Option<PathBuf> {
    let register = REGISTER.get()?;
    let link = register.join(folder.file_name()?);
    fs::create_dir_all(register).ok()?;
    std::os::unix::fs::symlink(folder, &link).ok()?;
    Some(link)
}

/// On Ctrl-C another thread may still be adding files. It fails once the folder has another name.
fn remove(folder: &Path) {
    let doomed = folder.with_extension("gone");
    let _ = fs::rename(folder, &doomed);
    for folder in [doomed.as_path(), folder] {
        // A file whose making had already begun can still appear, and spoil one try.
        for _ in 0..3 {
            if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
                break;
            }
        }
    }
}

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

/// Fails, and names the folder, if a file cannot be written there. A program that meets a full
/// disk may say nothing, or seem to crash.
pub fn ensure_room(folder: &Path) -> Result<()> {
    match tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&vec![0; PROBE])) {
        Err(error) if is_full(&error) => Err(full(folder)),
        _ => Ok(()),
    }
}

/// Puts the folder's name in place of an error that its being full has caused.
pub fn explain(error: anyhow::Error, folder: &Path) -> anyhow::Error {
    let is_the_cause = error.chain().any(|cause| cause.downcast_ref().is_some_and(is_full));
    if is_the_cause { full(folder) } else { error }
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

fn full(folder: &Path) -> anyhow::Error {
    let name = display(folder);
    if folder == std::env::temp_dir() {
        anyhow!("the temporary folder {name} is full; make room, or name another in $TMPDIR")
    } else {
        anyhow!("the folder {name} is full; make room on its disk")
    }
}
