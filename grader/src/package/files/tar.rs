//! Unpacks a `.tar.gz`.

use std::cell::Cell;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::bufread::MultiGzDecoder;
use tar::{Archive, EntryType};

use super::unpacker::Unpacker;
use super::{Listing, Raw, links};
use crate::base::text;

/// What may come between two files' contents. The tar crate reads a long name into memory.
const MAX_BETWEEN_FILES: u64 = 1 << 20;

/// A reader that fails once its allowance is spent.
struct Rationed<'a, R> {
    reader: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        let rest = self.allowance.get().checked_sub(read as u64);
        self.allowance.set(rest.ok_or_else(|| io::Error::other("a header is over 1 MiB"))?);
        Ok(read)
    }
}

pub fn unpack(path: &Path, staging: &Path) -> Result<Listing> {
    let mut unpacker = Unpacker::new(path, staging);
    let name = unpacker.name.clone();
    let damaged = || format!("{name} is damaged, or is not a .tar.gz");
    let allowance = Cell::new(MAX_BETWEEN_FILES);
    let reader = MultiGzDecoder::new(BufReader::new(text::open(path)?));
    let mut archive = Archive::new(Rationed { reader, allowance: &allowance });
    let mut total: u64 = 0;
    for (index, entry) in archive.entries().with_context(damaged)?.enumerate() {
        let entry = entry.with_context(damaged)?;
        let size = entry.size();
        total = total.saturating_add(size);
        unpacker.check_limits(index + 1, total)?;
        allowance.set(size + MAX_BETWEEN_FILES);

        let inner = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let target = entry.link_name_bytes().unwrap_or_default();
        let target = String::from_utf8_lossy(&target).into_owned();
        match entry.header().entry_type() {
            EntryType::Directory | EntryType::XGlobalHeader => {}
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                unpacker.file(&inner, size, entry)?;
            }
            EntryType::Symlink => unpacker.add(&inner, Raw::Link(target))?,
            EntryType::Link => unpacker.add(&inner, hard_link(&inner, &target))?,
            _ => unpacker.add(&inner, Raw::unusable("not an ordinary file"))?,
        }
    }
    // The checksum comes after the last entry.
    io::copy(&mut archive.into_inner(), &mut io::sink()).with_context(damaged)?;
    Ok(unpacker.listing)
}

/// A hard link names its target from the archive's root.
fn hard_link(inner: &str, target: &str) -> Raw {
    let depth = links::normalize(inner).unwrap_or_default().matches('/').count();
    match links::normalize(target) {
        Some(target) => Raw::Link("../".repeat(depth) + &target),
        None => Raw::unusable(links::LEAVES),
    }
}
