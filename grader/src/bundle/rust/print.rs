//! Writes the bundle: the solution as it was written, then its modules, then each crate.

use std::collections::BTreeSet;

use super::names::{Extern, Names};
use super::packages::{PackageId, SOLUTION};
use super::reach::Reached;
use super::relocate::{Placement, Rewriter};
use super::syntax::{self, Form};
use super::token::{Kind, Token, Tokens};
use super::tree::{Item, ItemId, SOLUTION_ROOT, Tree};
use crate::bundle::output::{self, LONG_LINE, Writer};
use crate::bundle::{Bundle, Layout};

pub fn bundle(names: &Names, reached: &Reached, layout: Layout) -> Bundle {
    let (tree, placement) = (names.tree, &Placement::new(names, reached));
    let rewriter = Rewriter { names, placement, root_macros: BTreeSet::new() };
    let (out, last, notices) = (Writer::default(), String::new(), BTreeSet::new());
    let mut printer = Printer { tree, kept: &reached.kept, rewriter, layout, out, last, notices };

    for id in (0..tree.items.len()).filter(|&id| reached.kept[id] && must_be_at_top(tree, id)) {
        let texts = tree.items[id].tokens.iter().map(|token| token.text.as_str());
        printer.line(&texts.collect::<String>());
    }
    for &child in &tree.items[SOLUTION_ROOT].children {
        if placement.moved.contains(&child) {
            printer.comments_before(&tree.items[child]);
        } else {
            printer.item(child);
        }
    }
    printer.out.add(&tree.tail);

    for &module in &placement.moved {
        printer.line("");
        printer.moved_module(module);
        printer.out.end_line();
    }
    for (&package, name) in &placement.modules {
        printer.line("");
        printer.library(package, name);
    }
    printer.root_declarations(reached);
    printer.out.finish(&tree.files)
}

/// Whether this is an attribute of a library that only works at the root of the file.
fn must_be_at_top(tree: &Tree, id: ItemId) -> bool {
    let item = &tree.items[id];
    item.form == Form::InnerAttribute
        && item.package != SOLUTION
        && ["feature", "recursion_limit"].contains(&item.name.as_str())
}

struct Printer<'a> {
    tree: &'a Tree,
    kept: &'a [bool],
    rewriter: Rewriter<'a>,
    layout: Layout,
    out: Writer,
    /// The last token on the current line.
    last: String,
    /// A notice that heads every file of a library is printed once.
    notices: BTreeSet<&'a str>,
}

