//! The three comparisons, with or without a tolerance. They stream, so no line or token has to fit
//! in memory.
//!
//! Each skips what the two sides share, a buffer at a time, and looks closely only where they
//! differ. Tested against a naive model, on arbitrary bytes and buffer sizes.

use std::io::{BufRead, Result};

use super::{Difference, Position, is_space};
use crate::model::{Compare, Rule, Tolerance};

/// A token longer than this is compared in pieces, and never as a number.
const PIECE: usize = 4096;

pub fn first_difference(
    rule: Rule,
    expected: impl BufRead,
    actual: impl BufRead,
) -> Result<Option<Difference>> {
    let mut comparison =
        Comparison { rule, expected: Cursor::new(expected), actual: Cursor::new(actual) };
    match rule.compare {
        Compare::Exact => comparison.exact(),
        Compare::Lines => comparison.lines(),
        Compare::Tokens => comparison.tokens(),
    }
}

struct Comparison<A, B> {
    rule: Rule,
    expected: Cursor<A>,
    actual: Cursor<B>,
}

impl<A: BufRead, B: BufRead> Comparison<A, B> {
    fn here(&self) -> Difference {
        Difference { expected: self.expected.position, actual: self.actual.position }
    }

    /// Skips what both buffers start with, or as much of it as `keep` says, and returns the last
    /// byte skipped.
    fn skip_buffered(&mut self, keep: impl Fn(&[u8]) -> usize) -> Result<Option<u8>> {
        let (a, b) = (self.expected.reader.fill_buf()?, self.actual.reader.fill_buf()?);
        let shared = &a[..keep(&a[..shared_length(self.rule, a, b)])];
        let (bytes, last) = (shared.len(), shared.last().copied());
        let lines = memchr::memrchr(b'\n', shared).map_or(0, |last| last + 1);
        let newlines = memchr::memchr_iter(b'\n', &shared[..lines]).count();
        let tail = bytes - lines;
        self.expected.advance(bytes, newlines, tail);
        self.actual.advance(bytes, newlines, tail);
        Ok(last)
    }

    fn skip_shared(&mut self) -> Result<Option<u8>> {
        let mut last = None;
        while let Some(byte) = self.skip_buffered(<[u8]>::len)? {
            last = Some(byte);
        }
        Ok(last)
    }

    fn exact(&mut self) -> Result<Option<Difference>> {
        let mut after_newline = false;
        loop {
            let last = self.skip_shared()?;
            after_newline = last.map_or(after_newline, |byte| byte == b'\n');
            let difference = self.here();
            let (a_cr, b_cr) = (self.expected.eat(b'\r')?, self.actual.eat(b'\r')?);
            let (a_lf, b_lf) = (self.expected.eat(b'\n')?, self.actual.eat(b'\n')?);
            // A CR that is no part of a CRLF is data, and so is a shared one before a bare LF.
            let stray = a_cr && !a_lf || b_cr && !b_lf;
            if stray || last == Some(b'\r') && (a_lf && !a_cr || b_lf && !b_cr) {
                return Ok(Some(difference));
            }
            if !(a_lf && b_lf) {
                let ended = self.expected.peek()?.is_none() && self.actual.peek()?.is_none();
                let extra_line = after_newline && a_lf != b_lf;
                return Ok((!ended || extra_line).then_some(difference));
            }
            after_newline = true;
        }
    }

    fn lines(&mut self) -> Result<Option<Difference>> {
        let is_blank = |byte| byte != b'\n' && is_space(byte);
        loop {
            self.skip_shared()?;
            let difference = self.here();
            match (self.expected.skip(is_blank)?, self.actual.skip(is_blank)?) {
                (Some(b'\n'), Some(b'\n')) => {}
                (None, Some(b'\n') | None) | (Some(b'\n'), None) => {
                    let rest = self.expected.skip(is_space)?.or(self.actual.skip(is_space)?);
                    return Ok(rest.map(|_| self.here()));
                }
                _ => return Ok(Some(difference)),
            }
        }
    }

