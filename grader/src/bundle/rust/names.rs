//! The names that each module binds, the modules whose names it sees through globs, and the
//! crates that each crate can name.

use std::collections::{HashMap, HashSet};

use super::expansion::Expansion;
use super::macros::Macros;
use super::packages::{PackageId, SOLUTION};
use super::resolve::Found;
use super::split::Form;
use super::tree::{ItemId, Tree};

/// No real chain of re-exports is longer, and imports that refer to each other must end.
const MAX_ROUNDS: usize = 32;

/// What the name of a crate stands for.
#[derive(Clone)]
pub enum Extern {
    /// The crate's root module.
    Pasted(ItemId),
    /// Its name on the judge, and its package unless it comes with Rust.
    Outside(String, Option<PackageId>),
}

/// A module whose names another one sees.
pub struct Source {
    pub module: ItemId,
    /// The globs that lead there. The names of a module itself need none.
    pub globs: Vec<ItemId>,
}

#[derive(Default)]
pub struct Scope {
    pub sources: Vec<Source>,
    /// Chains of globs whose last is of an enum or of a crate that was not read.
    pub unknown: Vec<Vec<ItemId>>,
}

pub struct Names<'a> {
    pub tree: &'a Tree,
    pub macros: Macros<'a>,
    /// By module and name. A glob is bound to the empty name.
    pub bindings: HashMap<ItemId, HashMap<&'a str, Vec<ItemId>>>,
    pub externs: HashMap<PackageId, HashMap<&'a str, Extern>>,
    /// The crates that each crate takes with `#[macro_use] extern crate`.
    pub macro_crates: Vec<(PackageId, Extern)>,
    pub expansions: HashMap<ItemId, Expansion<'a>>,
    pub scopes: HashMap<ItemId, Scope>,
    /// What each import refers to.
    pub targets: HashMap<ItemId, Found>,
}

