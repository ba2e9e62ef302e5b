//! Reads the solution, its modules and the crates that they name into a [`Tree`].

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::include::{self, Folders};
use super::lex::{lex, string_value};
use super::packages::{PackageId, Packages, SOLUTION};
use super::split::{self, Form};
use super::token::{Kind, Token, Tokens, plain};
use super::tree::{Item, ItemId, Tree};
use super::{attributes, cfg, credit, edition, imports};
use crate::base::text::display;
use crate::bundle::DEEPEST_INCLUDE;
use crate::bundle::source_map::Origin;

pub fn tree(packages: Packages) -> Result<Tree> {
    let (roots, notices) = (BTreeMap::new(), BTreeMap::new());
    let (items, files, tail) = (Vec::new(), Vec::new(), String::new());
    let solution_words = HashSet::new();
    let mut tree = Tree { packages, items, roots, files, tail, notices, solution_words };
    let mut wanted = vec![SOLUTION];
    while let Some(package) = wanted.pop() {
        if tree.roots.contains_key(&package) {
            continue;
        }
        let root = tree.items.len();
        tree.roots.insert(package, root);
        tree.items.push(Item::new(Form::Module, package, None));
        let file = tree.packages.all[package].root.clone();
        Loader { tree: &mut tree, package }.add_file(root, &file, &file.with_file_name(""), 0)?;
        if package == SOLUTION {
            let tokens = tree.items.iter().flat_map(|item| &item.tokens);
            tree.solution_words = tokens.map(|token| token.text.clone()).collect();
        }
        wanted.extend(named_dependencies(&tree, root));
    }
    Ok(tree)
}

/// A crate whose name appears nowhere in the one just read is not read at all.
fn named_dependencies(tree: &Tree, root: ItemId) -> Vec<PackageId> {
    let mut unnamed = tree.package_of(root).dependencies.clone();
    unnamed.retain(|_, &mut id| {
        tree.packages.all[id].is_pasted && !tree.packages.all[id].is_procedural_macro
    });
    if unnamed.is_empty() {
        return Vec::new();
    }
    let tokens = tree.items[root..].iter().flat_map(|item| &item.tokens);
    let words: HashSet<_> = tokens.map(|token| plain(&token.text)).collect();
    unnamed.iter().filter(|(name, _)| words.contains(name.as_str())).map(|(_, &id)| id).collect()
}

struct Loader<'a> {
    tree: &'a mut Tree,
    package: PackageId,
}

/// Where the `mod` declarations of a module find their files.
struct Place {
    /// The file that holds the declarations.
    file: usize,
    by_name: PathBuf,
    by_path_attribute: PathBuf,
    depth: usize,
}

