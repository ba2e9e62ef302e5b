//! Follows the links of a listing, without asking the file system.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::Path;

use anyhow::{Result, ensure};

use super::unpacker::MAX_ENTRIES;
use super::{Entry, File, Listing, Raw};
use crate::base::text::display;

pub const LEAVES: &str = "a link that leaves the package";
pub const DANGLES: &str = "a link that leads nowhere";
pub const LOOPS: &str = "a link that loops";

/// As on Linux.
const MAX_HOPS: usize = 40;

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

/// A link to a file becomes that file, and a link to a folder becomes all that it holds.
pub fn follow(listing: Listing, download: &Path) -> Result<BTreeMap<String, Entry>> {
    let mut entries = BTreeMap::new();
    // Each is a name, the link that stands there, and the folders that were entered on the way.
    let mut pending = Vec::new();
    for (name, raw) in &listing {
        match raw {
            Raw::Ready(entry) => _ = entries.insert(name.clone(), entry.clone()),
            Raw::Link(_) => pending.push((name.clone(), name.clone(), Vec::new())),
        }
    }
    let mut added = 0;
    while let Some((name, link, mut entered)) = pending.pop() {
        let target = match resolve(&listing, &link) {
            Ok(target) if entered.contains(&target) || entered.len() >= MAX_HOPS => Err(LOOPS),
            Ok(target) if Path::new(&link).starts_with(&target) => Err(LOOPS),
            other => other,
        };
        let target = match target {
            Ok(target) => target,
            Err(why) => {
                entries.insert(name, Entry::Unusable(why.into()));
                continue;
            }
        };
        if let Some(Raw::Ready(entry)) = listing.get(&target) {
            entries.insert(name, linked(entry));
            continue;
        }
        entered.push(target.clone());
        let before = added;
        for (rest, raw) in below(&listing, &format!("{target}/")) {
            added += 1;
            let name = format!("{name}/{rest}");
            match raw {
                Raw::Ready(entry) => _ = entries.insert(name, linked(entry)),
                Raw::Link(_) => pending.push((name, format!("{target}/{rest}"), entered.clone())),
            }
        }
        if added == before {
            entries.insert(name, Entry::Unusable(DANGLES.into()));
        }
        ensure!(
            added <= MAX_ENTRIES,
            "{} has too many entries behind its links; the limit is {MAX_ENTRIES}",
            display(download)
        );
    }
    Ok(entries)
}

fn linked(entry: &Entry) -> Entry {
    match entry {
        Entry::File(file) => Entry::File(File { bytes: file.bytes.clone(), is_linked: true }),
        other => other.clone(),
    }
}

/// The path with no link left in it.
fn resolve(listing: &Listing, path: &str) -> Result<String, &'static str> {
    let mut reached: Vec<&str> = Vec::new();
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    let mut hops = 0;
    while let Some(part) = ahead.pop() {
        match part {
            "" | "." => continue,
            ".." => _ = reached.pop().ok_or(LEAVES)?,
            _ => reached.push(part),
        }
        if let Some(Raw::Link(target)) = listing.get(&reached.join("/")) {
            hops += 1;
            if target.starts_with('/') {
                return Err(LEAVES);
            } else if hops > MAX_HOPS {
                return Err(LOOPS);
            }
            reached.pop();
            ahead.extend(target.rsplit('/'));
        }
    }
    Ok(reached.join("/"))
}
