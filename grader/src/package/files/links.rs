//! Lists a folder on disk, and follows the links of any listing. They are followed within the
//! listing, so that a folder and an archive of it give the same files.
//!
//! With the file `a/1.in` and the link `b -> a`, both `a/1.in` and `b/1.in` stand for that file.
//! With `c -> ../secret`, `c` stands for none, and a reader that asks for `c/1.in` is told why.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Bound;
use std::path::Path;

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::Unusable::{self, LinkDangles, LinkLeaves, LinkLoops};
use super::{Item, Listed, Listing, MAX_ENTRIES};
use crate::base::files;
use crate::base::text::display;

/// As on Linux.
const MAX_HOPS: usize = 40;

/// `staging` is passed over, since it may lie inside the folder.
pub fn list_folder(root: &Path, staging: &Path) -> Result<Listing> {
    let mut listing = Listing::new();
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git" && entry.path() != staging) {
        let (path, listed) = match &entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) if entry.file_type().is_file() => {
                (entry.path(), Listed::Item(Ok(entry.path().to_owned())))
            }
            Ok(entry) if entry.path_is_symlink() => (entry.path(), link_on_disk(root, entry)),
            Ok(entry) => (entry.path(), Listed::Item(Err(Unusable::NotOrdinary))),
            Err(error) => {
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                let why = Unusable::Unreadable(format!("it cannot be read: {cause}"));
                (error.path().unwrap_or(root), Listed::Item(Err(why)))
            }
        };
        listing.insert(files::slashed(path.strip_prefix(root)?), listed);
    }
    Ok(listing)
}

fn link_on_disk(root: &Path, link: &DirEntry) -> Listed {
    match dunce::canonicalize(link.path()) {
        Ok(target) => match target.strip_prefix(root) {
            Ok(inner) => Listed::Link("../".repeat(link.depth() - 1) + &files::slashed(inner)),
            Err(_) => Listed::Item(Err(LinkLeaves(Some(target)))),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => Listed::Item(Err(LinkDangles)),
        Err(_) => Listed::Item(Err(LinkLoops)),
    }
}

/// A link to a file becomes that file, and a link to a folder becomes all that it holds.
pub fn follow(listing: &Listing, download: &Path) -> Result<BTreeMap<String, Item>> {
    let mut walk = Walk { listing, items: BTreeMap::new(), behind_links: 0 };
    // An archive may list a name below a link too. Then the link, which comes last here, decides.
    for (name, listed) in listing.iter().rev() {
        walk.add(name.clone(), name, listed, &[]);
        ensure!(
            walk.behind_links <= MAX_ENTRIES,
            "{} has too many entries behind its links; the limit is {MAX_ENTRIES}",
            display(download)
        );
    }
    Ok(walk.items)
}

struct Walk<'a> {
    listing: &'a Listing,
    items: BTreeMap<String, Item>,
    /// How many entries were met in folders that links lead to.
    behind_links: usize,
}

impl Walk<'_> {
    /// Adds what is listed at `path` under `name`. Behind `b -> a`, the path `a/1.in` has the name
    /// `b/1.in`, and the folder `a` has been `entered`.
    fn add(&mut self, name: String, path: &str, listed: &Listed, entered: &[&str]) {
        let item = match listed {
            Listed::Item(item) => item.clone(),
            Listed::Link(_) => match target_of(self.listing, path, entered) {
                Ok(target) => match self.listing.get(&target) {
                    Some(Listed::Item(item)) => item.clone(),
                    _ => return self.add_folder(name, &target, entered),
                },
                Err(why) => Err(why),
            },
        };
        self.items.insert(name, item);
    }

    fn add_folder(&mut self, name: String, folder: &str, entered: &[&str]) {
        let (before, entered) = (self.behind_links, [entered, &[folder]].concat());
        for (rest, listed) in below(self.listing, &format!("{folder}/")) {
            self.behind_links += 1;
            if self.behind_links > MAX_ENTRIES {
                return;
            }
            self.add(format!("{name}/{rest}"), &format!("{folder}/{rest}"), listed, &entered);
        }
        if self.behind_links == before {
            self.items.insert(name, Err(LinkDangles));
        }
    }
}

/// Where a link leads, unless that is a folder that it lies in or was reached through.
fn target_of(listing: &Listing, link: &str, entered: &[&str]) -> Result<String, Unusable> {
    let target = resolve(listing, link)?;
    let loops = Path::new(link).starts_with(&target) || entered.contains(&target.as_str());
    if loops || entered.len() >= MAX_HOPS { Err(LinkLoops) } else { Ok(target) }
}

/// The path with no link left in it.
fn resolve(listing: &Listing, path: &str) -> Result<String, Unusable> {
    let mut reached: Vec<&str> = Vec::new();
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    let mut hops = 0;
    while let Some(part) = ahead.pop() {
        match part {
            "" | "." => continue,
            ".." => _ = reached.pop().ok_or(LinkLeaves(None))?,
            _ => reached.push(part),
        }
        if let Some(Listed::Link(target)) = listing.get(&reached.join("/")) {
            hops += 1;
            if target.starts_with('/') {
                return Err(LinkLeaves(None));
            } else if hops > MAX_HOPS {
                return Err(LinkLoops);
            }
            reached.pop();
            ahead.extend(target.rsplit('/'));
        }
    }
    Ok(reached.join("/"))
}

/// Puts what lies behind each link that leaves a folder on disk in that link's place.
pub fn follow_outside(items: &mut BTreeMap<String, Item>) {
    let leaving = items.extract_if(.., |_, item| matches!(item, Err(LinkLeaves(Some(_)))));
    for (name, item) in leaving.collect::<Vec<_>>() {
        let Err(LinkLeaves(Some(target))) = item else { continue };
        for found in files::walk(&target, |name| name != ".git") {
            let found = match found {
                Ok(found) => found,
                Err(error) => {
                    items.insert(name.clone(), Err(Unusable::Unreadable(error.to_string())));
                    continue;
                }
            };
            let below = found.path().strip_prefix(&target).unwrap_or(found.path());
            let name = format!("{name}/{}", files::slashed(below));
            let is_file = found.file_type().is_file();
            let item = if is_file { Ok(found.into_path()) } else { Err(Unusable::NotOrdinary) };
            items.insert(name.trim_end_matches('/').to_owned(), item);
        }
    }
}

/// The path without `.` and `..`; `None` if it climbs above its start or is absolute.
pub fn normalize(path: &str) -> Option<String> {
    if path.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The entries whose names start with `prefix`, each with the rest of its name.
pub fn below<'a, T>(
    entries: &'a BTreeMap<String, T>,
    prefix: &str,
) -> impl Iterator<Item = (&'a str, &'a T)> + use<'a, T> {
    let from_prefix = entries.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
    let prefix = prefix.to_owned();
    from_prefix.map_while(move |(name, entry)| Some((name.strip_prefix(&prefix)?, entry)))
}