    fn tokens(&mut self) -> Result<Option<Difference>> {
        let (mut a, mut b) = (Vec::new(), Vec::new());
        loop {
            self.skip_buffered(|shared| {
                shared.iter().rposition(|&byte| is_space(byte)).map_or(0, |space| space + 1)
            })?;
            if self.expected.skip(is_space)?.or(self.actual.skip(is_space)?).is_none() {
                return Ok(None);
            }
            let mut tolerance = self.rule.tolerance;
            loop {
                let mut difference = self.here();
                self.expected.piece(&mut a)?;
                self.actual.piece(&mut b)?;
                let (shared, longer) = (shared_length(self.rule, &a, &b), a.len().max(b.len()));
                let allows = |tolerance| longer < PIECE && is_close(&a, &b, tolerance);
                if shared < longer && !tolerance.is_some_and(allows) {
                    difference.expected.offset += shared as u64;
                    difference.actual.offset += shared as u64;
                    return Ok(Some(difference));
                }
                if longer < PIECE {
                    break;
                }
                tolerance = None;
            }
        }
    }
}

/// One side, and how far it has been read.
struct Cursor<R> {
    reader: R,
    position: Position,
}

impl<R: BufRead> Cursor<R> {
    fn new(reader: R) -> Self {
        Self { reader, position: Position { offset: 0, line: 1, line_start: 0 } }
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    /// Of the bytes, `newlines` end a line, and the last such comes `tail` bytes before their end.
    fn advance(&mut self, bytes: usize, newlines: usize, tail: usize) {
        self.reader.consume(bytes);
        self.position.offset += bytes as u64;
        if newlines > 0 {
            self.position.line += newlines as u64;
            self.position.line_start = self.position.offset - tail as u64;
        }
    }

    fn eat(&mut self, byte: u8) -> Result<bool> {
        let found = self.peek()? == Some(byte);
        if found {
            self.advance(1, usize::from(byte == b'\n'), 0);
        }
        Ok(found)
    }

    /// Returns the first byte that was not skipped.
    fn skip(&mut self, skipped: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        loop {
            match self.peek()? {
                Some(byte) if skipped(byte) => self.advance(1, usize::from(byte == b'\n'), 0),
                next => return Ok(next),
            }
        }
    }

    /// Reads the next piece of a token. It is shorter than [`PIECE`] if the token ended.
    fn piece(&mut self, piece: &mut Vec<u8>) -> Result<()> {
        piece.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            let room = buffer.iter().take(PIECE - piece.len());
            let length = room.take_while(|&&byte| !is_space(byte)).count();
            if length == 0 {
                return Ok(());
            }
            piece.extend_from_slice(&buffer[..length]);
            self.advance(length, 0, 0);
        }
    }
}

fn shared_length(rule: Rule, a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 256;
    let same = |a: &[u8], b: &[u8]| a == b || rule.ignore_case && a.eq_ignore_ascii_case(b);
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let start = blocks.take_while(|(a, b)| same(a, b)).count() * BLOCK;
    let bytes = a[start..].iter().zip(&b[start..]);
    let rest = bytes.take_while(|(a, b)| a == b || rule.ignore_case && a.eq_ignore_ascii_case(b));
    start + rest.count()
}

/// Whether a token is a number within the tolerance of another.
pub fn is_close(expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    let (Some((expected, a)), Some((actual, b))) = (finite(expected), finite(actual)) else {
        return false;
    };
    let allowed = tolerance.absolute.max(tolerance.relative * a.abs());
    let distance = (a - b).abs();
    // Where rounding to f64 could decide, as for 0.500001 or a 19-digit integer, the digits do.
    let rounding = 4.0 * f64::EPSILON * a.abs().max(b.abs());
    let exact = ((distance - allowed).abs() <= rounding).then(|| exact_distance(expected, actual));
    exact.flatten().unwrap_or(distance) <= allowed * (1.0 + 4.0 * f64::EPSILON)
}

