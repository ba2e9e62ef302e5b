//! Pastes the user's headers into a C or C++ solution, each where it is included.
//!
//! Macros and conditions are left for the judge's compiler. Files are bytes, as a comment in
//! GBK or Shift-JIS is no error in these languages.

mod lex;
mod paste;
#[cfg(test)]
mod tests;
mod unused;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use paste::Search;

use super::output::{self, LONG_LINE, Origin, Writer};
use super::{Bundle, Keep, Layout};
use crate::base::text::{display, escape};
use lex::Line;
use paste::Pasted;

/// A solution with the user's headers in their places.
pub struct Bundler {
    pasted: Pasted,
}

impl Bundler {
    /// `files_read` lists the files that the compiler reads for the solution, on one judge or
    /// another. It is called only where that is in doubt, as under a condition.
    pub fn read(
        solution: &Path,
        search: &Search,
        files_read: impl Fn() -> Result<Vec<PathBuf>>,
    ) -> Result<Self> {
        Ok(Self { pasted: paste::solution(solution, search, &files_read)? })
    }

    pub fn bundle(&self, keep: Keep, layout: Layout) -> Bundle {
        let lines = match keep {
            Keep::Named | Keep::Reached => unused::without_unused_headers(&self.pasted),
            Keep::Modules | Keep::Libraries => self.pasted.lines.clone(),
        };
        print(&self.pasted, &lines, layout)
    }
}

/// Writes the solution's lines as they were written, and the headers' without comments.
fn print(pasted: &Pasted, lines: &[Line], layout: Layout) -> Bundle {
    let mut out = Writer::default();
    let mut is_begun = vec![false; pasted.files.len()];
    let mut credited = Vec::new();
    let mut last: &[u8] = b"";
    for line in lines {
        let file = line.origin.file;
        if file != 0 && !std::mem::replace(&mut is_begun[file], true) {
            let folder = pasted.files[file].with_file_name("");
            let licences = output::licence_files(&folder, &pasted.files[0]);
            if !licences.is_empty() && !credited.contains(&licences) {
                credit(&mut out, &licences);
                credited.push(licences);
            }
        }
        if file == 0 || line.is_legal {
            as_written(&mut out, line);
        } else if line.tokens.is_empty() {
            let is_blank = line.written.trim_ascii().is_empty();
            if is_blank && layout == Layout::Readable && !out.text.ends_with(b"\n\n") {
                out.add("\n");
            }
        } else if layout == Layout::Minified && line.directive().is_none() {
            minified(&mut out, line, &mut last);
        } else {
            out.end_line();
            for token in &line.tokens {
                out.add(&token.space);
                out.add_from(Origin { file, position: token.position }, &token.text);
            }
            out.add("\n");
        }
    }
    Bundle { obstacle: obstacle(pasted), ..out.finish(&pasted.files) }
}

/// The first `#include` that was not followed. It may well be of a standard header.
fn obstacle(pasted: &Pasted) -> Option<String> {
    let line = pasted.lines.iter().find(|line| match line.directive() {
        Some("include") => line.header_at(2).is_none(),
        other => other == Some("include_next"),
    })?;
    Some(format!(
        "{} line {}: `{}` cannot be pasted: name the header in a plain #include",
        display(&pasted.files[line.origin.file]),
        line.origin.position.line,
        escape(line.written.trim_ascii())
    ))
}

fn credit(out: &mut Writer, licences: &[PathBuf]) {
    let library = licences[0].parent().and_then(|folder| folder.file_name()).unwrap_or_default();
    out.end_line();
    for line in [library.display().to_string()].into_iter().chain(output::notice(None, licences)) {
        out.add(format!("// {}\n", line.trim_end_matches('\\')));
    }
}

fn as_written(out: &mut Writer, line: &Line) {
    // A byte order mark is allowed only at the very start.
    let marked = line.written.strip_prefix("\u{feff}".as_bytes());
    let text = marked.filter(|_| !out.text.is_empty()).unwrap_or(&line.written);
    out.end_line();
    out.add_lines_from(line.origin, text);
    if line.origin.file != 0 {
        out.end_line();
    }
}

/// Goes on from `last`, the token with which the output ends.
fn minified<'a>(out: &mut Writer, line: &'a Line, last: &mut &'a [u8]) {
    for (index, token) in line.tokens.iter().enumerate() {
        let was_apart = index == 0 || !token.space.is_empty();
        if was_apart && out.column() > 1 && output::needs_space(*last, &token.text) {
            out.add(if out.column() > LONG_LINE { "\n" } else { " " });
        }
        out.add_from(Origin { position: token.position, ..line.origin }, &token.text);
        *last = &token.text;
    }
}
