//! Decides the conditions that would mean something else in the pasted file: features and `test`.
//! Those about the target, and `ONLINE_JUDGE`, are left for the judge's compiler.

use super::lex::string_value;
use super::token::{Kind, Token, Tokens};

const NEVER_SET: [&str; 5] = ["test", "doc", "doctest", "docsrs", "miri"];

/// The value of a predicate, unless it depends on the judge.
pub fn value(predicate: &[Token], features: &[String]) -> Option<bool> {
    let operands = predicate.inside(1).arguments();
    let values: Vec<_> = operands.iter().map(|operand| value(operand, features)).collect();
    let is_decided = !values.contains(&None);
    match predicate.text(0) {
        "not" => Some(!(*values.first()?)?),
        "all" if values.contains(&Some(false)) => Some(false),
        "all" => is_decided.then_some(true),
        "any" if values.contains(&Some(true)) => Some(true),
        "any" => is_decided.then_some(false),
        _ => option(predicate, features).map(|(value, _)| value),
    }
}

/// The value and the length of the option with which `tokens` start, if it is decided here.
fn option(tokens: &[Token], features: &[String]) -> Option<(bool, usize)> {
    if tokens.text(0) == "feature" && tokens.text(1) == "=" {
        return Some((features.contains(&string_value(tokens.get(2)?)?), 3));
    }
    NEVER_SET.contains(&tokens.text(0)).then_some((false, 1))
}

/// Writes `all()` or `any()` for each decided option in every `cfg`, `cfg!` and `cfg_attr`.
/// That is right wherever they stand, even among a macro's arguments.
pub fn settle(tokens: Vec<Token>, features: &[String]) -> Vec<Token> {
    let mut settled = Vec::with_capacity(tokens.len());
    let (mut index, mut predicate_end) = (0, 0);
    while let Some(token) = tokens.get(index) {
        let is_attribute = ["[", ","].contains(&tokens.text_before(index));
        match (token.text.as_str(), tokens.text(index + 1)) {
            ("cfg", "!") => predicate_end = tokens.after(index + 2),
            ("cfg" | "cfg_attr", "(") if is_attribute => {
                predicate_end = tokens.find(index + 2, &[","]).unwrap_or(tokens.after(index + 1));
            }
            _ => {}
        }
        let decided = if index < predicate_end { option(&tokens[index..], features) } else { None };
        match decided {
            // An option that is off is off on the judge too, so the solution need not change.
            Some((value, length)) if value || !token.is_written() => {
                settled.push(token.replaced(Kind::Word, if value { "all" } else { "any" }));
                settled.push(token.followed_by("", Kind::Open, "("));
                settled.push(token.followed_by("", Kind::Close, ")"));
                index += length;
            }
            _ => {
                settled.push(token.clone());
                index += 1;
            }
        }
    }
    settled
}
