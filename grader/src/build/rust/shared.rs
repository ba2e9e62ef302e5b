//! Which of the crates under `[workspace.dependencies]` a solution uses.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use toml::Table;

use super::cargo::Cargo;
use super::{compiler, manifest};
use crate::base::text;
use crate::build::Builder;

/// The first words of paths that need no crate of the user's.
const BUILT_IN: [&str; 20] = [
    "std", "core", "alloc", "crate", "self", "super", "char", "str", "f32", "f64", "i8", "i16",
    "i32", "i64", "i128", "u8", "u32", "u64", "u128", "usize",
];

/// Their keys in the workspace's manifest.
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
        used.extend(
            names
                .into_iter()
                .filter(|(_, name)| unknown.contains(name.as_str()))
                .map(|(key, _)| key),
        );
    }
    Ok(used)
}

/// The words in lower case that begin a path, or follow `extern crate`. A module that the file
/// brings in with `use` is named elsewhere in it too, and is left out.
fn path_roots(source: &str) -> BTreeSet<&str> {
    let (mut roots, mut imported) = (BTreeSet::new(), BTreeSet::new());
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
    let rustc = compiler::RUSTC.tool_for(builder, file)?;
    let tables = Table::from_iter([("dependencies".to_owned(), dependencies.clone().into())]);
    let metadata: Value =
        serde_json::from_str(&Cargo::new(builder, rustc, &tables, false).metadata(file)?)?;

    let mut names = Vec::new();
    for package in metadata["packages"].as_array().into_iter().flatten() {
        // A package's library is its first target.
        if let (Some(key), Some(name)) =
            (package["name"].as_str(), package["targets"][0]["name"].as_str())
            && dependencies.contains_key(key)
        {
            names.push((key.to_owned(), name.replace('-', "_")));
        }
    }
    Ok(names)
}
