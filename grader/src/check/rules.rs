//! What a comparison sees of single lines, for reports that line them up.

use std::borrow::Cow;

use super::{Compare, Rule, first_difference, is_space};

impl Rule {
    /// A line without what the comparison ignores. Lines with one key are the same.
    pub fn key(self, line: &[u8]) -> Cow<'_, [u8]> {
        let key = match self.compare {
            Compare::Exact => Cow::Borrowed(line),
            Compare::Lines => Cow::Borrowed(without_last_spaces(line)),
            Compare::Tokens => Cow::Owned(self.words(line).join(&b' ')),
        };
        if self.ignore_case { Cow::Owned(key.to_ascii_lowercase()) } else { key }
    }

    /// Whether lines with different keys pass all the same, by the tolerance.
    pub fn is_close(self, expected: &[u8], actual: &[u8]) -> bool {
        self.tolerance.is_some() && matches!(first_difference(self, expected, actual), Ok(None))
    }

    /// The pieces of a line. Where spaces count, two in a row have an empty piece between them.
    pub fn words(self, line: &[u8]) -> Vec<&[u8]> {
        match self.compare {
            Compare::Exact => line.split(|&byte| byte == b' ').collect(),
            Compare::Lines => without_last_spaces(line).split(|&byte| byte == b' ').collect(),
            Compare::Tokens => {
                line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty()).collect()
            }
        }
    }

    /// The rule for comparing two of those pieces.
    pub fn for_words(self) -> Self {
        match self.compare {
            Compare::Lines => Self { compare: Compare::Exact, ..self },
            _ => self,
        }
    }

    /// Whether it does not matter where the lines are broken.
    pub fn ignores_line_breaks(self) -> bool {
        self.compare == Compare::Tokens
    }

    /// Whether this line counts for nothing at the end of an output.
    pub fn ignores_trailing_line(self, line: &[u8]) -> bool {
        self.compare != Compare::Exact && without_last_spaces(line).is_empty()
    }
}

fn without_last_spaces(line: &[u8]) -> &[u8] {
    let end = line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1);
    &line[..end]
}
