//! Pastes a Rust solution's modules and crates into its file.
//!
//! The steps are: [`load`] the files into a [`tree`] of items, work out what their [`names`] mean,
//! mark what the solution can [`reach`], [`rewrite`] the paths of that for their new place, and
//! [`print`] it. All of them work on tokens, so that macros are treated as other code is, and what
//! comes out is the author's own text.

mod attributes;
mod cfg;
mod credit;
mod edition;
mod expansion;
mod gate;
mod imports;
mod include;
mod lex;
mod load;
mod macros;
mod mentions;
mod metadata;
mod names;
mod needs;
mod packages;
mod placement;
mod print;
mod reach;
mod refuse;
mod relocate;
mod resolve;
mod rewrite;
mod split;
mod token;
mod tree;
mod unnamed;

use std::path::Path;

use anyhow::Result;

pub use needs::Need;

use super::{Bundle, Keep, Layout};
use names::Names;
use packages::Packages;
use tree::Tree;

/// A solution with all the code that could be pasted into it.
pub struct Sources {
    tree: Tree,
}

impl Sources {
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
        self.tree.packages.all[1..].iter().map(|package| package.about.name.as_str()).collect()
    }

    /// A `Cargo.toml` with only the crates that a bundle needs. There is none if the solution's own
    /// gives no access to anything that is pasted: its crates are built already.
    pub fn manifest(&self, needs: &[Need]) -> Option<String> {
        let packages = &self.tree.packages;
        let hides_something = packages.all[1..].iter().any(|package| package.is_pasted);
        let is_wanted =
            needs.is_empty() || hides_something || needs.iter().any(|need| need.is_renamed);
        is_wanted.then(|| needs::manifest(packages.solution().edition, needs))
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
        refuse::what_cannot_be_pasted(&self.tree, &reached)?;
        let mut bundle = print::bundle(&names, &reached, layout);
        bundle.needs =
            reached.needs.keys().map(|used| Need::of(&self.tree.packages, used)).collect();
        bundle.doubts = edition::doubts(&self.tree, &reached);
        Ok(bundle)
    }
}
