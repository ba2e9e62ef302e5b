//! The items of the solution and of every crate that may be pasted, in one list.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::imports::Import;
use super::packages::{Package, PackageId, Packages};
use super::split::{self, Form};
use super::token::{Token, Tokens};
use crate::base::text::display;

/// An index into [`Tree::items`]. Within a crate, ids follow the order of the text.
pub type ItemId = usize;
pub const SOLUTION_ROOT: ItemId = 0;

pub struct Tree {
    pub packages: Packages,
    pub items: Vec<Item>,
    /// The root module of each crate that was read.
    pub roots: BTreeMap<PackageId, ItemId>,
    /// Every file that was read. The solution's is the first.
    pub files: Vec<PathBuf>,
    /// What follows the last token of the solution's file.
    pub tail: String,
    /// The comments on copyright with which files start, by the file's module.
    pub notices: BTreeMap<ItemId, String>,
    /// Every word of the solution's crate.
    pub solution_words: HashSet<String>,
}

pub struct Item {
    pub form: Form,
    pub name: String,
    pub package: PackageId,
    pub parent: Option<ItemId>,
    /// All of it; but of a module, trait or impl only up to the `{`. A root has none.
    pub tokens: Vec<Token>,
    pub children: Vec<ItemId>,
    /// The `}` after the children.
    pub close: Option<Token>,
    /// The index in `tokens` of `fn`, `impl`, `use` and so on.
    pub keyword: usize,
    /// Whether it has a `pub` of any kind.
    pub is_public: bool,
    /// Whether it is in the solution's own file, all of which is kept.
    pub is_written: bool,
    pub import: Option<Import>,
}

impl Item {
    pub fn new(form: Form, package: PackageId, parent: Option<ItemId>) -> Self {
        Self {
            form,
            name: String::new(),
            package,
            parent,
            tokens: Vec::new(),
            children: Vec::new(),
            close: None,
            keyword: 0,
            is_public: false,
            is_written: false,
            import: None,
        }
    }

    /// What is in the brackets of its attribute of this name.
    pub fn attribute(&self, name: &str) -> Option<&[Token]> {
        split::attributes(&self.tokens).into_iter().find(|attribute| attribute.text(0) == name)
    }

    pub fn is_exported_macro(&self) -> bool {
        self.form == Form::Macro && self.attribute("macro_export").is_some()
    }

    pub fn is_extern_crate(&self) -> bool {
        self.form == Form::Use && self.tokens.text(self.keyword) == "extern"
    }

    /// Whether it is a module whose items are in a file of their own.
    pub fn is_file_module(&self) -> bool {
        let file_of = |token: &Token| token.origin.file;
        self.form == Form::Module
            && self.close.as_ref().map(file_of) != self.tokens.first().map(file_of)
    }
}

impl Tree {
    pub fn package_of(&self, item: ItemId) -> &Package {
        &self.packages.all[self.items[item].package]
    }

    /// `FILE line 7`
    pub fn place(&self, token: &Token) -> String {
        format!("{} line {}", display(&self.files[token.origin.file]), token.origin.position.line)
    }

    /// In the body of an exported macro, `crate`, features and other macros are the caller's.
    pub fn is_called_by_solution(&self, item: &Item) -> bool {
        item.is_exported_macro() && self.solution_words.contains(&item.name)
    }

    pub fn root_of(&self, item: ItemId) -> ItemId {
        self.roots[&self.items[item].package]
    }

    /// The item itself, then each that holds it.
    pub fn ancestors(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| self.items[item].parent)
    }

    /// The module in which an item stands. A root stands in itself.
    pub fn module_of(&self, item: ItemId) -> ItemId {
        let mut holders = self.ancestors(item).skip(1);
        holders.find(|&holder| self.items[holder].form == Form::Module).unwrap_or(item)
    }

    pub fn is_within(&self, item: ItemId, module: ItemId) -> bool {
        self.ancestors(item).any(|holder| holder == module)
    }

    /// Whether the macros of a module stay in scope after it.
    pub fn has_macro_use(&self, module: ItemId) -> bool {
        let module = &self.items[module];
        let mut children = module.children.iter().map(|&child| &self.items[child]);
        module.attribute("macro_use").is_some()
            || children.any(|child| child.form == Form::InnerAttribute && child.name == "macro_use")
    }
}
