//! Compares an output with an answer, and finds the words for how they differ.

mod compare;
mod describe;
mod number;
#[cfg(test)]
mod properties;
pub mod seek;

use std::fmt;

pub use compare::{Difference, Spot, first_difference};
pub use describe::{compare_files, token_end};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Compare {
    Exact,
    #[default]
    Lines,
    Tokens,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// When an output counts as the answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rule {
    pub compare: Compare,
    pub ignore_case: bool,
    /// Only with [`Compare::Tokens`].
    pub tolerance: Option<Tolerance>,
}

/// Whitespace as C's `isspace` has it.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{:?}", self.compare).to_lowercase())?;
        let Tolerance { absolute, relative } = self.tolerance.unwrap_or_default();
        for (name, value) in [("abs", absolute), ("rel", relative)] {
            if value > 0.0 {
                write!(f, ", {name} {value:e}")?;
            }
        }
        f.write_str(if self.ignore_case { ", any case" } else { "" })
    }
}
