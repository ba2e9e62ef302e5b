//! Writes into the user's folders. Nothing here overwrites a file.

pub mod case;
pub mod scaffold;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::text::shown;

/// New files and folders. Unless they are kept, all are removed again when this is dropped.
#[derive(Default)]
pub struct Additions(Vec<PathBuf>);

pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

impl Additions {
    pub fn folder(&mut self, path: &Path) -> Result<()> {
        if !path.is_dir() {
            path.parent().map(|parent| self.folder(parent)).transpose()?;
            fs::create_dir(path)
                .with_context(|| format!("cannot make the folder {}", shown(path)))?;
            self.0.push(path.to_owned());
        }
        Ok(())
    }

    /// The file appears whole or not at all. It is an error if the path is taken.
    pub fn file(&mut self, path: &Path, mut content: impl Read) -> Result<()> {
        let folder = path.parent().context("a file needs a folder")?;
        self.folder(folder)?;
        let mut write = || -> io::Result<File> {
            // The umask decides, as for any new file.
            let usual = fs::Permissions::from_mode(0o666);
            let mut file = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
            io::copy(&mut content, file.as_file_mut())?;
            Ok(file.persist_noclobber(path)?)
        };
        write().with_context(|| format!("cannot write {}", shown(path)))?;
        self.0.push(path.to_owned());
        Ok(())
    }

    pub fn file_if_missing(&mut self, path: &Path, content: &str) -> Result<()> {
        if is_taken(path) { Ok(()) } else { self.file(path, content.as_bytes()) }
    }

    /// Returns the files that were made, and the folders that were made and hold none of them.
    pub fn keep(mut self) -> Vec<PathBuf> {
        let all = std::mem::take(&mut self.0);
        let parents: HashSet<_> = all.iter().filter_map(|path| path.parent()).collect();
        all.iter().filter(|path| !parents.contains(path.as_path())).cloned().collect()
    }
}

impl Drop for Additions {
    fn drop(&mut self) {
        for path in self.0.iter().rev() {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}
