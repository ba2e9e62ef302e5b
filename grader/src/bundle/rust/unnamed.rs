//! Lists the items that can be needed although no path names them, each with its [`Gate`].

use super::gate::{Gate, implemented_trait};
use super::names::Names;
use super::packages::{Package, PackageId};
use super::resolve::Site;
use super::split::{self, Form};
use super::token::{Token, Tokens};
use super::tree::ItemId;
use crate::bundle::Keep;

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
            let attributes = split::attributes(&item.tokens);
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
    let is_pruned =
        |&id: &ItemId| names.tree.items[id].form == Form::Trait && !names.tree.items[id].is_written;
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
    for source in &scope.sources {
        let bindings = names.bindings.get(&source.module).into_iter().flatten();
        let named = bindings.filter(|(name, _)| !name.is_empty()).flat_map(|(_, ids)| ids);
        for &binding in named.filter(|&&binding| names.is_visible(binding, source)) {
            let route = || [&source.globs[..], &[binding]].concat();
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
    let package = package_of_last(names, imports);
    package.is_none_or(|package| level > Keep::Named && !package.is_procedural_macro)
}

/// Whether the last of these globs is of a crate that has a procedural macro of this name.
pub fn has_procedural_macro(names: &Names, globs: &[ItemId], name: &str) -> bool {
    package_of_last(names, globs).is_some_and(|package| package.macros.iter().any(|it| it == name))
}

fn package_of_last<'a>(names: &Names<'a>, imports: &[ItemId]) -> Option<&'a Package> {
    let (_, package) = names.targets.get(imports.last()?)?.package.as_ref()?;
    Some(&names.tree.packages.all[*package])
}
