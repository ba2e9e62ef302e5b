//! The shrinker on simulated problems, each a function that says whether an input is valid and fails.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::search::{OutOfWork, Shrinker};
use crate::inputs::cause::Split;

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
