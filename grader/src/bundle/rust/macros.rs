//! Finds `macro_rules!` definitions, which are in scope by their order in the text.

use std::collections::HashMap;

use super::packages::PackageId;
use super::split::Form;
use super::tree::{ItemId, Tree};

/// Whether a macro is one of the standard ones whose arguments are ordinary expressions.
pub fn is_standard(name: &str) -> bool {
    const OTHERS: [&str; 9] =
        ["vec", "format", "panic", "unreachable", "todo", "matches", "dbg", "write", "writeln"];
    let families = ["assert", "debug_assert", "print", "eprint"];
    let ends = ["", "ln", "_eq", "_ne"];
    let in_family = |family| name.strip_prefix(family).is_some_and(|end| ends.contains(&end));
    OTHERS.contains(&name) || families.into_iter().any(in_family)
}

pub struct Macros<'a> {
    tree: &'a Tree,
    by_name: HashMap<&'a str, Vec<ItemId>>,
}

impl<'a> Macros<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (id, item) in tree.items.iter().enumerate() {
            if item.form == Form::Macro {
                by_name.entry(item.name.as_str()).or_default().push(id);
            }
        }
        Self { tree, by_name }
    }

    /// Every definition of this name, in any crate.
    pub fn named(&self, name: &str) -> &[ItemId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn in_package(&self, package: PackageId, name: &str) -> Vec<ItemId> {
        let all = self.named(name).iter().copied();
        all.filter(|&id| self.tree.items[id].package == package).collect()
    }

    pub fn exported_by(&self, package: PackageId, name: &str) -> Option<ItemId> {
        let definitions = self.in_package(package, name);
        definitions.into_iter().find(|&id| self.tree.items[id].is_exported_macro())
    }

    /// The last definition above `item` that is still in scope there.
    pub fn above(&self, item: ItemId, name: &str) -> Option<ItemId> {
        let definitions = self.in_package(self.tree.items[item].package, name);
        let mut earlier = definitions.into_iter().rev().filter(|&definition| definition <= item);
        earlier.find(|&definition| self.tree.is_within(item, self.extent(definition)))
    }

    /// The module at whose end a definition goes out of scope.
    fn extent(&self, definition: ItemId) -> ItemId {
        let mut module = self.tree.module_of(definition);
        while self.tree.items[module].parent.is_some() && self.tree.has_macro_use(module) {
            module = self.tree.module_of(module);
        }
        module
    }
}
