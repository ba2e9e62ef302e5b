//! A file's text as tokens. Doc comments count as comments.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

use super::token::{Kind, Token};
use crate::bundle::source_map::Origin;

/// The operators that must be told from their first character.
const OPERATORS: [&str; 7] = ["::", "->", "=>", "!=", "..", "..=", "..."];

pub struct Lexed {
    pub tokens: Vec<Token>,
    /// What comes before the first token, with its comments.
    pub head: String,
    /// What follows the last token.
    pub tail: String,
}

/// Comments stay only in file 0, the solution's. The error is the line that cannot be read.
pub fn lex(text: &str, file: usize) -> Result<Lexed, usize> {
    let mark = text.len() - text.trim_start_matches('\u{feff}').len();
    let stream = text[mark..].parse::<TokenStream>().map_err(|error| error.span().start().line)?;
    let mut lexer = Lexer { text, mark, end: 0, origin: Origin::default(), tokens: Vec::new() };
    lexer.origin.file = file;

    let mut code = without_doc_comments(stream.clone(), &text[mark..]);
    let start = code.next().map_or(text.len(), |first| mark + first.span().byte_range().start);
    lexer.add_stream(stream);
    Ok(Lexed { tokens: lexer.tokens, head: text[..start].into(), tail: text[lexer.end..].into() })
}

/// The lexer hands a doc comment over as `#[doc = "…"]`, each part with the comment's span.
fn without_doc_comments(stream: TokenStream, text: &str) -> impl Iterator<Item = TokenTree> {
    let mut in_comment = false;
    stream.into_iter().filter(move |tree| match tree {
        TokenTree::Punct(punct) if punct.as_char() == '#' => {
            in_comment = text[punct.span().byte_range()].starts_with('/');
            !in_comment
        }
        TokenTree::Group(_) => !std::mem::take(&mut in_comment),
        _ => !in_comment,
    })
}

struct Lexer<'a> {
    text: &'a str,
    /// The length of the byte order mark, which spans do not count.
    mark: usize,
    /// Where the last token ended, in bytes and as an origin.
    end: usize,
    origin: Origin,
    tokens: Vec<Token>,
}

impl Lexer<'_> {
    fn add_stream(&mut self, stream: TokenStream) {
        for tree in without_doc_comments(stream, &self.text[self.mark..]) {
            let range = tree.span().byte_range();
            match tree {
                TokenTree::Group(group) => {
                    self.add(Kind::Open, range.start..range.start + 1);
                    self.add_stream(group.stream());
                    self.add(Kind::Close, range.end - 1..range.end);
                }
                TokenTree::Ident(_) => self.add(Kind::Word, range),
                TokenTree::Literal(_) => self.add(Kind::Literal, range),
                TokenTree::Punct(_) => self.add(Kind::Punct, range),
            }
        }
    }

    fn add(&mut self, kind: Kind, range: Range<usize>) {
        let space = &self.text[self.end..self.mark + range.start];
        let text = &self.text[self.mark + range.start..self.mark + range.end];
        self.end = self.mark + range.end;
        self.origin.position.advance(space.as_bytes());
        let origin = self.origin;
        self.origin.position.advance(text.as_bytes());

        if let Some(last) = self.tokens.last_mut().filter(|_| space.is_empty())
            && let Some(kind) = joined(last, kind, text)
        {
            last.kind = kind;
            last.text.push_str(text);
            return;
        }
        let space = if origin.file == 0 { space.to_owned() } else { without_comments(space) };
        self.tokens.push(Token { kind, text: text.to_owned(), space, origin });
    }
}

/// The kind of the one token that `last` and the next make, if they make one.
fn joined(last: &Token, kind: Kind, text: &str) -> Option<Kind> {
    match (last.text.as_str(), kind) {
        ("'", Kind::Word) => Some(Kind::Lifetime),
        ("$", Kind::Word) if text == "crate" => Some(Kind::Word),
        ("$", Kind::Word) => Some(Kind::Variable),
        (start, Kind::Punct) if last.kind == Kind::Punct => {
            let is_it = |operator: &&str| operator.strip_prefix(start) == Some(text);
            OPERATORS.iter().any(is_it).then_some(Kind::Punct)
        }
        _ => None,
    }
}

/// Keeps the indentation, and one blank line where there were any.
fn without_comments(space: &str) -> String {
    let Some((above, last_line)) = space.rsplit_once('\n') else {
        return if space.is_empty() { String::new() } else { " ".into() };
    };
    let has_blank_line = above.split('\n').skip(1).any(|line| line.trim().is_empty());
    let indent = last_line.len() - last_line.trim_start().len();
    let breaks = if has_blank_line { "\n\n" } else { "\n" };
    format!("{breaks}{}", &last_line[..indent])
}

/// The value of a string literal that has no escapes but `\\` and `\"`, as paths and features are.
pub fn string_value(token: &Token) -> Option<String> {
    if let Some(raw) = token.text.strip_prefix('r') {
        return Some(raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.to_owned());
    }
    let quoted = token.text.strip_prefix('"')?.strip_suffix('"')?;
    Some(quoted.replace("\\\"", "\"").replace("\\\\", "\\"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::bundle::minify::needs_space;

    const TOKENS: &str = r##"a r b e é _ $x $crate 'a 'a' b'"' 1 1. 0xe 1e3 "//" r#"*/"# r#if
        . .. ..= ... : :: / * - > -> = => ! != & | < # , ; () [] {}"##;
    const SPACES: [&str; 6] =
        [" ", "\r\n\t", " /* /* é */ */ ", " // \"\n", " /// a\n", " /*! b */"];

    /// Each token with the space before it.
    fn code() -> impl Strategy<Value = String> {
        let tokens: Vec<_> = TOKENS.split_whitespace().collect();
        let pieces = proptest::collection::vec((select(&SPACES[..]), select(tokens)), 0..8);
        pieces.prop_map(|pieces| pieces.iter().flat_map(|&(space, text)| [space, text]).collect())
    }

    fn texts(tokens: &[Token]) -> Vec<&str> {
        tokens.iter().map(|token| token.text.as_str()).collect()
    }

    proptest! {
        #![proptest_config(crate::base::seeded(5_000))]

        #[test]
        fn the_solutions_tokens_add_up_to_its_text(code in code()) {
            let Lexed { tokens, tail, .. } = lex(&code, 0).unwrap();
            let text: String = tokens.iter().flat_map(|it| [&*it.space, &*it.text]).collect();
            prop_assert_eq!(text + &tail, code);
        }

        #[test]
        fn minified_code_has_the_same_tokens(code in code()) {
            let tokens = lex(&code, 1).unwrap().tokens;
            let (mut minified, mut last) = (String::new(), "");
            for token in &tokens {
                if !token.space.is_empty() && needs_space(last, &token.text) {
                    minified.push(' ');
                }
                minified.push_str(&token.text);
                last = &token.text;
            }
            let again = lex(&minified, 1).unwrap().tokens;
            prop_assert_eq!(texts(&again), texts(&tokens));
        }
    }
}