impl<'a> Names<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut names = Self {
            tree,
            macros: Macros::new(tree),
            bindings: HashMap::new(),
            externs: HashMap::new(),
            macro_crates: Vec::new(),
            expansions: HashMap::new(),
            scopes: HashMap::new(),
            targets: HashMap::new(),
        };
        (0..tree.items.len()).for_each(|item| names.bind(item));
        names.drop_impossible_definitions();
        tree.roots.keys().for_each(|&package| names.add_externs(package));

        // Imports and globs depend on each other, so all are resolved again until none changes.
        let of_form = |form| (0..tree.items.len()).filter(move |&id| tree.items[id].form == form);
        for _ in 0..MAX_ROUNDS {
            names.scopes = of_form(Form::Module).map(|id| (id, names.scope(id))).collect();
            let targets = of_form(Form::Import).map(|id| (id, names.resolve_import(id))).collect();
            if names.targets == targets {
                break;
            }
            names.targets = targets;
        }
        names
    }

    fn bind(&mut self, id: ItemId) {
        let tree = self.tree;
        let item = &tree.items[id];
        let Some(parent) = item.parent else { return };
        if matches!(tree.items[parent].form, Form::Impl | Form::Trait) {
            return;
        }
        let (mut module, mut bound) = (tree.module_of(id), vec![item.name.as_str()]);
        match item.form {
            Form::Import => {}
            // A half-typed item is no glob.
            Form::Module | Form::Type | Form::Alias | Form::Trait | Form::Value
                if item.name.is_empty() =>
            {
                return;
            }
            Form::Module | Form::Type | Form::Alias | Form::Trait | Form::Value => {}
            Form::Macro if item.is_exported_macro() => module = tree.root_of(id),
            Form::MacroCall | Form::Other => {
                let expansion = Expansion::of(tree, &self.macros, id);
                bound = expansion.names.iter().copied().filter(|name| !name.is_empty()).collect();
                self.expansions.insert(id, expansion);
            }
            _ => return,
        }
        for name in bound {
            self.bindings.entry(module).or_default().entry(name).or_default().push(id);
        }
    }

    /// A type that a module imports or defines by hand is not also defined by a macro call there,
    /// though it is passed to one.
    fn drop_impossible_definitions(&mut self) {
        let items = &self.tree.items;
        let is_call = |&id: &ItemId| items[id].form == Form::MacroCall;
        for (name, bound) in self.bindings.values_mut().flatten() {
            if name.starts_with(char::is_uppercase) && !bound.iter().all(is_call) {
                bound.retain(|id| !is_call(id) || items[*id].attribute("cfg").is_some());
            }
        }
    }

    fn add_externs(&mut self, id: PackageId) {
        let tree = self.tree;
        let (package, root) = (&tree.packages.all[id], tree.roots[&id]);
        let mut externs = HashMap::new();
        // `alloc` has to be declared at the real root, and `std` has all that it has.
        for (name, on_judge) in [("std", "std"), ("core", "core"), ("alloc", "std")] {
            externs.insert(name, Extern::Outside(on_judge.into(), None));
        }
        if id != SOLUTION {
            // A macro may name its own crate as its callers do.
            externs.insert(&package.crate_name, Extern::Pasted(root));
        }
        for (name, &dependency) in &package.dependencies {
            let outside = || Extern::Outside(name.clone(), Some(dependency));
            let root = tree.roots.get(&dependency);
            externs.insert(name, root.map_or_else(outside, |&root| Extern::Pasted(root)));
        }

        let at_root = tree.items[root].children.iter().map(|&child| &tree.items[child]);
        for declaration in at_root.filter(|item| item.is_extern_crate()) {
            let Some(&child) = declaration.children.first() else { continue };
            let Some(import) = &tree.items[child].import else { continue };
            let meant = match import.path.first() {
                "crate" => Some(Extern::Pasted(root)),
                name => externs.get(name).cloned(),
            };
            let Some(meant) = meant else { continue };
            if declaration.attribute("macro_use").is_some() {
                self.macro_crates.push((id, meant.clone()));
            }
            externs.insert(import.name(), meant);
        }
        self.externs.insert(id, externs);
    }

    pub fn bound(&self, module: ItemId, name: &str) -> &[ItemId] {
        let bindings = self.bindings.get(&module).and_then(|names| names.get(name));
        bindings.map_or(&[], Vec::as_slice)
    }

    /// Whether the globs of a source bring in one of its module's bindings.
    pub fn is_visible(&self, binding: ItemId, source: &Source) -> bool {
        let Some(&glob) = source.globs.last() else { return true };
        let item = &self.tree.items[binding];
        let may_be_public = matches!(item.form, Form::Macro | Form::MacroCall | Form::Other);
        item.is_public || may_be_public || self.tree.is_within(glob, source.module)
    }

    fn scope(&self, module: ItemId) -> Scope {
        let own = Source { module, globs: Vec::new() };
        let mut scope = Scope { sources: vec![own], unknown: Vec::new() };
        let mut followed = HashSet::new();
        let mut next = 0;
        while let Some(source) = scope.sources.get(next) {
            let mut further = Vec::new();
            for &glob in self.bound(source.module, "") {
                if !self.is_visible(glob, source) || !followed.insert(glob) {
                    continue;
                }
                let globs = [&source.globs[..], &[glob]].concat();
                let modules = self.targets.get(&glob).map(|found| found.modules(self.tree));
                let modules = modules.unwrap_or_default();
                if modules.is_empty() {
                    scope.unknown.push(globs.clone());
                }
                further
                    .extend(modules.iter().map(|&module| Source { module, globs: globs.clone() }));
            }
            scope.sources.extend(further);
            next += 1;
        }
        scope
    }

    /// The macro that a `#[macro_use] extern crate` gives to the whole of a crate.
    pub fn macro_from_crates(&self, package: PackageId, name: &str) -> Option<ItemId> {
        let crates = self.macro_crates.iter().filter(|(user, _)| *user == package);
        let mut roots = crates.rev().filter_map(|(_, used)| match used {
            Extern::Pasted(root) => Some(*root),
            Extern::Outside(..) => None,
        });
        let is_macro = |&id: &ItemId| self.tree.items[id].form == Form::Macro;
        roots.find_map(|root| self.lookup(root, name, None).items.into_iter().find(is_macro))
    }
}
