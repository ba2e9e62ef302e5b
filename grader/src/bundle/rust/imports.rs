//! Paths, and a `use` declaration as the flat list of what it imports.

use std::fmt;

use super::token::{Kind, Token, Tokens, plain};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// Whether it starts with `::`.
    pub is_global: bool,
    pub segments: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Import {
    pub path: Path,
    pub alias: Option<String>,
    pub is_glob: bool,
    /// Written `a::{self}`, which unlike `a` brings in no function or macro of that name.
    pub is_self: bool,
}

impl Path {
    pub fn of(name: &str) -> Self {
        Self { is_global: false, segments: vec![name.to_owned()] }
    }

    pub fn first(&self) -> &str {
        self.segments.first().map_or("", |segment| plain(segment))
    }

    pub fn last(&self) -> &str {
        self.segments.last().map_or("", |segment| plain(segment))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", if self.is_global { "::" } else { "" }, self.segments.join("::"))
    }
}

impl Import {
    /// The name that it brings in. A glob has none.
    pub fn name(&self) -> &str {
        match &self.alias {
            _ if self.is_glob => "",
            Some(alias) => plain(alias),
            None => self.path.last(),
        }
    }

    /// All but the last step of its text, and that step.
    fn steps(&self) -> (Vec<&str>, String) {
        let global = self.path.is_global.then_some("");
        let segments = self.path.segments.iter().map(String::as_str);
        let mut steps: Vec<_> = global.into_iter().chain(segments).collect();
        let last = match (self.is_glob, self.is_self) {
            (true, _) => "*",
            (_, true) => "self",
            _ => steps.pop().unwrap_or_default(),
        };
        match &self.alias {
            Some(alias) if alias != last => (steps, format!("{last} as {alias}")),
            _ => (steps, last.to_owned()),
        }
    }
}

/// The imports of the `use` or `extern crate` at `keyword`, and the index of its `;`. There are
/// none if a macro's variables are part of it.
pub fn parse(tokens: &[Token], keyword: usize) -> Option<(Vec<Import>, usize)> {
    let end = tokens.find(keyword, &[";"])?;
    let mut imports = Vec::new();
    if tokens.text(keyword) == "use" {
        flatten(&tokens[keyword + 1..end], Path::default(), &mut imports)?;
    } else if tokens.text(keyword + 2) == "self" {
        flatten(&tokens[keyword + 2..end], Path::of("crate"), &mut imports)?;
        imports.iter_mut().for_each(|import| import.is_self = false);
    } else {
        let global = Path { is_global: true, segments: Vec::new() };
        flatten(tokens.get(keyword + 2..end)?, global, &mut imports)?;
    }
    Some((imports, end))
}

fn flatten(tree: &[Token], path: Path, imports: &mut Vec<Import>) -> Option<()> {
    let mut import = Import { path, ..Import::default() };
    for (index, token) in tree.iter().enumerate() {
        match token.text.as_str() {
            "::" => import.path.is_global |= import.path.segments.is_empty(),
            "*" => import.is_glob = true,
            "self" if !import.path.segments.is_empty() => import.is_self = true,
            "as" if tree.is(index + 1, Kind::Word) => {
                import.alias = Some(tree.text(index + 1).to_owned());
                break;
            }
            "{" => {
                let mut branches = tree.inside(index).arguments().into_iter();
                return branches.try_for_each(|it| flatten(it, import.path.clone(), imports));
            }
            word if token.kind == Kind::Word => import.path.segments.push(word.to_owned()),
            _ => return None,
        }
    }
    imports.push(import);
    Some(())
}

/// A `use` declaration of these imports, without its `;`.
pub fn declaration(imports: &[Import]) -> String {
    let steps: Vec<_> = imports.iter().map(Import::steps).collect();
    let branches: Vec<_> = steps.iter().map(|(path, last)| (&path[..], last.as_str())).collect();
    format!("use {}", tree(&branches))
}

/// Neighbours that start alike share that start.
fn tree(branches: &[(&[&str], &str)]) -> String {
    let mut parts = Vec::new();
    for group in branches.chunk_by(|a, b| !a.0.is_empty() && a.0.first() == b.0.first()) {
        let (path, last) = group[0];
        let Some(first) = path.first() else {
            parts.push(last.to_owned());
            continue;
        };
        let rest: Vec<_> = group.iter().map(|&(path, last)| (&path[1..], last)).collect();
        parts.push(format!("{first}::{}", tree(&rest)));
    }
    match &parts[..] {
        [only] if only != "self" && !only.starts_with("self ") => only.clone(),
        _ => format!("{{{}}}", parts.join(", ")),
    }
}
