//! Marks the items that the solution needs. With `fn main() { lib::Dsu::new().join(0, 1); }`:
//!
//! ```text
//! pub struct Dsu(Parents);    kept: `main` has a path to it
//! type Parents = Vec<usize>;  kept: `Dsu` has a path to it
//! impl Dsu {                  kept: it waits at a gate until `Dsu` is
//!     pub fn new() …          kept: some kept code has `::new`
//!     pub fn join(…) …        kept: some kept code has `.join(`
//!     pub fn same(…) …        left out: nothing calls a `same`, of any type
//! }
//! pub fn gcd(…) …             left out
//! ```
//!
//! So paths are followed until the queue is empty. Then the items that no path can name, which are
//! [`unnamed`], join the queue if their gates are passed, and so on until nothing is added.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::names::{Extern, Names, Resolution, Site};
use super::packages::NamedCrate;
use super::syntax::{Form, Import, Path};
use super::token::Token;
use super::tree::{ItemId, SOLUTION_ROOT, mentions};
use super::unnamed::{self, Waiting};
use crate::bundle::Keep;

pub struct Reached {
    /// By item.
    pub kept: Vec<bool>,
    /// The crates that are used and not pasted, each with the first code that uses it.
    pub needs: BTreeMap<NamedCrate, ItemId>,
}

impl Reached {
    pub fn items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.kept.len()).filter(|&id| self.kept[id])
    }
}

pub fn from_solution(names: &Names, keep: Keep) -> Reached {
    let items = &names.tree.items;
    let mut walk = Walk {
        names,
        level: keep,
        reached: Reached { kept: vec![false; items.len()], needs: BTreeMap::new() },
        queue: Vec::new(),
        waiting: Vec::new(),
        members: HashSet::new(),
        modules_with_code: HashSet::new(),
        expanded: HashSet::new(),
        users: HashMap::new(),
    };
    walk.keep([SOLUTION_ROOT]);
    walk.keep((0..items.len()).filter(|&id| items[id].in_main_file));
    walk.follow(&names.lookup(SOLUTION_ROOT, "main", None), SOLUTION_ROOT);

    while !walk.queue.is_empty() {
        while let Some(item) = walk.queue.pop() {
            walk.visit(item);
        }
        let (kept, members) = (&walk.reached.kept, &walk.members);
        let passed = walk.waiting.extract_if(.., |(gate, _)| gate.is_passed(kept, members));
        let items: Vec<_> = passed.flat_map(|(_, items)| items).collect();
        walk.keep(items);
    }
    walk.reached.needs.retain(|&(_, id), _| !names.tree.packages.all[id].is_absent);
    walk.reached
}

struct Walk<'a> {
    names: &'a Names<'a>,
    level: Keep,
    reached: Reached,
    /// Kept items that have not been read yet.
    queue: Vec<ItemId>,
    waiting: Vec<Waiting>,
    /// Every name that kept code may use as a member.
    members: HashSet<&'a str>,
    modules_with_code: HashSet<ItemId>,
    /// Each macro with each module in which its body has been read.
    expanded: HashSet<(ItemId, ItemId)>,
    /// For the imports of libraries, the first code that went through each.
    users: HashMap<ItemId, ItemId>,
}

impl<'a> Walk<'a> {
    fn keep(&mut self, items: impl IntoIterator<Item = ItemId>) {
        for item in items {
            let is_of_absent_crate = !self.names.tree.items[item].in_main_file
                && self.names.imported_package(item).is_some_and(|package| package.is_absent);
            if !is_of_absent_crate && !std::mem::replace(&mut self.reached.kept[item], true) {
                self.queue.push(item);
            }
        }
    }

    fn visit(&mut self, id: ItemId) {
        let (names, tree) = (self.names, self.names.tree);
        let item = &tree.items[id];
        self.keep(item.parent);
        match item.form {
            Form::Module => self.visit_module(id),
            Form::Import => self.follow(&names.targets[&id], *self.users.get(&id).unwrap_or(&id)),
            // A macro's body is read where it is called, as that is where its names are looked up.
            Form::Macro | Form::Use | Form::Inactive | Form::InnerAttribute => {}
            _ => {
                self.read(&item.tokens, Site::of(tree, id), id);
                self.waiting.extend(unnamed::members(names, id, self.level));
                let module = tree.module_of(id);
                if self.modules_with_code.insert(module) {
                    self.waiting.extend(unnamed::in_scope(names, module, self.level));
                }
            }
        }
        if item.form == Form::Use && self.level >= Keep::Modules {
            let imports = item.children.iter().copied();
            let level = self.level;
            self.keep(imports.filter(|&import| unnamed::trusts(names, &[import], level)));
        }
    }

