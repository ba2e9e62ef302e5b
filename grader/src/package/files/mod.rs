//! A judge's download (a folder, a zip or a `.tar.gz`) as one listing of files, with its links
//! followed.

mod archive;
mod links;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::files::is_clutter;
use crate::base::order;
use crate::base::text::{display, escape};
use crate::model::Bytes;

const MAX_ENTRIES: usize = 100_000;
const MAX_UNPACKED: Bytes = Bytes::mib(4096);

#[derive(Clone, Default)]
pub struct PackageFiles {
    pub path: PathBuf,
    /// By their paths inside the download.
    items: BTreeMap<String, Item>,
    /// The paths at which the download has a link.
    links: HashSet<PathBuf>,
    staging: PathBuf,
}

/// What stands under a name once links are followed: where its bytes are. A file and all links to
/// it share that place.
type Item = Result<PathBuf, Unusable>;

/// Why a name stands for no file.
#[derive(Clone)]
pub enum Unusable {
    /// With the link's target, if the download is a folder on disk.
    LinkLeaves(Option<PathBuf>),
    LinkDangles,
    LinkLoops,
    PathLeaves,
    NotOrdinary,
    Unreadable(String),
}

/// What stands under a name before links are followed.
enum Listed {
    Item(Item),
    /// The target is a path from the link's own folder.
    Link(String),
}

type Listing = BTreeMap<String, Listed>;

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::LinkLeaves(_) => "a link that leaves the package",
            Self::LinkDangles => "a link that leads nowhere",
            Self::LinkLoops => "a link that loops",
            Self::PathLeaves => "its path leads out of the archive",
            Self::NotOrdinary => "not an ordinary file",
            Self::Unreadable(cause) => cause,
        })
    }
}

impl PackageFiles {
    /// An archive is unpacked into `staging`. `path` is canonical.
    pub fn read(path: &Path, staging: &Path) -> Result<Self> {
        let listing = if path.is_dir() {
            links::list_folder(path, staging)?
        } else if super::tools::is_such_a_file(path) {
            Listing::new()
        } else {
            archive::unpack(path, staging)?
        };
        let items = links::follow(&listing, path)?;
        let links = listing.into_iter().filter(|(_, listed)| matches!(listed, Listed::Link(_)));
        let links = links.map(|(name, _)| name.into()).collect();
        Ok(Self { path: path.to_owned(), items, links, staging: staging.to_owned() })
    }

    /// Only these files of a folder on disk.
    pub fn of_files(folder: &Path, paths: &[String]) -> Self {
        let mut download = Self { path: folder.to_owned(), ..Self::default() };
        download.items.extend(paths.iter().map(|path| (path.clone(), Ok(folder.join(path)))));
        download
    }

    pub fn root(&self) -> Folder<'_> {
        Folder { download: self, prefix: String::new() }
    }

    /// A file for lines that a package spells out in its settings. It lasts as unpacked ones do.
    pub fn keep_text(&self, lines: &str) -> Result<PathBuf> {
        let (mut file, path) = tempfile::NamedTempFile::new_in(&self.staging)?.keep()?;
        let end = if lines.is_empty() || lines.ends_with('\n') { "" } else { "\n" };
        write!(file, "{lines}{end}")?;
        Ok(path)
    }

    /// Keeps what lies at the paths that pass the test.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.items.retain(|path, _| keep(path));
    }

    /// For a plain folder of cases, which is the user's own and may link anywhere.
    pub fn with_outside_links(&self) -> Self {
        let mut download = self.clone();
        links::follow_outside(&mut download.items);
        download
    }
}

/// Links let a small archive name one large file many times, so copies count too.
pub fn check_copies<'a>(download: &Path, files: impl Iterator<Item = &'a Path>) -> Result<()> {
    if download.is_dir() {
        return Ok(());
    }
    let mut total = 0;
    for file in files {
        total += file.metadata()?.len();
    }
    ensure!(
        total <= MAX_UNPACKED.0,
        "{} unpacks to too much once its links are copied; the limit is {MAX_UNPACKED}",
        display(download)
    );
    Ok(())
}

/// A view of one folder of a download.
#[derive(Clone)]
pub struct Folder<'a> {
    pub download: &'a PackageFiles,
    /// Its path in the download with a slash after it, or nothing.
    prefix: String,
}

impl<'a> Folder<'a> {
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
        self.download.items.contains_key(&self.path_of(path))
    }

    pub fn has_folder(&self, path: &str) -> bool {
        let folder = self.join(path);
        folder.paths().next().is_some() || folder.check_reachable().is_err()
    }

    /// Whether a file that lies directly in it ends in `.in`.
    pub fn has_inputs(&self) -> bool {
        self.paths().any(|path| !path.contains('/') && path.ends_with(".in"))
    }

    /// Whether a link leads to it.
    pub fn is_linked(&self, path: &str) -> bool {
        Path::new(&self.path_of(path)).ancestors().any(|it| self.download.links.contains(it))
    }

    /// Where a file's bytes are.
    pub fn file(&self, path: &str) -> Result<PathBuf> {
        self.optional(path)?.with_context(|| format!("{} is missing", self.display(path)))
    }

    /// The same, unless there is no such file.
    pub fn optional(&self, path: &str) -> Result<Option<PathBuf>> {
        match self.download.items.get(&self.path_of(path)) {
            Some(Ok(bytes)) => Ok(Some(bytes.clone())),
            _ => self.join(path).check_reachable().map(|()| None),
        }
    }

    /// The paths of everything below it, but for clutter.
    pub fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.everything().map(|(path, _)| path).filter(|path| !path.split('/').any(is_clutter))
    }

    /// The same, but it is an error if one is no file.
    pub fn files(&self) -> Result<Vec<&'a str>> {
        self.check_reachable()?;
        self.paths().map(|path| self.optional(path).map(|_| path)).collect()
    }

    /// The names of the files and folders directly in it.
    pub fn children(&self) -> Vec<&'a str> {
        order::distinct(self.paths().filter_map(|path| path.split('/').next()))
    }

    /// Everything below it, with the clutter and with what is no file.
    pub fn everything(&self) -> impl Iterator<Item = (&'a str, &'a Item)> + use<'a> {
        links::below(&self.download.items, &self.prefix)
    }

    /// Fails if this folder, or one above it, is a link that cannot be followed.
    fn check_reachable(&self) -> Result<()> {
        for path in Path::new(self.path()).ancestors().filter_map(Path::to_str) {
            if let Some(Err(why)) = self.download.items.get(path) {
                let leaves = matches!(why, Unusable::LinkLeaves(_));
                let advice = if leaves { "; put a copy of its target in its place" } else { "" };
                bail!("{} is refused: {why}{advice}", escape(path));
            }
        }
        Ok(())
    }
}
