//! A solution's `Cargo.toml`, such that Cargo accepts the workspace.

use std::fs;

use anyhow::{Result, bail};

use super::{Place, Workspace};
use crate::base::disk::TempDir;
use crate::base::text::{display, slug, unused};
use crate::build::{Package, package_name, shared_crates_in};

const HEADING: &str = "[dependencies]";

/// The names of the other solutions' packages.
fn other_names(workspace: &Workspace, id: &str) -> Result<Vec<String>> {
    let others = workspace.ids_in(Place::Solutions)?.into_iter().filter(|other| other != id);
    Ok(others
        .filter_map(|other| package_name(&workspace.folder(Place::Solutions, &other)))
        .collect())
}

/// The manifest for a solution whose file exists. It inherits the workspace's crates that the
/// file uses. The package's name has a prefix because Cargo refuses `1000` and `build`.
pub fn new(workspace: &Workspace, id: &str) -> Result<String> {
    let taken: Vec<_> = other_names(workspace, id)?.iter().map(|name| slug(name)).collect();
    let name = unused(&slug(&format!("solution {id}")), |name| taken.iter().any(|t| t == name));
    let crates = shared_crates_in(&workspace.builder(), &workspace.folders(id).rust_solution())?;
    let crates = inheriting(&crates);
    let heading = if crates.is_empty() { "" } else { "\n[dependencies]\n" };
    Ok(format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\npublish = false\n\
         {heading}{crates}"
    ))
}

/// Adds the workspace's crates that the solution has come to use, and leaves every line that is
/// there as it is. Returns those that were added.
pub fn add_crates(workspace: &Workspace, id: &str) -> Result<Vec<String>> {
    let folders = workspace.folders(id);
    let Ok(file) = folders.solution.join("Cargo.toml").canonicalize() else {
        return Ok(Vec::new());
    };
    // One that cannot be read is reported by `check`.
    let Ok(package) = Package::read(&folders.solution, &workspace.root) else {
        return Ok(Vec::new());
    };
    let mut crates = shared_crates_in(&workspace.builder(), &folders.rust_solution())?;
    crates.retain(|name| !package.crates.contains(name));
    if crates.is_empty() {
        return Ok(crates);
    }

    let old = fs::read_to_string(&file)?;
    let mut lines: Vec<_> = old.split_inclusive('\n').collect();
    let added = inheriting(&crates);
    match lines.iter().position(|line| line.starts_with(HEADING) && line.ends_with('\n')) {
        Some(heading) => lines.insert(heading + 1, &added),
        None => lines.extend(["\n", HEADING, "\n", &added]),
    }
    let new = lines.concat();
    if new.parse::<toml::Table>().is_err() {
        bail!("add this to the dependencies in {}:\n{added}", display(&file));
    }
    TempDir::place(&file, |draft| {
        fs::write(draft, new)?;
        fs::set_permissions(draft, file.metadata()?.permissions())
    })?;
    Ok(crates)
}

fn inheriting(crates: &[String]) -> String {
    crates.iter().map(|name| format!("{name}.workspace = true\n")).collect()
}

/// Fails if a manifest that the user wrote or copied has a name that Cargo refuses.
pub fn check(workspace: &Workspace, id: &str) -> Result<()> {
    let folder = workspace.folder(Place::Solutions, id);
    if !folder.is_dir() {
        return Ok(());
    }
    let cause = match package_name(&folder) {
        None => "it is not TOML, or names no package".into(),
        Some(name) if other_names(workspace, id)?.contains(&name) => {
            format!("another solution's package is also called {name}")
        }
        Some(name)
            if name.starts_with(|c: char| c.is_ascii_digit())
                || ["build", "deps", "examples", "incremental"].contains(&&*name) =>
        {
            format!("a package cannot be called {name}")
        }
        Some(_) => return Ok(()),
    };
    let file = display(&folder.join("Cargo.toml"));
    bail!("Cargo refuses {file}: {cause}; mend it, or delete it and run this again")
}
