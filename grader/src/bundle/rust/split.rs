//! Finds where an item ends, and what it is. Its insides are not parsed.

use super::token::{Kind, Run, Token, Tokens, plain};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Module,
    /// A `use` or an `extern crate`. Each name that it brings in is a child of it.
    Use,
    Import,
    /// A struct, enum or union.
    Type,
    Alias,
    Trait,
    Impl,
    /// A function, constant or static.
    Value,
    Macro,
    MacroCall,
    /// `#![…]`
    InnerAttribute,
    /// Anything else, such as an `extern` block.
    Other,
    /// An item of the solution's own file that its `cfg` turns off.
    Inactive,
}

pub struct Outline {
    pub form: Form,
    pub name: String,
    /// The index of the visibility, or of what follows the attributes if there is none.
    pub visibility: usize,
    /// The index of `fn`, `impl`, `use` and so on.
    pub keyword: usize,
    pub end: usize,
}

/// The outline of the item with which `tokens` start.
pub fn outline(tokens: &[Token]) -> Outline {
    if tokens.text(0) == "#" && tokens.text(1) == "!" {
        let (form, end) = (Form::InnerAttribute, tokens.after(2));
        return Outline { form, name: tokens.text(3).into(), visibility: 0, keyword: 0, end };
    }
    let mut index = 0;
    while tokens.text(index) == "#" && tokens.text(index + 1) == "[" {
        index = tokens.after(index + 1);
    }
    let visibility = index;
    if tokens.text(index) == "pub" {
        index = if tokens.text(index + 1) == "(" { tokens.after(index + 1) } else { index + 1 };
    }
    while is_qualifier(tokens, index) {
        index += 1;
    }

    let (form, name) = form_and_name(tokens, index);
    let ends_with_semicolon = ["use", "const", "static", "type"].contains(&tokens.text(index));
    let last = if ends_with_semicolon { tokens.find(index, &[";"]) } else { body(tokens, index) };
    let mut end = last.map_or(tokens.len(), |last| tokens.after(last));
    if tokens.text_before(end) == "}" && tokens.text(end) == ";" {
        end += 1;
    }
    Outline { form, name: plain(name).to_owned(), visibility, keyword: index, end }
}

fn is_qualifier(tokens: &[Token], index: usize) -> bool {
    let next = tokens.text(index + 1);
    match tokens.text(index) {
        "const" => ["fn", "unsafe", "async", "extern"].contains(&next),
        "extern" => next == "fn" || tokens.text(index + 2) == "fn",
        "unsafe" | "async" | "default" | "auto" => tokens.is(index + 1, Kind::Word),
        _ => tokens.is(index, Kind::Literal) && next == "fn",
    }
}

fn form_and_name(tokens: &[Token], keyword: usize) -> (Form, &str) {
    let next = tokens.text(keyword + 1);
    match tokens.text(keyword) {
        "mod" => (Form::Module, next),
        "use" => (Form::Use, ""),
        "extern" if next == "crate" => (Form::Use, ""),
        "struct" | "enum" => (Form::Type, next),
        "union" if tokens.is(keyword + 1, Kind::Word) => (Form::Type, next),
        "type" => (Form::Alias, next),
        "trait" => (Form::Trait, next),
        "impl" => (Form::Impl, ""),
        "const" if next == "_" => (Form::Other, ""),
        "static" if next == "mut" => (Form::Value, tokens.text(keyword + 2)),
        "fn" | "const" | "static" => (Form::Value, next),
        "macro_rules" if next == "!" && tokens.is(keyword + 2, Kind::Word) => {
            (Form::Macro, tokens.text(keyword + 2))
        }
        _ => {
            let mut last = keyword + usize::from(tokens.text(keyword) == "::");
            while tokens.is(last, Kind::Word) && tokens.text(last + 1) == "::" {
                last += 2;
            }
            if tokens.is_macro_call(last) {
                (Form::MacroCall, tokens.text(last))
            } else {
                (Form::Other, "")
            }
        }
    }
}

/// The index of the `{` that opens an item's body, or of the `;` that stands for one.
pub fn body(tokens: &[Token], keyword: usize) -> Option<usize> {
    let mut index = tokens.find(keyword, &["{", ";"])?;
    // In `Matrix<{ N + 1 }>` the braces hold an argument.
    while tokens.text(index) == "{" && [">", ","].contains(&tokens.text(tokens.after(index))) {
        index = tokens.find(tokens.after(index), &["{", ";"])?;
    }
    Some(index)
}

/// What is in the brackets of each `#[…]` with which `tokens` start.
pub fn attributes(tokens: &[Token]) -> Vec<&[Token]> {
    let mut found = Vec::new();
    let mut index = 0;
    while tokens.text(index) == "#" && tokens.text(index + 1) == "[" {
        found.push(tokens.inside(index + 1));
        index = tokens.after(index + 1);
    }
    found
}

/// The tokens without the leading attributes of this name.
pub fn without_attribute(tokens: &[Token], name: &str) -> Vec<Token> {
    let mut kept = Run::default();
    let mut index = 0;
    while tokens.text(index) == "#" && tokens.text(index + 1) == "[" {
        let end = tokens.after(index + 1);
        if tokens.text(index + 2) == name {
            kept.leave_out(&tokens[index]);
        } else {
            kept.extend(&tokens[index..end]);
        }
        index = end;
    }
    kept.extend(&tokens[index..]);
    kept.tokens
}
