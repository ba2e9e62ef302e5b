//! What a path may mean. Namespaces and local variables are not told apart, so the answer is
//! every item that it could be: keeping one too many does no harm.

use super::imports::Path;
use super::names::{Extern, Names};
use super::packages::{Outside, PackageId};
use super::split::Form;
use super::token::plain;
use super::tree::{ItemId, Tree};

#[derive(Clone, Default, PartialEq)]
pub struct Found {
    /// The definitions at the path's end.
    pub items: Vec<ItemId>,
    /// The modules, types and imports that it passes through.
    pub route: Vec<ItemId>,
    /// Chains of globs that may supply its first name, which nothing else does.
    pub guesses: Vec<Vec<ItemId>>,
    /// Whether it leads into a crate that was not read.
    pub is_outside: bool,
    /// That crate, unless it comes with Rust.
    pub package: Option<Outside>,
}

impl Found {
    fn item(item: ItemId) -> Self {
        Self { items: vec![item], ..Self::default() }
    }

    pub fn modules(&self, tree: &Tree) -> Vec<ItemId> {
        self.items.iter().copied().filter(|&id| tree.items[id].form == Form::Module).collect()
    }

    /// Whether it is something that a longer path can start with.
    pub fn is_type_or_module(&self, tree: &Tree) -> bool {
        let forms = [Form::Module, Form::Type, Form::Alias, Form::Trait];
        self.is_outside || self.items.iter().any(|&id| forms.contains(&tree.items[id].form))
    }
}

/// Where a path is used.
#[derive(Clone, Copy)]
pub struct Site {
    pub module: ItemId,
    /// The crate whose text it is in. For a macro's body that may not be the module's.
    pub home: PackageId,
    pub is_import: bool,
    /// The import that is being resolved, which cannot refer to itself.
    pub import: Option<ItemId>,
}

impl Site {
    pub fn of(tree: &Tree, item: ItemId) -> Self {
        let is_import = tree.items[item].form == Form::Import;
        let (module, home) = (tree.module_of(item), tree.items[item].package);
        Self { module, home, is_import, import: is_import.then_some(item) }
    }
}

pub enum Start<'a> {
    /// With a name in scope, `self` or `super`.
    Local,
    /// With `crate` or `$crate`.
    Root(ItemId),
    /// With a name in the root, as the 2015 edition has it.
    InRoot(ItemId),
    Extern(&'a Extern),
}

impl Names<'_> {
    pub fn start(&self, path: &Path, site: Site) -> Start<'_> {
        let (tree, first) = (self.tree, path.first());
        match first {
            "self" | "super" => return Start::Local,
            "crate" => return Start::Root(tree.root_of(site.module)),
            "$crate" => return Start::Root(tree.roots[&site.home]),
            _ => {}
        }
        let packages = [site.home, tree.items[site.module].package];
        let named = packages.iter().find_map(|package| self.externs[package].get(first));
        let is_old = tree.packages.all[site.home].edition == 2015;
        let is_absolute = path.is_global || is_old && site.is_import;
        let is_shadowed = || {
            // An import that a glob and a crate could both supply does not compile.
            let is_bound = !site.is_import || !self.bound(site.module, first).is_empty();
            is_bound && self.lookup(site.module, first, site.import).is_type_or_module(tree)
        };
        match named {
            Some(named) if is_absolute => Start::Extern(named),
            None if is_absolute && is_old => Start::InRoot(tree.roots[&site.home]),
            Some(named) if (site.is_import || path.segments.len() > 1) && !is_shadowed() => {
                Start::Extern(named)
            }
            _ => Start::Local,
        }
    }

    pub fn resolve(&self, path: &Path, site: Site) -> Found {
        let rest = path.segments.get(1..).unwrap_or_default();
        let first = match self.start(path, site) {
            Start::Root(root) | Start::Extern(&Extern::Pasted(root)) => Found::item(root),
            Start::InRoot(root) => self.lookup(root, path.first(), site.import),
            Start::Extern(Extern::Outside(name, package)) => {
                let package = package.map(|package| (name.clone(), package));
                return Found { is_outside: true, package, ..Found::default() };
            }
            Start::Local => match path.first() {
                "self" => Found::item(site.module),
                "super" => Found::item(self.tree.module_of(site.module)),
                name => self.lookup(site.module, name, site.import),
            },
        };
        self.descend(first, rest)
    }

    pub fn resolve_import(&self, id: ItemId) -> Found {
        let Some(import) = &self.tree.items[id].import else { return Found::default() };
        let site = Site::of(self.tree, id);
        let mut found = self.resolve(&import.path, site);
        if import.path.segments.len() == 1 && !import.is_glob && !import.is_self {
            let by_order = self.macros.above(id, import.path.first());
            found.items.extend(by_order.or(self.macro_from_crates(site.home, import.path.first())));
        }
        found.route.extend(found.guesses.drain(..).flatten());
        found
    }

    /// Follows the rest of a path from what its start may mean.
    pub fn descend(&self, mut found: Found, segments: &[String]) -> Found {
        for segment in segments {
            for holder in std::mem::take(&mut found.items) {
                match self.tree.items[holder].form {
                    Form::Value | Form::Macro => continue,
                    Form::Module if segment == "super" => {
                        found.items.push(self.tree.module_of(holder));
                    }
                    Form::Module => {
                        let inner = self.lookup(holder, plain(segment), None);
                        found.items.extend(inner.items);
                        found.is_outside |= inner.is_outside || !inner.guesses.is_empty();
                        found.package = found.package.or(inner.package);
                        found.route.extend(inner.route);
                        found.route.extend(inner.guesses.into_iter().flatten());
                    }
                    _ => {}
                }
                found.route.push(holder);
            }
        }
        found.items.sort_unstable();
        found.items.dedup();
        found
    }

    /// What a name may mean in a module.
    pub fn lookup(&self, module: ItemId, name: &str, except: Option<ItemId>) -> Found {
        let mut found = Found::default();
        let Some(scope) = self.scopes.get(&module) else { return found };
        let mut is_certain = false;
        for source in &scope.sources {
            for &binding in self.bound(source.module, name) {
                if Some(binding) == except || !self.is_visible(binding, source) {
                    continue;
                }
                let item = &self.tree.items[binding];
                is_certain |= !matches!(item.form, Form::MacroCall | Form::Other);
                found.route.extend(&source.globs);
                if item.form == Form::Import {
                    let target = self.targets.get(&binding);
                    found.route.push(binding);
                    found.items.extend(target.iter().flat_map(|target| &target.items));
                    found.is_outside |= target.is_some_and(|target| target.is_outside);
                    found.package = found.package.or_else(|| target?.package.clone());
                } else {
                    found.items.push(binding);
                }
            }
            if source.globs.is_empty() && self.hides_globs(module, name) {
                break;
            }
        }
        if !is_certain {
            found.guesses = scope.unknown.clone();
        }
        found
    }

    /// Whether a module has a type of this name of its own, whatever the judge's `cfg`.
    fn hides_globs(&self, module: ItemId, name: &str) -> bool {
        let mut own = self.bound(module, name).iter().map(|&id| &self.tree.items[id]);
        own.any(|item| item.form == Form::Type && item.attribute("cfg").is_none())
    }
}
