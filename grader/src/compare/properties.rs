//! The streaming comparisons against a naive model, on arbitrary bytes and buffer sizes.

use std::io::BufReader;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{Compare, Rule, Tolerance, first_difference, is_space};

/// No difference of two generated numbers is this close to it that rounding would matter.
const TOLERANCE: f64 = 1.234_567_891;

fn model(rule: Rule, expected: &[u8], actual: &[u8]) -> bool {
    let parts = |bytes: &[u8]| -> Vec<String> {
        let bytes = if rule.ignore_case { bytes.to_ascii_lowercase() } else { bytes.to_vec() };
        let text: String = bytes.into_iter().map(char::from).collect();
        let space = |c: char| is_space(c as u8);
        match rule.compare {
            Compare::Exact => {
                let text = text.replace("\r\n", "\n");
                vec![if text.ends_with('\n') { text } else { text + "\n" }]
            }
            Compare::Lines => {
                let lines = text.trim_end_matches(space).split('\n');
                lines.map(|line| line.trim_end_matches(space).into()).collect()
            }
            Compare::Tokens => {
                text.split(space).filter(|t| !t.is_empty()).map(Into::into).collect()
            }
        }
    };
    let close = |a: &str, b: &str| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => rule.tolerance.is_some() && (a - b).abs() <= TOLERANCE,
        _ => false,
    };
    let (a, b) = (parts(expected), parts(actual));
    a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| a == b || close(a, b))
}

fn rules() -> impl Strategy<Value = Rule> {
    let tolerance = Some(Tolerance { absolute: TOLERANCE, relative: 0.0 });
    let kinds = [Compare::Exact, Compare::Lines, Compare::Tokens].map(|kind| (kind, None));
    (select([&kinds[..], &[(Compare::Tokens, tolerance)]].concat()), any::<bool>())
        .prop_map(|((compare, tolerance), ignore_case)| Rule { compare, ignore_case, tolerance })
}

fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![9 => select(&b"\n\n\n\r\r  \t012.-aA"[..]), 1 => any::<u8>()]
}

/// Two texts a few edits apart: unrelated ones would nearly always differ.
fn neighbours() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    (vec(byte(), 0..10), vec((any::<Index>(), vec(byte(), 0..2), any::<bool>()), 0..3)).prop_map(
        |(text, edits)| {
            let mut edited = text.clone();
            for (at, new, remove) in edits {
                let at = at.index(edited.len() + 1);
                edited.splice(at..edited.len().min(at + usize::from(remove)), new);
            }
            (text, edited)
        },
    )
}

proptest! {
    #![proptest_config(crate::base::seeded(30_000))]

    #[test]
    fn every_comparison_agrees_with_the_model(
        rule in rules(),
        (a, b) in neighbours(),
        buffers in (1..12usize, 1..12usize),
    ) {
        for (a, b) in [(&a[..], &b[..]), (&b, &a)] {
            let readers =
                (BufReader::with_capacity(buffers.0, a), BufReader::with_capacity(buffers.1, b));
            let found = first_difference(rule, readers.0, readers.1).unwrap();
            prop_assert_eq!(found.is_none(), model(rule, a, b));
            for (text, spot) in found.iter().flat_map(|d| [(a, d.expected), (b, d.actual)]) {
                let lines = text[..spot.offset as usize].split(|&byte| byte == b'\n').count();
                let start = memchr::memrchr(b'\n', &text[..spot.offset as usize]).map_or(0, |at| at + 1);
                prop_assert_eq!((spot.line, spot.line_start), (lines as u64, start as u64));
            }
        }
    }
}

#[test]
fn a_change_anywhere_in_a_long_token_is_found_where_it_is() {
    let text = vec![b'7'; 9000];
    let tolerance = Some(Tolerance { absolute: 1e9, relative: 1e9 });
    let kinds = [(Compare::Exact, None), (Compare::Lines, None), (Compare::Tokens, tolerance)];
    for (compare, tolerance) in kinds {
        let rule = Rule { compare, tolerance, ignore_case: false };
        for at in [0, 255, 256, 4095, 4096, 8192, 8999] {
            let mut changed = text.clone();
            changed[at] = b'8';
            for actual in [&changed[..], &text[..at]] {
                let found = first_difference(rule, &text[..], actual).unwrap();
                assert_eq!(found.map(|d| d.actual.offset), Some(at as u64), "{compare:?}");
            }
        }
    }
}
