//! Where each piece of a bundle came from, so that errors and panics name the user's own files.

use std::path::{Path, PathBuf};

/// A place in a text. Both numbers start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Default for Position {
    fn default() -> Self {
        Self { line: 1, column: 1 }
    }
}

impl Position {
    /// Moves past `text`. A column is a character, as it is for rustc.
    pub fn advance(&mut self, text: &[u8]) {
        for &byte in text {
            let continues_a_character = byte & 0xc0 == 0x80;
            if byte == b'\n' {
                *self = Self { line: self.line + 1, column: 1 };
            } else if !continues_a_character {
                self.column += 1;
            }
        }
    }
}

/// A place in one of the files that were read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// An index into the list of those files. The solution's own is the first.
    pub file: usize,
    pub position: Position,
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<PathBuf>,
    /// Where each piece starts in the bundle, in order, and where it was taken from.
    pieces: Vec<(Position, Origin)>,
}

impl SourceMap {
    /// The file and the place in it of a line of the bundle, or of a column of that line.
    fn origin(&self, line: usize, column: Option<usize>) -> Option<(&Path, Position)> {
        let first = self.pieces.partition_point(|(start, _)| start.line < line);
        let on_the_line = self.pieces[first..].iter().take_while(|(start, _)| start.line == line);
        let before = on_the_line.clone().filter(|(start, _)| Some(start.column) <= column).last();
        let (start, origin) = before.or(on_the_line.clone().next())?;
        let further = column.unwrap_or(0).saturating_sub(start.column);
        let position = Position { column: origin.position.column + further, ..origin.position };
        Some((&self.files[origin.file], position))
    }

    /// Rewrites each `PASTED:LINE` and `PASTED:LINE:COLUMN` in a message. `name` gives the name
    /// of a file of the user's, and a bare `PASTED` becomes the solution's.
    pub fn restore(&self, message: &str, pasted: &str, name: impl Fn(&Path) -> String) -> String {
        let mut parts = message.split(pasted);
        let mut restored = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (line, after_line) = number_after_colon(part);
            let (column, after_column) = number_after_colon(after_line);
            let place = match (line, line.and_then(|line| self.origin(line, column))) {
                (_, Some((file, at))) if column.is_some() => {
                    format!("{}:{}:{}{after_column}", name(file), at.line, at.column)
                }
                (_, Some((file, at))) => format!("{}:{}{after_line}", name(file), at.line),
                (None, None) if !self.files.is_empty() => name(&self.files[0]) + part,
                _ => format!("{pasted}{part}"),
            };
            restored.push_str(&place);
        }
        restored
    }
}

/// Reads `:12` from the start of a text, and returns the rest.
fn number_after_colon(text: &str) -> (Option<usize>, &str) {
    let Some(digits) = text.strip_prefix(':') else { return (None, text) };
    let end = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
    match digits[..end].parse() {
        Ok(number) => (Some(number), &digits[end..]),
        Err(_) => (None, text),
    }
}

/// Writes a bundle's text and its map together.
#[derive(Default)]
pub struct Writer {
    pub text: Vec<u8>,
    end: Position,
    pieces: Vec<(Position, Origin)>,
}

impl Writer {
    /// Adds text that is in none of the user's files.
    pub fn add(&mut self, text: impl AsRef<[u8]>) {
        self.text.extend_from_slice(text.as_ref());
        self.end.advance(text.as_ref());
    }

    pub fn add_from(&mut self, origin: Origin, text: impl AsRef<[u8]>) {
        self.pieces.push((self.end, origin));
        self.add(text);
    }

    /// The same for whole lines, each of which can then be found.
    pub fn add_lines_from(&mut self, mut origin: Origin, text: &[u8]) {
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            self.add_from(origin, line);
            origin.position.advance(line);
        }
    }

    pub fn column(&self) -> usize {
        self.end.column
    }

    /// Ends the current line, if anything is on it.
    pub fn end_line(&mut self) {
        if self.end.column > 1 {
            self.add("\n");
        }
    }

    pub fn finish(self, files: &[PathBuf]) -> crate::bundle::Bundle {
        let map = SourceMap { files: files.to_vec(), pieces: self.pieces };
        crate::bundle::Bundle { text: self.text, map, ..crate::bundle::Bundle::default() }
    }
}
