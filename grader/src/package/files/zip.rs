//! Unpacks a zip file.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;
use zip::ZipArchive;

use super::unpacker::{LONGEST_PATH, Unpacker};
use super::{Listing, Raw, code_page};
use crate::base::text;

pub fn unpack(path: &Path, staging: &Path) -> Result<Listing> {
    let mut unpacker = Unpacker::new(path, staging);
    let name = unpacker.name.clone();
    let damaged = || format!("{name} is damaged");
    let mut archive = ZipArchive::new(BufReader::new(text::open(path)?))
        .with_context(|| format!("{name} is damaged, or is neither a zip file nor a .tar.gz"))?;
    unpacker.check_limits(archive.len(), 0)?;
    let mut total: u64 = 0;
    let mut foreign_names = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).with_context(damaged)?;
        total = total.saturating_add(entry.size());
        if str::from_utf8(entry.name_raw()).is_err() {
            foreign_names.extend(entry.name_raw());
            foreign_names.push(b' ');
        }
    }
    unpacker.check_limits(archive.len(), total)?;
    let code_page = code_page::of(&foreign_names);
    let twin = name_with_two_contents(text::open(path)?, archive.central_directory_start());
    if let Some(twin) = twin.with_context(damaged)? {
        let inner = decode(&twin, code_page).unwrap_or_else(|| text::escape(&twin));
        bail!(unpacker.twice(&inner));
    }

    for index in 0..archive.len() {
        let entry = archive.by_index(index).with_context(|| {
            format!("{name} cannot be unpacked here; unpack it yourself, and import the folder")
        })?;
        let inner = decode(entry.name_raw(), code_page).unwrap_or_else(|| entry.name().into());
        // Only now, since a backslash's byte is also half of some Chinese and Japanese characters.
        let inner = inner.replace('\\', "/");
        if inner.ends_with('/') {
            continue;
        } else if entry.is_symlink() {
            let mut target = Vec::new();
            entry.take(LONGEST_PATH as u64 + 1).read_to_end(&mut target).with_context(damaged)?;
            let target = decode(&target, code_page).unwrap_or_else(|| text::escape(&target));
            unpacker.add(&inner, Raw::Link(target))?;
        } else {
            unpacker.file(&inner, entry.size(), entry)?;
        }
    }
    Ok(unpacker.listing)
}

/// Many tools write UTF-8 without saying so.
fn decode(name: &[u8], code_page: Option<&'static Encoding>) -> Option<String> {
    match str::from_utf8(name) {
        Ok(name) => Some(name.to_owned()),
        Err(_) => Some(code_page?.decode_without_bom_handling(name).0.into_owned()),
    }
}

/// The zip crate keeps only the last entry of each name, so the directory is read again here.
fn name_with_two_contents(file: std::fs::File, start: u64) -> io::Result<Option<Vec<u8>>> {
    let mut directory = BufReader::new(file);
    directory.seek(SeekFrom::Start(start))?;
    let mut checksums = HashMap::new();
    let mut header = [0; 46];
    while directory.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        let [name_length, extra_length, comment_length] =
            [28, 30, 32].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
        let mut name = vec![0; name_length.into()];
        directory.read_exact(&mut name)?;
        directory.seek_relative(i64::from(extra_length) + i64::from(comment_length))?;
        let checksum = header[16..20].to_vec();
        if checksums.insert(name.clone(), checksum.clone()).is_some_and(|other| other != checksum) {
            return Ok(Some(name));
        }
    }
    Ok(None)
}
