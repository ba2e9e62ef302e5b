//! Temporary folders that leave no litter, however the grader ends.
//!
//! Each is removed when it is dropped, and on Ctrl-C. For `kill -9`, it is locked while in use and
//! has a link in a register, by which the next run finds it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::cleanup::{self, Cleanup};
use super::disk;
use super::text::shown;

const PREFIX: &str = ".grader-";

static REGISTER: OnceLock<PathBuf> = OnceLock::new();

/// A hidden folder in which files are made ready, to be moved into its parent by rename.
pub struct Staging {
    pub path: PathBuf,
    _cleanup: Cleanup,
}

impl Staging {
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
        let made = made.with_context(|| format!("cannot write to {}", shown(parent)));
        let (path, _cleanup) = made.map_err(|error| disk::explain(error, parent))?;
        Ok(Self { path, _cleanup })
    }

    /// Puts a file of the grader's own in place whole, over the one that may be there.
    pub fn place(path: &Path, write: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let staging = Self::inside(folder)?;
        let draft = staging.path.join("draft");
        let placed = write(&draft).and_then(|()| fs::rename(&draft, path));
        let placed = placed.with_context(|| format!("cannot write {}", shown(path)));
        placed.map_err(|error| disk::explain(error, folder))
    }
}

/// A folder under `$TMPDIR` that lasts until the grader exits.
pub fn scratch() -> Result<&'static Path> {
    static SCRATCH: OnceLock<Staging> = OnceLock::new();
    if let Some(scratch) = SCRATCH.get() {
        return Ok(&scratch.path);
    }
    let made = Staging::inside(&std::env::temp_dir())?;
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
