//! A token, with the space before it, and the ways to look around in a run of them.

use crate::bundle::source_map::Origin;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// An identifier or a keyword, and `$crate`.
    Word,
    /// A macro's `$name`.
    Variable,
    Lifetime,
    Literal,
    Punct,
    Open,
    Close,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: String,
    /// What comes before it. In the solution's own file that includes the comments.
    pub space: String,
    pub origin: Origin,
}

impl Token {
    /// A new token that stands where this one does.
    pub fn replaced(&self, kind: Kind, text: &str) -> Self {
        Self { kind, text: text.to_owned(), space: self.space.clone(), origin: self.origin }
    }

    /// A new token to put after this one, with `space` between them.
    pub fn followed_by(&self, space: &str, kind: Kind, text: &str) -> Self {
        Self { kind, text: text.to_owned(), space: space.to_owned(), origin: self.origin }
    }

    /// Whether it is in the solution's own file, which is changed only where it has to be.
    pub fn is_written(&self) -> bool {
        self.origin.file == 0
    }
}

/// An identifier without its `r#`.
pub fn plain(word: &str) -> &str {
    word.strip_prefix("r#").unwrap_or(word)
}

/// An index past the end is allowed everywhere, and finds nothing.
pub trait Tokens {
    fn text(&self, index: usize) -> &str;
    fn text_before(&self, index: usize) -> &str;
    fn is(&self, index: usize, kind: Kind) -> bool;
    /// The index after a token, or after the whole group that it opens.
    fn after(&self, index: usize) -> usize;
    /// What is between the delimiters of the group that opens at `index`.
    fn inside(&self, index: usize) -> &[Token];
    /// The first index from `start`, outside any group, whose text is one of `texts`.
    fn find(&self, start: usize, texts: &[&str]) -> Option<usize>;
    /// The parts between the commas that are outside any group.
    fn arguments(&self) -> Vec<&[Token]>;
    /// Whether `NAME!(`, `NAME![` or `NAME!{` starts at `index`.
    fn is_macro_call(&self, index: usize) -> bool;
}

impl Tokens for [Token] {
    fn text(&self, index: usize) -> &str {
        self.get(index).map_or("", |token| &token.text)
    }

    fn text_before(&self, index: usize) -> &str {
        index.checked_sub(1).map_or("", |before| self.text(before))
    }

    fn is(&self, index: usize, kind: Kind) -> bool {
        self.get(index).is_some_and(|token| token.kind == kind)
    }

    fn after(&self, index: usize) -> usize {
        let mut depth = 0;
        for (index, token) in self.iter().enumerate().skip(index) {
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return index + 1;
            }
        }
        self.len()
    }

    fn inside(&self, index: usize) -> &[Token] {
        if !self.is(index, Kind::Open) {
            return &[];
        }
        self.get(index + 1..self.after(index) - 1).unwrap_or_default()
    }

    fn find(&self, start: usize, texts: &[&str]) -> Option<usize> {
        let mut index = start;
        while index < self.len() && !self.is(index, Kind::Close) {
            if texts.contains(&self.text(index)) {
                return Some(index);
            }
            index = self.after(index);
        }
        None
    }

    fn arguments(&self) -> Vec<&[Token]> {
        let mut parts = Vec::new();
        let mut start = 0;
        while start < self.len() {
            let end = self.find(start, &[","]).unwrap_or(self.len());
            parts.push(&self[start..end]);
            start = end + 1;
        }
        parts
    }

    fn is_macro_call(&self, index: usize) -> bool {
        self.is(index, Kind::Word)
            && self.text(index + 1) == "!"
            && self.is(index + 2, Kind::Open)
            && !is_keyword(self.text(index))
    }
}

/// The keywords that can come before a path or a `!`.
pub fn is_keyword(word: &str) -> bool {
    const KEYWORDS: [&str; 19] = [
        "as", "break", "const", "dyn", "else", "for", "if", "impl", "in", "let", "match", "mut",
        "pub", "ref", "return", "unsafe", "use", "where", "while",
    ];
    KEYWORDS.contains(&word)
}

/// Collects tokens, and closes the gap where some are left out.
#[derive(Default)]
pub struct Run {
    pub tokens: Vec<Token>,
    /// The space before the first token that was left out, which the next token takes over.
    gap: Option<String>,
}

impl Run {
    pub fn push(&mut self, mut token: Token) {
        match self.gap.take() {
            Some(gap) if token.is_written() => token.space.insert_str(0, &gap),
            Some(gap) if token.kind != Kind::Close && !gap.is_empty() => token.space = gap,
            _ => {}
        }
        self.tokens.push(token);
    }

    pub fn extend(&mut self, tokens: &[Token]) {
        tokens.iter().for_each(|token| self.push(token.clone()));
    }

    /// Notes that the tokens from `first` on are left out.
    pub fn leave_out(&mut self, first: &Token) {
        match &mut self.gap {
            Some(gap) if first.is_written() => gap.push_str(&first.space),
            Some(_) => {}
            None => self.gap = Some(first.space.clone()),
        }
    }
}
