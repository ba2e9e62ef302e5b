//! Unpacks a zip file. Entries are stored under numbers, so no name in it decides where bytes go.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::{Download, Listing};
use crate::base::text::{self, shown};
use crate::model::Bytes;

const MOST_ENTRIES: usize = 100_000;
const MOST_UNPACKED: Bytes = Bytes::mib(4096);

pub fn unpack(path: &Path, staging: &Path, download: &mut Download) -> Result<Listing> {
    let name = shown(path);
    let mut archive = ZipArchive::new(BufReader::new(text::open(path)?))
        .with_context(|| format!("{name} is damaged, or is not a zip file"))?;
    let entries = archive.len();
    ensure!(entries <= MOST_ENTRIES, "{name} has {entries} entries; the limit is {MOST_ENTRIES}");
    let mut total = Bytes(0);
    for index in 0..entries {
        let entry = archive.by_index_raw(index).with_context(|| format!("{name} is damaged"))?;
        total.0 = total.0.saturating_add(entry.size());
    }
    ensure!(total <= MOST_UNPACKED, "{name} unpacks to {total}; the limit is {MOST_UNPACKED}");

    let mut files = Listing::new();
    for index in 0..entries {
        let mut entry = archive.by_index(index).with_context(|| {
            format!("{name} cannot be unpacked here; unpack it yourself, and import the folder")
        })?;
        // Many tools write UTF-8 without saying so, and some on Windows write backslashes.
        let inner = str::from_utf8(entry.name_raw()).unwrap_or(entry.name()).replace('\\', "/");
        let parts: Vec<_> = inner.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if inner.ends_with('/') {
            continue;
        } else if inner.starts_with('/') || parts.contains(&"..") {
            download.leave(inner, "its path leads out of the archive");
        } else if entry.is_symlink() {
            download.leave(inner, "a link");
        } else {
            let (copy, size) = (staging.join(index.to_string()), entry.size());
            let copied = io::copy(&mut entry.by_ref().take(size + 1), &mut File::create(&copy)?)
                .with_context(|| format!("{name} is damaged, or the disk is full, at {inner}"))?;
            ensure!(copied == size, "{name} is damaged: {inner} is not of its stated size");
            let twin = files.insert(parts.join("/"), copy);
            ensure!(twin.is_none(), "{name} is damaged: it holds {inner} twice");
        }
    }
    Ok(files)
}
