//! What the kinds of archive share: the limits, and where entries go.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Entry, Listing, Raw, links};
use crate::base::text::{self, clip, display, escape};
use crate::model::Bytes;

pub const MAX_ENTRIES: usize = 100_000;
pub const MAX_UNPACKED: Bytes = Bytes::mib(4096);
/// Of an entry's path or a link's target, as on Linux.
pub const LONGEST_PATH: usize = 4096;

pub struct Unpacker<'a> {
    /// The archive, for messages.
    pub name: String,
    staging: &'a Path,
    copies: usize,
    pub listing: Listing,
}

impl<'a> Unpacker<'a> {
    pub fn new(archive: &Path, staging: &'a Path) -> Self {
        Self { name: display(archive), staging, copies: 0, listing: Listing::new() }
    }

    pub fn check_limits(&self, entries: usize, size: u64) -> Result<()> {
        let name = &self.name;
        ensure!(entries <= MAX_ENTRIES, "{name} has too many entries; the limit is {MAX_ENTRIES}");
        ensure!(size <= MAX_UNPACKED.0, "{name} unpacks to too much; the limit is {MAX_UNPACKED}");
        Ok(())
    }

    pub fn file(&mut self, inner: &str, size: u64, content: impl Read) -> Result<()> {
        let (name, inner_shown) = (&self.name, escape(inner));
        let copy = self.staging.join(self.copies.to_string());
        self.copies += 1;
        let copied = File::create(&copy)
            .and_then(|mut file| io::copy(&mut content.take(size + 1), &mut file))
            .with_context(|| format!("{name} is damaged, or the disk is full, at {inner_shown}"))?;
        ensure!(copied == size, "{name} is damaged: {inner_shown} is not of its stated size");
        self.add(inner, Raw::file(copy))
    }

    pub fn add(&mut self, inner: &str, raw: Raw) -> Result<()> {
        let target_length = if let Raw::Link(target) = &raw { target.len() } else { 0 };
        ensure!(
            inner.len().max(target_length) <= LONGEST_PATH,
            "{} has too long a path at {}; the limit is {LONGEST_PATH} bytes",
            self.name,
            clip(&escape(inner), 40)
        );
        let climbs = inner.split('/').any(|part| part == "..");
        let Some(path) = links::normalize(inner).filter(|_| !climbs) else {
            let why = "its path leads out of the archive";
            self.listing.insert(inner.to_owned(), Raw::unusable(why));
            return Ok(());
        };
        if let Some(twin) = self.listing.get(&path) {
            ensure!(is_same(twin, &raw)?, self.twice(inner));
        }
        self.listing.insert(path, raw);
        Ok(())
    }

    pub fn twice(&self, inner: &str) -> String {
        let (name, inner) = (&self.name, escape(inner));
        format!("{name} holds {inner} twice, with different content; unpack the right one yourself")
    }
}

fn is_same(a: &Raw, b: &Raw) -> Result<bool> {
    match (a, b) {
        (Raw::Ready(Entry::File(a)), Raw::Ready(Entry::File(b))) => {
            text::same_text(&a.bytes, &b.bytes)
        }
        (Raw::Link(a), Raw::Link(b)) => Ok(a == b),
        _ => Ok(false),
    }
}
