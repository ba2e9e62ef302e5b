//! What a macro call among a module's items may expand to, judged without expanding it: by its
//! arguments, and by the bodies of all the macros that it may call in turn.

use super::macros::Macros;
use super::packages::PackageId;
use super::split::{self, Form};
use super::token::{Kind, Token, Tokens, plain};
use super::tree::{ItemId, Tree};

const DEFINING: [&str; 10] =
    ["struct", "enum", "union", "trait", "type", "fn", "const", "static", "mod", "macro_rules"];

/// Tokens, with the crate that their `$crate` means.
pub type Piece<'a> = (&'a [Token], PackageId);

#[derive(Default)]
pub struct Expansion<'a> {
    /// The call itself, then the macros' definitions.
    pub pieces: Vec<Piece<'a>>,
    /// The names that it may define.
    pub names: Vec<&'a str>,
    /// The head of each `impl`, from that word to the `{`. Those for a type or trait that the call
    /// itself defines are left out: they are needed just when that is.
    pub impls: Vec<Piece<'a>>,
    pub defines_trait: bool,
    defines_type: bool,
    pub has_use: bool,
    /// Whether it may do anything at all, as its macro is not at hand.
    pub is_opaque: bool,
}

impl<'a> Expansion<'a> {
    /// This also serves an item of no known form, such as an `extern` block.
    pub fn of(tree: &'a Tree, macros: &Macros, call: ItemId) -> Self {
        let item = &tree.items[call];
        let is_known = !macros.named(&item.name).is_empty() || item.name == "thread_local";
        let is_opaque = item.form == Form::MacroCall && !is_known;
        let mut expansion = Self { is_opaque, ..Self::default() };
        expansion.pieces.push((&item.tokens, item.package));

        let mut called = Vec::new();
        let mut next = 0;
        while let Some(&(tokens, package)) = expansion.pieces.get(next) {
            let calls = (0..tokens.len()).filter(|&index| tokens.is_macro_call(index));
            for &definition in calls.flat_map(|index| macros.named(plain(tokens.text(index)))) {
                if !called.contains(&definition) {
                    called.push(definition);
                    let definition = &tree.items[definition];
                    let body = definition.tokens.inside(definition.keyword + 3);
                    expansion.pieces.push((body, definition.package));
                }
            }
            expansion.read(tokens, package);
            next += 1;
        }

        // `struct $name` may be called anything that is passed to one of the macros.
        if expansion.is_opaque || expansion.names.iter().any(|name| name.starts_with('$')) {
            let arguments = expansion.pieces.iter().flat_map(|(tokens, _)| arguments(tokens));
            let words = arguments.filter(|token| token.kind == Kind::Word);
            let words = words.map(|token| plain(&token.text));
            expansion.names.extend(words.filter(|word| !is_always_in_scope(word)));
        }
        expansion.names.sort_unstable();
        expansion.names.dedup();
        expansion
    }

    /// Where the types that its `impl`s are for may be named. A macro that defines a type is taken
    /// to hand that type to its helpers, and none that they happen to use.
    pub fn context(&self) -> &[Piece<'a>] {
        if self.defines_type { &self.pieces[..1] } else { &self.pieces }
    }

    /// Looks at what stands outside the bodies of functions, traits and `impl`s.
    fn read(&mut self, tokens: &'a [Token], package: PackageId) {
        let (mut heads, mut types) = (Vec::new(), Vec::new());
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let word = token.text.as_str();
            if DEFINING.contains(&word) {
                let skipped = ["!", "mut", "ref"].contains(&tokens.text(index + 1));
                self.names.push(plain(tokens.text(index + 1 + usize::from(skipped))));
            }
            self.defines_trait |= word == "trait";
            self.has_use |= word == "use";
            if ["struct", "enum", "trait"].contains(&word) {
                types.push(tokens.text(index + 1));
            }

            let has_body = ["impl", "trait", "fn"].contains(&word);
            let body = if has_body { split::body(tokens, index) } else { None };
            if let Some(body) = body.filter(|_| word == "impl") {
                heads.push(&tokens[index..body]);
            }
            index = body.map_or(index + 1, |body| tokens.after(body));
        }
        // The `impl` may be in another arm than the type, and a lost `Drop` would still compile.
        heads.retain(|head| {
            let names = |name: &str| head.iter().any(|token| token.text == name);
            names("Drop") || !types.iter().any(|name| names(name))
        });
        self.impls.extend(heads.into_iter().map(|head| (head, package)));
        self.defines_type |= !types.is_empty();
    }
}

/// The tokens that are passed to the macro calls among `tokens`.
fn arguments(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let calls = (0..tokens.len()).filter(|&index| tokens.is_macro_call(index));
    calls.flat_map(|index| tokens.inside(index + 2))
}

/// Whether a word is a primitive type, or a type or trait of the prelude.
fn is_always_in_scope(word: &str) -> bool {
    const NAMES: &str = "\
        bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize Self Box Option \
        Result String Vec AsMut AsRef Clone Copy Default DoubleEndedIterator Drop Eq \
        ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Into IntoIterator Iterator Ord \
        PartialEq PartialOrd Send Sized Sync ToOwned ToString TryFrom TryInto Unpin";
    NAMES.split(' ').any(|name| name == word)
}
