//! The crates that a bundle uses and does not hold, and a manifest that gives it only those.

use toml::{Table, Value};

use super::packages::{Outside, Packages};

const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";

/// A crate that the judge must have.
pub struct Need {
    pub package: String,
    /// Whether the code knows it by another name than the judge does.
    pub(super) is_renamed: bool,
    /// What is written under `[dependencies]`.
    dependency: Table,
}

impl Need {
    pub(super) fn of(packages: &Packages, (name, id): &Outside) -> Self {
        let package = &packages.all[*id];
        let (package_name, features) = (package.about.name.clone(), package.features.clone());
        let version = format!("={}", package.about.version);
        let mut dependency = toml::toml! {
            version = version
            default-features = false
            features = features
        };
        let source = package.about.source.as_deref().unwrap_or(CRATES_IO);
        dependency.extend(place(source).into_iter().map(|(key, value)| (key.into(), value.into())));
        Self { package: package_name, is_renamed: *name != package.crate_name, dependency }
    }
}

/// The keys that say where a crate is from, given `registry+URL` or `git+URL?QUERY#COMMIT`.
fn place(source: &str) -> Vec<(&str, &str)> {
    if source == CRATES_IO {
        return Vec::new();
    }
    let Some(repository) = source.strip_prefix("git+") else {
        return vec![("registry-index", source.trim_start_matches("registry+"))];
    };
    // The same words as before let Cargo find the commit in the lockfile, with no network.
    let repository = repository.split('#').next().unwrap_or(repository);
    let (url, query) = repository.split_once('?').unwrap_or((repository, ""));
    [("git", url)].into_iter().chain(query.split_once('=')).collect()
}

pub fn manifest(edition: u16, needs: &[Need]) -> String {
    let entry = |need: &Need| (need.package.clone(), Value::Table(need.dependency.clone()));
    let (edition, dependencies) = (edition.to_string(), needs.iter().map(entry).collect::<Table>());
    let manifest = toml::toml! {
        package = { edition = edition }
        dependencies = dependencies
    };
    manifest.to_string()
}
