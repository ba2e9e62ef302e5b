//! Compares an output with an answer, and finds where and how they differ.
//!
//! [`first_difference`] decides whether an output passes. The rest explains one that does not.

mod describe;
mod hunks;
mod items;
pub mod seek;
mod streaming;

pub use describe::{Likeness, NearMiss, compare_files, likeness, near_miss};
pub use hunks::{CONTEXT, Hunks, Pair, Row, align};
pub use items::{Item, Items};
pub use streaming::first_difference;

use crate::model::{Compare, Rule};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub expected: Position,
    pub actual: Position,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub offset: u64,
    /// From 1.
    pub line: u64,
    /// The offset at which that line starts.
    pub line_start: u64,
}

impl Rule {
    pub fn ignores_line_breaks(self) -> bool {
        self.compare == Compare::Tokens
    }
}

/// Whitespace as C's `isspace` has it.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Where the token at the start of some bytes ends.
pub fn token_end(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| is_space(byte)).unwrap_or(bytes.len())
}

pub fn without_line_end(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line)
}
