//! Takes a judge's download: as a new problem, or as cases for one that exists.

mod cases;
mod making;
mod problem;
mod time_limit;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow};

pub use cases::Taken;
pub use problem::Made;

use super::files::{Folder, PackageFiles, pairs};
use super::{Found, Package};
use crate::base::disk::TempDir;
use crate::base::files::entries;
use crate::base::text::{escape, slug, unused};
use crate::judge::Grader;
use crate::package;
use crate::workspace::{Place, scaffold};

const ARCHIVES: [&str; 3] = [".zip", ".tar.gz", ".tgz"];

pub struct Request<'a> {
    pub id: &'a str,
    /// Canonical.
    pub path: &'a Path,
    /// Whether the package's programs may be started.
    pub may_run: bool,
}

/// What came of one problem.
pub enum Outcome {
    Made(Box<Made>),
    Taken(Taken),
    /// With each reason. Nothing was written.
    Refused(Vec<String>),
}

/// `report` hears of each problem as soon as it is done, by its ID.
pub fn import(
    grader: &Grader,
    request: &Request,
    report: &mut dyn FnMut(&str, Outcome) -> Result<()>,
) -> Result<()> {
    let Request { id, path, may_run } = *request;
    let workspace = grader.workspace;
    let existing = workspace.ids()?;
    if existing.iter().any(|other| other == id) {
        return report(id, Outcome::Taken(cases::from_path(&grader.problem(id)?, path)?));
    }
    scaffold::check_id(workspace, id)?;
    let staging = TempDir::inside(&workspace.place(Place::Testdata))?;
    let mut download = PackageFiles::read(path, &staging.path)?;

    let mut names = HashSet::new();
    // `found` is an error where something in a folder of packages cannot be read as one.
    let mut import = |found: Result<&Found>, name: Option<&str>| {
        let id = match name {
            Some(name) => unused(&format!("{id}-{}", short_name(name)), |id| names.contains(id)),
            None => id.to_owned(),
        };
        names.insert(id.clone());
        let outcome = found.and_then(|found| match existing.contains(&id) {
            true => cases::from_package(&grader.problem(&id)?, found),
            false => problem::make(grader, &id, found.read(), found.root.download, may_run),
        });
        report(&id, outcome.unwrap_or_else(|error| Outcome::Refused(vec![format!("{error:#}")])))
    };

    let found = package::find(&download);
    let is_one_package = found.iter().any(|found| found.root.path().is_empty());
    let has_loose_cases = found.is_empty() && !pairs::find(&download.root()).0.is_empty();
    let mut archives = Vec::new();
    if path.is_dir() && !is_one_package && !has_loose_cases {
        archives = entries(path)?;
        archives.retain(|(name, path)| path.is_file() && archive_stem(name).is_some());
    }
    let is_alone = found.len() == 1 && archives.is_empty();
    for found in &found {
        import(Ok(found), (!is_alone).then(|| found.root.path()))?;
    }
    if found.len() > 1 {
        for folder in other_folders_of_cases(&download, &found) {
            import(Err(no_package(folder)), Some(folder))?;
        }
    }
    for (name, archive) in &archives {
        let staging = TempDir::inside(&staging.path)?;
        let download = match PackageFiles::read(archive, &staging.path) {
            Ok(download) => download,
            Err(error) => {
                import(Err(error), archive_stem(name))?;
                continue;
            }
        };
        match &package::find(&download)[..] {
            [] if has_whole_cases(&download.root()) => {
                import(Err(no_package(name)), archive_stem(name))?;
            }
            [only] => import(Ok(only), archive_stem(name))?,
            all => all.iter().try_for_each(|one| import(Ok(one), Some(one.root.path())))?,
        }
    }
    if names.is_empty() {
        download.follow_outside_links();
        let package = Package::of_loose_cases(&download.root());
        report(id, problem::make(grader, id, package, &download, may_run)?)?;
    }
    Ok(())
}

/// The folders beside the packages that hold cases, and are no packages themselves.
fn other_folders_of_cases<'a>(download: &'a PackageFiles, found: &[Found]) -> Vec<&'a str> {
    let root = download.root();
    let mut folders = Vec::from_iter(root.children());
    folders.retain(|name| {
        let holds_one = found.iter().any(|it| it.root.path().split('/').next() == Some(name));
        !holds_one && has_whole_cases(&root.join(name))
    });
    folders
}

fn has_whole_cases(folder: &Folder) -> bool {
    let (cases, _) = pairs::find(folder);
    cases.iter().any(|case| case.answer.is_some())
}

fn no_package(name: &str) -> anyhow::Error {
    anyhow!("{} is in no format that is read; import it alone to take its cases", escape(name))
}

fn archive_stem(name: &str) -> Option<&str> {
    ARCHIVES.iter().find_map(|end| name.strip_suffix(end))
}

/// The end of a problem's ID, from its package's path.
fn short_name(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let name = if is_plain { name.to_owned() } else { slug(name) };
    if name.is_empty() { "problem".into() } else { name }
}
