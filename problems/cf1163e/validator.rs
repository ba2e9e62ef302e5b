//! Exits 0 if the input on stdin meets the statement. Any panic rejects it.

use std::ops::RangeInclusive;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut lines = input.lines();

    let n = numbers(lines.next(), 1, 1..=200_000)[0];
    let mut s = numbers(lines.next(), n as usize, 1..=200_000);
    s.sort_unstable();
    assert!(s.windows(2).all(|pair| pair[0] != pair[1]), "the members of S all differ");
    assert_eq!(lines.next(), None, "the input goes on too long");
}

/// A line of `count` numbers in a range, with one space between them.
fn numbers(line: Option<&str>, count: usize, range: RangeInclusive<i64>) -> Vec<i64> {
    let line = line.expect("a line is missing");
    let found: Vec<i64> = line.split(' ').map(|word| word.parse().expect("a number")).collect();
    assert_eq!(found.len(), count, "the count of numbers in {line:.40?}");
    assert!(found.iter().all(|n| range.contains(n)), "{line:.40?} is not within {range:?}");
    found
}
