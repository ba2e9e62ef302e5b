//! Lines up two lists of lines or tokens, with `similar`, as the problem's comparison sees them.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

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

pub fn align(rule: Rule, expected: &[&[u8]], actual: &[&[u8]]) -> Vec<Row> {
    let old: Vec<_> = expected.iter().map(|item| rule.key(item)).collect();
    let new: Vec<_> = actual.iter().map(|item| rule.key(item)).collect();
    let pair = |a: Option<usize>, b: Option<usize>| {
        let is_same =
            |(a, b): (usize, usize)| old[a] == new[b] || rule.is_close(expected[a], actual[b]);
        let same = a.zip(b).is_some_and(is_same);
        Row { expected: a, actual: b, same }
    };
    let in_step = (0..old.len().max(new.len()))
        .map(|at| pair((at < old.len()).then_some(at), (at < new.len()).then_some(at)));
    let in_step: Vec<_> = in_step.collect();

    let deadline = Some(Instant::now() + PATIENCE);
    let mut shifted = Vec::new();
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        let (tag, mut a, mut b) = op.as_tag_tuple();
        let length = if tag == DiffTag::Insert { b.len() } else { a.len().max(b.len()) };
        shifted.extend((0..length).map(|_| pair(a.next(), b.next())));
    }
    // Answers repeat themselves, and a wrong line among equal ones is no shift.
    let differing = |rows: &[Row]| rows.iter().filter(|row| !row.same).count();
    if differing(&shifted) < differing(&in_step) { shifted } else { in_step }
}
