//! Respells what a library of an older edition may write and a newer edition rejects, and finds
//! what compiles in both editions with two meanings.
//!
//! Only what tokens alone can tell is done here. If that is not enough, the caller can still
//! compile the bundle in the library's edition.

use super::reach::Reached;
use super::token::{Kind, Token, Tokens};
use super::tree::Tree;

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

pub fn doubts(tree: &Tree, reached: &Reached) -> Vec<String> {
    let wanted = tree.packages.solution().edition;
    let mut doubts = Vec::new();
    for (id, item) in tree.items.iter().enumerate().filter(|&(id, _)| reached.kept[id]) {
        let (tokens, written_in) = (&item.tokens[..], tree.package_of(id).edition);
        for index in 0..tokens.len() {
            let what = if written_in >= 2024 && wanted < 2024 && borrows_before_else(tokens, index)
            {
                "this `if let` keeps its borrow through the `else`"
            } else if written_in < 2021 && wanted >= 2021 && iterates_over_array(tokens, index) {
                "an array's `into_iter` gives values, not references"
            } else {
                continue;
            };
            let place = tree.place(&tokens[index]);
            doubts.push(format!(
                "{place} is written for edition {written_in}; in the solution's {wanted}, {what}"
            ));
        }
    }
    doubts
}

/// Whether `if let … = cell.borrow()… { … } else` starts here.
fn borrows_before_else(tokens: &[Token], index: usize) -> bool {
    if tokens.text(index) != "if" || tokens.text(index + 1) != "let" {
        return false;
    }
    let Some(value) = tokens.find(index, &["="]) else { return false };
    let Some(body) = tokens.find(value, &["{"]) else { return false };
    let guards = ["borrow", "borrow_mut", "lock", "peek_mut"];
    tokens.find(value, &guards).is_some_and(|call| call < body)
        && tokens.text(tokens.after(body)) == "else"
}

/// Whether `[…].into_iter` starts here, and the brackets are no index.
fn iterates_over_array(tokens: &[Token], index: usize) -> bool {
    if tokens.text(index) != "[" || index == 0 {
        return false;
    }
    let is_literal = tokens.text_before(index) != "!"
        && [Kind::Punct, Kind::Open].iter().any(|&kind| tokens.is(index - 1, kind));
    is_literal && tokens.text(tokens.after(index) + 1) == "into_iter"
}
