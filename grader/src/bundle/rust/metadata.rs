//! Reads what `cargo metadata` prints.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::packages::Package;

/// A package in the output of `cargo metadata`.
#[derive(Clone, Default, Deserialize)]
pub struct About {
    id: String,
    pub name: String,
    pub version: String,
    /// None for a path dependency.
    pub source: Option<String>,
    pub license: Option<String>,
    pub authors: Vec<String>,
    pub repository: Option<String>,
    pub manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Clone, Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    edition: String,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<About>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Resolve {
    root: String,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    features: Vec<String>,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    name: String,
    pkg: String,
    dep_kinds: Vec<EdgeKind>,
}

#[derive(Deserialize)]
struct EdgeKind {
    /// None for an ordinary dependency; else `dev` or `build`.
    kind: Option<String>,
}

/// The packages, with the solution's first.
pub fn parse(json: &str) -> Result<Vec<Package>> {
    let Metadata { mut packages, resolve } = serde_json::from_str(json)?;
    packages.sort_by_key(|about| about.id != resolve.root);
    let index_of = |id: &str| packages.iter().position(|about| about.id == id);

    let mut all = Vec::new();
    for about in &packages {
        let mut package = Package { about: about.clone(), ..Package::default() };
        for target in &about.targets {
            let is = |kind: &str| target.kind.iter().any(|own| own == kind);
            package.has_build_script |= is("custom-build");
            package.is_procedural_macro |= is("proc-macro");
            if is("lib") || is("rlib") || is("dylib") || is("proc-macro") {
                package.crate_name = target.name.replace('-', "_");
                package.root = target.src_path.clone();
                package.edition = target.edition.parse()?;
            }
        }
        if package.is_procedural_macro {
            package.macros =
                procedural_macros(&fs::read_to_string(&package.root).unwrap_or_default());
        }
        if let Some(node) = resolve.nodes.iter().find(|node| node.id == about.id) {
            package.features = node.features.clone();
            for edge in node.deps.iter().filter(|e| e.dep_kinds.iter().any(|k| k.kind.is_none())) {
                let dependency = index_of(&edge.pkg).context("a dependency is not listed")?;
                package.dependencies.insert(edge.name.clone(), dependency);
            }
        }
        all.push(package);
    }
    ensure!(!all.is_empty(), "it lists no package");
    Ok(all)
}

/// Such a crate can make nothing public but its macros, and all are in its root file.
fn procedural_macros(root: &str) -> Vec<String> {
    let rests = ["pub fn ", "proc_macro_derive("].iter().flat_map(|lead| root.split(lead).skip(1));
    let names =
        rests.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    names.map(str::to_owned).collect()
}
