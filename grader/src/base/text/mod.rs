//! Text from outside: reading it however it was saved, and showing it without harm.

mod clean;
mod names;
mod place;

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

pub use clean::{Clean, open, read_to_string, same_text};
pub use names::{natural_order, nearest, slug, unused};
pub use place::{place, syntax_error};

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
pub fn shown(path: &Path) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_steers_a_terminal_survives_escaping() {
        assert_eq!(escape(b"\x1b[2J\r\n\xff\x07"), r"\x1b[2J\r\n\xff\x07");
        assert_eq!(escape("\u{9b}\u{202e}样例 'é'"), r"\u{9b}\u{202e}样例 'é'");
    }
}