impl Printer<'_> {
    fn line(&mut self, text: &str) {
        self.out.end_line();
        self.out.add(format!("{text}\n"));
        self.last.clear();
    }

    fn token(&mut self, token: &Token) {
        let mut space = token.space.as_str();
        if token.in_main_file() {
            // A byte order mark is allowed only at the very start.
            if !self.out.text.is_empty() {
                space = space.trim_start_matches('\u{feff}');
            }
        } else if self.last.is_empty() && self.out.column() == 1 {
            space = "";
        } else if self.layout == Layout::Minified {
            space = match !space.is_empty() && output::needs_space(&self.last, &token.text) {
                true if self.out.column() > LONG_LINE => "\n",
                true => " ",
                false => "",
            };
        } else if space.starts_with("\n\n") && (self.last == "{" || token.kind == Kind::Close) {
            space = &space[1..];
        }
        self.out.add(space);
        self.out.add_from(token.origin, &token.text);
        self.last.clone_from(&token.text);
    }

    /// What stays of an item of the solution that is taken out.
    fn comments_before(&mut self, item: &Item) {
        if let Some(first) = item.tokens.first().filter(|first| first.in_main_file()) {
            self.out.add(&first.space);
        }
    }

    fn item(&mut self, id: ItemId) {
        let item = &self.tree.items[id];
        if !self.kept[id] || must_be_at_top(self.tree, id) || self.is_empty_impl(item) {
            return;
        }
        let tokens = match item.form {
            Form::Use => self.rewriter.declaration(id, self.kept),
            Form::Inactive => item.tokens.clone(),
            _ => self.rewriter.item(id),
        };
        if tokens.is_empty() {
            self.comments_before(item);
        }
        tokens.iter().for_each(|token| self.token(token));
        self.body(id);
    }

    fn moved_module(&mut self, id: ItemId) {
        let mut head = self.tree.items[id].tokens.clone();
        head[0].space.clear();
        head.iter().for_each(|token| self.token(token));
        self.body(id);
    }

    fn body(&mut self, id: ItemId) {
        let item = &self.tree.items[id];
        if let Some(notice) = self.tree.notices.get(&id)
            && self.notices.insert(notice)
        {
            self.line(notice);
        }
        if item.form != Form::Use {
            item.children.iter().for_each(|&child| self.item(child));
        }
        item.close.iter().for_each(|close| self.token(close));
    }

    /// Whether this is an inherent `impl` of which no member is kept.
    fn is_empty_impl(&self, item: &Item) -> bool {
        item.form == Form::Impl
            && !item.in_main_file
            && !item.children.iter().any(|&child| self.kept[child])
            && item.tokens.find(item.keyword, &["for"]).is_none()
    }

    fn library(&mut self, id: PackageId, name: &str) {
        let (tree, package) = (self.tree, &self.tree.packages.all[id]);
        for line in package.credit(&tree.files[0]) {
            self.line(&format!("// {line}"));
        }
        // The 2024 edition makes an error of what older libraries often do.
        let has_static_mut = |item: &Item| {
            item.tokens.windows(2).any(|pair| pair.text(0) == "static" && pair.text(1) == "mut")
        };
        let own = (0..tree.items.len()).filter(|&it| self.kept[it] && tree.items[it].package == id);
        let own: Vec<_> = own.collect();
        match own.iter().any(|&item| has_static_mut(&tree.items[item])) {
            true => self.line("#[allow(warnings, static_mut_refs)]"),
            false => self.line("#[allow(warnings)]"),
        }
        self.line(&format!("pub mod {name} {{"));
        self.body(tree.roots[&id]);
        for definition in own {
            if let Some(import) = self.macro_import(definition) {
                self.line(&format!("{}pub {import}", conditions(tree, definition)));
            }
        }
        self.line("}");
    }

    /// Brings an exported macro into scope under the name that its author gave it.
    fn macro_import(&self, definition: ItemId) -> Option<String> {
        let exported = self.rewriter.placement.macro_name(self.tree, definition)?;
        let item = &self.tree.items[definition];
        Some(format!("use crate::{exported} as {};", item.tokens.text(item.keyword + 2)))
    }

    /// What stands for each `#[macro_use] extern crate` that cannot stay where it was, and for each
    /// name that a manifest gave to one of the judge's crates.
    fn root_declarations(&mut self, reached: &Reached) {
        let macros = self.rewriter.root_macros.iter().filter_map(|&it| self.macro_import(it));
        let mut lines: BTreeSet<_> = macros.collect();
        let on_judge = |package: &PackageId| &self.tree.packages.all[*package].crate_name;
        for (name, package) in reached.needs.keys().filter(|(name, id)| name != on_judge(id)) {
            lines.insert(format!("extern crate {} as {name};", on_judge(package)));
        }
        for (user, used) in &self.rewriter.names.macro_crates {
            if let Extern::Outside(name, Some(package)) = used
                && reached.needs.contains_key(&(name.clone(), *package))
                && self.rewriter.placement.modules.contains_key(user)
            {
                lines.insert(format!("#[macro_use] extern crate {} as _;", on_judge(package)));
            }
        }
        lines.iter().for_each(|line| self.line(line));
    }
}

/// The `cfg` attributes under which an item exists.
fn conditions(tree: &Tree, item: ItemId) -> String {
    let attributes = tree.ancestors(item).flat_map(|id| syntax::attributes(&tree.items[id].tokens));
    let text = |tokens: &[Token]| tokens.iter().map(|it| it.text.as_str()).collect::<String>();
    let conditions = attributes.filter(|attribute| attribute.text(0) == "cfg");
    conditions.map(|condition| format!("#[{}] ", text(condition))).collect()
}
