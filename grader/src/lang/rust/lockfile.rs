//! The part of `Cargo.lock` that bears on one solution. Each new problem changes the rest.

use std::collections::BTreeSet;

use serde::Deserialize;

#[derive(Default, Deserialize)]
struct Lockfile {
    #[serde(default)]
    package: Vec<Locked>,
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

/// The versions of the named packages and of all that they need, from a registry or from git.
pub fn versions(lockfile: &str, mut wanted: Vec<String>) -> BTreeSet<String> {
    let Ok(Lockfile { package: packages }) = toml::from_str(lockfile) else {
        return BTreeSet::from([lockfile.to_owned()]);
    };
    let (mut seen, mut versions) = (BTreeSet::new(), BTreeSet::new());
    while let Some(dependency) = wanted.pop() {
        if !seen.insert(dependency.clone()) {
            continue;
        }
        let mut words = dependency.split(' ');
        let (name, version) = (words.next(), words.next());
        for package in packages.iter().filter(|package| Some(&*package.name) == name) {
            if version.is_none_or(|version| version == package.version) {
                wanted.extend(package.dependencies.iter().cloned());
                let Locked { name, version, source, .. } = package;
                versions.extend(source.as_ref().map(|source| format!("{name} {version} {source}")));
            }
        }
    }
    versions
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
        let reached = versions(lockfile, vec!["mine".into()]);
        assert_eq!(Vec::from_iter(reached), ["a 1.0.0 r", "b 3.0.0 r"]);
    }
}
