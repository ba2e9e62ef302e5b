//! Makes a library's tokens independent of its crate's features, attributes and edition.
//!
//! With the feature `big` on, for a library of the 2018 edition:
//!
//! ```text
//! as written                               settled                         pasted
//! #[cfg(feature = "big")] fn a() {}        #[cfg(all())] fn a() {}         fn a() {}
//! #[cfg(test)] mod tests { … }             #[cfg(any())] mod tests { … }   nothing
//! if cfg!(feature = "small") { … }         if cfg!(any()) { … }            the same
//! #[cfg(windows)] fn b() {}                the same                        the same
//! #[snippet] #[must_use] fn gen() {}       the same                        fn r#gen() {}
//! ```
//!
//! Conditions on features and on `test` would mean something else in the pasted file, so they are
//! decided here. Those about the target, and `ONLINE_JUDGE`, are left for the judge's compiler.

use std::collections::HashSet;
use std::ops::Range;

use super::syntax::{self, Form};
use super::token::{Kind, Token, TokenBuffer, Tokens, string_value};

const NEVER_SET: [&str; 5] = ["test", "doc", "doctest", "docsrs", "miri"];

/// The value of a predicate, unless it depends on the judge.
fn evaluate(predicate: &[Token], features: &[String]) -> Option<bool> {
    let operands = predicate.inside(1).arguments();
    let values: Vec<_> = operands.iter().map(|operand| evaluate(operand, features)).collect();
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
pub fn settle_conditions(tokens: &[Token], features: &Features) -> Vec<Token> {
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
            Some((value, length)) if value || !token.in_main_file() => {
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

/// Takes out the attributes with these names, such as `#[snippet]` and `#[codesnip::entry]`, whose
/// crates no judge has. It does so in macros too, where one is never part of a pattern.
pub fn drop_markers(tokens: &[Token], markers: &[&str]) -> Vec<Token> {
    let mut kept = TokenBuffer::default();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        if token.text == "#" && is_marker(tokens.inside(index + 1), markers) {
            kept.leave_out(token);
            index = tokens.after(index + 1);
        } else {
            kept.push(token.clone());
            index += 1;
        }
    }
    kept.tokens
}

fn is_marker(attribute: &[Token], markers: &[&str]) -> bool {
    if attribute.text(0) == "cfg_attr" {
        return attribute.inside(1).arguments().iter().skip(1).all(|it| is_marker(it, markers));
    }
    syntax::path_at(attribute, 0).is_some_and(|(path, _)| markers.contains(&path.last()))
}

/// These only speak to the library's author or users, or are an error below a crate's root.
const NEEDLESS: &str =
    "doc deny forbid warn deprecated must_use rustfmt clippy no_std crate_name crate_type";

/// Takes out the tests, what the features turn off, and the attributes that mean nothing in a
/// submission. The conditions must have been settled.
pub fn drop_attributes(tokens: &[Token]) -> Vec<Token> {
    let mut kept = TokenBuffer::default();
    // Where the attributes that lead up to the current token start, among those kept.
    let mut first_attribute = 0;
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let is_inner = tokens.text(index + 1) == "!";
        let open = index + 1 + usize::from(is_inner);
        if token.text != "#" || tokens.text(open) != "[" {
            let end = end_of_unit(tokens, index);
            kept.extend(&tokens[index..end]);
            (index, first_attribute) = (end, kept.tokens.len());
            continue;
        }

        let end = tokens.after(open);
        let attributes = in_effect(tokens.inside(open));
        if attributes.iter().any(|attribute| turns_off(attribute))
            && let Some(length) = length_of_subject(&tokens[end..], is_inner)
        {
            let first = kept.tokens.drain(first_attribute..).next();
            kept.leave_out(first.as_ref().unwrap_or(token));
            index = end + length;
            continue;
        }
        let needed: Vec<_> = attributes.into_iter().filter(|it| !is_needless(it)).collect();
        if needed.is_empty() {
            kept.leave_out(token);
        }
        for attribute in needed {
            kept.extend(&tokens[index..=open]);
            kept.push(Token { space: String::new(), ..attribute[0].clone() });
            kept.extend(&attribute[1..]);
            kept.push(tokens[end - 1].clone());
        }
        if is_inner {
            first_attribute = kept.tokens.len();
        }
        index = end;
    }
    kept.tokens
}

/// The end of one token, or of a whole macro: there an attribute may be part of a pattern.
fn end_of_unit(tokens: &[Token], index: usize) -> usize {
    if tokens.is_macro_call(index) {
        tokens.after(index + 2)
    } else if tokens.text(index) == "macro_rules" && tokens.is(index + 3, Kind::Open) {
        tokens.after(index + 3)
    } else {
        index + 1
    }
}

/// The attribute itself, or what a decided `cfg_attr` stands for.
fn in_effect(attribute: &[Token]) -> Vec<&[Token]> {
    let arguments = attribute.inside(1).arguments();
    let Some((predicate, wrapped)) = arguments.split_first() else { return vec![attribute] };
    if attribute.text(0) != "cfg_attr" {
        return vec![attribute];
    }
    match evaluate(predicate, &[]) {
        Some(true) => wrapped.iter().flat_map(|attribute| in_effect(attribute)).collect(),
        None if !wrapped.iter().all(|attribute| is_needless(attribute)) => vec![attribute],
        _ => Vec::new(),
    }
}

pub fn turns_off(attribute: &[Token]) -> bool {
    match attribute.text(0) {
        "test" | "bench" => attribute.len() == 1,
        "cfg" => evaluate(attribute.inside(1), &[]) == Some(false),
        _ => false,
    }
}

/// The end of the code that an attribute at `index` turns off. The solution keeps such code, but
/// needs nothing for it.
pub fn end_of_inactive(tokens: &[Token], index: usize) -> Option<usize> {
    if tokens.text(index) != "#" || !turns_off(tokens.inside(index + 1)) {
        return None;
    }
    let subject = tokens.after(index + 1);
    Some(subject + length_of_subject(&tokens[subject..], false)?)
}

fn is_needless(attribute: &[Token]) -> bool {
    match attribute.text(0) {
        "" => true,
        "cfg" => evaluate(attribute.inside(1), &[]) == Some(true),
        // Some of rustc's own lints are errors unless they are allowed.
        "allow" | "expect" => {
            let lints = attribute.inside(1).arguments();
            lints.iter().all(|lint| lint.text(1) == "::" || lint.text(0) == "reason")
        }
        name => NEEDLESS.split(' ').any(|it| it == name),
    }
}

/// The length of what an attribute applies to. Where that takes a parser to tell, as for a field
/// or an arm, there is none: the `cfg` stays, and the compiler leaves its subject out.
fn length_of_subject(rest: &[Token], is_inner: bool) -> Option<usize> {
    if is_inner {
        let mut end = 0;
        while end < rest.len() && !rest.is(end, Kind::Close) {
            end = rest.after(end);
        }
        return Some(end);
    }
    let outline = syntax::outline(rest);
    let keyword = outline.keyword;
    let is_statement_end = |next: usize| !rest.is(next, Kind::Punct) || rest.text(next) == "#";
    match outline.form {
        Form::Other if rest.text(keyword) == "let" => Some(rest.find(keyword, &[";"])? + 1),
        Form::Other if rest.text(keyword) == "{" && is_statement_end(rest.after(keyword)) => {
            Some(rest.after(keyword))
        }
        Form::Other => None,
        // A `const` block or a `fn(…)` type, and no item.
        Form::Value if !rest.is(keyword + 1, Kind::Word) => None,
        Form::MacroCall => {
            let end = rest.after(rest.find(keyword, &["!"])? + 1);
            let is_whole = outline.end == end + 1 && rest.text(end) == ";";
            is_whole.then_some(outline.end)
        }
        _ => Some(outline.end),
    }
}

/// Each word with the edition that made it a keyword.
const NEW_KEYWORDS: [(&str, u16); 4] =
    [("async", 2018), ("await", 2018), ("try", 2018), ("gen", 2024)];

/// Respells what an older edition may write and a newer one rejects, as far as tokens can tell.
/// If that is not enough, the bundle can still be compiled in the library's edition.
pub fn update_edition(tokens: &mut [Token], written_in: u16, wanted: u16) {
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
