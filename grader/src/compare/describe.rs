//! The one-line account of a difference: where it is, what stands on each side, and a hint.

use std::fs::File;
use std::io::{BufRead, Read, Result};

use super::{Compare, Difference, Rule, Spot, first_difference, is_space, seek};
use crate::base::text::{clip, escape};

/// How much of a token is quoted on each side of the difference.
const QUOTED: u64 = 24;
/// Further into a line than this, its number alone does not find the place.
const FAR: u64 = 60;

/// The first difference and its message, unless the output passes. A difference inside a token is
/// moved to the token's start.
pub fn compare_files(
    rule: Rule,
    answer: &File,
    output: &File,
) -> Result<Option<(Difference, String)>> {
    let compare = |rule, [a, b]: [u64; 2]| {
        first_difference(rule, seek::reader(answer, a)?, seek::reader(output, b)?)
    };
    let Some(found) = compare(rule, [0, 0])? else { return Ok(None) };
    let (mut expected, mut actual) =
        (Side::at(answer, found.expected)?, Side::at(output, found.actual)?);

    // All before the differing tokens has passed, so the looser rules need not read it again.
    let starts = [expected.token_start, actual.token_start];
    let mut hint = "";
    for (compare_as, ignore_case, words) in [
        (Compare::Tokens, rule.ignore_case, " (only whitespace differs)"),
        (rule.compare, true, " (only letter case differs)"),
        (Compare::Tokens, true, " (only whitespace and letter case differ)"),
    ] {
        if compare(Rule { compare: compare_as, ignore_case, ..rule }, starts)?.is_none() {
            hint = words;
            break;
        }
    }

    let sides = [&expected, &actual];
    let in_token = sides.iter().any(|side| side.next().is_some_and(|byte| !is_space(byte)));
    if in_token && sides.iter().all(|side| side.token_start < side.spot.offset) {
        expected.quote_whole_token()?;
        actual.quote_whole_token()?;
    }
    let place = if actual.next().is_some() { &actual } else { &expected }.place()?;
    let message = format!(
        "{place}: expected {}, got {}{hint}",
        expected.words(&actual),
        actual.words(&expected)
    );
    Ok(Some((Difference { expected: expected.spot, actual: actual.spot }, message)))
}

/// Where the token at the start of some bytes ends.
pub fn token_end(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| is_space(byte)).unwrap_or(bytes.len())
}

/// How many tokens end at a space inside the bytes.
fn token_ends(bytes: &[u8]) -> usize {
    let is_plain = memchr::memmem::find(bytes, b"  ").is_none()
        && memchr::memchr2(b'\t', b'\r', bytes).or(memchr::memchr2(0x0b, 0x0c, bytes)).is_none();
    match is_plain {
        true => memchr::memchr_iter(b' ', &bytes[1..]).count(),
        false => bytes.windows(2).filter(|pair| !is_space(pair[0]) && is_space(pair[1])).count(),
    }
}

struct Side<'a> {
    file: &'a File,
    spot: Spot,
    /// Where the token that touches the spot from the left starts; the spot, if there is none.
    token_start: u64,
    /// What follows the spot.
    ahead: Vec<u8>,
    /// Whether the spot was moved back, but not as far as its token's start.
    cut: bool,
}

impl<'a> Side<'a> {
    fn at(file: &'a File, spot: Spot) -> Result<Self> {
        let last_space = |bytes: &[u8]| bytes.iter().rposition(|&byte| is_space(byte));
        let token_start = seek::back_to(file, spot.offset, last_space)?;
        let ahead = seek::bytes(file, spot.offset, 16 * QUOTED)?;
        Ok(Self { file, spot, token_start, ahead, cut: false })
    }

    fn next(&self) -> Option<u8> {
        self.ahead.first().copied()
    }

    fn quote_whole_token(&mut self) -> Result<()> {
        self.cut = self.spot.offset - self.token_start > QUOTED;
        let start = if self.cut { self.spot.offset - QUOTED / 2 } else { self.token_start };
        self.ahead = seek::bytes(self.file, start, 16 * QUOTED)?;
        if !self.cut {
            self.spot.offset = start;
        }
        Ok(())
    }

    fn ends_line(&self) -> bool {
        matches!(self.ahead[..], [] | [b'\n', ..] | [b'\r', b'\n', ..])
    }

    fn words(&self, other: &Self) -> String {
        // Against the end of a line, the token after a space says more than the space.
        let blanks = self.ahead.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let rest = &self.ahead[if other.ends_line() { blanks } else { 0 }..];
        let token = &rest[..token_end(rest)];
        match self.next() {
            _ if !token.is_empty() => {
                let torn = token.iter().take_while(|&&byte| self.cut && byte & 0xc0 == 0x80);
                let quoted = clip(&escape(&token[torn.count()..]), 2 * QUOTED as usize);
                format!("{}{quoted}", if self.cut { "…" } else { "" })
            }
            None if self.spot.offset == 0 => "no output".into(),
            None => "the end of the output".into(),
            _ if self.ends_line() && self.spot.offset == self.spot.line_start => {
                "an empty line".into()
            }
            _ if self.ends_line() => "the end of the line".into(),
            Some(b' ') => "a space".into(),
            Some(byte) => escape([byte]),
        }
    }

    fn place(&self) -> Result<String> {
        let (line, column) = (self.spot.line, self.spot.offset - self.spot.line_start);
        if column <= FAR {
            return Ok(format!("line {line}"));
        }
        let before = self.token_start.saturating_sub(self.spot.line_start);
        let mut reader = seek::reader(self.file, self.spot.line_start)?.take(before);
        let (mut token, mut inside) = (1, false);
        while let chunk @ [_, ..] = reader.fill_buf()? {
            token += usize::from(inside && is_space(chunk[0])) + token_ends(chunk);
            inside = !is_space(chunk[chunk.len() - 1]);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(format!("line {line}, token {token}, column {}", column + 1))
    }
}
