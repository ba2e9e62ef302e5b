//! A solution's `Cargo.toml`, such that Cargo accepts the workspace.

use anyhow::{Result, bail};

use crate::base::text::{self, shown, slug, unused};
use crate::lang::rust::{package_name, shared_crates};
use crate::load::{Place, Workspace};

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
    let source = text::read_to_string(&workspace.folders(id).rust_solution());
    let source = source.unwrap_or_default();
    let is_used = |name: &String| source.contains(&format!("{}::", name.replace('-', "_")));
    let crates = shared_crates(&workspace.root)?.into_iter().filter(is_used);
    let crates: String = crates.map(|name| format!("{name}.workspace = true\n")).collect();
    let heading = if crates.is_empty() { "" } else { "\n[dependencies]\n" };
    Ok(format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\npublish = false\n\
         {heading}{crates}"
    ))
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
    let file = shown(&folder.join("Cargo.toml"));
    bail!("Cargo refuses {file}: {cause}; mend it, or delete it and run this again")
}
