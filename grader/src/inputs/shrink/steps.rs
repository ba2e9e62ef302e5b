//! Makes a failing input smaller, one step at a time. It runs no program itself.
//!
//! Items go in ever smaller runs, as in delta debugging, and numbers fall by bisection. The steps
//! depend only on what the trial says. Tested on simulated problems with known least failures.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::lists::{self, List, Text, TokenAt};
use crate::base::digest;
use crate::inputs::split::Split;

/// As tokens, an input takes some forty times its size in memory.
const MAX_BYTES: usize = 2 << 20;
/// Inputs that were tried before cost no run, but making them takes time all the same.
const MAX_REPEATS: usize = 20_000;

/// No more inputs are to be tried.
pub struct OutOfWork;

/// Says whether an input is valid and fails in the same way.
pub trait StillFails: FnMut(&[u8]) -> Result<bool, OutOfWork> {}
impl<F: FnMut(&[u8]) -> Result<bool, OutOfWork>> StillFails for F {}

pub struct Shrinker<T> {
    /// The last input that the trial accepted, else the first.
    pub smallest: Vec<u8>,
    trial: T,
    tried: HashSet<String>,
    repeats: usize,
}

impl<T: StillFails> Shrinker<T> {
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
                for list in lists::counted_at(text, TokenAt { line, token }) {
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
        let mut by_number: BTreeMap<i128, Vec<TokenAt>> = BTreeMap::new();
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
    fn lower(&mut self, text: &mut Text, places: &[TokenAt]) -> Result<(), OutOfWork> {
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

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// The smallest input found, and the number of trials.
    fn shrink(input: &str, fails: impl Fn(&[Vec<i64>]) -> bool) -> (String, usize) {
        let numbers = |line: &str| line.split(' ').map(|word| word.parse().ok()).collect();
        shrink_text(input, |text| {
            let lines: Option<Vec<Vec<i64>>> = text.lines().map(numbers).collect();
            lines.is_some_and(|lines| fails(&lines))
        })
    }

    fn shrink_text(input: &str, fails: impl Fn(&str) -> bool) -> (String, usize) {
        assert!(fails(input));
        let mut trials = 0;
        let mut shrinker = Shrinker::new(input.into(), |input: &[u8]| {
            trials += 1;
            Ok(fails(str::from_utf8(input).unwrap()))
        });
        for split in Split::all(input.as_bytes()).iter().take(1) {
            assert!(shrinker.drop_tests(split).is_ok());
        }
        assert!(shrinker.simplify().is_ok());
        (String::from_utf8(shrinker.smallest).unwrap(), trials)
    }

    fn row(numbers: impl IntoIterator<Item = i64>) -> String {
        numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
    }

    fn has_duplicate(list: &[i64]) -> bool {
        (1..list.len()).any(|at| list[..at].contains(&list[at]))
    }

    #[test]
    fn two_hundred_numbers_with_one_duplicate_shrink_to_two() {
        let list = (0..200).map(|at| if at == 171 { 23 } else { at }).map(|at| 1000 + at * 7919);
        let (smallest, trials) = shrink(&format!("200\n{}\n", row(list)), |lines| match lines {
            [n, a] => *n == [a.len() as i64] && a.iter().all(|&a| a >= 1) && has_duplicate(a),
            _ => false,
        });
        assert_eq!(smallest, "2\n1 1\n");
        assert!(trials < 100, "{trials}");
    }

    #[test]
    fn parallel_arrays_lose_the_same_items() {
        let input = format!("30 9\n{}\n{}\n", row(1..=30), row((1..=30).rev()));
        let (smallest, _) = shrink(&input, |lines| match lines {
            [header, a, b] if header[0] == a.len() as i64 && a.len() == b.len() => {
                a.iter().zip(b).any(|(&a, &b)| a >= 20 && b >= 10)
            }
            _ => false,
        });
        assert_eq!(smallest, "1 0\n20\n10\n");
    }

    #[test]
    fn a_permutation_stays_one() {
        let (smallest, _) = shrink("9\n1 2 8 6 4 5 7 3 9\n", |lines| {
            let [n, p] = lines else { return false };
            let is_permutation = *n == [p.len() as i64] && (1..=n[0]).all(|item| p.contains(&item));
            is_permutation && p.windows(3).any(|three| three[0] > three[1] && three[1] > three[2])
        });
        assert_eq!(smallest, "3\n3 2 1\n");
    }

    #[test]
    fn a_tree_loses_its_leaves() {
        let (smallest, _) = shrink("8\n1 2\n2 3\n3 4\n3 5\n5 6\n1 7\n7 8\n", |lines| {
            let (n, edges) = (lines[0][0], &lines[1..]);
            let mut reached = vec![1];
            for _ in edges {
                for edge in edges.iter().filter(|edge| edge.len() == 2) {
                    if reached.contains(&edge[0]) != reached.contains(&edge[1]) {
                        reached.extend(edge);
                    }
                }
            }
            let is_tree = edges.len() as i64 == n - 1 && (1..=n).all(|v| reached.contains(&v));
            is_tree && (1..=n).any(|v| edges.iter().filter(|edge| edge.contains(&v)).count() == 3)
        });
        assert!(smallest.starts_with("4\n"), "{smallest}");
    }

    #[test]
    fn a_grid_of_letters_loses_rows_and_columns() {
        let (smallest, _) = shrink_text("3 5\n.....\n..##.\n.....\n", |text| {
            let (header, grid) = text.split_once('\n').unwrap();
            let fits = |row: &str| header == format!("{} {}", grid.lines().count(), row.len());
            grid.lines().all(fits) && grid.contains("##")
        });
        assert_eq!(smallest, "1 2\n##\n");
    }

    #[test]
    fn of_many_tests_those_stay_that_fail_together() {
        let tests: String = (1..=500).map(|test| format!("1\n{test}\n")).collect();
        let input = format!("500\n{tests}");
        let mut shrinker = Shrinker::new(input.clone().into(), |input: &[u8]| {
            let text = str::from_utf8(input).unwrap();
            Ok(text.contains("\n37\n") && text.contains("\n401\n"))
        });
        assert!(shrinker.drop_tests(&Split::all(input.as_bytes())[0]).is_ok());
        assert_eq!(shrinker.smallest, b"2\n1\n37\n1\n401\n");
    }

    proptest! {
        #![proptest_config(crate::base::seeded(300))]

        #[test]
        fn on_any_text_it_ends_with_the_last_accepted_input(
            words in vec(select(&["0", "1", "2", "2", "3", "3", "-7", "ab", "abc", "é", ""][..]), 0..24),
            line_ends in vec(any::<bool>(), 24),
            verdicts in vec(prop::bool::weighted(0.3), 0..200),
        ) {
            let ends = line_ends.iter().map(|&ends| if ends { "\n" } else { " " });
            let input: String = words.iter().zip(ends).flat_map(|(word, end)| [*word, end]).collect();
            let input = (input + "\n").into_bytes();
            let mut last_accepted = input.clone();
            let mut verdicts = verdicts.into_iter();
            let mut shrinker = Shrinker::new(input.clone(), |candidate: &[u8]| {
                assert!(candidate.len() <= last_accepted.len());
                let fails = verdicts.next().ok_or(OutOfWork)?;
                if fails {
                    last_accepted = candidate.to_vec();
                }
                Ok(fails)
            });
            let _ = shrinker.simplify();
            let smallest = shrinker.smallest;
            prop_assert_eq!(smallest, last_accepted);
        }
    }

    #[test]
    fn a_grid_whose_last_row_is_short_is_no_square() {
        let (smallest, _) = shrink_text("4\naaaa\nbbbb\ncccc\nd\n", |text| {
            let words: Vec<_> = text.split_whitespace().collect();
            let n = words.len() - 1;
            n > 1 && words[0] == n.to_string() && words[1].len() == n && words[n].len() == 1
        });
        assert!(smallest.starts_with("4\n"), "{smallest}");
    }
}
