//! Which spaces between tokens cannot be left out, in Rust and in C alike.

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
