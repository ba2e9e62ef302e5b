//! Takes out of a library's file its tests, what its features turn off, and the attributes that
//! mean nothing in a submission.

use super::cfg;
use super::split::{self, Form};
use super::token::{Kind, Run, Token, Tokens};

/// These only speak to the library's author or users, or are an error below a crate's root.
const NEEDLESS: [&str; 11] = [
    "doc",
    "deny",
    "forbid",
    "warn",
    "deprecated",
    "must_use",
    "rustfmt",
    "clippy",
    "no_std",
    "crate_name",
    "crate_type",
];

/// The decided options of each `cfg` must have been settled.
pub fn clean(tokens: &[Token]) -> Vec<Token> {
    let mut kept = Run::default();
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
    match cfg::value(predicate, &[]) {
        Some(true) => wrapped.iter().flat_map(|attribute| in_effect(attribute)).collect(),
        None if !wrapped.iter().all(|attribute| is_needless(attribute)) => vec![attribute],
        _ => Vec::new(),
    }
}

pub fn turns_off(attribute: &[Token]) -> bool {
    match attribute.text(0) {
        "test" | "bench" => attribute.len() == 1,
        "cfg" => cfg::value(attribute.inside(1), &[]) == Some(false),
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
        "cfg" => cfg::value(attribute.inside(1), &[]) == Some(true),
        // Some of rustc's own lints are errors unless they are allowed.
        "allow" | "expect" => {
            let lints = attribute.inside(1).arguments();
            lints.iter().all(|lint| lint.text(1) == "::" || lint.text(0) == "reason")
        }
        name => NEEDLESS.contains(&name),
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
    let outline = split::outline(rest);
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
