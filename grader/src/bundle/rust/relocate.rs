//! The new path for each path that would mean something else in the one file.

use super::imports::{Import, Path};
use super::macros;
use super::names::Extern;
use super::packages::SOLUTION;
use super::resolve::{Site, Start};
use super::rewrite::Rewriter;
use super::split::Form;
use super::token::plain;
use super::tree::{ItemId, SOLUTION_ROOT};

impl Rewriter<'_> {
    pub(super) fn import(&self, import: &Import, site: Site, item: ItemId) -> Import {
        let mut path = self.path(&import.path, site, item);
        if let [name] = &import.path.segments[..]
            && !import.is_glob
            && path.is_none()
        {
            let by_order = self.names.macros.above(item, plain(name));
            let definition = by_order.or(self.names.macro_from_crates(site.home, plain(name)));
            let name = definition.and_then(|it| self.placement.macro_name(self.names.tree, it));
            path = name.map(|name| from_root("crate", &[name]));
        }
        let Some(path) = path else { return import.clone() };
        let alias = (!import.is_glob && path.last() != import.name()).then(|| import.name().into());
        Import { path, alias: import.alias.clone().or(alias), ..import.clone() }
    }

    /// The path to write in place of one, if it has to change.
    pub(super) fn path(&self, path: &Path, site: Site, id: ItemId) -> Option<Path> {
        let tree = self.names.tree;
        let (item, rest) = (&tree.items[id], path.segments.get(1..)?);
        let in_crate = |start: &str, root: ItemId, rest: &[String]| {
            let module = self.placement.modules.get(&tree.items[root].package)?;
            Some(from_root(start, &[std::slice::from_ref(module), rest].concat()))
        };
        match self.names.start(path, site) {
            Start::Local => None,
            Start::Root(root) => {
                // In an exported macro, a plain `crate` is the crate of whoever calls it.
                let name = rest.first().map_or("", |name| plain(name));
                let has_it = |root| !name.is_empty() && !self.names.bound(root, name).is_empty();
                let is_callers =
                    !has_it(root) || tree.is_called_by_solution(item) && has_it(SOLUTION_ROOT);
                if item.is_exported_macro() && path.first() == "crate" && is_callers {
                    return None;
                }
                in_crate(path.first(), root, rest)
            }
            Start::InRoot(root) => in_crate("crate", root, &path.segments),
            Start::Extern(&Extern::Pasted(root)) => {
                let new = in_crate("crate", root, rest)?;
                let is_in_scope = site.module == SOLUTION_ROOT && item.form != Form::Macro;
                let is_same = !path.is_global && new.segments[1] == path.first();
                (!(is_in_scope && is_same)).then_some(new)
            }
            Start::Extern(Extern::Outside(name, _)) => {
                let is_renamed = item.package != SOLUTION && name != path.first();
                is_renamed.then(|| Path { is_global: true, ..from_root(name, rest) })
            }
        }
    }

    /// The path for a macro that is called by its bare name, if that no longer finds it.
    pub(super) fn macro_call(&mut self, name: &str, id: ItemId) -> Option<Path> {
        let (names, tree) = (self.names, self.names.tree);
        let (item, module) = (&tree.items[id], tree.module_of(id));
        let is_in_macro = item.form == Form::Macro;
        let is_macro = |&id: &ItemId| tree.items[id].form == Form::Macro;
        let imported = names.lookup(module, name, None).items.into_iter().find(is_macro);
        let has_local_inner_macros =
            item.attribute("macro_export").is_some_and(|attribute| attribute.len() > 1);
        let is_solutions = !names.macros.in_package(SOLUTION, name).is_empty();
        if is_solutions && tree.is_called_by_solution(item) && !has_local_inner_macros {
            return None;
        }

        let definition = if let Some(definition) = names.macros.above(id, name) {
            definition
        } else if is_in_macro && (has_local_inner_macros || !macros::is_standard(name)) {
            // A macro's body may call one that is defined below it.
            let own = names.macros.exported_by(item.package, name);
            own.or(names.macro_from_crates(item.package, name))?
        } else if imported.is_some() {
            // Its `use` is rewritten instead.
            return None;
        } else {
            let definition = names.macro_from_crates(item.package, name)?;
            // The solution's text stays as it is, and a `use` is added at the file's end.
            if module == SOLUTION_ROOT && !is_in_macro {
                self.root_macros.insert(definition);
                return None;
            }
            definition
        };
        self.placement.macro_name(tree, definition)?;
        let module = self.placement.modules.get(&tree.items[definition].package)?;
        Some(from_root("crate", &[module.clone(), tree.items[definition].name.clone()]))
    }
}

fn from_root(start: &str, rest: &[String]) -> Path {
    Path { is_global: false, segments: [&[start.to_owned()], rest].concat() }
}
