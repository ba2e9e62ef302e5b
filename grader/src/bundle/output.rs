//! Writing a bundle, in any language: its text, the map by which errors and panics name the user's
//! own files, the spaces that minifying must leave, and the notices that stay with others' code.

use std::fs;
use std::path::{Path, PathBuf};

use super::Bundle;
use crate::base::order;
use crate::base::text::display;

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
    /// The file of each Python module, by the name that a traceback gives it.
    pub modules: Vec<(String, PathBuf)>,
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

    /// Rewrites each `PASTED:LINE`, `PASTED:LINE:COLUMN` and `"PASTED", line LINE` in a message.
    /// A bare `PASTED` becomes the solution's name.
    pub fn restore(&self, message: &str, pasted: &str) -> String {
        let mut parts = message.split(pasted);
        let mut restored = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let lead = if part.starts_with(IN_TRACEBACK) { IN_TRACEBACK } else { ":" };
            let (line, after_line) = number_after(lead, part);
            let (column, after_column) = number_after(":", after_line);
            let place = match (line, line.and_then(|line| self.origin(line, column))) {
                (_, Some((file, at))) if column.is_some() => {
                    format!("{}:{}:{}{after_column}", display(file), at.line, at.column)
                }
                (_, Some((file, at))) => format!("{}{lead}{}{after_line}", display(file), at.line),
                (None, None) if !self.files.is_empty() => display(&self.files[0]) + part,
                _ => format!("{pasted}{part}"),
            };
            restored.push_str(&place);
        }
        restored
    }

    /// Names the files of pasted modules in a traceback, and leaves out the frames of their loader.
    pub fn restore_modules(&self, message: &str, pasted: &str) -> String {
        let mut lines = message.split_inclusive('\n').peekable();
        let mut restored = String::new();
        while let Some(line) = lines.next() {
            if line.contains(pasted) && line.trim_end().ends_with(", in exec_module") {
                while lines.next_if(|quoted| quoted.starts_with("    ")).is_some() {}
                continue;
            }
            let file =
                line.trim_start().strip_prefix("File \"").and_then(|it| it.split('"').next());
            restored += &match self.modules.iter().find(|(name, _)| Some(name.as_str()) == file) {
                Some((name, own)) => line.replacen(name, &display(own), 1),
                None => line.to_owned(),
            };
        }
        restored
    }
}

/// What Python writes between a file and a line.
const IN_TRACEBACK: &str = "\", line ";

/// Reads `lead` and a number from the start of a text, and returns the rest.
fn number_after<'a>(lead: &str, text: &'a str) -> (Option<usize>, &'a str) {
    let Some(digits) = text.strip_prefix(lead) else { return (None, text) };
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

    pub fn finish(self, files: &[PathBuf]) -> Bundle {
        let map = SourceMap { files: files.to_vec(), pieces: self.pieces, modules: Vec::new() };
        Bundle { text: self.text, map, ..Bundle::default() }
    }
}

/// A minified line ends at the first space after this many characters, for the sake of editors.
pub const LONG_LINE: usize = 200;

/// Whether two tokens that had space between them would be read differently without it.
pub fn needs_space(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> bool {
    let (before, after) = (before.as_ref(), after.as_ref());
    let (Some(&last), Some(&first)) = (before.last(), after.first()) else { return false };
    // Quotes and `#` count as letters because of prefixes and suffixes: `b "x"`, `"x" as`, `r #`.
    let is_wordlike = |byte: u8| !byte.is_ascii_punctuation() || b"_\"'#$".contains(&byte);
    let is_operator = |byte: u8| !is_wordlike(byte) && !b"()[]{},;".contains(&byte);
    // `1 .max(x)`, `1. as u8`, and C's `0xe + 1`.
    let extends_number = first == b'.' || is_wordlike(first) || b"eEpP".contains(&last);

    is_wordlike(last) && is_wordlike(first)
        || is_operator(last) && is_operator(first)
        || before[0].is_ascii_digit() && extends_number
}

/// It stands above the name of every Creative Commons licence.
const CC_HEADING: &str = "Creative Commons Legal Code";

/// Whether a comment is about copyright or a licence.
pub fn is_legal(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    ["copyright", "license", "licence", "©"].iter().any(|word| comment.contains(word))
}

/// The licence files of the library in `folder`: the nearest ones, in it or above it. A folder
/// that also holds the solution is the user's own, and so is its licence.
pub fn licence_files(folder: &Path, solution: &Path) -> Vec<PathBuf> {
    for folder in folder.ancestors().take_while(|folder| !solution.starts_with(folder)) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| is_licence(file));
        order::sort(&mut files);
        let is_top = folder.join(".git").exists() || folder.join(".cargo-ok").exists();
        if !files.is_empty() || is_top {
            return files;
        }
    }
    Vec::new()
}

fn is_licence(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let starts = ["LICENSE", "LICENCE", "COPYING", "UNLICENSE"];
    starts.iter().any(|start| name.starts_with(start)) && file.is_file()
}

/// The lines of a notice: the licence's name, and each copyright line of its files. Where the
/// name is not given, the title of the first file stands for it.
pub fn notice(licence: Option<&str>, files: &[PathBuf]) -> Vec<String> {
    let texts: Vec<_> = files.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let written: Vec<_> = texts.iter().flat_map(|text| text.lines()).map(str::trim).collect();

    let text = written.iter().copied().skip_while(|&line| line.is_empty() || line == CC_HEADING);
    let heading = text.take_while(|line| !line.is_empty()).take(2);
    let title = heading.filter(|line| !names_a_holder(line) && line.len() < 60).collect::<Vec<_>>();
    let title = Some(title.join(", ")).filter(|title| !title.is_empty());
    let name = licence.map(str::to_owned).or(title);

    let mut notice: Vec<_> = name.iter().map(|name| format!("Licence: {name}")).collect();
    for line in written.into_iter().filter(|line| names_a_holder(line)) {
        if !notice.iter().any(|known| known == line) {
            notice.push(line.to_owned());
        }
    }
    notice
}

/// `Copyright (c) 2020 Someone`, but not a licence's prose or its `Copyright [yyyy]` form.
fn names_a_holder(line: &str) -> bool {
    let Some(rest) = line.strip_prefix("Copyright ") else { return false };
    rest.starts_with(|c: char| c.is_ascii_digit() || c == '(' || c == '©')
}
