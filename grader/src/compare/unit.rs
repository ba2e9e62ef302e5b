//! Where a line, a word or a token ends.

use super::is_space;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Line,
    /// What stands between two spaces, which may be nothing.
    Word,
    /// What stands between two runs of whitespace.
    Token,
}

impl Unit {
    /// The one byte that ends it, unless any whitespace does.
    fn separator(self) -> Option<u8> {
        match self {
            Self::Line => Some(b'\n'),
            Self::Word => Some(b' '),
            Self::Token => None,
        }
    }

    pub fn next_separator(self, chunk: &[u8]) -> Option<usize> {
        match self.separator() {
            Some(separator) => memchr::memchr(separator, chunk),
            None => chunk.iter().position(|&byte| is_space(byte)),
        }
    }

    /// How many of them end in a chunk, up to `most`, and the offset after the last one's separator.
    /// `in_token` says whether the chunk starts inside a token.
    pub fn separators(self, chunk: &[u8], most: u64, mut in_token: bool) -> (u64, usize) {
        if let Some(separator) = self.separator() {
            let count = memchr::memchr_iter(separator, chunk).count() as u64;
            let last = match count <= most {
                true => memchr::memrchr(separator, chunk),
                false => memchr::memchr_iter(separator, chunk).take(most as usize).last(),
            };
            return (count.min(most), last.map_or(0, |last| last + 1));
        }
        let (mut count, mut after_last, mut at) = (0, 0, 0);
        while at < chunk.len() && count < most {
            let is_separator = is_space(chunk[at]);
            at += 1;
            if in_token && is_separator {
                count += 1;
                after_last = at;
            }
            in_token = !is_separator;
        }
        (count, after_last)
    }
}
