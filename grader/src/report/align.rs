//! Lines up two lists of lines or tokens, with `similar`, as the problem's comparison sees them.

use std::borrow::Cow;
use std::io::Result;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::compare::first_difference;
use crate::model::Rule;

/// After this long `similar` settles for an alignment that is right but not the shortest.
const PATIENCE: Duration = Duration::from_millis(500);

/// An index into each list, or into one alone for an item that the other lacks.
#[derive(Clone, Copy)]
pub struct Row {
    pub expected: Option<usize>,
    pub actual: Option<usize>,
    pub same: bool,
}

pub fn align(rule: Rule, expected: &[&[u8]], actual: &[&[u8]]) -> Result<Vec<Row>> {
    let old: Vec<_> = expected.iter().map(|item| rule.key(item)).collect();
    let new: Vec<_> = actual.iter().map(|item| rule.key(item)).collect();
    align_by(&old, &new, |a, b| Ok(first_difference(rule, expected[a], actual[b])?.is_none()))
}

/// The keys only guide the alignment. `is_same` has the last word, since a key may be of an item's
/// start alone, and numbers with different keys may be within the tolerance.
pub fn align_by(
    old: &[Cow<[u8]>],
    new: &[Cow<[u8]>],
    is_same: impl Fn(usize, usize) -> Result<bool>,
) -> Result<Vec<Row>> {
    let row = |expected: Option<usize>, actual: Option<usize>| -> Result<Row> {
        let same = match (expected, actual) {
            (Some(a), Some(b)) => is_same(a, b)?,
            _ => false,
        };
        Ok(Row { expected, actual, same })
    };
    let mut in_step = Vec::new();
    for at in 0..old.len().max(new.len()) {
        in_step.push(row((at < old.len()).then_some(at), (at < new.len()).then_some(at))?);
    }

    let deadline = Some(Instant::now() + PATIENCE);
    let mut shifted = Vec::new();
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline) {
        let (tag, mut a, mut b) = op.as_tag_tuple();
        let length = if tag == DiffTag::Insert { b.len() } else { a.len().max(b.len()) };
        for _ in 0..length {
            shifted.push(match (a.next(), b.next()) {
                (Some(a), Some(b)) if a == b => in_step[a],
                (a, b) => row(a, b)?,
            });
        }
    }
    // Answers repeat themselves, and a wrong line among equal ones is no shift.
    let differing = |rows: &[Row]| rows.iter().filter(|row| !row.same).count();
    Ok(if differing(&shifted) < differing(&in_step) { shifted } else { in_step })
}
