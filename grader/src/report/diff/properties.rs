//! The hunks of random texts, against the texts themselves.

use std::fs::File;
use std::io::Write;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::hunks::Hunks;
use crate::compare::{Items, first_difference, without_line_end};
use crate::model::{Compare, Rule};

fn file(text: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text).unwrap();
    file
}

/// The numbers of the items that differ, on each side. Each item must be the one of that number.
fn differing(sides: [Items; 2], model: &[Vec<&[u8]>; 2]) -> [Vec<usize>; 2] {
    let mut found = [Vec::new(), Vec::new()];
    let mut hunks = Hunks::new(sides);
    while let Some(hunk) = hunks.next().unwrap() {
        for (pair, side) in hunk.pairs.iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let Some(item) = &pair.items[side] else { continue };
            let whole = model[side][item.number as usize - 1];
            assert!(whole.starts_with(&item.start) && whole.len() as u64 == item.length());
            if !pair.same {
                found[side].push(item.number as usize);
            }
        }
    }
    found
}

/// Without the items that were reported, the two sides must agree.
fn check(rule: Rule, sides: [Items; 2], model: [Vec<&[u8]>; 2]) {
    let found = differing(sides, &model);
    let [expected, actual] = [0, 1].map(|side| {
        let numbered = model[side].iter().zip(1..);
        numbered.filter(|(_, number)| !found[side].contains(number)).collect::<Vec<_>>()
    });
    assert_eq!(expected.len(), actual.len());
    for ((a, _), (b, _)) in expected.iter().zip(&actual) {
        assert_eq!(first_difference(rule, **a, **b).unwrap(), None);
    }
}

fn neighbours(alphabet: &'static [u8]) -> impl Strategy<Value = [Vec<u8>; 2]> {
    let edit = (any::<Index>(), vec(select(alphabet), 0..3), 0..3usize);
    (vec(select(alphabet), 0..120), vec(edit, 0..4)).prop_map(|(text, edits)| {
        let mut edited = text.clone();
        for (at, new, removed) in edits {
            let at = at.index(edited.len() + 1);
            edited.splice(at..edited.len().min(at + removed), new);
        }
        [text, edited]
    })
}

fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').map(without_line_end).collect()
}

proptest! {
    #![proptest_config(crate::base::seeded(1000))]

    #[test]
    fn every_differing_line_is_reported(
        texts in neighbours(b"\n\n\n\r 0aA"),
        compare in select(&[Compare::Exact, Compare::Lines][..]),
        ignore_case: bool,
    ) {
        let rule = Rule { compare, ignore_case, tolerance: None };
        let files = texts.each_ref().map(|text| file(text));
        let model = texts.each_ref().map(|text| match compare {
            Compare::Exact => lines_of(text),
            _ => lines_of(text.trim_ascii_end()),
        });
        check(rule, files.each_ref().map(|file| Items::lines(rule, file).unwrap()), model);
    }

    #[test]
    fn every_differing_word_is_reported(
        texts in neighbours(b"   \t01"),
        compare in select(&[Compare::Exact, Compare::Tokens][..]),
    ) {
        let rule = Rule { compare, ..Rule::default() };
        let files = texts.each_ref().map(|text| file(text));
        let model = texts.each_ref().map(|text| match compare {
            Compare::Exact => text.split(|&byte| byte == b' ').collect(),
            _ => text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).collect(),
        });
        let words = |side: usize| Items::words(rule, &files[side], 0..texts[side].len() as u64);
        check(rule, [words(0).unwrap(), words(1).unwrap()], model);
    }
}

#[test]
fn lines_keep_their_numbers_across_windows_and_shifts() {
    // The longer lines end a window by its bytes, and differ beyond the part that is held.
    for (width, count) in [(1, 9000), (40_000, 90)] {
        let line = |number: usize| format!("{number}{}\n", "x".repeat(width));
        let (missing, changed) = (count / 3, count - 1);
        let answer: String = (1..=count).map(line).collect();
        let output = answer.replacen(&format!("\n{}", line(missing)), "\n", 1);
        let output = output.replacen(&line(changed), &line(changed).replace("x\n", "y\n"), 1);
        let files = [file(answer.as_bytes()), file(output.as_bytes())];
        let sides = files.each_ref().map(|file| Items::lines(Rule::default(), file).unwrap());
        let model = [lines_of(answer.as_bytes()), lines_of(output.as_bytes())];
        assert_eq!(differing(sides, &model), [vec![missing, changed], vec![changed - 1]]);
    }
}