impl Loader<'_> {
    fn add_file(&mut self, module: ItemId, file: &Path, folder: &Path, depth: usize) -> Result<()> {
        let (by_name, by_path_attribute) = (folder.to_owned(), file.with_file_name(""));
        let place = Place { file: self.tree.files.len(), by_name, by_path_attribute, depth };
        let tokens = self.read(module, file, depth)?;
        self.add_items(module, &tokens, &place)
    }

    fn read(&mut self, module: ItemId, file: &Path, depth: usize) -> Result<Vec<Token>> {
        ensure!(depth < DEEPEST_INCLUDE, "{} includes itself", display(file));
        let number = self.tree.files.len();
        self.tree.files.push(file.to_owned());
        let text = fs::read_to_string(file);
        let mut text = text.with_context(|| format!("cannot read {}", display(file)))?;
        if number != 0 {
            // As rustc does, so strings keep their values.
            text = text.replace("\r\n", "\n");
        }
        let unreadable = |line| anyhow!("{} line {line}: this is not Rust", display(file));
        let lexed = lex(&text, number).map_err(unreadable)?;

        let package = &self.tree.packages.all[self.package];
        let features = cfg::Features {
            own: &package.features,
            solutions: &self.tree.packages.solution().features,
            solution_words: &self.tree.solution_words,
        };
        let mut tokens = cfg::settle(&lexed.tokens, &features);
        if number == 0 {
            self.tree.tail = lexed.tail;
        } else {
            tokens = attributes::clean(&tokens);
            edition::update(&mut tokens, package.edition, self.tree.packages.solution().edition);
            if let Some(first) = tokens.first_mut() {
                first.space = "\n".into();
            }
            self.tree
                .notices
                .extend(credit::legal_comments(&lexed.head).map(|text| (module, text)));
        }
        let folders = Folders { of_file: &file.with_file_name(""), of_manifest: &package.folder() };
        include::expand(tokens, &folders, |file| self.read(module, file, depth + 1))
    }

    fn add_items(&mut self, parent: ItemId, mut tokens: &[Token], place: &Place) -> Result<()> {
        while !tokens.is_empty() {
            let outline = split::outline(tokens);
            let (own, rest) = tokens.split_at(outline.end.max(1));
            tokens = rest;
            let is_off = split::attributes(own).into_iter().any(attributes::turns_off);
            let form = if is_off { Form::Inactive } else { outline.form };
            let id = self.add(Item {
                name: outline.name,
                keyword: outline.keyword,
                is_public: own.text(outline.visibility) == "pub",
                is_written: own[0].is_written(),
                ..Item::new(form, self.package, Some(parent))
            });

            let body = split::body(own, outline.keyword).filter(|&body| own.text(body) == "{");
            match (form, body) {
                (Form::Module, _) => self.add_module(id, own, body, place)?,
                (Form::Trait | Form::Impl, Some(open)) => self.add_body(id, own, open, place)?,
                (Form::Use, _) => self.add_imports(id, own),
                _ => self.tree.items[id].tokens = own.to_vec(),
            }
        }
        Ok(())
    }

    fn add(&mut self, item: Item) -> ItemId {
        let id = self.tree.items.len();
        if let Some(parent) = item.parent {
            self.tree.items[parent].children.push(id);
        }
        self.tree.items.push(item);
        id
    }

    fn add_body(&mut self, id: ItemId, own: &[Token], open: usize, place: &Place) -> Result<()> {
        self.tree.items[id].tokens = own[..=open].to_vec();
        self.tree.items[id].close = Some(own[own.after(open) - 1].clone());
        self.add_items(id, own.inside(open), place)
    }

    fn add_imports(&mut self, id: ItemId, own: &[Token]) {
        let Item { keyword, is_public, is_written, .. } = self.tree.items[id];
        self.tree.items[id].tokens = own.to_vec();
        let Some((imports, _)) = imports::parse(own, keyword) else {
            self.tree.items[id].form = Form::Other;
            return;
        };
        for import in imports {
            let (name, import) = (import.name().to_owned(), Some(import));
            let item = Item::new(Form::Import, self.package, Some(id));
            self.add(Item { name, import, is_public, is_written, ..item });
        }
    }

    fn add_module(
        &mut self,
        id: ItemId,
        own: &[Token],
        body: Option<usize>,
        outer: &Place,
    ) -> Result<()> {
        self.tree.items[id].tokens = own.to_vec();
        let module = &self.tree.items[id];
        let path = module.attribute("path").and_then(|path| string_value(path.get(2)?));
        // A declaration that came by `include!` looks beside the included file.
        let included = self.tree.files[own[0].origin.file].with_file_name("");
        let (by_name, by_path_attribute) = match own[0].origin.file == outer.file {
            true => (&outer.by_name, &outer.by_path_attribute),
            false => (&included, &included),
        };
        let named = by_name.join(&module.name);
        let given = path.map(|path| by_path_attribute.join(path));

        if let Some(open) = body {
            let by_name = given.unwrap_or(named);
            let (file, by_path_attribute) = (own[0].origin.file, by_name.clone());
            let place = Place { file, by_name, by_path_attribute, depth: outer.depth };
            return self.add_body(id, own, open, &place);
        }
        let (file, folder) = match given {
            Some(file) => (file.clone(), file.with_file_name("")),
            None if named.with_extension("rs").is_file() => (named.with_extension("rs"), named),
            None => (named.join("mod.rs"), named),
        };
        // One with no file stays as it is: a `cfg` may well turn it off.
        if !file.is_file() {
            self.tree.items[id].form = Form::Other;
            return Ok(());
        }
        let mut head = split::without_attribute(&own[..own.len() - 1], "path");
        head.push(own[0].followed_by(" ", Kind::Open, "{"));
        let origin = Origin { file: self.tree.files.len(), ..Origin::default() };
        let module = &mut self.tree.items[id];
        module.keyword -= own.len() - head.len();
        module.tokens = head;
        module.close = Some(Token { origin, ..own[0].followed_by("\n", Kind::Close, "}") });
        self.add_file(id, &file, &folder, outer.depth + 1)
    }
}
