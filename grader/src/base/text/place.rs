//! Names a place in a file, for a message.

use std::ops::Range;
use std::path::Path;

use super::{clip, escape, shown};

/// `FILE line N`
pub fn place(path: &Path, text: &str, offset: usize) -> String {
    format!("{} line {}", shown(path), line_of(text, offset))
}

/// A parser's complaint, with the line that it is about.
pub fn syntax_error(
    path: &Path,
    text: &str,
    span: Option<Range<usize>>,
    complaint: &str,
) -> anyhow::Error {
    let start = span.map_or(0, |span| span.start);
    let line = text.lines().nth(line_of(text, start) - 1).unwrap_or_default();
    // Escaped, the line shows what an editor hides, such as a no-break space from a web page.
    anyhow::anyhow!("{}: {complaint}\n{}", place(path, text, start), clip(&escape(line), 80))
}

fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
