//! Compares an output with an answer, and finds the words for how they differ.

mod describe;
mod items;
mod near_miss;
mod number;
#[cfg(test)]
mod properties;
mod rules;
pub mod seek;
mod streaming;
mod unit;

pub use describe::{compare_files, token_end};
pub use items::{Item, Items, without_line_end};
pub use near_miss::{NearMiss, near_miss};
pub use streaming::{Difference, Spot, first_difference};

use crate::model::{Compare, Rule, Tolerance};

/// Whitespace as C's `isspace` has it.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
