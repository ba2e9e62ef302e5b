//! Changes the paths in an item so that they mean in the one file what they meant in its crate.

use std::collections::BTreeSet;

use super::imports::{self, Import};
use super::mentions::{local_imports, path_at};
use super::names::Names;
use super::placement::Placement;
use super::resolve::Site;
use super::split::{self, Form};
use super::token::{Kind, Token, Tokens, plain};
use super::tree::{ItemId, SOLUTION_ROOT};

pub struct Rewriter<'a> {
    pub names: &'a Names<'a>,
    pub placement: &'a Placement,
    /// The macros that the solution's root had by `#[macro_use] extern crate`, and must import.
    pub root_macros: BTreeSet<ItemId>,
}

impl Rewriter<'_> {
    /// A `use` with only its kept imports. It has no tokens if none is left.
    pub fn declaration(&self, id: ItemId, kept: &[bool]) -> Vec<Token> {
        let items = &self.names.tree.items;
        let item = &items[id];
        let written: Vec<_> =
            item.children.iter().flat_map(|&it| items[it].import.clone()).collect();
        let mut imports = Vec::new();
        for (&child, import) in item.children.iter().zip(&written).filter(|(it, _)| kept[**it]) {
            let import = self.import(import, Site::of(self.names.tree, child), child);
            if item.parent != Some(SOLUTION_ROOT) || !self.only_names_a_crate(&import) {
                imports.push(import);
            }
        }
        if imports == written && (item.is_written || !item.is_extern_crate()) {
            return item.tokens.clone();
        }
        if imports.is_empty() {
            return Vec::new();
        }
        let mut tokens = item.tokens[..item.keyword].to_vec();
        tokens
            .push(item.tokens[item.keyword].replaced(Kind::Word, &imports::declaration(&imports)));
        tokens.extend(item.tokens.last().cloned());
        self.narrow_visibility(id, &mut tokens);
        split::without_attribute(&tokens, "macro_use")
    }

    /// Whether an import is like `use library;`. In the root, that module is there already.
    fn only_names_a_crate(&self, import: &Import) -> bool {
        let name = match &import.path.segments[..] {
            [name] => name,
            [root, name] if root == "crate" => name,
            _ => return false,
        };
        import.name() == name && self.placement.modules.values().any(|module| module == name)
    }

    pub fn item(&mut self, id: ItemId) -> Vec<Token> {
        let (tree, site) = (self.names.tree, Site::of(self.names.tree, id));
        let item = &tree.items[id];
        let tokens = &item.tokens[..];
        let mut rewritten = Vec::new();
        let mut local_names = Vec::new();
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let mut end = index + 1;
            let mut text = None;
            if let Some((imports, semicolon)) = local_imports(tokens, index) {
                let site = Site { is_import: true, ..site };
                let new: Vec<_> = imports.iter().map(|it| self.import(it, site, id)).collect();
                let renamed = imports.iter().filter(|it| it.path.first() != it.name());
                local_names.extend(renamed.map(|import| import.name().to_owned()));
                (end, text) = (semicolon, (new != imports).then(|| imports::declaration(&new)));
            } else if token.text == "macro_rules" && tokens.text(index + 1) == "!" {
                let is_item = item.form == Form::Macro && index == item.keyword;
                let name = self.placement.macro_name(tree, id).filter(|_| is_item);
                local_names.extend((!is_item).then(|| tokens.text(index + 2).to_owned()));
                (end, text) = (index + 3, name.map(|name| format!("macro_rules! {name}")));
            } else if let Some((path, path_end)) = path_at(tokens, index) {
                let is_visibility = tokens.text(path_end) == ")" && is_after_pub(tokens, index);
                let is_local = !path.is_global && local_names.iter().any(|it| it == path.first());
                let new = match tokens.is_macro_call(index) {
                    _ if is_visibility || is_local => None,
                    true => self.macro_call(plain(&token.text), id),
                    false => self.path(&path, site, id),
                };
                (end, text) = (path_end, new.map(|path| path.to_string()));
            }
            match text {
                Some(text) => rewritten.push(token.replaced(Kind::Word, &text)),
                None => rewritten.extend_from_slice(&tokens[index..end.min(tokens.len())]),
            }
            index = end;
        }
        self.narrow_visibility(id, &mut rewritten);
        rewritten
    }

    /// A library's `pub(crate)` must still hide it from the solution, or a hidden method could
    /// win over one of the solution's. In a macro the words may be a pattern, and are left.
    fn narrow_visibility(&self, id: ItemId, tokens: &mut [Token]) {
        let item = &self.names.tree.items[id];
        let Some(module) = self.placement.modules.get(&item.package) else { return };
        if matches!(item.form, Form::Macro | Form::MacroCall) {
            return;
        }
        for index in 0..tokens.len() {
            let is_crate = tokens.text(index) == "crate" && tokens.text(index + 1) == ")";
            if is_crate && is_after_pub(tokens, index) {
                tokens[index].text = format!("in crate::{module}");
            }
        }
    }
}

fn is_after_pub(tokens: &[Token], index: usize) -> bool {
    index >= 2 && tokens.text(index - 2) == "pub" && tokens.text(index - 1) == "("
}
