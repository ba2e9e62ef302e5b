//! The three comparisons. They stream, so no line or token has to fit in memory.
//!
//! Each skips what the two sides share, a buffer at a time, and looks closely only where they part.

use std::io::{BufRead, Result};

use super::{Compare, Rule, is_space, number};

/// A token longer than this is compared in pieces, and never as a number.
const PIECE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub offset: u64,
    /// From 1.
    pub line: u64,
    /// The offset at which that line starts.
    pub line_start: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub expected: Spot,
    pub actual: Spot,
}

pub fn first_difference(
    rule: Rule,
    expected: impl BufRead,
    actual: impl BufRead,
) -> Result<Option<Difference>> {
    let mut pair = Pair { rule, expected: Cursor::new(expected), actual: Cursor::new(actual) };
    match rule.compare {
        Compare::Exact => pair.exact(),
        Compare::Lines => pair.lines(),
        Compare::Tokens => pair.tokens(),
    }
}

struct Cursor<R> {
    reader: R,
    spot: Spot,
}

impl<R: BufRead> Cursor<R> {
    fn new(reader: R) -> Self {
        Self { reader, spot: Spot { offset: 0, line: 1, line_start: 0 } }
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    /// Of the bytes, `newlines` end a line, and the last such comes `tail` bytes before their end.
    fn advance(&mut self, bytes: usize, newlines: usize, tail: usize) {
        self.reader.consume(bytes);
        self.spot.offset += bytes as u64;
        if newlines > 0 {
            self.spot.line += newlines as u64;
            self.spot.line_start = self.spot.offset - tail as u64;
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

struct Pair<A, B> {
    rule: Rule,
    expected: Cursor<A>,
    actual: Cursor<B>,
}

impl<A: BufRead, B: BufRead> Pair<A, B> {
    fn here(&self) -> Difference {
        Difference { expected: self.expected.spot, actual: self.actual.spot }
    }

    /// Skips what both buffers start with, or as much of it as `keep` says, and returns the last
    /// byte skipped.
    fn skip_buffered(&mut self, keep: impl Fn(&[u8]) -> usize) -> Result<Option<u8>> {
        let (a, b) = (self.expected.reader.fill_buf()?, self.actual.reader.fill_buf()?);
        let shared = &a[..keep(&a[..shared_length(self.rule, a, b)])];
        let (bytes, last) = (shared.len(), shared.last().copied());
        let lines = memchr::memrchr(b'\n', shared).map_or(0, |last| last + 1);
        let (newlines, tail) =
            (memchr::memchr_iter(b'\n', &shared[..lines]).count(), bytes - lines);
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
            let parted = self.here();
            let (a_cr, b_cr) = (self.expected.eat(b'\r')?, self.actual.eat(b'\r')?);
            let (a_lf, b_lf) = (self.expected.eat(b'\n')?, self.actual.eat(b'\n')?);
            // A CR that is no part of a CRLF is data, and so is a shared one before a bare LF.
            let stray = a_cr && !a_lf || b_cr && !b_lf;
            if stray || last == Some(b'\r') && (a_lf && !a_cr || b_lf && !b_cr) {
                return Ok(Some(parted));
            }
            if !(a_lf && b_lf) {
                let ended = self.expected.peek()?.is_none() && self.actual.peek()?.is_none();
                let extra_line = after_newline && a_lf != b_lf;
                return Ok((!ended || extra_line).then_some(parted));
            }
            after_newline = true;
        }
    }

    fn lines(&mut self) -> Result<Option<Difference>> {
        let is_blank = |byte| byte != b'\n' && is_space(byte);
        loop {
            self.skip_shared()?;
            let parted = self.here();
            match (self.expected.skip(is_blank)?, self.actual.skip(is_blank)?) {
                (Some(b'\n'), Some(b'\n')) => {}
                (None, Some(b'\n') | None) | (Some(b'\n'), None) => {
                    let rest = self.expected.skip(is_space)?.or(self.actual.skip(is_space)?);
                    return Ok(rest.map(|_| self.here()));
                }
                _ => return Ok(Some(parted)),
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
                let mut parted = self.here();
                self.expected.piece(&mut a)?;
                self.actual.piece(&mut b)?;
                let (shared, longer) = (shared_length(self.rule, &a, &b), a.len().max(b.len()));
                let is_close = |tolerance| longer < PIECE && number::is_close(&a, &b, tolerance);
                if shared < longer && !tolerance.is_some_and(is_close) {
                    parted.expected.offset += shared as u64;
                    parted.actual.offset += shared as u64;
                    return Ok(Some(parted));
                }
                if longer < PIECE {
                    break;
                }
                tolerance = None;
            }
        }
    }
}

fn shared_length(rule: Rule, a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 256;
    let same = |a: &[u8], b: &[u8]| a == b || rule.ignore_case && a.eq_ignore_ascii_case(b);
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let start = blocks.take_while(|(a, b)| same(a, b)).count() * BLOCK;
    let bytes = a[start..].iter().zip(&b[start..]);
    start
        + bytes.take_while(|(a, b)| a == b || rule.ignore_case && a.eq_ignore_ascii_case(b)).count()
}
