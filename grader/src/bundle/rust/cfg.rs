//! Decides the conditions that would mean something else in the pasted file: features and `test`.
//! Those about the target, and `ONLINE_JUDGE`, are left for the judge's compiler.

use std::collections::HashSet;
use std::ops::Range;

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

pub struct Features<'a> {
    /// Those of the file's crate.
    pub own: &'a [String],
    /// These hold in the body of an exported macro whose name is among the solution's words.
    pub solutions: &'a [String],
    pub solution_words: &'a HashSet<String>,
}

/// Writes `all()` or `any()` for each decided option in every `cfg`, `cfg!`, `cfg_attr` and
/// `cfg_select!`. That is right wherever they stand, even among a macro's arguments.
pub fn settle(tokens: &[Token], features: &Features) -> Vec<Token> {
    let mut settled = Vec::with_capacity(tokens.len());
    let mut predicates: Vec<Range<usize>> = Vec::new();
    let mut solutions_macro = 0..0;
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        predicates.retain(|predicate| index < predicate.end);
        predicates.extend(predicates_of(tokens, index));
        if let Some((name, body)) = exported_macro(tokens, index)
            && features.solution_words.contains(name)
        {
            solutions_macro = body;
        }
        let on = if solutions_macro.contains(&index) { features.solutions } else { features.own };
        let is_in_predicate = predicates.iter().any(|predicate| predicate.contains(&index));
        let decided = if is_in_predicate { option(&tokens[index..], on) } else { None };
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

/// Where the predicates are of a condition that starts at `index`.
fn predicates_of(tokens: &[Token], index: usize) -> Vec<Range<usize>> {
    let is_attribute = ["[", ","].contains(&tokens.text_before(index));
    let mut found = Vec::new();
    match (tokens.text(index), tokens.text(index + 1)) {
        ("cfg", "!") => found.push(index..tokens.after(index + 2)),
        ("cfg" | "cfg_attr", "(") if is_attribute => {
            found.push(index..tokens.find(index + 2, &[","]).unwrap_or(tokens.after(index + 1)));
        }
        ("cfg_select", "!") => {
            let mut arm = index + 3;
            while let Some(arrow) = tokens.find(arm, &["=>"]) {
                found.push(arm..arrow);
                arm = match tokens.text(arrow + 1) {
                    "{" => tokens.after(arrow + 1),
                    _ => tokens.find(arrow, &[","]).unwrap_or(tokens.len()),
                };
            }
        }
        _ => {}
    }
    found
}

/// The name and the body of the macro whose `macro_export` stands at `index`.
fn exported_macro(tokens: &[Token], index: usize) -> Option<(&str, Range<usize>)> {
    if tokens.text(index) != "macro_export" || tokens.text_before(index) != "[" {
        return None;
    }
    let keyword = tokens.find(tokens.after(index - 1), &["macro_rules"])?;
    Some((tokens.text(keyword + 2), keyword + 3..tokens.after(keyword + 3)))
}
