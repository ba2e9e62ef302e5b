//! Finds the places where two files differ, one at a time and in bounded memory.
//!
//! The comparison itself skips what agrees. Only a window after each difference is aligned, so a
//! block of missing lines is recognised as such if it is shorter than the window. Tested on random
//! texts, against the texts themselves.

use std::io::Result;

use crate::compare::{Item, Items};
use crate::report::align::align_by;

/// Equal lines or tokens shown on each side of a difference.
pub const CONTEXT: usize = 3;
const WINDOW_ITEMS: usize = 1000;
/// A window of long lines ends after this many bytes, once it can hold a difference in its context.
const WINDOW_BYTES: u64 = 1 << 20;

/// An item of each side, or of one alone if the other lacks it.
pub struct Pair<'a> {
    pub items: [Option<Item<'a>>; 2],
    pub same: bool,
}

pub struct Hunk<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// Whether items were passed over between the last hunk and this one.
    pub follows_gap: bool,
}

pub struct Hunks<'a> {
    /// What is left of the answer and of the output.
    sides: [Items<'a>; 2],
}

impl<'a> Hunks<'a> {
    pub fn new(sides: [Items<'a>; 2]) -> Self {
        Self { sides }
    }

    pub fn next(&mut self) -> Result<Option<Hunk<'a>>> {
        let mut follows_gap = false;
        while let Some(shared) = self.sides[0].shared_with(&self.sides[1])? {
            let skipped = shared.saturating_sub(CONTEXT as u64);
            for side in &mut self.sides {
                side.skip(skipped)?;
            }
            let mut pairs = self.window()?;
            if pairs.is_empty() {
                break;
            }
            let first = pairs.iter().position(|pair| !pair.same);
            if let Some(first) = first {
                pairs.truncate(end_of_hunk(&pairs, first));
            }
            self.resume_after(&pairs)?;
            if let Some(first) = first {
                let start = first.saturating_sub(CONTEXT);
                follows_gap |= skipped > 0 || start > 0;
                return Ok(Some(Hunk { pairs: pairs.split_off(start), follows_gap }));
            }
            follows_gap = true;
        }
        Ok(None)
    }

    /// The next items of both sides, lined up.
    fn window(&self) -> Result<Vec<Pair<'a>>> {
        let is_full = |items: usize, bytes: u64| {
            items == WINDOW_ITEMS || bytes > WINDOW_BYTES && items > 2 * CONTEXT
        };
        let rule = self.sides[0].rule;
        let expected = self.sides[0].peek(is_full)?;
        let actual = self.sides[1].peek(is_full)?;
        let keys = [&expected, &actual]
            .map(|items| items.iter().map(|item| rule.key(&item.start)).collect::<Vec<_>>());
        let is_same = |a: usize, b: usize| Ok(expected[a].parts_from(&actual[b], rule)?.is_none());
        let rows = align_by(&keys[0], &keys[1], is_same)?;

        // Beyond the end of either window, an item only seems to have no partner.
        let last_expected = last_if_cut(&self.sides[0], &expected)?;
        let last_actual = last_if_cut(&self.sides[1], &actual)?;
        let mut pairs = Vec::new();
        for row in rows {
            let items = [
                row.expected.map(|index| expected[index].clone()),
                row.actual.map(|index| actual[index].clone()),
            ];
            pairs.push(Pair { items, same: row.same });
            if last_expected.is_some() && row.expected == last_expected
                || last_actual.is_some() && row.actual == last_actual
            {
                break;
            }
        }
        Ok(pairs)
    }

    fn resume_after(&mut self, pairs: &[Pair]) -> Result<()> {
        for (index, side) in self.sides.iter_mut().enumerate() {
            if let Some(last) = pairs.iter().rev().find_map(|pair| pair.items[index].as_ref()) {
                side.resume_after(last)?;
            }
        }
        Ok(())
    }
}

/// The index of a window's last item, if more items follow it.
fn last_if_cut(side: &Items, window: &[Item]) -> Result<Option<usize>> {
    let Some(last) = window.last() else { return Ok(None) };
    let mut rest = side.clone();
    rest.resume_after(last)?;
    Ok((!rest.is_empty()).then_some(window.len() - 1))
}

/// Where the hunk ends that has its first difference at `first`. Differences share a hunk if their
/// contexts touch.
fn end_of_hunk(pairs: &[Pair], first: usize) -> usize {
    let mut last = first;
    for (index, pair) in pairs.iter().enumerate().skip(first) {
        if index > last + 2 * CONTEXT + 1 {
            break;
        }
        if !pair.same {
            last = index;
        }
    }
    last + CONTEXT + 1
}
