//! Temporary folders beside the place where their files will go.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::cleanup::{Cleanup, register};
use super::text::shown;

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
