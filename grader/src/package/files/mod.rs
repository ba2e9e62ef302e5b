//! A judge's download (a folder, a zip or a `.tar.gz`) as one listing of files, with its links
//! followed. An archive's entries are unpacked under numbers, so no name in it decides where
//! bytes go.

mod code_page;
mod disk;
mod folder;
mod links;
mod names;
pub mod pairs;
mod tar;
mod unpacker;
mod zip;

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use folder::Folder;

use crate::base::text::{self, display};
use unpacker::MAX_UNPACKED;

pub struct PackageFiles {
    pub path: PathBuf,
    /// By their paths inside the download.
    entries: BTreeMap<String, Entry>,
    staging: PathBuf,
}

#[derive(Clone)]
pub struct File {
    /// Where its bytes are. A file and all links to it share this.
    pub bytes: PathBuf,
    pub is_linked: bool,
}

#[derive(Clone)]
enum Entry {
    File(File),
    /// With the reason.
    Unusable(String),
    /// A link in a folder on disk, to something outside it.
    Outside(PathBuf),
}

/// An entry before links are followed.
enum Raw {
    Ready(Entry),
    /// The target is a path from the link's own folder.
    Link(String),
}

type Listing = BTreeMap<String, Raw>;

/// Something that was not taken.
pub struct Skipped {
    pub what: String,
    pub why: String,
}

impl Skipped {
    pub fn new(what: impl Into<String>, why: impl Into<String>) -> Self {
        Self { what: what.into(), why: why.into() }
    }
}

impl Raw {
    fn file(bytes: PathBuf) -> Self {
        Self::Ready(Entry::File(File { bytes, is_linked: false }))
    }

    fn unusable(why: impl Into<String>) -> Self {
        Self::Ready(Entry::Unusable(why.into()))
    }
}

impl Entry {
    /// The file, or the reason why there is none.
    fn file(&self) -> Result<&File, &str> {
        match self {
            Self::File(file) => Ok(file),
            Self::Unusable(why) => Err(why),
            Self::Outside(_) => Err(links::LEAVES),
        }
    }
}

impl PackageFiles {
    /// An archive is unpacked into `staging`. `path` is canonical.
    pub fn read(path: &Path, staging: &Path) -> Result<Self> {
        let listing = if path.is_dir() {
            disk::list(path, staging)?
        } else if is_gzip(path)? {
            tar::unpack(path, staging)?
        } else {
            zip::unpack(path, staging)?
        };
        let entries = links::follow(listing, path)?;
        Ok(Self { path: path.to_owned(), entries, staging: staging.to_owned() })
    }

    pub fn root(&self) -> Folder<'_> {
        Folder::root(self)
    }

    /// A file for lines that a package spells out in its settings. It lasts as unpacked ones do.
    pub fn keep_text(&self, lines: &str) -> Result<PathBuf> {
        let (mut file, path) = tempfile::NamedTempFile::new_in(&self.staging)?.keep()?;
        let end = if lines.is_empty() || lines.ends_with('\n') { "" } else { "\n" };
        write!(file, "{lines}{end}")?;
        Ok(path)
    }

    /// For a plain folder of cases, which is the user's own and may link anywhere.
    pub fn follow_outside_links(&mut self) {
        disk::follow_outside_links(&mut self.entries);
    }

    /// Links let a small archive name one large file many times, so copies count too.
    pub fn check_copies<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Result<()> {
        if self.path.is_dir() {
            return Ok(());
        }
        let mut total = 0;
        for file in files {
            total += file.metadata()?.len();
        }
        ensure!(
            total <= MAX_UNPACKED.0,
            "{} unpacks to too much once its links are copied; the limit is {MAX_UNPACKED}",
            display(&self.path)
        );
        Ok(())
    }
}

/// By its first bytes, since browsers rename downloads.
fn is_gzip(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    text::open(path)?.take(2).read_to_end(&mut start)?;
    Ok(start == [0x1f, 0x8b])
}
