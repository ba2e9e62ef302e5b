//! A view of one folder of a download.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::{Entry, File, PackageFiles, Skipped, links};
use crate::base::files::is_clutter;
use crate::base::text::escape;

#[derive(Clone)]
pub struct Folder<'a> {
    pub download: &'a PackageFiles,
    /// Its path in the download with a slash after it, or nothing.
    prefix: String,
}

impl<'a> Folder<'a> {
    pub(super) fn root(download: &'a PackageFiles) -> Self {
        Self { download, prefix: String::new() }
    }

    pub fn join(&self, path: &str) -> Self {
        let joined = self.path_of(path);
        let prefix = if joined.is_empty() { joined } else { joined + "/" };
        Self { download: self.download, prefix }
    }

    /// Its own path in the download.
    pub fn path(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    /// The path in the download of something in this folder.
    pub fn path_of(&self, path: &str) -> String {
        let joined = format!("{}{path}", self.prefix);
        links::normalize(&joined).unwrap_or(joined)
    }

    /// The same, for a message.
    pub fn display(&self, path: &str) -> String {
        escape(self.path_of(path))
    }

    /// True also of a link that cannot be followed, so that reading it says why.
    pub fn has(&self, path: &str) -> bool {
        self.download.entries.contains_key(&self.path_of(path))
    }

    pub fn has_folder(&self, path: &str) -> bool {
        let folder = self.join(path);
        folder.entries().next().is_some() || folder.check_reachable().is_err()
    }

    pub fn file(&self, path: &str) -> Result<&'a File> {
        match self.download.entries.get(&self.path_of(path)) {
            Some(entry) => entry.file().map_err(|why| refused(&self.path_of(path), why)),
            None => {
                self.join(path).check_reachable()?;
                bail!("{} is missing", self.display(path))
            }
        }
    }

    /// Where a file's bytes are, unless there is no such file.
    pub fn optional(&self, path: &str) -> Result<Option<PathBuf>> {
        if self.has(path) {
            return Ok(Some(self.file(path)?.bytes.clone()));
        }
        self.join(path).check_reachable().map(|()| None)
    }

    /// The paths of everything below it, but for clutter.
    pub fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entries().map(|(path, _)| path)
    }

    /// Every file below it, but for clutter. It is an error if one cannot be had.
    pub fn files(&self) -> Result<Vec<(&'a str, &'a File)>> {
        self.check_reachable()?;
        let mut files = Vec::new();
        for (path, entry) in self.entries() {
            files.push((path, entry.file().map_err(|why| refused(&self.path_of(path), why))?));
        }
        Ok(files)
    }

    /// The names of the files and folders directly in it.
    pub fn children(&self) -> BTreeSet<&'a str> {
        self.paths().filter_map(|path| path.split('/').next()).collect()
    }

    /// Every file below it, with the clutter, and what is no file.
    pub fn contents(&self) -> (Vec<(&'a str, &'a File)>, Vec<Skipped>) {
        let (mut files, mut left) = (Vec::new(), Vec::new());
        for (path, entry) in links::below(&self.download.entries, &self.prefix) {
            match entry.file() {
                Ok(file) => files.push((path, file)),
                Err(why) => left.push(Skipped::new(path, why)),
            }
        }
        (files, left)
    }

    fn entries(&self) -> impl Iterator<Item = (&'a str, &'a Entry)> + use<'a> {
        let all = links::below(&self.download.entries, &self.prefix);
        all.filter(|(path, _)| !path.split('/').any(is_clutter))
    }

    /// Fails if this folder, or one above it, is a link that cannot be followed.
    fn check_reachable(&self) -> Result<()> {
        for path in Path::new(self.path()).ancestors().filter_map(Path::to_str) {
            if let Some(Err(why)) = self.download.entries.get(path).map(Entry::file) {
                return Err(refused(path, why));
            }
        }
        Ok(())
    }
}

fn refused(path: &str, why: &str) -> anyhow::Error {
    let advice = if why == links::LEAVES { "; put a copy of its target in its place" } else { "" };
    anyhow!("{} is refused: {why}{advice}", escape(path))
}
