//! Writes the bundle: the solution's lines as they were written, the headers' without comments.

use std::path::PathBuf;

use super::lex::Line;
use super::paste::Pasted;
use crate::bundle::minify::{self, LONG_LINE};
use crate::bundle::source_map::{Origin, Writer};
use crate::bundle::{Bundle, Layout, notice};

pub fn bundle(pasted: &Pasted, lines: &[Line], layout: Layout) -> Bundle {
    let mut out = Writer::default();
    let mut is_begun = vec![false; pasted.files.len()];
    let mut credited = Vec::new();
    let mut last: &[u8] = b"";
    for line in lines {
        let file = line.origin.file;
        if file != 0 && !std::mem::replace(&mut is_begun[file], true) {
            let folder = pasted.files[file].with_file_name("");
            let licences = notice::licence_files(&folder, &pasted.files[0]);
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
    out.finish(&pasted.files)
}

fn credit(out: &mut Writer, licences: &[PathBuf]) {
    let library = licences[0].parent().and_then(|folder| folder.file_name()).unwrap_or_default();
    out.end_line();
    for line in [library.display().to_string()].into_iter().chain(notice::lines(None, licences)) {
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
        if was_apart && out.column() > 1 && minify::needs_space(*last, &token.text) {
            out.add(if out.column() > LONG_LINE { "\n" } else { " " });
        }
        out.add_from(Origin { position: token.position, ..line.origin }, &token.text);
        *last = &token.text;
    }
}
