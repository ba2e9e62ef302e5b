//! When an item that no path leads to is needed: an `impl`, or an import of a trait.

use std::collections::HashSet;

use super::expansion::Piece;
use super::imports::{Import, Path};
use super::mentions::{mentions, path_at};
use super::names::Names;
use super::resolve::{Found, Site};
use super::split::Form;
use super::token::{Kind, Token, Tokens};
use super::tree::ItemId;

/// Aliases that nest deeper refer to each other.
const DEEPEST_ALIAS: usize = 8;

pub enum Gate {
    Open,
    /// One of these names is used as a member.
    Member(Vec<String>),
    /// Of each list, one item is kept.
    Kept(Vec<Vec<ItemId>>),
}

impl Gate {
    pub fn is_passed(&self, kept: &[bool], members: &HashSet<&str>) -> bool {
        match self {
            Self::Open => true,
            Self::Member(names) => names.iter().any(|name| members.contains(name.as_str())),
            Self::Kept(lists) => lists.iter().all(|list| list.iter().any(|&id| kept[id])),
        }
    }

    /// An `impl` does nothing unless its trait and its types are all in use. Its bounds say
    /// nothing, since one can hold without being named. `context` is the macro call that it is in.
    pub fn of_impl(names: &Names, head: &[Token], site: Site, context: &[Piece]) -> Self {
        let (parameters, subject) = split_head(head);
        let mut named = without_projections(subject);
        // `Heap::new()` can be of an `impl Heap<Plain>`, though nothing else names `Plain`.
        let self_type = word_for(&named).map_or(0, |word| word + 1);
        if let Some((path, end)) = path_at(&named, self_type)
            && is_certain(names, &names.resolve(&path, site))
        {
            named.truncate(end);
        }
        let paths = mentions(&named).paths;
        let paths = paths.iter().filter(|path| !parameters.contains(&path.first()));
        let found = paths.map(|path| names.resolve(path, site));
        let certain: Vec<_> = found.filter(|it| is_certain(names, it)).map(|it| it.items).collect();
        if !certain.is_empty() {
            return Self::Kept(certain);
        }
        // By the orphan rule, one of the things that it names is its own crate's.
        let mut pieces = vec![(subject, site.home)];
        if subject.iter().any(|token| token.kind == Kind::Variable) {
            pieces.extend(context);
        }
        Self::of_any_in(names, &pieces, site)
    }

    /// Passed when any type or trait that the pieces name is kept.
    pub fn of_any_in(names: &Names, pieces: &[Piece], site: Site) -> Self {
        let mut types = Vec::new();
        for &(tokens, home) in pieces {
            add_types(names, tokens, Site { home, ..site }, 0, &mut types);
        }
        if types.is_empty() { Self::Open } else { Self::Kept(vec![types]) }
    }

    /// A trait that is in scope is used by calling one of its methods.
    pub fn of_trait(names: &Names, id: ItemId) -> Option<Self> {
        let item = &names.tree.items[id];
        if item.form != Form::Trait {
            return names.expansions.get(&id)?.defines_trait.then_some(Self::Open);
        }
        let members = item.children.iter().map(|&child| &names.tree.items[child]);
        if members.clone().any(|member| member.form == Form::MacroCall) {
            return Some(Self::Open);
        }
        Some(Self::Member(members.map(|member| member.name.clone()).collect()))
    }

