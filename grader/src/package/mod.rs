//! Reads a judge's download, and makes a problem of it.
//!
//! `files` lists the download. A format's reader turns those files into a [`Package`], which is
//! the same for every format, and runs nothing. `import` then writes the problem. `beside` uses the
//! same readers for a source that is graded where it lies.

mod beside;
mod description;
mod document;
mod files;
mod groups;
mod hydro;
mod import;
mod kattis;
mod library_checker;
mod luogu;
mod pairs;
mod polygon;
mod sources;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

pub use beside::{Needs, local_cases, places_of_cases};
pub use description::Skipped;
pub use import::{ImportRequest, Imported, Made, Taken, import};

use crate::base::text::natural_order;
use description::{Package, PackageCase};
use files::{Folder, PackageFiles};

struct PackageFormat {
    name: &'static str,
    /// Whether a folder is the root of such a package.
    is_root: fn(&Folder) -> bool,
    /// Takes the cases as early as it can: they are all that an existing problem needs, and they
    /// are kept if a later step fails.
    read: fn(&Folder, &mut Package) -> Result<()>,
}

/// Where two formats use one file name, the first has the narrower test.
const FORMATS: [PackageFormat; 9] = [
    tools::CPH,
    tools::CARGO_COMPETE,
    polygon::FORMAT,
    library_checker::FORMAT,
    luogu::FORMAT,
    hydro::FORMAT,
    kattis::FORMAT,
    CMS,
    TPS,
];

struct PackageRoot<'a> {
    format: &'static PackageFormat,
    root: Folder<'a>,
}

/// The packages of a download. One inside another is a part of it.
fn find(download: &PackageFiles) -> Vec<PackageRoot<'_>> {
    let mut found = Vec::new();
    let mut roots = BTreeSet::new();
    let paths = download.root().paths().map(Path::new);
    // As paths sort, each folder comes before those that it holds.
    let mut folders: BTreeSet<&Path> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
    folders.insert(Path::new(""));
    for folder in folders {
        if folder.ancestors().any(|above| roots.contains(above)) {
            continue;
        }
        let root = download.root().join(&folder.to_string_lossy());
        if let Some(format) = FORMATS.iter().find(|format| (format.is_root)(&root)) {
            roots.insert(folder);
            found.push(PackageRoot { format, root });
        }
    }
    found
}

impl PackageRoot<'_> {
    /// What cannot be read is among the package's refusals.
    fn read(&self) -> Package {
        let mut package = Package { format: Some(self.format.name), ..Package::default() };
        if let Err(error) = (self.format.read)(&self.root, &mut package) {
            package.refuse(format!("{error:#}"));
        }
        package.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
        package.refuse_helpers_names();
        groups::finish(&mut package);
        package
    }
}

/// Of CMS and TPS tasks, only the cases are read.
const CMS: PackageFormat =
    PackageFormat { name: "CMS", is_root: |root| root.has("task.yaml"), read: cms };

const TPS: PackageFormat = PackageFormat {
    name: "TPS",
    is_root: |root| root.has("problem.json") && root.has("subtasks.json"),
    read: tps,
};

fn cms(root: &Folder, package: &mut Package) -> Result<()> {
    package.refuse("the CMS format: its limits, subtasks, checker and graders are not read");
    package.read_cases(|package| cms_cases(root, package))
}

fn cms_cases(root: &Folder, package: &mut Package) -> Result<()> {
    for (path, input) in root.join("input").files()? {
        let number = path.strip_prefix("input").and_then(|rest| rest.strip_suffix(".txt"));
        let Some(number) = number else { continue };
        let answer = root.optional(&format!("output/output{number}.txt"))?;
        package.cases.push(PackageCase::stored(number.to_owned(), input, answer));
    }
    Ok(())
}

fn tps(root: &Folder, package: &mut Package) -> Result<()> {
    package.refuse("the TPS format: its limits, subtasks, checker and graders are not read");
    package.pair_cases(&root.join("tests"))
}
