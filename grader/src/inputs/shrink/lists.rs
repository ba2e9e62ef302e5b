//! Finds what may be the counted lists of an input, and drops items from them.
//!
//! These are guesses from the input's shape alone. The validator throws out the wrong ones.

use std::collections::BTreeSet;
use std::ops::Range;

/// A count stands among this many tokens at the start of a line.
const COUNTING_TOKENS: usize = 4;
/// Its list starts within this many lines.
const NEAR: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub struct TokenAt {
    pub line: usize,
    pub token: usize,
}

/// An input as lines of tokens, which gives the same bytes back.
#[derive(Clone)]
pub struct Text {
    pub lines: Vec<Vec<Vec<u8>>>,
}

impl Text {
    pub fn parse(input: &[u8]) -> Self {
        let input = input.strip_suffix(b"\n").unwrap_or(input);
        let tokens = |line: &[u8]| line.split(|&byte| byte == b' ').map(<[u8]>::to_vec).collect();
        Self { lines: input.split(|&byte| byte == b'\n').map(tokens).collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for tokens in &self.lines {
            bytes.extend(tokens.join(&b' '));
            bytes.push(b'\n');
        }
        bytes
    }

    pub fn places(&self) -> impl Iterator<Item = TokenAt> {
        let lines = self.lines.iter().enumerate();
        lines.flat_map(|(line, tokens)| (0..tokens.len()).map(move |token| TokenAt { line, token }))
    }

    /// The integer at a place. A token such as `0110` is a string, and no number.
    pub fn number(&self, place: TokenAt) -> Option<i128> {
        let token = str::from_utf8(self.lines.get(place.line)?.get(place.token)?).ok()?;
        // Leaves room for the arithmetic of shrinking.
        let number =
            token.parse::<i128>().ok().filter(|number| number.unsigned_abs() >> 120 == 0)?;
        (number.to_string() == token).then_some(number)
    }

    pub fn set(&mut self, place: TokenAt, number: i128) {
        self.lines[place.line][place.token] = number.to_string().into_bytes();
    }
}

#[derive(Clone, PartialEq)]
pub struct List {
    count: TokenAt,
    /// The count itself, or one less, as with a tree's edges.
    pub length: usize,
    /// Lines that hold an item in each token, or in each letter of their only token.
    rows: Vec<usize>,
    /// The first of the lines that are an item each.
    first_line: Option<usize>,
}

/// The lists that the number at a place may count.
pub fn counted_at(text: &Text, count: TokenAt) -> Vec<List> {
    let stated = text.number(count).filter(|_| count.token < COUNTING_TOKENS);
    let Some(stated) = stated.and_then(|number| usize::try_from(number).ok()) else {
        return Vec::new();
    };
    let mut lists = Vec::new();
    for length in [stated, stated.saturating_sub(1)].into_iter().filter(|&length| length > 0) {
        let list =
            |rows: &[usize], first_line| List { count, length, rows: rows.into(), first_line };
        if text.lines[count.line].len() == count.token + 1 + length {
            lists.push(list(&[count.line], None));
        }
        let rows = rows_after(text, count.line, length);
        if let Some(&first) = rows.first() {
            lists.push(list(&rows, None));
            lists.push(list(&[first], None));
        }
        for first in blocks_after(text, count.line, length) {
            lists.push(list(&[], Some(first)));
            if rows.first() == Some(&first) && rows.len() >= length {
                // A square grid.
                lists.push(list(&rows[..length], Some(first)));
            }
        }
    }
    lists.dedup();
    lists
}

/// The first run of lines of this length near a line: parallel arrays, or the rows of a grid.
fn rows_after(text: &Text, line: usize, length: usize) -> Vec<usize> {
    let fits = |&row: &usize| match &text.lines[row][..] {
        [word] if length > 1 => word.len() == length,
        tokens => tokens.len() == length,
    };
    let first = (line + 1..text.lines.len()).take(NEAR).find(fits);
    first.map_or(Vec::new(), |first| (first..text.lines.len()).take_while(fits).collect())
}

/// Where a block of this many lines may start: near a line, or where it ends the input.
fn blocks_after(text: &Text, line: usize, length: usize) -> BTreeSet<usize> {
    let Some(last_start) = text.lines.len().checked_sub(length) else { return BTreeSet::new() };
    let is_block = |&first: &usize| {
        let is_even = || {
            let width = text.lines[first].len();
            text.lines[first..first + length].iter().all(|tokens| tokens.len() == width)
        };
        // Queries of several kinds have several widths.
        first > line && (first == last_start || first < last_start && is_even())
    };
    (line + 1..line + NEAR).chain([last_start]).filter(is_block).collect()
}

impl List {
    /// The text without some items, and with the count lowered to match.
    pub fn without(&self, text: &Text, items: Range<usize>) -> Option<(Text, List)> {
        let mut text = text.clone();
        let count = text.number(self.count)? - items.len() as i128;
        text.set(self.count, count);
        for &row in &self.rows {
            match &mut text.lines.get_mut(row)?[..] {
                [word] if self.length > 1 && word.len() == self.length => {
                    word.drain(items.clone());
                }
                tokens => {
                    let first = tokens.len().checked_sub(self.length)?;
                    text.lines[row].drain(first + items.start..first + items.end);
                }
            }
        }
        let mut rest = Self { length: self.length - items.len(), ..self.clone() };
        if let Some(first) = self.first_line {
            text.lines.drain(first + items.start..first + items.end);
            rest.rows.truncate(rest.length);
        }
        Some((text, rest))
    }

    /// The text with the list's numbers replaced by their ranks. That makes a permutation whole
    /// again after it has lost an item, and a tree after it has lost a leaf.
    pub fn renumbered(&self, text: &Text) -> Option<Text> {
        let block = self.first_line.map_or(0..0, |first| first..first + self.length);
        let is_listed = |place: &TokenAt| {
            *place != self.count && (block.contains(&place.line) || self.rows.contains(&place.line))
        };
        let places: Vec<TokenAt> = text.places().filter(is_listed).collect();
        let numbers = places.iter().map(|&place| text.number(place));
        let mut sorted = numbers.collect::<Option<Vec<i128>>>()?;
        sorted.sort_unstable();
        sorted.dedup();
        let count = text.number(self.count)?;
        if sorted.len() as i128 != count || *sorted.last()? > 2 * count + 1 {
            return None;
        }
        let lowest = sorted[0].min(1);
        let mut renumbered = text.clone();
        for place in places {
            let rank = sorted.binary_search(&text.number(place)?).ok()?;
            renumbered.set(place, lowest + rank as i128);
        }
        Some(renumbered)
    }
}
