//! Whether an output first fails by a number that is only a little off.

use std::fs::File;
use std::io::Result;

use super::{Difference, first_difference, is_space, number, seek, token_end};
use crate::model::{Compare, Rule, Tolerance};

/// The errors that statements allow, the strictest first.
const USUAL_TOLERANCES: [f64; 7] = [1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3];
/// A number is read from this many bytes on each side of the difference.
const REACH: u64 = 512;

pub struct NearMiss {
    /// Between the first two numbers that differ. It is 0 if they are only written otherwise.
    pub distance: f64,
    /// The strictest usual tolerance, absolute or relative, with which the whole output passes.
    pub passes_with: Option<f64>,
}

pub fn near_miss(
    rule: Rule,
    answer: &File,
    output: &File,
    at: Difference,
) -> Result<Option<NearMiss>> {
    let (expected_start, expected) = token_at(answer, at.expected.offset)?;
    let (actual_start, actual) = token_at(output, at.actual.offset)?;
    let within = |error: f64| Tolerance { absolute: error, relative: error };
    let is_close = |&error: &f64| number::is_close(&expected, &actual, within(error));
    // Two integers that differ are a wrong answer, however large they are.
    let is_real = |token: &[u8]| token.iter().any(|byte| b".eE".contains(byte));
    let is_near = USUAL_TOLERANCES.iter().any(is_close) && (is_real(&expected) || is_real(&actual));
    let distance = number::distance(&expected, &actual).filter(|_| is_near && expected != actual);
    let Some(distance) = distance else { return Ok(None) };

    for error in USUAL_TOLERANCES.into_iter().filter(is_close) {
        let rule = Rule { compare: Compare::Tokens, tolerance: Some(within(error)), ..rule };
        let rest = seek::reader(answer, expected_start)?;
        if first_difference(rule, rest, seek::reader(output, actual_start)?)?.is_none() {
            return Ok(Some(NearMiss { distance, passes_with: Some(error) }));
        }
    }
    Ok(Some(NearMiss { distance, passes_with: None }))
}

/// The token that holds an offset or ends at it, and where it starts.
fn token_at(file: &File, offset: u64) -> Result<(u64, Vec<u8>)> {
    let from = offset.saturating_sub(REACH);
    let bytes = seek::bytes(file, from, 2 * REACH)?;
    let before = &bytes[..bytes.len().min((offset - from) as usize)];
    let start = before.iter().rposition(|&byte| is_space(byte)).map_or(0, |space| space + 1);
    let token = &bytes[start..start + token_end(&bytes[start..])];
    Ok((from + start as u64, token.to_vec()))
}
