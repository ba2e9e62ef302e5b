//! What a comparison sees of single lines, for reports that line them up.

use std::borrow::Cow;

use super::{Compare, Rule, is_space};

impl Rule {
    /// A line without what the comparison ignores. Lines with one key are the same.
    pub fn key(self, line: &[u8]) -> Cow<'_, [u8]> {
        let key = match self.compare {
            Compare::Exact => Cow::Borrowed(line),
            Compare::Lines => Cow::Borrowed(without_last_spaces(line)),
            Compare::Tokens => {
                let tokens = line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty());
                Cow::Owned(tokens.collect::<Vec<_>>().join(&b' '))
            }
        };
        if self.ignore_case { Cow::Owned(key.to_ascii_lowercase()) } else { key }
    }

    /// The rule for comparing the words of two lines.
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
}

fn without_last_spaces(line: &[u8]) -> &[u8] {
    let end = line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1);
    &line[..end]
}
