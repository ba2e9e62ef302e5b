//! Lists a folder on disk.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::{Entry, File, Listing, Raw, links};
use crate::base::files;

const NOT_ORDINARY: &str = "not an ordinary file";

/// `staging` is passed over, since it may lie inside the folder.
pub fn list(root: &Path, staging: &Path) -> Result<Listing> {
    let mut listing = Listing::new();
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git" && entry.path() != staging) {
        let (path, raw) = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) if entry.file_type().is_file() => {
                (entry.path().to_owned(), Raw::file(entry.into_path()))
            }
            Ok(entry) if entry.path_is_symlink() => {
                (entry.path().to_owned(), link(root, entry.path(), entry.depth()))
            }
            Ok(entry) => (entry.into_path(), Raw::unusable(NOT_ORDINARY)),
            Err(error) => {
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                let path = error.path().unwrap_or(root).to_owned();
                (path, Raw::unusable(format!("it cannot be read: {cause}")))
            }
        };
        listing.insert(path.strip_prefix(root)?.to_string_lossy().into_owned(), raw);
    }
    Ok(listing)
}

fn link(root: &Path, path: &Path, depth: usize) -> Raw {
    let target = match path.canonicalize() {
        Ok(target) => target,
        Err(error) if error.kind() == ErrorKind::NotFound => return Raw::unusable(links::DANGLES),
        Err(_) => return Raw::unusable(links::LOOPS),
    };
    match target.strip_prefix(root) {
        Ok(inner) => Raw::Link("../".repeat(depth - 1) + &inner.to_string_lossy()),
        Err(_) => Raw::Ready(Entry::Outside(target)),
    }
}

pub fn follow_outside_links(entries: &mut BTreeMap<String, Entry>) {
    let outside = entries.extract_if(.., |_, entry| matches!(entry, Entry::Outside(_)));
    for (name, entry) in outside.collect::<Vec<_>>() {
        let Entry::Outside(target) = entry else { continue };
        for found in files::walk(&target, |name| name != ".git") {
            let found = match found {
                Ok(found) => found,
                Err(error) => {
                    entries.insert(name.clone(), Entry::Unusable(error.to_string()));
                    continue;
                }
            };
            let below = found.path().strip_prefix(&target).unwrap_or(found.path());
            let name = format!("{name}/{}", below.to_string_lossy());
            let entry = match found.file_type().is_file() {
                true => Entry::File(File { bytes: found.into_path(), is_linked: true }),
                false => Entry::Unusable(NOT_ORDINARY.into()),
            };
            entries.insert(name.trim_end_matches('/').to_owned(), entry);
        }
    }
}