/// How far apart two tokens are, if both are numbers.
pub fn distance(a: &[u8], b: &[u8]) -> Option<f64> {
    let ((a_text, a), (b_text, b)) = (finite(a)?, finite(b)?);
    Some(exact_distance(a_text, b_text).unwrap_or((a - b).abs()))
}

fn finite(token: &[u8]) -> Option<(&str, f64)> {
    let text = str::from_utf8(token).ok()?;
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| (text, number))
}

/// The distance, rounded only after the subtraction, if both fit in 38 digits.
fn exact_distance(a: &str, b: &str) -> Option<f64> {
    let (a, b) = (decimal(a)?, decimal(b)?);
    let low = a.1.min(b.1);
    let scaled = |(digits, exponent): (i128, i32)| {
        digits.checked_mul(10i128.checked_pow(exponent.abs_diff(low))?)
    };
    format!("{}e{low}", scaled(a)?.abs_diff(scaled(b)?)).parse().ok()
}

/// The number as digits × 10^exponent.
fn decimal(text: &str) -> Option<(i128, i32)> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len() as i32)?;
    Some((format!("{whole}{fraction}").parse().ok()?, exponent))
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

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
        (select([&kinds[..], &[(Compare::Tokens, tolerance)]].concat()), any::<bool>()).prop_map(
            |((compare, tolerance), ignore_case)| Rule { compare, ignore_case, tolerance },
        )
    }

    fn byte() -> impl Strategy<Value = u8> {
        prop_oneof![9 => select(&b"\n\n\n\r\r  \t012.-aA"[..]), 1 => any::<u8>()]
    }

    /// Two texts a few edits apart: unrelated ones would nearly always differ.
    fn neighbours() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
        (vec(byte(), 0..10), vec((any::<Index>(), vec(byte(), 0..2), any::<bool>()), 0..3))
            .prop_map(|(text, edits)| {
                let mut edited = text.clone();
                for (at, new, remove) in edits {
                    let at = at.index(edited.len() + 1);
                    edited.splice(at..edited.len().min(at + usize::from(remove)), new);
                }
                (text, edited)
            })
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
                for (text, position) in found.iter().flat_map(|d| [(a, d.expected), (b, d.actual)]) {
                    let lines = text[..position.offset as usize].split(|&byte| byte == b'\n').count();
                    let start = memchr::memrchr(b'\n', &text[..position.offset as usize]).map_or(0, |at| at + 1);
                    prop_assert_eq!((position.line, position.line_start), (lines as u64, start as u64));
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

    #[test]
    fn a_number_passes_within_either_tolerance_and_no_further() {
        for (expected, actual, absolute, relative, close) in [
            ("3", "3.0", 0.0, 0.0, true),
            ("0", "-0.000", 0.0, 0.0, true),
            ("1e3", "+1000.", 0.0, 0.0, true),
            ("0.5", "0.500001", 1e-6, 0.0, true),
            ("0.5", "0.5000011", 1e-6, 0.0, false),
            ("1000.000001", "1000", 1e-6, 0.0, true),
            ("100", "110", 1e-6, 0.1, true),
            ("100", "111", 1e-6, 0.1, false),
            ("111", "100", 1e-6, 0.1, true),
            ("9007199254740993", "9007199254740992", 1e-6, 0.0, false),
            ("0.5", "nan", 1e9, 1e9, false),
            ("1e308", "inf", 1e9, 1e9, false),
            ("1e999", "2e999", 1e9, 1e9, false),
            ("16", "0x10", 1.0, 0.0, false),
        ] {
            let tolerance = Tolerance { absolute, relative };
            let found = is_close(expected.as_bytes(), actual.as_bytes(), tolerance);
            assert_eq!(found, close, "{expected} against {actual}");
        }
    }
}
