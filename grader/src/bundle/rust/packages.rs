//! The solution's crates as Cargo resolved them, and which of them are pasted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::metadata::{self, About};

/// An index into [`Packages::all`].
pub type PackageId = usize;
pub const SOLUTION: PackageId = 0;

pub struct Packages {
    pub all: Vec<Package>,
}

#[derive(Default)]
pub struct Package {
    pub about: About,
    /// The name and the root file of its library.
    pub crate_name: String,
    pub root: PathBuf,
    pub edition: u16,
    pub features: Vec<String>,
    /// Its dependencies, by the names that its code calls them.
    pub dependencies: BTreeMap<String, PackageId>,
    /// Whether its code goes into the file, where the judge would otherwise have to have it.
    pub is_pasted: bool,
    pub is_procedural_macro: bool,
    /// The names of its procedural macros.
    pub macros: Vec<String>,
    pub has_build_script: bool,
}

/// A crate that is not pasted, with the name by which code uses it.
pub type Outside = (String, PackageId);

impl Packages {
    pub fn new(
        solution: &Path,
        edition: &str,
        metadata: Option<&str>,
        bundled: &[String],
    ) -> Result<Self> {
        let all = match metadata {
            Some(json) => {
                metadata::parse(json).context("cannot understand what `cargo metadata` printed")?
            }
            None => vec![Package::default()],
        };
        let mut packages = Self { all };
        packages.all[SOLUTION].root = solution.to_owned();
        packages.all[SOLUTION].edition = edition.parse()?;
        for id in 0..packages.all.len() {
            let package = &packages.all[id];
            if package.about.source.is_none() {
                packages.all[id].is_pasted = true;
            } else if bundled.iter().any(|name| package.is_called(name)) {
                packages.paste_with_dependencies(id);
            }
        }
        Ok(packages)
    }

    /// A judge that lacks a crate lacks what that crate depends on, too.
    fn paste_with_dependencies(&mut self, id: PackageId) {
        if !std::mem::replace(&mut self.all[id].is_pasted, true) {
            for dependency in self.all[id].dependencies.clone().into_values() {
                self.paste_with_dependencies(dependency);
            }
        }
    }

    pub fn solution(&self) -> &Package {
        &self.all[SOLUTION]
    }
}

impl Package {
    /// Whether this is the name of the package or of its library.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.replace('-', "_");
        name == self.about.name.replace('-', "_") || name == self.crate_name
    }

    pub fn folder(&self) -> PathBuf {
        self.about.manifest_path.with_file_name("")
    }
}
