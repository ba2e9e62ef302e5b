//! Asks Cargo which crates a solution depends on, and which of the workspace's it names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use toml::Table;

use super::RUSTC;
use super::cargo::Cargo;
use super::manifest::{self, Package};
use crate::base::text;
use crate::build::Builder;
use crate::model::Source;

/// What `cargo metadata` prints, as far as it is needed.
#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<PackageInfo>,
    pub resolve: Resolve,
}

#[derive(Deserialize)]
pub struct PackageInfo {
    pub id: String,
    pub name: String,
    pub version: String,
    pub source: Option<String>,
    pub license: Option<String>,
    pub authors: Vec<String>,
    pub repository: Option<String>,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
    pub src_path: PathBuf,
    pub edition: String,
}

#[derive(Deserialize)]
pub struct Resolve {
    /// The ID of the package that was asked about.
    pub root: String,
    pub nodes: Vec<Node>,
}

#[derive(Deserialize)]
pub struct Node {
    pub id: String,
    pub features: Vec<String>,
    pub deps: Vec<Edge>,
}

#[derive(Deserialize)]
pub struct Edge {
    pub name: String,
    pub pkg: String,
    dep_kinds: Vec<serde_json::Value>,
}

impl Edge {
    /// Whether the library needs it, and not only its tests or its build script.
    pub fn is_ordinary(&self) -> bool {
        self.dep_kinds.iter().any(|it| it["kind"].is_null())
    }
}

impl PackageInfo {
    pub fn library(&self) -> Option<&Target> {
        let kinds = ["lib", "rlib", "dylib", "proc-macro"];
        self.targets.iter().find(|target| kinds.iter().any(|kind| target.is(kind)))
    }
}

impl Target {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|own| own == kind)
    }

    /// As code writes it.
    pub fn crate_name(&self) -> String {
        self.name.replace('-', "_")
    }
}

/// What `cargo metadata` prints for a package with the source's dependencies, if it has any.
pub fn metadata(builder: &Builder, source: &Source) -> Result<Option<Metadata>> {
    let package = Package::of(source, builder.root)?;
    if !package.needs_cargo() {
        return Ok(None);
    }
    let rustc = RUSTC.tool_for(builder, &source.file)?;
    Cargo::new(builder, rustc, &package.tables, source.debug).metadata(&source.file).map(Some)
}

/// The keys of the crates under `[workspace.dependencies]` that a solution uses.
pub fn shared_crates_in(builder: &Builder, file: &Path) -> Result<Vec<String>> {
    let source = text::read_to_string(file).unwrap_or_default();
    let (mut used, mut others) = (Vec::new(), Table::new());
    let mut unknown = path_roots(&source);
    for (key, dependency) in manifest::shared_crates(builder.root)? {
        let name = key.replace('-', "_");
        if unknown.remove(name.as_str()) || source.contains(&format!("{name}::")) {
            used.push(key);
        } else {
            others.insert(key, dependency);
        }
    }
    // A library may have another name than its package, and only Cargo knows it. If Cargo cannot
    // tell, the build will say what is missing.
    if !unknown.is_empty() && !others.is_empty() {
        let names = library_names(builder, others, file).unwrap_or_default();
        let found = names.into_iter().filter(|(_, name)| unknown.contains(name.as_str()));
        used.extend(found.map(|(key, _)| key));
    }
    Ok(used)
}

/// The words in lower case that begin a path, or follow `extern crate`. A module that the file
/// brings in with `use` is named elsewhere in it too, and is left out.
fn path_roots(source: &str) -> HashSet<&str> {
    /// The first words of paths that need no crate of the user's.
    const BUILT_IN: [&str; 20] = [
        "std", "core", "alloc", "crate", "self", "super", "char", "str", "f32", "f64", "i8", "i16",
        "i32", "i64", "i128", "u8", "u32", "u64", "u128", "usize",
    ];

    let (mut roots, mut imported) = (HashSet::new(), HashSet::new());
    let mut start = 0;
    for piece in source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        let (before, after) = (&source[..start], &source[start + word.len()..]);
        start += piece.len();
        if before.strip_suffix("::").is_some_and(|path| path.ends_with(char::is_alphanumeric)) {
            imported.insert(word);
        } else if before.ends_with("extern crate ")
            || after.starts_with("::") && !after.starts_with("::<")
        {
            roots.insert(word);
        }
    }
    roots.retain(|word| word.starts_with(char::is_lowercase) && !BUILT_IN.contains(word));
    &roots - &imported
}

/// Each dependency's package, with the name of its library.
fn library_names(
    builder: &Builder,
    dependencies: Table,
    file: &Path,
) -> Result<Vec<(String, String)>> {
    let rustc = RUSTC.tool_for(builder, file)?;
    let tables = Table::from_iter([("dependencies".to_owned(), dependencies.clone().into())]);
    let metadata = Cargo::new(builder, rustc, &tables, false).metadata(file)?;

    let mut names = Vec::new();
    for package in metadata.packages {
        if let Some(library) = package.library()
            && dependencies.contains_key(&package.name)
        {
            names.push((package.name.clone(), library.crate_name()));
        }
    }
    Ok(names)
}