    /// The same for an import from a crate that was not read, unless it is surely of no trait.
    pub fn of_outside_import(import: &Import) -> Option<Self> {
        const WITHOUT_TRAITS_TO_IMPORT: [&str; 13] = [
            "boxed",
            "cell",
            "cmp",
            "collections",
            "marker",
            "mem",
            "num",
            "ptr",
            "rc",
            "sync",
            "time",
            "vec",
            "alloc",
        ];
        let name = import.path.last();
        if !name.starts_with(char::is_uppercase) {
            return None;
        }
        let module = match &import.path.segments[..] {
            [first, module, ..] if ["std", "core", "alloc"].contains(&first.as_str()) => module,
            _ => return Some(Self::Open),
        };
        match (module.as_str(), name) {
            (_, "Write" | "RangeBounds" | "GlobalAlloc") => Some(Self::Open),
            ("fmt", _) => Some(Self::Member(vec!["fmt".into()])),
            ("ops", _) => {
                let method = name.replace("Assign", "_assign").replace("Mut", "_mut");
                Some(Self::Member(vec![method.to_lowercase()]))
            }
            (module, _) => (!WITHOUT_TRAITS_TO_IMPORT.contains(&module)).then_some(Self::Open),
        }
    }
}

/// Whether a path surely means one of the things found. A name that only a macro call can have
/// defined is one, since the crate compiles.
fn is_certain(names: &Names, found: &Found) -> bool {
    let is_definition = |&id: &ItemId| {
        matches!(names.tree.items[id].form, Form::Type | Form::Trait | Form::MacroCall)
    };
    let may_be_other = found.is_outside || !found.guesses.is_empty();
    !may_be_other && !found.items.is_empty() && found.items.iter().all(is_definition)
}

fn add_types(names: &Names, tokens: &[Token], site: Site, depth: usize, types: &mut Vec<ItemId>) {
    for path in mentions(tokens).paths {
        for id in names.resolve(&path, site).items {
            let item = &names.tree.items[id];
            match item.form {
                Form::Type | Form::Trait | Form::MacroCall => types.push(id),
                Form::Alias if depth < DEEPEST_ALIAS => {
                    let meaning = item.tokens.get(item.keyword + 2..).unwrap_or_default();
                    add_types(names, meaning, Site::of(names.tree, id), depth + 1, types);
                }
                _ => {}
            }
        }
    }
}

/// Leaves out each `<A as Trait>::B`, which can be a type in use though `A` is not.
fn without_projections(subject: &[Token]) -> Vec<Token> {
    let mut kept: Vec<Token> = Vec::new();
    let mut opened = Vec::new();
    for token in subject {
        kept.push(token.clone());
        if token.text == "<" {
            opened.push(kept.len());
        } else if token.text == ">"
            && let Some(start) = opened.pop()
            && kept[start..].iter().any(|inner| inner.text == "as")
        {
            kept.drain(start..kept.len() - 1);
        }
    }
    kept
}

/// Of `impl<T: Bound> Trait for Type<T> where …`, the parameters and `Trait for Type<T>`.
fn split_head(head: &[Token]) -> (Vec<&str>, &[Token]) {
    let mut parameters = Vec::new();
    let (mut index, mut depth) = (1, 0);
    while index < head.len() && (depth > 0 || index == 1 && head.text(index) == "<") {
        match head.text(index) {
            "<" => depth += 1,
            ">" => depth -= 1,
            name if depth == 1 && ["<", ",", "const"].contains(&head.text_before(index)) => {
                parameters.push(name);
            }
            _ => {}
        }
        index = head.after(index);
    }
    let end = head.find(index, &["where"]).unwrap_or(head.len());
    (parameters, head.get(index..end).unwrap_or_default())
}

/// The trait of the `impl` with which `head` starts, if it has one.
pub fn implemented_trait(head: &[Token]) -> Option<Path> {
    let (_, subject) = split_head(head);
    word_for(subject)?;
    Some(path_at(subject, 0).map(|(path, _)| path).unwrap_or_default())
}

/// The index of the `for` in `Trait for Type`, which is not that of `for<'a> fn(&'a T)`.
fn word_for(subject: &[Token]) -> Option<usize> {
    let binds = |index| subject.text(index + 1) == "<" && subject.is(index + 2, Kind::Lifetime);
    (1..subject.len()).find(|&index| subject.text(index) == "for" && !binds(index))
}
