//! Temporary folders that leave no litter, and whether a disk has room.
//!
//! Each folder is removed when it is dropped, and on Ctrl-C. For `kill -9`, a file in a register
//! names it, and is locked while it is in use. By that the next run finds it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tempfile::NamedTempFile;

pub use super::system::free_space;

use super::cleanup::{self, Cleanup};
use super::system;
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
            let record = register(&folder);
            Ok((folder.clone(), move || {
                remove(&folder);
                drop(record);
                new_parent.map(fs::remove_dir);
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
        let placed = write(&draft).and_then(|()| rename(&draft, path));
        let placed = placed.with_context(|| format!("cannot write {}", display(path)));
        placed.map_err(|error| explain(error, folder))
    }
}

/// Tries again for a few seconds while another program holds a file, as an antivirus does with
/// each new one on Windows.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for doubling in 0..12 {
        match attempt() {
            Err(error) if system::is_held(&error) => {
                std::thread::sleep(Duration::from_millis(1 << doubling));
            }
            result => return result,
        }
    }
    attempt()
}

pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::rename(&from, &to))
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
    for record in fs::read_dir(&register).into_iter().flatten().flatten() {
        let Ok(folder) = abandoned_folder(&record.path()) else { continue };
        let is_ours = record.file_name().to_string_lossy().starts_with(PREFIX)
            && folder.file_name() == Some(&record.file_name());
        if is_ours {
            remove(&folder);
            // On Windows a program that is still dying may hold it. Then a later run tries again.
            if !folder.exists() {
                let _ = fs::remove_file(record.path());
            }
        }
    }
    REGISTER.get_or_init(|| register);
}

/// The folder that a record names. It fails while that is in use.
fn abandoned_folder(record: &Path) -> io::Result<PathBuf> {
    let mut record = File::open(record)?;
    record.try_lock()?;
    let mut name = Vec::new();
    record.read_to_end(&mut name)?;
    Ok(system::path_from(&name))
}

/// Returns the record, which goes when it is dropped. A register that cannot be written stops no
/// work. Where there are no locks it is not kept, as it would not tell that the folder is in use.
fn register(folder: &Path) -> Option<NamedTempFile> {
    let register = REGISTER.get()?;
    fs::create_dir_all(register).ok()?;
    let mut named = tempfile::Builder::new();
    let mut record = named.prefix(folder.file_name()?).rand_bytes(0).tempfile_in(register).ok()?;
    record.as_file().lock().ok()?;
    record.write_all(folder.as_os_str().as_encoded_bytes()).ok()?;
    Some(record)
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
        let variable = system::TEMPORARY;
        anyhow!("the temporary folder {name} is full; make room, or name another in ${variable}")
    } else {
        anyhow!("the folder {name} is full; make room on its disk")
    }
}
