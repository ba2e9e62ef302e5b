//! The part of `Cargo.lock` that bears on one solution. Each new problem changes the rest.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct Lockfile {
    /// `None` if the workspace has none.
    #[serde(skip)]
    pub text: Option<String>,
    #[serde(default, rename = "package")]
    packages: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
    source: Option<String>,
    /// Each is `NAME`, and then the version if there are several.
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Lockfile {
    /// It is read once, as it grows with the number of problems.
    pub fn of(root: &Path) -> &'static Self {
        static READ: OnceLock<Lockfile> = OnceLock::new();
        READ.get_or_init(|| {
            let text = std::fs::read_to_string(root.join("Cargo.lock"));
            text.map(Self::parse).unwrap_or_default()
        })
    }

    /// One that is broken, as by a merge, counts as none.
    fn parse(text: String) -> Self {
        toml::from_str(&text)
            .map(|parsed| Self { text: Some(text.clone()), ..parsed })
            .unwrap_or_default()
    }

    /// The versions of the named packages and of all that they need, from a registry or from git.
    pub fn versions(&self, mut wanted: Vec<String>) -> BTreeSet<String> {
        let (mut seen, mut versions) = (BTreeSet::new(), BTreeSet::new());
        while let Some(dependency) = wanted.pop() {
            if !seen.insert(dependency.clone()) {
                continue;
            }
            let mut words = dependency.split(' ');
            let (name, version) = (words.next(), words.next());
            for package in self.packages.iter().filter(|package| Some(&*package.name) == name) {
                if version.is_none_or(|version| version == package.version) {
                    wanted.extend(package.dependencies.iter().cloned());
                    let Locked { name, version, source, .. } = package;
                    versions
                        .extend(source.as_ref().map(|source| format!("{name} {version} {source}")));
                }
            }
        }
        versions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_solution_reaches_counts() {
        let lockfile = "package = [
            { name = 'mine', version = '0.1.0', dependencies = ['a 1.0.0'] },
            { name = 'a', version = '1.0.0', source = 'r', dependencies = ['b'] },
            { name = 'a', version = '2.0.0', source = 'r' },
            { name = 'b', version = '3.0.0', source = 'r' },
            { name = 'other-solution', version = '0.1.0', dependencies = ['a 2.0.0'] },
        ]";
        let reached = Lockfile::parse(lockfile.into()).versions(vec!["mine".into()]);
        assert_eq!(Vec::from_iter(reached), ["a 1.0.0 r", "b 3.0.0 r"]);
    }
}
