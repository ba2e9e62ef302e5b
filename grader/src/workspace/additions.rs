//! Writes into the user's folders. It never changes a file that is there.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use crate::base::cleanup::{self, Cleanup, lock};
use crate::base::disk::{self, TempDir};
use crate::base::files::is_taken;
use crate::base::text::display;

/// New files and folders. Unless they are kept, all are removed again, on Ctrl-C too.
pub struct Additions {
    /// `None` once they are kept or removed.
    made: Arc<Mutex<Option<Vec<PathBuf>>>>,
    /// Where the last file was written, inside its folder. It goes before that folder can.
    drafts: Option<TempDir>,
    _cleanup: Cleanup,
}

impl Default for Additions {
    fn default() -> Self {
        let made = Arc::new(Mutex::new(Some(Vec::<PathBuf>::new())));
        let shared = Arc::clone(&made);
        let _cleanup = cleanup::register(move || {
            for path in lock(&shared).take().into_iter().flatten().rev() {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
            }
        });
        Self { made, drafts: None, _cleanup }
    }
}

impl Additions {
    /// The lock is held throughout, so that a removal never misses what is being made.
    fn make(&mut self, path: &Path, make: impl FnOnce() -> io::Result<()>) -> Result<()> {
        let mut made = lock(&self.made);
        let made = made.as_mut().context("interrupted")?;
        make().with_context(|| format!("cannot make {}", display(path)))?;
        made.push(path.to_owned());
        Ok(())
    }

    pub fn folder(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return Ok(());
        }
        if let Some(parent) = path.parent() {
            self.folder(parent)?;
        }
        self.make(path, || fs::create_dir(path))
    }

    /// The file appears whole or not at all. It is an error if the path is taken.
    pub fn file(&mut self, path: &Path, mut content: impl Read) -> Result<()> {
        let folder = path.parent().context("a file needs a folder")?;
        self.folder(folder)?;
        let drafts = match self.drafts.take() {
            Some(drafts) if drafts.path.parent() == Some(folder) => drafts,
            _ => TempDir::inside(folder)?,
        };
        // The umask decides, as for any new file.
        let draft =
            tempfile::Builder::new().make_in(&drafts.path, |path| fs::File::create_new(path));
        let draft =
            draft.and_then(|mut draft| io::copy(&mut content, draft.as_file_mut()).map(|_| draft));
        let draft = draft.with_context(|| format!("cannot make {}", display(path)));
        let draft = draft.map_err(|error| disk::explain(error, folder))?;
        self.drafts = Some(drafts);
        let mut draft = Some(draft);
        self.make(path, || {
            disk::patiently(|| {
                let placed = draft.take().ok_or(io::ErrorKind::NotFound)?.persist_noclobber(path);
                placed.map(drop).map_err(|refused| {
                    draft = Some(refused.file);
                    refused.error
                })
            })
        })
    }

    pub fn file_if_missing(&mut self, path: &Path, content: &str) -> Result<()> {
        if is_taken(path) { Ok(()) } else { self.file(path, content.as_bytes()) }
    }

    /// Returns the files that were made, and the folders that were made and hold none of them.
    pub fn keep(self) -> Vec<PathBuf> {
        let all = lock(&self.made).take().unwrap_or_default();
        let parents: HashSet<_> = all.iter().filter_map(|path| path.parent()).collect();
        all.iter().filter(|path| !parents.contains(path.as_path())).cloned().collect()
    }
}
