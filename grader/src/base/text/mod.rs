//! Text from outside: reading it however it was saved, and showing it without harm.

mod clean;

use std::cmp::Ordering;
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

pub use clean::{Clean, open, read_to_string, same_text};

/// The bytes as one line that a terminal only prints: controls and invalid UTF-8 are escaped.
/// Escaping twice changes nothing.
pub fn escape(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            let invisible = matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}' | '\u{61c}' | '\u{a0}' | '\u{ad}' | '\u{feff}');
            match c {
                _ if c.is_ascii_control() => text.extend((c as u8).escape_ascii().map(char::from)),
                _ if c.is_control() || invisible => text.extend(c.escape_unicode()),
                _ => text.push(c),
            }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Like [`escape`], for a message of several lines.
pub fn readable(bytes: &[u8]) -> String {
    let lines = bytes.trim_ascii_end().split(|&byte| byte == b'\n');
    let untabbed = |line: &[u8]| {
        line.trim_ascii_end()
            .split(|&byte| byte == b'\t')
            .map(escape)
            .collect::<Vec<_>>()
            .join("    ")
    };
    lines.map(untabbed).collect::<Vec<_>>().join("\n")
}

/// At most `length` characters of the text, with a mark where it was cut.
pub fn clip(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A path for a message: from where the user stands, if it is below there.
pub fn display(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let short = path.strip_prefix(here).ok().filter(|rest| !rest.as_os_str().is_empty());
    escape(short.unwrap_or(path).as_os_str().as_encoded_bytes())
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn millis(time: Duration) -> String {
    format!("{} ms", time.as_micros().div_ceil(1000))
}

/// The first few names, on one line.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.into_iter().take(9).map(|name| clip(name, 40)).collect();
    if let Some(last) = names.get_mut(8) {
        *last = "…".into();
    }
    names.join(" ")
}

// Names: making one, finding a free or a similar one, and their order.

/// The text's ASCII letters and digits, in lower case, with hyphens between the words.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// The first of `name`, `name-2`, `name-3` and so on that is not taken.
pub fn unused(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number: u64| format!("{name}-{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `; did you mean X?` if one of the names is close to `typed`, else nothing.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed = typed.to_lowercase();
    let mut close = Vec::new();
    for name in names {
        let lower = name.to_lowercase();
        let distance = strsim::damerau_levenshtein(&typed, &lower);
        let is_part_of_it = typed.len() > 2 && lower.contains(&typed);
        if is_part_of_it || distance <= lower.len().max(typed.len()).div_ceil(3) {
            close.push((distance, name));
        }
    }
    let (_, name) = close.into_iter().min()?;
    Some(format!("; did you mean {name}?"))
}

/// The order in which `2` comes before `10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|part| {
            let digits = &part[part.iter().take_while(|&&digit| digit == b'0').count()..];
            if part[0].is_ascii_digit() { (b'0', digits.len(), digits) } else { (part[0], 0, part) }
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}

// Names a place in a file, for a message.

/// `FILE line N`
pub fn place(path: &Path, text: &str, offset: usize) -> String {
    format!("{} line {}", display(path), line_of(text, offset))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_steers_a_terminal_survives_escaping() {
        assert_eq!(escape(b"\x1b[2J\r\n\xff\x07"), r"\x1b[2J\r\n\xff\x07");
        assert_eq!(escape("\u{9b}\u{202e}样例 'é'"), r"\u{9b}\u{202e}样例 'é'");
    }

    #[test]
    fn numbers_in_names_are_ordered_by_value() {
        let sorted = ["01", "1", "2", "10", "99999999999999999999999", "a", "a2", "a10", "b/1"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, sorted);
    }
}
