//! Makes a failing input smaller, one step at a time. It runs no program itself.
//!
//! Items go in ever smaller runs, as in delta debugging, and numbers fall by bisection. The steps
//! depend only on what the trial says. Tested on simulated problems with known least failures.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::lists::{self, List};
use super::text::{Place, Text};
use crate::base::digest;
use crate::inputs::cause::Split;

/// As tokens, an input takes some forty times its size in memory.
const MAX_BYTES: usize = 2 << 20;
/// Inputs that were tried before cost no run, but making them takes time all the same.
const MAX_REPEATS: usize = 20_000;

/// No more inputs are to be tried.
pub struct OutOfWork;

/// Says whether an input is valid and fails in the same way.
pub trait Trial: FnMut(&[u8]) -> Result<bool, OutOfWork> {}
impl<F: FnMut(&[u8]) -> Result<bool, OutOfWork>> Trial for F {}

pub struct Shrinker<T> {
    /// The last input that the trial accepted, else the first.
    pub smallest: Vec<u8>,
    trial: T,
    tried: HashSet<String>,
    repeats: usize,
}

impl<T: Trial> Shrinker<T> {
    pub fn new(input: Vec<u8>, trial: T) -> Self {
        Self { smallest: input, trial, tried: HashSet::new(), repeats: 0 }
    }

    /// Keeps only the tests that are needed.
    pub fn drop_tests(&mut self, split: &Split) -> Result<(), OutOfWork> {
        let mut kept: Vec<usize> = (0..split.count()).collect();
        drop_runs(kept.len(), |run| {
            let mut fewer = kept.clone();
            fewer.drain(run);
            let fails = !fewer.is_empty() && self.accepts(split.input_of(fewer.iter().copied()))?;
            if fails {
                kept = fewer;
            }
            Ok(fails)
        })
    }

    /// Drops items and lowers numbers until neither helps. Most of these steps give an invalid
    /// input, so the trial must have a validator.
    pub fn simplify(&mut self) -> Result<(), OutOfWork> {
        while self.smallest.len() <= MAX_BYTES {
            let before = self.smallest.clone();
            let mut text = Text::parse(&before);
            self.drop_items(&mut text)?;
            self.lower_numbers(&mut text)?;
            if self.smallest == before {
                break;
            }
        }
        Ok(())
    }

    fn drop_items(&mut self, text: &mut Text) -> Result<(), OutOfWork> {
        let mut line = 0;
        while line < text.lines.len() {
            let mut token = 0;
            while token < text.lines[line].len() {
                for list in lists::counted_at(text, Place { line, token }) {
                    // After a change, the other guesses are about a text that is gone.
                    if self.shorten(text, list)? {
                        break;
                    }
                }
                token += 1;
            }
            line += 1;
        }
        Ok(())
    }

    /// Returns whether the list lost an item.
    fn shorten(&mut self, text: &mut Text, mut list: List) -> Result<bool, OutOfWork> {
        let length = list.length;
        drop_runs(length, |run| {
            let Some((shorter, rest)) = list.without(text, run) else { return Ok(false) };
            let renumbered = rest.renumbered(&shorter);
            for candidate in [Some(shorter), renumbered].into_iter().flatten() {
                if self.accepts(candidate.bytes())? {
                    (*text, list) = (candidate, rest);
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        Ok(list.length < length)
    }

    /// Equal numbers fall together first, since the fault may lie in their being equal.
    fn lower_numbers(&mut self, text: &mut Text) -> Result<(), OutOfWork> {
        let mut by_number: BTreeMap<i128, Vec<Place>> = BTreeMap::new();
        for place in text.places() {
            if let Some(number) = text.number(place) {
                by_number.entry(number).or_default().push(place);
            }
        }
        for places in by_number.values() {
            self.lower(text, places)?;
            if places.len() > 1 {
                // The first of them may be a count, which cannot fall with the others.
                self.lower(text, &places[1..])?;
                places.iter().try_for_each(|&place| self.lower(text, &[place]))?;
            }
        }
        Ok(())
    }

    /// Moves the number that stands at these places towards 0.
    fn lower(&mut self, text: &mut Text, places: &[Place]) -> Result<(), OutOfWork> {
        let Some(number) = text.number(places[0]) else { return Ok(()) };
        let mut fails_with = |size: i128| {
            let mut lower = text.clone();
            places.iter().for_each(|&place| lower.set(place, size * number.signum()));
            let fails = self.accepts(lower.bytes())?;
            if fails {
                *text = lower;
            }
            Ok(fails)
        };
        let (mut passing, mut failing) = (1, number.abs());
        for size in 0..failing.min(2) {
            if fails_with(size)? {
                return Ok(());
            }
        }
        // The first three digits are enough: the rest would cost many runs and tell nothing more.
        while passing + 1 + failing / 1000 < failing {
            let is_far = failing > 4 * passing;
            let middle = passing.midpoint(failing);
            let size = if is_far { passing * (failing / passing).isqrt() } else { middle };
            match fails_with(size)? {
                true => failing = size,
                false => passing = size,
            }
        }
        Ok(())
    }

    fn accepts(&mut self, input: Vec<u8>) -> Result<bool, OutOfWork> {
        if input == self.smallest || !self.tried.insert(digest(&input)) {
            self.repeats += 1;
            return if self.repeats < MAX_REPEATS { Ok(false) } else { Err(OutOfWork) };
        }
        let fails = (self.trial)(&input)?;
        if fails {
            self.smallest = input;
        }
        Ok(fails)
    }
}

/// Offers runs of a list's items to `drop`, first its halves and last each single item. `drop` says
/// whether the run is gone.
fn drop_runs(
    mut length: usize,
    mut drop: impl FnMut(Range<usize>) -> Result<bool, OutOfWork>,
) -> Result<(), OutOfWork> {
    let mut size = length;
    loop {
        size = size.min(length).div_ceil(2);
        // From the end, so that a drop moves no item that is still to be offered.
        let mut end = length;
        while end > 0 {
            let run = end.saturating_sub(size)..end;
            end = run.start;
            if drop(run.clone())? {
                length -= run.len();
            }
        }
        if size <= 1 {
            return Ok(());
        }
    }
}
