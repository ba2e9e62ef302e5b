//! Pastes a Rust solution's modules and crates into its file.
//!
//! The stages are: [`load`] the files into a [`tree`] of items, work out what their [`names`] mean,
//! mark what the solution can [`reach`], [`relocate`] the paths of that for their new place, and
//! [`print`] it. All of them work on [`token`]s, so that macros are treated as other code is, and
//! what comes out is the author's own text.

mod clean;
mod load;
mod names;
mod packages;
mod print;
mod reach;
mod relocate;
mod syntax;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod unnamed;

use std::path::Path;

use anyhow::{Result, bail};

pub use packages::NeededCrate;

use super::{Bundle, Keep, Layout};
use crate::base::text::display;
use names::Names;
use packages::{Packages, SOLUTION};
use reach::Reached;
use syntax::Form;
use token::{Kind, Token, Tokens};
use tree::Tree;

/// A solution with all the code that could be pasted into it.
pub struct Bundler {
    tree: Tree,
}

impl Bundler {
    /// `metadata` is what `cargo metadata` prints for a package with the solution's dependencies,
    /// if it has any. `bundled` names the crates from a registry or git that are pasted too.
    pub fn read(
        solution: &Path,
        edition: &str,
        metadata: Option<&str>,
        bundled: &[String],
    ) -> Result<Self> {
        let packages = Packages::new(solution, edition, metadata, bundled)?;
        Ok(Self { tree: load::tree(packages)? })
    }

    /// Whether the solution depends on a crate of this name, however indirectly.
    pub fn depends_on(&self, name: &str) -> bool {
        self.tree.packages.all.iter().any(|package| package.is_called(name))
    }

    pub fn dependencies(&self) -> Vec<&str> {
        self.tree.packages.all[1..].iter().map(|package| package.name.as_str()).collect()
    }

    /// A `Cargo.toml` with only the crates that a bundle needs. There is none if the solution's own
    /// gives no access to anything that is pasted: its crates are built already.
    pub fn manifest(&self, needs: &[NeededCrate]) -> Option<String> {
        let packages = &self.tree.packages;
        let hides_something = packages.all[1..].iter().any(|package| package.is_pasted);
        let is_wanted =
            needs.is_empty() || hides_something || needs.iter().any(|need| need.is_renamed);
        is_wanted.then(|| packages::manifest(packages.solution().edition, needs))
    }

    /// The editions in which the crates to paste are written, other than the solution's.
    pub fn other_editions(&self) -> Vec<String> {
        let own = self.tree.packages.solution().edition;
        let editions = self.tree.roots.keys().map(|&id| self.tree.packages.all[id].edition);
        let mut others: Vec<_> = editions.filter(|&edition| edition != own).collect();
        others.sort();
        others.dedup();
        others.iter().rev().map(u16::to_string).collect()
    }

    pub fn bundle(&self, keep: Keep, layout: Layout) -> Result<Bundle> {
        let names = Names::new(&self.tree);
        let reached = reach::from_solution(&names, keep);
        refuse_unpastable(&self.tree, &reached)?;
        let mut bundle = print::bundle(&names, &reached, layout);
        bundle.needs =
            reached.needs.keys().map(|used| NeededCrate::of(&self.tree.packages, used)).collect();
        bundle.warnings = edition_warnings(&self.tree, &reached);
        Ok(bundle)
    }
}

fn refuse_unpastable(tree: &Tree, reached: &Reached) -> Result<()> {
    for (&(_, id), &user) in &reached.needs {
        let package = &tree.packages.all[id];
        if package.is_pasted && package.is_procedural_macro {
            let mut holders = tree.ancestors(user).map(|id| &tree.items[id]);
            let first = holders.find_map(|item| item.tokens.first());
            bail!(
                "{} uses {}, and a procedural macro cannot be pasted: write out the code that it \
                 makes, or remove the import if nothing uses it",
                first.map_or_else(|| display(&tree.package_of(user).root), |it| tree.place(it)),
                package.name
            );
        }
    }
    for (&id, &root) in &tree.roots {
        let package = &tree.packages.all[id];
        if id != SOLUTION && reached.kept[root] && package.has_build_script {
            let advice = match package.source {
                Some(_) => "do without it, or leave it out of `bundle` if the judge has it",
                None => "put what the script makes under src/, and remove the script",
            };
            bail!("{} has a build script, which cannot be pasted: {advice}", package.name);
        }
    }
    let kept = tree.items.iter().zip(&reached.kept).filter(|&(_, &is_kept)| is_kept);
    for (item, _) in kept.filter(|(item, _)| item.form != Form::Inactive) {
        refuse_machine_reads(tree, &item.tokens)?;
    }
    Ok(())
}

/// Refuses the macros that read this machine while the file is compiled.
fn refuse_machine_reads(tree: &Tree, tokens: &[Token]) -> Result<()> {
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let name = token.text.as_str();
        if load::INCLUDE_MACROS.contains(&name) && tokens.is_macro_call(index) {
            bail!(
                "{}: the file of this {name}! cannot be found, so it cannot be pasted: name it by \
                 a plain string, from the folder of the source",
                tree.place(token)
            );
        }
        let asks_cargo = name == "option_env" && tokens.text(index + 3).starts_with("\"CARGO");
        if (name == "env" || asks_cargo) && tokens.is_macro_call(index) {
            bail!(
                "{}: {name}!({}) reads a variable that a judge does not set: write its value there",
                tree.place(token),
                tokens.text(index + 3)
            );
        }
        index = clean::end_of_inactive(tokens, index).unwrap_or(index + 1);
    }
    Ok(())
}

/// What compiles in both the edition of a library and that of the solution, with two meanings.
fn edition_warnings(tree: &Tree, reached: &Reached) -> Vec<String> {
    let wanted = tree.packages.solution().edition;
    let mut warnings = Vec::new();
    for (id, item) in tree.items.iter().enumerate().filter(|&(id, _)| reached.kept[id]) {
        let (tokens, written_in) = (&item.tokens[..], tree.package_of(id).edition);
        for index in 0..tokens.len() {
            let what = if written_in >= 2024 && wanted < 2024 && borrows_before_else(tokens, index)
            {
                "this `if let` keeps its borrow through the `else`"
            } else if written_in < 2021 && wanted >= 2021 && iterates_over_array(tokens, index) {
                "an array's `into_iter` gives values, not references"
            } else {
                continue;
            };
            let place = tree.place(&tokens[index]);
            warnings.push(format!(
                "{place} is written for edition {written_in}; in the solution's {wanted}, {what}"
            ));
        }
    }
    warnings
}

/// Whether `if let … = cell.borrow()… { … } else` starts here.
fn borrows_before_else(tokens: &[Token], index: usize) -> bool {
    if tokens.text(index) != "if" || tokens.text(index + 1) != "let" {
        return false;
    }
    let Some(value) = tokens.find(index, &["="]) else { return false };
    let Some(body) = tokens.find(value, &["{"]) else { return false };
    let guards = ["borrow", "borrow_mut", "lock", "peek_mut"];
    tokens.find(value, &guards).is_some_and(|call| call < body)
        && tokens.text(tokens.after(body)) == "else"
}

/// Whether `[…].into_iter` starts here, and the brackets are no index.
fn iterates_over_array(tokens: &[Token], index: usize) -> bool {
    if tokens.text(index) != "[" || index == 0 {
        return false;
    }
    let is_literal = tokens.text_before(index) != "!"
        && [Kind::Punct, Kind::Open].iter().any(|&kind| tokens.is(index - 1, kind));
    is_literal && tokens.text(tokens.after(index) + 1) == "into_iter"
}
