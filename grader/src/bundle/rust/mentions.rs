//! What a piece of code names: paths, and the members of types and traits.

use super::imports::{self, Import, Path};
use super::token::{Kind, Token, Tokens, is_keyword, plain};
use super::{attributes, macros};

#[derive(Default)]
pub struct Mentions<'a> {
    pub paths: Vec<Path>,
    /// Paths that a macro's variable goes on from, so that they may lead to anything below.
    pub open_paths: Vec<Path>,
    /// The `use` declarations in its blocks.
    pub imports: Vec<Import>,
    /// Names that may be of a method or an associated constant.
    pub members: Vec<&'a str>,
    /// Names that may be of a macro.
    pub macros: Vec<&'a str>,
}

pub fn mentions(tokens: &[Token]) -> Mentions<'_> {
    let mut found = Mentions::default();
    // Up to here, words are passed to a macro, which may make anything of them.
    let mut arguments_end = 0;
    let mut next = 0;
    for (index, token) in tokens.iter().enumerate() {
        if index < next {
            continue;
        }
        if let Some(end) = attributes::end_of_inactive(tokens, index) {
            next = end;
            continue;
        }
        if let Some((imports, end)) = local_imports(tokens, index) {
            found.macros.extend(tokens[index..end].iter().map(|token| plain(&token.text)));
            found.imports.extend(imports);
            next = end;
            continue;
        }
        if let Some((path, end)) = path_at(tokens, index) {
            let is_open = tokens.text(end) == "::" && tokens.text(end + 1) != "<";
            if is_open { found.open_paths.push(path) } else { found.paths.push(path) }
        }
        if token.kind == Kind::Literal {
            found.paths.extend(captured_by_format(&token.text).map(Path::of));
        }
        if token.kind != Kind::Word {
            continue;
        }

        let word = plain(&token.text);
        let is_member = match tokens.text_before(index) {
            "." => ["(", "::"].contains(&tokens.text(index + 1)),
            "::" | "fn" | "const" => true,
            _ => false,
        };
        if is_member || index < arguments_end {
            found.members.push(word);
        }
        if tokens.is_macro_call(index) || index < arguments_end {
            found.macros.push(word);
        }
        if tokens.is_macro_call(index) && !macros::is_standard(word) {
            arguments_end = arguments_end.max(tokens.after(index + 2));
        }
    }
    found
}

/// The imports of a `use` or `extern crate` that starts at `index`, and the index of its `;`.
pub fn local_imports(tokens: &[Token], index: usize) -> Option<(Vec<Import>, usize)> {
    match (tokens.text(index), tokens.text(index + 1)) {
        ("use", _) | ("extern", "crate") => imports::parse(tokens, index),
        _ => None,
    }
}

/// The path that starts at `index`, if one does, and the index after it.
pub fn path_at(tokens: &[Token], index: usize) -> Option<(Path, usize)> {
    let is_global = tokens.text(index) == "::" && !continues_path(tokens, index);
    let mut end = index + usize::from(is_global);
    let follows_other = ["::", ".", "fn", "extern"].contains(&tokens.text_before(index));
    if !tokens.is(end, Kind::Word) || !is_global && follows_other || is_keyword(tokens.text(end)) {
        return None;
    }
    let mut segments = vec![tokens.text(end).to_owned()];
    end += 1;
    while tokens.text(end) == "::" && tokens.is(end + 1, Kind::Word) {
        segments.push(tokens.text(end + 1).to_owned());
        end += 2;
    }
    Some((Path { is_global, segments }, end))
}

/// Whether the `::` at `index` goes on from what is before it, as in `<T>::new`.
fn continues_path(tokens: &[Token], index: usize) -> bool {
    let Some(before) = index.checked_sub(1).map(|before| &tokens[before]) else { return false };
    match before.kind {
        Kind::Word => !is_keyword(&before.text),
        Kind::Variable => true,
        _ => [">", "*", "+"].contains(&before.text.as_str()) && tokens[index].space.is_empty(),
    }
}

/// The words between braces in a string, which `format!` may take for names.
fn captured_by_format(literal: &str) -> impl Iterator<Item = &str> {
    let fields = literal.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let words = fields.flat_map(|field| field.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| !word.is_empty())
}
