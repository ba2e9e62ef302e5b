//! Lists the items that can be needed although no path names them, each with its [`Gate`]:
//!
//! ```text
//! impl Add<Mint> for Matrix    Kept([[Matrix], [Mint]])   both types must be kept
//! impl<T> Show for T           Kept([[Show]])
//! impl_ops!(A, B);             Kept([[A, B]])             either, for an `impl … for $t`
//! fn same(&self)               Member(["same"])           in a kept `impl` or trait of ours
//! use crate::math::Pow;        Member(["pow", "inv"])     the methods of that trait
//! use std::io::Write;          Open                       its methods are not known
//! #[global_allocator] static   Open
//! ```
//!
//! A gate that opens too soon costs bytes. One that stays shut mostly gives a compile error, and
//! then more is pasted; but a lost `Drop` or allocator would compile, so those get extra care.

use std::collections::HashSet;

use super::names::{Names, Resolution, Site};
use super::packages::PackageId;
use super::syntax::{self, Form, Import, Path, path_at};
use super::token::{Kind, Token, Tokens};
use super::tree::{ItemId, Piece, mentions};
use crate::bundle::Keep;

/// When an item is needed.
pub enum Gate {
    Open,
    /// One of these names is used as a member.
    Member(Vec<String>),
    /// Of each list, one item is kept.
    Kept(Vec<Vec<ItemId>>),
}

/// Items that are kept once their gate is passed.
pub type Waiting = (Gate, Vec<ItemId>);

/// Attributes by which the linker or the runtime uses an item.
const LINKED: [&str; 6] =
    ["global_allocator", "no_mangle", "export_name", "link_section", "used", "unsafe"];

/// The `impl`s of a crate, in whichever module they stand, and what is used from outside the code.
pub fn in_crate(names: &Names, package: PackageId) -> Vec<Waiting> {
    let tree = names.tree;
    let mut waiting = Vec::new();
    for (id, item) in tree.items.iter().enumerate().filter(|(_, item)| item.package == package) {
        let site = Site::of(tree, id);
        let mut wait = |gate| waiting.push((gate, vec![id]));
        if item.form == Form::Impl {
            let head = item.tokens.get(item.keyword..item.tokens.len() - 1).unwrap_or_default();
            wait(Gate::of_impl(names, head, site, &[]));
        } else if let Some(expansion) = names.expansions.get(&id) {
            for &(head, home) in &expansion.impls {
                wait(Gate::of_impl(names, head, Site { home, ..site }, expansion.context()));
            }
            if expansion.is_opaque {
                wait(Gate::of_any_in(names, &expansion.pieces, site));
            }
        } else if item.form == Form::Value && item.parent == Some(site.module) {
            let attributes = syntax::attributes(&item.tokens);
            if attributes.iter().any(|attribute| LINKED.contains(&attribute.text(0))) {
                wait(Gate::Open);
            } else if drops_outer_type(&item.tokens) {
                wait(Gate::of_any_in(names, &[(&item.tokens, package)], site));
            }
        }
    }
    waiting
}

/// Whether a function holds an `impl Drop` for a type that is not its own.
fn drops_outer_type(function: &[Token]) -> bool {
    function.windows(2).any(|two| two.text(0) == "Drop" && two.text(1) == "for")
        && !function.iter().any(|token| token.text == "struct")
}

/// The members of a kept trait or `impl`.
pub fn members(names: &Names, holder: ItemId, level: Keep) -> Vec<Waiting> {
    let items = &names.tree.items;
    let by_name =
        level < Keep::Modules && !items[holder].children.is_empty() && is_ours(names, holder);
    let gate = |member: ItemId| match items[member].form {
        Form::Value if by_name => Gate::Member(vec![items[member].name.clone()]),
        _ => Gate::Open,
    };
    items[holder].children.iter().map(|&member| (gate(member), vec![member])).collect()
}

/// Whether all the code that can call the members is at hand: not so for an `impl Display`.
fn is_ours(names: &Names, holder: ItemId) -> bool {
    let item = &names.tree.items[holder];
    if item.form == Form::Trait {
        return true;
    }
    let Some(path) = implemented_trait(&item.tokens[item.keyword..]) else {
        return true;
    };
    let found = names.resolve(&path, Site::of(names.tree, holder));
    // A trait of the solution's own file keeps all its members, and so must its `impl`s.
    let is_pruned = |&id: &ItemId| {
        names.tree.items[id].form == Form::Trait && !names.tree.items[id].in_main_file
    };
    !found.is_outside && !found.items.is_empty() && found.items.iter().all(is_pruned)
}

