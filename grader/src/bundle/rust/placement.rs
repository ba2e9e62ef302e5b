//! Where things go in the pasted file, and what they are called there.
//!
//! Each crate becomes a module of the root. It has the name by which the solution knows it, so
//! that the solution's paths stay as they are, unless that name is taken.

use std::collections::{BTreeMap, HashSet};

use super::names::Names;
use super::packages::{PackageId, SOLUTION};
use super::reach::Reached;
use super::split::Form;
use super::tree::{ItemId, SOLUTION_ROOT, Tree};

pub struct Placement {
    /// The name of the module of each pasted crate.
    pub modules: BTreeMap<PackageId, String>,
    /// The solution's own modules that move from their `mod` line to after the solution.
    pub moved: Vec<ItemId>,
}

impl Placement {
    pub fn new(names: &Names, reached: &Reached) -> Self {
        let tree = names.tree;
        let dependencies = &tree.packages.solution().dependencies;
        let known_as = |id| dependencies.iter().find(|&(_, &it)| it == id).map(|(name, _)| name);
        let mut pasted: Vec<_> = tree.roots.keys().copied().collect();
        pasted.retain(|id| *id != SOLUTION && reached.kept[tree.roots[id]]);
        pasted.sort_by_key(|&id| known_as(id).is_none());

        // A new name in the root would hide whatever the solution means by that word.
        let words = &tree.solution_words;
        let mut modules = BTreeMap::new();
        for id in pasted {
            let wanted = known_as(id).unwrap_or(&tree.packages.all[id].crate_name);
            let is_free = |name: &String| {
                let is_own_name = Some(name) == known_as(id);
                let is_unused = match is_own_name {
                    true => !is_bound_otherwise(names, name, tree.roots[&id]),
                    false => !words.contains(name),
                };
                is_unused && !modules.values().any(|other| other == name)
            };
            let mut name = wanted.clone();
            while !is_free(&name) {
                name.push_str("_crate");
            }
            modules.insert(id, name);
        }

        let children = &tree.items[SOLUTION_ROOT].children;
        let moved = children.iter().copied().filter(|&child| can_move(tree, child)).collect();
        Self { modules, moved }
    }

    /// An exported macro lands in the root of the file, whatever module it is in, so it gets a
    /// name of its own there. Its crate's module then offers it under the old one.
    pub fn macro_name(&self, tree: &Tree, definition: ItemId) -> Option<String> {
        let item = &tree.items[definition];
        let module = self.modules.get(&item.package).filter(|_| item.is_exported_macro())?;
        Some(format!("__{module}__{}", item.name))
    }
}

/// Whether the solution's root has a module or type of this name, other than the crate itself.
fn is_bound_otherwise(names: &Names, name: &str, root: ItemId) -> bool {
    let mut found = names.lookup(SOLUTION_ROOT, name, None);
    found.items.retain(|&item| item != root);
    found.is_type_or_module(names.tree)
}

/// A module can move unless that changes which macros it, or the code after it, has in scope.
fn can_move(tree: &Tree, module: ItemId) -> bool {
    if !tree.items[module].is_file_module() || tree.has_macro_use(module) {
        return false;
    }
    let later = (module..tree.items.len()).filter(|&id| tree.items[id].package == SOLUTION);
    let (inside, after): (Vec<_>, Vec<_>) = later.partition(|&id| tree.is_within(id, module));
    let tokens = inside.iter().flat_map(|&id| &tree.items[id].tokens);
    let words: HashSet<_> = tokens.map(|token| &token.text).collect();
    let mut macros = after.iter().map(|&id| &tree.items[id]).filter(|it| it.form == Form::Macro);
    !macros.any(|definition| words.contains(&definition.name))
}
