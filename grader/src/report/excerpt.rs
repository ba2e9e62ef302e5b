//! A few lines of a file of any size, cut to fit a screen.

use std::fs::File;
use std::io::{BufRead, Read, Result};

use unicode_width::UnicodeWidthChar;

use super::terminal::width;
use crate::base::text::escape;
use crate::compare::{Spot, seek, without_line_end};

/// How much of each line is read.
const KEPT: u64 = 1024;

pub struct Line {
    pub number: u64,
    /// The start of the line, without its line end.
    pub bytes: Vec<u8>,
}

/// Up to `count` lines from the start of line `number`, and whether the file goes on.
fn read(mut reader: impl BufRead, number: u64, count: u64) -> Result<(Vec<Line>, bool)> {
    let mut lines = Vec::new();
    for number in number..number + count {
        let mut bytes = Vec::new();
        if reader.by_ref().take(KEPT).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        if !bytes.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        lines.push(Line { number, bytes: without_line_end(&bytes).to_vec() });
    }
    Ok((lines, !reader.fill_buf()?.is_empty()))
}

/// Up to `count` lines from line `first`, or the last lines if the file ends before it.
pub fn numbered(file: &File, first: u64, count: u64) -> Result<(Vec<Line>, bool)> {
    let mut reader = seek::reader(file, 0)?;
    let mut number = 1;
    while number < first && reader.skip_until(b'\n')? > 0 {
        number += 1;
    }
    if number > 1 && reader.fill_buf()?.is_empty() {
        return numbered(file, number.saturating_sub(count).max(1), count);
    }
    read(reader, number, count)
}

/// The line of a spot, with up to `before` lines before it and `after` lines after it. If it is
/// long, it is read from near the spot.
pub fn around(file: &File, spot: Spot, before: u64, after: u64) -> Result<(Vec<Line>, bool)> {
    let before = before.min(spot.line - 1);
    let mut start = spot.line_start;
    for _ in 0..before {
        start = seek::line_start(file, start.saturating_sub(1))?;
    }
    let (mut lines, _) = read(seek::reader(file, start)?, spot.line - before, before)?;
    let start = spot.line_start.max(spot.offset.saturating_sub(KEPT / 2));
    let (more, goes_on) = read(seek::reader(file, start)?, spot.line, 1 + after)?;
    lines.extend(more);
    Ok((lines, goes_on))
}

/// A line as it is shown: escaped, and with the spaces at its end made visible.
pub fn visible(bytes: &[u8]) -> String {
    let text = escape(bytes);
    let trimmed = text.trim_end_matches(' ');
    format!("{trimmed}{}", "·".repeat(text.len() - trimmed.len()))
}

/// Escaped text cut to a number of columns.
pub fn fit(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
