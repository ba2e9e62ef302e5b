//! Reads around a place in a file of any size.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Result, Seek, SeekFrom};

const CHUNK: u64 = 1 << 16;

pub fn reader(mut file: &File, offset: u64) -> Result<impl BufRead> {
    file.seek(SeekFrom::Start(offset))?;
    Ok(BufReader::with_capacity(CHUNK as usize, file))
}

/// Up to `length` bytes from `offset`.
pub fn bytes(file: &File, offset: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader(file, offset)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The offset just after the last boundary before `offset`, else 0.
pub fn back_to(file: &File, mut offset: u64, find: fn(&[u8]) -> Option<usize>) -> Result<u64> {
    while offset > 0 {
        let start = offset.saturating_sub(CHUNK);
        if let Some(at) = find(&bytes(file, start, offset - start)?) {
            return Ok(start + at as u64 + 1);
        }
        offset = start;
    }
    Ok(0)
}

pub fn line_start(file: &File, offset: u64) -> Result<u64> {
    back_to(file, offset, |bytes| memchr::memrchr(b'\n', bytes))
}
