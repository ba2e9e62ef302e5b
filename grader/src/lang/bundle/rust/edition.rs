//! Respells what a library of an older edition may write and a newer edition rejects.
//!
//! Only what tokens alone can tell is done here. If that is not enough, the caller can still
//! compile the bundle in the library's edition.

use super::token::{Kind, Token, Tokens};

/// Each word with the edition that made it a keyword.
const NEW_KEYWORDS: [(&str, u16); 4] =
    [("async", 2018), ("await", 2018), ("try", 2018), ("gen", 2024)];

pub fn update(tokens: &mut [Token], written_in: u16, wanted: u16) {
    let crosses = |edition| written_in < edition && edition <= wanted;
    for index in 0..tokens.len() {
        let (before, text) = (tokens.text_before(index), tokens.text(index));
        let respelled = match text {
            // A raw identifier is right in every edition, so the judge's does not matter.
            _ if NEW_KEYWORDS.iter().any(|&(word, since)| word == text && written_in < since) => {
                format!("r#{text}")
            }
            "..." if written_in < 2021 && is_range_end(tokens, index + 1) => "..=".into(),
            "pat" if crosses(2021) && before == ":" && is_fragment(tokens, index) => {
                "pat_param".into()
            }
            "extern" if crosses(2024) && before != "unsafe" && opens_block(tokens, index) => {
                "unsafe extern".into()
            }
            _ => continue,
        };
        tokens[index].text = respelled;
    }
}

fn is_range_end(tokens: &[Token], index: usize) -> bool {
    tokens.is(index, Kind::Literal) || tokens.is(index, Kind::Word) || tokens.text(index) == "-"
}

/// Whether this is the `pat` of `$name:pat`.
fn is_fragment(tokens: &[Token], index: usize) -> bool {
    index >= 2 && tokens.is(index - 2, Kind::Variable)
}

fn opens_block(tokens: &[Token], index: usize) -> bool {
    let after_abi = index + 1 + usize::from(tokens.is(index + 1, Kind::Literal));
    tokens.text(after_abi) == "{"
}