    fn visit_module(&mut self, id: ItemId) {
        let (names, items) = (self.names, &self.names.tree.items);
        let everything = self.level == Keep::Libraries;
        let children = items[id].children.iter().copied();
        self.keep(
            children.filter(|&child| everything || items[child].form == Form::InnerAttribute),
        );
        if items[id].parent.is_none() {
            self.waiting.extend(unnamed::in_crate(names, items[id].package));
            // Whether a library's pasted part calls those macros shows when it is compiled.
            let is_trusted = id == SOLUTION_ROOT || self.level > Keep::Named;
            for (user, used) in names.macro_crates.iter().filter(|_| is_trusted) {
                if let Extern::Outside(name, Some(package)) = used
                    && *user == items[id].package
                {
                    self.reached.needs.entry((name.clone(), *package)).or_insert(id);
                }
            }
        }
    }

    fn follow(&mut self, found: &Resolution, user: ItemId) {
        self.keep(found.items.iter().chain(&found.route).copied());
        for &step in found.route.iter().filter(|&&step| !self.names.tree.items[step].in_main_file) {
            self.users.entry(step).or_insert(user);
        }
        for globs in &found.guesses {
            if unnamed::trusts(self.names, globs, self.level) {
                self.keep(globs.iter().copied());
            }
        }
        if let Some(package) = &found.package {
            self.reached.needs.entry(package.clone()).or_insert(user);
        }
    }

    /// Keeps all that `tokens` name. They are part of the item `user`, or of a macro that it calls.
    fn read(&mut self, tokens: &'a [Token], site: Site, user: ItemId) {
        let (names, tree) = (self.names, self.names.tree);
        let mentions = mentions(tokens);
        self.members.extend(mentions.members);

        let mut locals = Vec::new();
        let mut found = Vec::new();
        for import in &mentions.imports {
            for target in meanings(names, &import.path, Site { is_import: true, ..site }, &locals) {
                for module in target.modules(tree).into_iter().filter(|_| import.is_glob) {
                    self.waiting.extend(unnamed::traits_in(names, module, self.level));
                }
                locals.push((import, target.clone()));
                found.push(target);
            }
        }
        found.extend(mentions.paths.iter().flat_map(|path| meanings(names, path, site, &locals)));
        for path in &mentions.open_paths {
            for target in meanings(names, path, site, &locals) {
                for module in target.modules(tree) {
                    self.keep((module..tree.items.len()).filter(|&id| tree.is_within(id, module)));
                }
                found.push(target);
            }
        }
        found.iter().for_each(|found| self.follow(found, user));

        let mut called: Vec<_> = found.into_iter().flat_map(|found| found.items).collect();
        for name in mentions.macros {
            for package in [site.home, tree.items[site.module].package] {
                called.extend(names.macros.in_package(package, name));
                called.extend(names.macro_from_crates(package, name));
            }
        }
        for id in called.into_iter().filter(|&id| tree.items[id].form == Form::Macro) {
            if self.expanded.insert((id, site.module)) {
                self.keep([id]);
                let definition = &tree.items[id];
                let body = definition.tokens.get(definition.keyword + 3..).unwrap_or_default();
                self.read(body, Site { home: definition.package, ..site }, user);
            }
        }
    }
}

/// What a path may mean in its module, and through each `use` in the blocks around it.
fn meanings(
    names: &Names,
    path: &Path,
    site: Site,
    locals: &[(&Import, Resolution)],
) -> Vec<Resolution> {
    let mut found = vec![names.resolve(path, site)];
    // A glob of a crate that has a procedural macro of this very name is no mere guess.
    let supplies_it = |globs: &mut Vec<ItemId>| {
        let package = globs.last().and_then(|&glob| names.imported_package(glob));
        package.is_some_and(|package| package.macros.iter().any(|name| name == path.first()))
    };
    let certain: Vec<_> = found[0].guesses.extract_if(.., supplies_it).flatten().collect();
    found[0].route.extend(certain);
    for (import, target) in locals {
        if import.is_glob {
            found.push(names.descend(target.clone(), &path.segments));
        } else if import.name() == path.first() {
            found.push(names.descend(target.clone(), &path.segments[1..]));
        }
    }
    found
}