/// What the code of a module may use without naming it.
pub fn in_scope(names: &Names, module: ItemId, level: Keep) -> Vec<Waiting> {
    let items = &names.tree.items;
    let mut waiting = traits_in(names, module, level);
    let is_opaque =
        |child| names.expansions.get(&child).is_some_and(|it| it.is_opaque || it.has_use);
    let is_taken = |&child: &ItemId| {
        is_opaque(child) || level >= Keep::Modules && items[child].form != Form::Module
    };
    waiting.push((Gate::Open, items[module].children.iter().copied().filter(is_taken).collect()));
    waiting
}

/// The traits that a module has in scope, each with the imports that bring it there.
pub fn traits_in(names: &Names, module: ItemId, level: Keep) -> Vec<Waiting> {
    let scope = &names.scopes[&module];
    let mut waiting = Vec::new();
    for visible in &scope.modules {
        let bindings = names.bindings.get(&visible.module).into_iter().flatten();
        let named = bindings.filter(|(name, _)| !name.is_empty()).flat_map(|(_, ids)| ids);
        for &binding in named.filter(|&&binding| names.is_visible(binding, visible)) {
            let route = || [&visible.globs[..], &[binding]].concat();
            waiting.extend(gates(names, binding, level).into_iter().map(|gate| (gate, route())));
        }
    }
    for globs in &scope.unknown {
        let is_outside = globs.last().is_some_and(|glob| names.targets[glob].is_outside);
        if is_outside && trusts(names, globs, level) {
            waiting.push((Gate::Open, globs.clone()));
        }
    }
    waiting
}

fn gates(names: &Names, binding: ItemId, level: Keep) -> Vec<Gate> {
    let Some(import) = &names.tree.items[binding].import else {
        return Gate::of_trait(names, binding).into_iter().collect();
    };
    let target = &names.targets[&binding];
    let mut gates: Vec<_> =
        target.items.iter().filter_map(|&id| Gate::of_trait(names, id)).collect();
    if target.is_outside && trusts(names, &[binding], level) {
        gates.extend(Gate::of_outside_import(import));
    }
    gates
}

/// Whether the last of these imports is kept on the mere chance that it is used. It is not if
/// that would make the file need a crate which it may well do without.
pub fn trusts(names: &Names, imports: &[ItemId], level: Keep) -> bool {
    let package = imports.last().and_then(|&last| names.imported_package(last));
    package.is_none_or(|package| level > Keep::Named && !package.is_procedural_macro)
}

/// Aliases that nest deeper refer to each other.
const MAX_ALIAS_DEPTH: usize = 8;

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
    fn of_impl(names: &Names, head: &[Token], site: Site, context: &[Piece]) -> Self {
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
    fn of_any_in(names: &Names, pieces: &[Piece], site: Site) -> Self {
        let mut types = Vec::new();
        for &(tokens, home) in pieces {
            add_types(names, tokens, Site { home, ..site }, 0, &mut types);
        }
        if types.is_empty() { Self::Open } else { Self::Kept(vec![types]) }
    }

    /// A trait that is in scope is used by calling one of its methods.
    fn of_trait(names: &Names, id: ItemId) -> Option<Self> {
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
    fn of_outside_import(import: &Import) -> Option<Self> {
        const WITHOUT_TRAITS: &str =
            "alloc boxed cell cmp collections marker mem num ptr rc sync time vec";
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
            (module, _) if WITHOUT_TRAITS.split(' ').any(|it| it == module) => None,
            _ => Some(Self::Open),
        }
    }
}

/// Whether a path surely means one of the things found. A name that only a macro call can have
/// defined is one, since the crate compiles.
fn is_certain(names: &Names, found: &Resolution) -> bool {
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
                Form::Alias if depth < MAX_ALIAS_DEPTH => {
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
fn implemented_trait(head: &[Token]) -> Option<Path> {
    let (_, subject) = split_head(head);
    word_for(subject)?;
    Some(path_at(subject, 0).map(|(path, _)| path).unwrap_or_default())
}

/// The index of the `for` in `Trait for Type`, which is not that of `for<'a> fn(&'a T)`.
fn word_for(subject: &[Token]) -> Option<usize> {
    let binds = |index| subject.text(index + 1) == "<" && subject.is(index + 2, Kind::Lifetime);
    (1..subject.len()).find(|&index| subject.text(index) == "for" && !binds(index))
}
