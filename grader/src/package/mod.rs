//! Reads a problem package as one plain description, whatever its format. Nothing is run here.

mod description;
mod document;
mod files;
mod groups;
mod hydro;
mod import;
mod ioi;
mod kattis;
mod library_checker;
mod luogu;
mod polygon;
mod sources;
mod yaml;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

pub use description::{Input, Package, Timing};
pub use files::Skipped;
pub use import::{Made, Outcome, Request, Taken, import};

use crate::base::text::natural_order;
use description::{Case, Generated};
use files::{Folder, PackageFiles};
use sources::Sources;

/// Of the cases that a package may ask to be generated.
const MAX_CASES: usize = 100_000;

pub struct Format {
    pub name: &'static str,
    /// Whether a folder is the root of such a package.
    is_root: fn(&Folder) -> bool,
    /// Takes the cases as early as it can: they are all that an existing problem needs, and they
    /// are kept if a later step fails.
    read: fn(&Folder, &mut Package) -> Result<()>,
}

/// Where two formats use one file name, the first has the narrower test.
const FORMATS: [Format; 7] = [
    polygon::FORMAT,
    library_checker::FORMAT,
    luogu::FORMAT,
    hydro::FORMAT,
    kattis::FORMAT,
    ioi::CMS,
    ioi::TPS,
];

pub struct Found<'a> {
    pub format: &'static Format,
    pub root: Folder<'a>,
}

/// The packages of a download. One inside another is a part of it.
pub fn find(download: &PackageFiles) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    let mut roots = BTreeSet::new();
    let paths = download.root().paths().map(Path::new);
    // As paths sort, each folder comes before those that it holds.
    let folders: BTreeSet<&Path> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in folders {
        if folder.ancestors().any(|above| roots.contains(above)) {
            continue;
        }
        let root = download.root().join(&folder.to_string_lossy());
        if let Some(format) = FORMATS.iter().find(|format| (format.is_root)(&root)) {
            roots.insert(folder);
            found.push(Found { format, root });
        }
    }
    found
}

impl Found<'_> {
    /// What cannot be read is among the package's refusals.
    pub fn read(&self) -> Package {
        let mut package = Package { format: Some(self.format.name), ..Package::default() };
        if let Err(error) = (self.format.read)(&self.root, &mut package) {
            package.refuse(format!("{error:#}"));
        }
        package.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
        package.refuse_false_helpers();
        groups::finish(&mut package);
        package
    }
}
