//! Lines up two lists of lines or tokens, with `similar`, as the problem's comparison sees them.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::check::{Compare, Rule, first_difference, is_space};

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
    let (old, new) = (keys(rule, expected), keys(rule, actual));
    let pair = |a: Option<usize>, b: Option<usize>| {
        let same = a.zip(b).is_some_and(|(a, b)| {
            let close = || matches!(first_difference(rule, expected[a], actual[b]), Ok(None));
            old[a] == new[b] || rule.tolerance.is_some() && close()
        });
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

/// Each item without what the comparison ignores.
fn keys<'a>(rule: Rule, items: &[&'a [u8]]) -> Vec<Cow<'a, [u8]>> {
    let key = |&item: &&'a [u8]| {
        let end = item.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1);
        let key = match rule.compare {
            Compare::Exact => Cow::Borrowed(item),
            Compare::Lines => Cow::Borrowed(&item[..end]),
            Compare::Tokens => {
                let tokens = item.split(|&byte| is_space(byte)).filter(|token| !token.is_empty());
                Cow::Owned(tokens.collect::<Vec<_>>().join(&b' '))
            }
        };
        if rule.ignore_case { Cow::Owned(key.to_ascii_lowercase()) } else { key }
    };
    items.iter().map(key).collect()
}
